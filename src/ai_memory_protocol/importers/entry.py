"""What a reader finds in a document, before anything is stored."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..model import ids
from ..search import record_numbers

#: The first and last line, counted from 1.
Span = tuple[int, int]
WHOLE_FILE: Span = (0, 0)
#: Stands before the name of a document that is not in the project.
OUTSIDE = ".../"


class Document(NamedTuple):
    """A file to read."""

    #: From the top of the project, with forward slashes, so it is the same in every clone.
    name: str
    text: str


class Entry(NamedTuple):
    """One memory that a document holds."""

    type: str
    title: str
    body: str
    #: The words that its topic tag is made from, if other memories share that tag.
    topic: str
    #: Its topic otherwise.
    general_topic: str
    #: Where it comes from: ``name:line``.
    source: str
    #: Everything that gives it its meaning. When this changes, it is another memory.
    identity: str
    #: The words that its ID is made from. They must follow from the identity.
    gist: str
    #: The document, and the lines of it that the memory cites.
    path: str = ""
    spans: tuple[Span, ...] = ()
    #: The headings that open its title, and the lead-in that opens its body.
    headings: str = ""
    lead: str = ""
    #: The globs and folders that it applies to.
    applies_to: tuple[str, ...] = ()
    when: str = ""
    fields: Mapping[str, str] = {}
    #: Whether it comes from a file that was never meant for the team.
    is_private: bool = False
    #: Whether it is about the user, and so belongs in the personal layer.
    is_personal: bool = False
    #: The rest is for decision records.
    number: int | None = None
    is_draft: bool = False
    #: Why it no longer holds, if its document says so.
    closed: str = ""
    #: The names of other documents. ``adr/#7`` names ``adr/0007-….md``.
    supersedes: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()
    relates: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The identity, whatever its line breaks and indentation."""
        return " ".join(self.identity.split())

    @property
    def whole_text(self) -> str:
        """All of its words."""
        return f"{self.title}\n{self.body}\n{self.when}"

    @property
    def is_whole_file(self) -> bool:
        """Whether its document holds nothing else."""
        return self.spans == (WHOLE_FILE,)

    @property
    def own_tag(self) -> str:
        """The tag that its topic gives."""
        return "topic:" + ids.slug(re.sub("[-_]", " ", self.topic)).replace("_", "-")

    def tag(self, shared: Iterable[str]) -> str:
        """Return its own tag if that is among the shared ones, and else the general one."""
        return self.own_tag if self.own_tag in shared else f"topic:{self.general_topic}"


class Reading(NamedTuple):
    """The entries of a document, and the line and reason of each thing that was left out."""

    entries: list[Entry]
    skipped: list[tuple[int, str]]


class Reader(NamedTuple):
    """Reads one kind of document."""

    #: What one entry is called, such as "rule".
    noun: str
    #: Whether a path with forward slashes is where such a document is usually kept.
    is_home: Callable[[str], bool]
    read: Callable[[Document], Reading]
    #: Whether agents' clients load such a document by themselves.
    is_loaded_by_clients: bool = False


def document_named(name: str, paths: Iterable[str]) -> str:
    """Return the one path that a record's link means, or nothing.

    A record may have been moved to a folder such as ``superseded/`` since the link was written.
    """
    folder, file = posixpath.split(name)
    if file.startswith("#"):
        found = [path for path in paths if record_numbers.in_path(path) == int(file[1:])]
        nearby = (folder, posixpath.dirname(folder))
        beside = [path for path in found if posixpath.dirname(path) == folder]
        found = beside or [
            path
            for path in found
            if posixpath.dirname(path) in nearby
            or posixpath.dirname(posixpath.dirname(path)) in nearby
        ]
    else:
        found = [path for path in paths if posixpath.basename(path) == file]
        found = [name] if name in found else found
    return found[0] if len(found) == 1 else ""


def with_successions(entries: Sequence[Entry]) -> list[Entry]:
    """Return the entries, with each record closed that another of them supersedes."""
    paths = {entry.path for entry in entries if entry.is_whole_file}
    successors = {
        document_named(name, paths): entry.path for entry in entries for name in entry.supersedes
    }
    return [
        entry._replace(closed=f"{successors[entry.path]} supersedes its record")
        if not entry.closed and successors.get(entry.path, entry.path) != entry.path
        else entry
        for entry in entries
    ]

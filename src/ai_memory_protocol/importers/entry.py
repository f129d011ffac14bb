"""What a reader finds in a document, before anything is stored."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..model import ids, naming
from ..model.schema import Schema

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
    #: The words that its topic tag is made from.
    topic: str
    #: Where it comes from: ``name:line``.
    source: str
    #: Everything that gives it its meaning. When this changes, it is another memory.
    identity: str
    #: A few words that begin its ID. They must follow from the identity.
    gist: str
    #: The document, and the lines of it that the memory is held to.
    path: str = ""
    spans: tuple[Span, ...] = ()
    #: The globs and folders that it applies to.
    applies_to: tuple[str, ...] = ()
    fields: Mapping[str, str] = {}
    is_draft: bool = False
    #: Why it no longer holds, if its document says so.
    closed: str = ""
    #: The names of other documents, by link type.
    links: Mapping[str, tuple[str, ...]] = {}
    superseded_by: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The identity, whatever its line breaks and indentation."""
        return " ".join(self.identity.split())

    @property
    def tag(self) -> str:
        """The topic tag."""
        return "topic:" + (ids.slug(self.topic).replace("_", "-") or "project")

    def memory_id(self, schema: Schema) -> str:
        """Return the ID that its memory gets, in every clone and on every branch."""
        prefix = schema.types[self.type].prefix if self.type in schema.types else ""
        return naming.marked_id(prefix, self.gist, self.key, schema.id_pattern)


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
    #: From 0 to 1: how likely an entry is to be worth keeping, before its words are looked at.
    weight: float = 0.5

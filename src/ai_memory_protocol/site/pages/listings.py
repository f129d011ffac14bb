"""Memories grouped by type, topic, cited folder and concern."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...model import ids
from ...model.schema import TYPES, plural
from ..knowledge.entry import Entry
from ..knowledge.snapshot import LISTS, Snapshot
from .addresses import Addresses

PAGE_SIZE = 100


class Listing(NamedTuple):
    """The memories of one page or, when there are many, of a run of pages."""

    page: str
    title: str
    entries: Sequence[Entry]
    #: The page in the menu that this one belongs under.
    menu_page: str = ""
    #: The dashboards' lists that it draws on. Each row says why it is in those.
    lists: tuple[str, ...] = ()
    #: The filters of a search among these memories.
    filters: Mapping[str, str] = {}
    #: For a type, the paragraphs that the team wrote in its files, by document.
    prose: Mapping[str, Sequence[str]] = {}

    @property
    def current_count(self) -> int:
        """How many of the memories are current."""
        return sum(entry.is_current for entry in self.entries)

    def parts(self) -> Iterator[tuple[str, Sequence[Entry]]]:
        """Yield each page of the run with its entries."""
        yield self.page, self.entries[:PAGE_SIZE]
        for number, start in enumerate(range(PAGE_SIZE, len(self.entries), PAGE_SIZE), 2):
            yield f"{self.page}~{number}", self.entries[start : start + PAGE_SIZE]


def by_type(snapshot: Snapshot, addresses: Addresses, labels: Mapping[str, str]) -> list[Listing]:
    """Return a listing for each type in use, in the order of ``conf.py``."""
    groups: dict[str, list[Entry]] = {name: [] for name in labels}
    for entry in _current_first(snapshot):
        groups.setdefault(entry.memory.type, []).append(entry)
    listings = []
    for name, entries in groups.items():
        if entries:
            page, title = addresses.page("type", name), plural(labels.get(name, name))
            listings.append(Listing(page, title, entries, menu_page=page, filters={"type": name}))
    return listings


def by_topic(snapshot: Snapshot, addresses: Addresses) -> list[Listing]:
    """Return a listing for each ``topic:`` tag."""
    groups: dict[str, list[Entry]] = {}
    for entry in _current_first(snapshot):
        for tag in set(map(ids.key, entry.tags)):
            if tag.startswith("topic:"):
                groups.setdefault(tag, []).append(entry)
    return [
        Listing(
            addresses.topic(tag),
            tag.removeprefix("topic:"),
            entries,
            menu_page=addresses.index("topic"),
            filters={"tag": tag},
        )
        for tag, entries in sorted(groups.items())
    ]


def by_folder(snapshot: Snapshot, addresses: Addresses) -> list[Listing]:
    """Return a listing for each folder that holds cited code now, at any depth below it."""
    groups: dict[str, list[Entry]] = {}
    for entry in _current_first(snapshot):
        for folder in {folder for cited in entry.code for folder in _with_parents(cited.folder)}:
            groups.setdefault(folder, []).append(entry)
    return [
        Listing(
            addresses.folder(folder),
            f"{folder}/" if folder else "Top folder",
            groups[folder],
            menu_page=addresses.index("code"),
            lists=("drifted",),
        )
        for folder in sorted(groups, key=lambda folder: folder.split("/"))
    ]


def behind_tiles(snapshot: Snapshot, addresses: Addresses) -> list[Listing]:
    """Return a listing for each tile of the dashboards, and one of all that is stale."""
    listings = [
        Listing(addresses.page("attention", name), title, snapshot.lists[name], lists=(name,))
        for name, title in LISTS.items()
    ]
    page = addresses.page("attention", "stale")
    stale = Listing(page, "Stale", snapshot.stale, lists=("drifted", "due", "expired"))
    return [*listings, stale]


def type_stored_in(document: str, types: Iterable[str]) -> str:
    """Return the type that a file is named for, or nothing.

    The files of one type are facts, facts_002, facts--branch-1a2b3c and so on.
    """
    stem = re.sub(r"(?:_\d+)?(?:--.*)?$", "", posixpath.basename(document))
    for name in types:
        if stem == (TYPES[name].stem if name in TYPES else plural(name)):
            return name
    return ""


def _current_first(snapshot: Snapshot) -> list[Entry]:
    return sorted(snapshot.entries, key=lambda entry: not entry.is_current)


def _with_parents(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]

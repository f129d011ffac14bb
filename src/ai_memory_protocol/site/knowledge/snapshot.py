"""Every memory, with all that the commands would say about it."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...git import revisions
from ...model import ids, patterns
from ...model.memory import Memory
from ...model.quotes import quotes_of
from ...model.results import Problem
from ...model.schema import CORE_TAG
from ...notes.paths import path_of
from ...notes.reading import names_in
from ...operations.stale import stale
from ...search.catalog import Catalog, Filter
from ...transaction.reading import Transaction
from . import attention, code, histories, remote
from .attention import Concern
from .cache import BuildCache
from .code import Identity, identity
from .entry import Entry, Trigger

#: The heading of each list that the dashboards have a tile for. In a filter, its name in braces
#: selects it.
LISTS = {
    **attention.KINDS,
    "questions": "Open questions",
    "risks": "Open risks",
    "core": "Core rules",
    "triggers": "Rules with triggers",
    "no_when": "Without a “when” line",
}


class ExternalNeed(NamedTuple):
    """A need in the team's own Sphinx-Needs project. Memories may link to it."""

    title: str
    #: A whole address, or one from the top of the site.
    url: str


class Snapshot:
    """A workspace at the moment of one build."""

    def __init__(
        self,
        transaction: Transaction,
        cache: BuildCache,
        *,
        external_needs: Mapping[str, ExternalNeed],
        shows_code: bool,
        links_in: Callable[[str], list[str]],
    ) -> None:
        """``links_in`` gives the targets that a note's Markdown links to."""
        catalog = transaction.catalog
        self.root = transaction.root
        self.today = today = transaction.today
        self.schema = transaction.schema
        self.external_needs = external_needs
        #: Whether this clone lacks the earlier commits, as that of a CI job usually does.
        self.is_shallow = bool(revisions.shallow_note(self.root))
        #: What could not be read as meant.
        self.faults: list[Problem] = [p for p in transaction.warnings if p.is_fault]
        self.code_remote = remote.of(transaction.top)
        self.workspace_remote = remote.of(transaction.root)

        rows = catalog.rows(Filter(), "newest")
        by_row = dict(zip(rows, catalog.load(rows), strict=True))
        memories = list(by_row.values())
        current = [memory for memory in memories if memory.standing(today) == "current"]
        stale_hits = stale(transaction)
        cited = code.cited_code(transaction, memories, shows_code=shows_code)
        concerns = attention.concerns(transaction, current, stale_hits, cited)
        concerns_by_memory: dict[Identity, list[Concern]] = {}
        for found in concerns.values():
            for concern in found:
                concerns_by_memory.setdefault(identity(concern.memory), []).append(concern)
        events = histories.by_id(transaction, memories, cache, is_shallow=self.is_shallow)
        link_targets = _link_targets(transaction, memories, links_in)
        titles = _titles_with_folders(memories)
        numbers = _numbers_within_ids(catalog, memories)
        # In an older workspace, fields with the names of quotes and triggers are the team's own.
        has_format_3 = self.schema.version >= 3

        def entry(row: int, memory: Memory) -> Entry:
            key, number = identity(memory), numbers.get(row, 1)
            return Entry(
                memory,
                title=titles.get(key, memory.title),
                standing=memory.standing(today),
                latest_successors=_latest_successors(row, by_row, catalog, today),
                concerns=concerns_by_memory.get(key, ()),
                code=cited.get(key, ()),
                quotes=quotes_of(memory) if has_format_3 and shows_code else (),
                triggers=_triggers(memory) if has_format_3 else (),
                history=events.get(memory.id, ()) if number == 1 else (),
                link_targets=link_targets.get(key, {}),
                number_within_id=number,
            )

        #: Newest first. After a merge, two may have the same ID.
        self.entries = [entry(row, memory) for row, memory in by_row.items()]
        #: The entries by the key of their ID. The first of each is the one that commands take.
        self.by_key: dict[str, list[Entry]] = {}
        for each in sorted(self.entries, key=lambda entry: entry.number_within_id):
            self.by_key.setdefault(ids.key(each.memory.id), []).append(each)
        #: The entries that were renamed, by each ID that they had and that no memory has now.
        self.by_former_id = {
            former: each
            for each in reversed(self.entries if has_format_3 else ())
            for former in each.memory.former_ids
            if ids.key(former) not in self.by_key
        }
        self._by_former_key = {ids.key(former): each for former, each in self.by_former_id.items()}
        by_identity = {identity(each.memory): each for each in self.entries}

        def entries_of(found: Iterable[Memory]) -> list[Entry]:
            return [by_identity[key] for key in dict.fromkeys(map(identity, found))]

        #: The entries of each of :data:`LISTS`, the most pressing or else the newest first.
        self.lists = {
            **{kind: entries_of(c.memory for c in found) for kind, found in concerns.items()},
            **_upkeep_lists(entries_of(current)),
        }
        #: What ``memory stale`` lists.
        self.stale = entries_of(hit.memory for hit in stale_hits)

    def find(self, memory_id: str) -> Entry | None:
        """Return the entry that has an ID, or had it before a rename, in any letter case."""
        key = ids.key(memory_id)
        return self.by_key[key][0] if key in self.by_key else self._by_former_key.get(key)

    def is_shared(self, memory_id: str) -> bool:
        """Whether several entries have an ID."""
        return len(self.by_key.get(ids.key(memory_id), ())) > 1


def _upkeep_lists(current: Sequence[Entry]) -> dict[str, list[Entry]]:
    return {
        "questions": [entry for entry in current if entry.memory.type == "q"],
        "risks": [entry for entry in current if entry.memory.type == "risk"],
        "core": [entry for entry in current if CORE_TAG in map(ids.key, entry.memory.tags)],
        "triggers": [entry for entry in current if entry.triggers],
        "no_when": [entry for entry in current if not entry.memory.when],
    }


def _triggers(memory: Memory) -> list[Trigger]:
    return [
        Trigger(field, memory.field(field), patterns.is_enforced(memory.field("enforce")))
        for field in patterns.TRIGGER_FIELDS
        if memory.field(field)
    ]


def _latest_successors(
    row: int, by_row: Mapping[int, Memory], catalog: Catalog, today: str
) -> list[str]:
    """Follow a chain of successors, and return its current ends beyond the first step."""
    direct = catalog.successors.get(row, [])
    chain = list(direct)
    for step in chain:
        chain += [later for later in catalog.successors.get(step, ()) if later not in chain]
    later_memories = (by_row[later] for later in chain[len(direct) :])
    return [memory.id for memory in later_memories if memory.standing(today) == "current"]


def _numbers_within_ids(catalog: Catalog, memories: Sequence[Memory]) -> dict[int, int]:
    """Number the rows that share an ID, in the order in which commands prefer them."""
    counts = Counter(ids.key(memory.id) for memory in memories)
    return {
        row: number
        for key, count in counts.items()
        if count > 1
        for number, row in enumerate(catalog.rows_with_id(key), 1)
    }


def _titles_with_folders(memories: Sequence[Memory]) -> dict[Identity, str]:
    """Return a longer title for each note whose title another note has too."""
    notes = [memory for memory in memories if memory.type == "note"]
    counts = Counter(note.title.casefold() for note in notes)
    return {
        identity(note): f"{note.title} ({posixpath.dirname(path_of(note)) or 'top folder'})"
        for note in notes
        if counts[note.title.casefold()] > 1
    }


def _link_targets(
    transaction: Transaction, memories: Sequence[Memory], links_in: Callable[[str], list[str]]
) -> dict[Identity, dict[str, str]]:
    notes = [
        (memory, links_in(memory.body) + links_in(memory.field("front_matter")))
        for memory in memories
        if memory.type == "note"
    ]
    if not any(links for _, links in notes):
        return {}
    names = names_in(transaction)
    return {
        identity(note): {link: target.id for link in links if (target := names.target(link, note))}
        for note, links in notes
    }

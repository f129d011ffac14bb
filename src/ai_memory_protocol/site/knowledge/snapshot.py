"""Every memory, with all that the commands would say about it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...git import command, revisions
from ...model import ids
from ...model.memory import Memory
from ...model.results import Problem
from ...notes.note import Note
from ...notes.reading import names_in
from ...notes.tags import NO_TOPIC
from ...operations import history
from ...operations.stale import stale
from ...search.catalog import Filter
from ...transaction.reading import Transaction
from . import attention, code, remote
from .attention import Concern
from .code import CitedCode

#: The word that marks a memory with each kind of concern, wherever the memory is shown.
_MARKS = {"drifted": "drifted", "due": "overdue", "contradictory": "contested"}
# These statuses say no more than that a memory is in use.
_SETTLED = ("active", "promoted")


class Entry(NamedTuple):
    """A memory as the site shows it."""

    memory: Memory
    #: "current", or why it no longer is.
    standing: str
    concerns: Sequence[Concern]
    code: Sequence[CitedCode]
    history: Sequence[history.Event]
    #: For a note, the ID that each link in its text leads to.
    link_targets: Mapping[str, str]

    @property
    def is_current(self) -> bool:
        """Whether recall shows it."""
        return self.standing == "current"

    @property
    def marks(self) -> list[str]:
        """Its standing in a word or a few. Nothing that needs a person reads "active"."""
        if not self.is_current:
            return [self.standing]
        marks = list(dict.fromkeys(_MARKS[c.kind] for c in self.concerns if c.kind in _MARKS))
        status = self.memory.status
        if not status or (marks and status in _SETTLED):
            return marks
        return [status, *marks]

    @property
    def successors(self) -> tuple[str, ...]:
        """The IDs of the memories that supersede it."""
        return () if self.is_current else self.memory.backlinks.get("supersedes", ())

    @property
    def body(self) -> str:
        """The body, without the placeholder that an empty note is stored with."""
        return Note(self.memory).body if self.memory.type == "note" else self.memory.body

    @property
    def tags(self) -> list[str]:
        """The tags, without the placeholder that a note with no topic is stored with."""
        return [tag for tag in self.memory.tags if tag != NO_TOPIC]

    @property
    def date(self) -> str:
        """The day on which it was written."""
        return self.memory.field("created_at")[:10]


class Snapshot:
    """A workspace at the moment of one build."""

    def __init__(
        self, transaction: Transaction, *, quotes_code: bool, links_in: Callable[[str], list[str]]
    ) -> None:
        """``links_in`` gives the targets that a note's Markdown links to."""
        catalog = transaction.catalog
        self.root = transaction.root
        self.today = today = transaction.today
        memories = catalog.select(Filter(), "newest")
        current = [memory for memory in memories if memory.standing(today) == "current"]
        stale_hits = stale(transaction)
        cited = code.cited_code(transaction, memories, quotes=quotes_code)
        #: Whether this clone lacks the earlier commits, as that of a CI job usually does.
        self.is_shallow = bool(revisions.shallow_note(self.root))
        histories = _histories(transaction, is_shallow=self.is_shallow)
        link_targets = _link_targets(transaction, memories, links_in)
        concerns = attention.concerns(transaction, current, stale_hits, cited)
        by_memory: dict[tuple[str, str], list[Concern]] = {}
        for concern in (concern for found in concerns.values() for concern in found):
            by_memory.setdefault(_identity(concern.memory), []).append(concern)

        #: Newest first. After a merge, two may have the same ID.
        self.entries = [
            Entry(
                memory,
                standing=memory.standing(today),
                concerns=by_memory.get(_identity(memory), ()),
                code=cited.get(memory.id, ()),
                history=histories.get(memory.id, ()),
                link_targets=link_targets.get(_identity(memory), {}),
            )
            for memory in memories
        ]
        entries = {_identity(entry.memory): entry for entry in self.entries}

        def entries_of(found: Iterable[Memory]) -> list[Entry]:
            return [entries[key] for key in dict.fromkeys(map(_identity, found))]

        #: The entries with each kind of concern, the most pressing first.
        self.attention = {
            kind: entries_of(concern.memory for concern in found)
            for kind, found in concerns.items()
        }
        #: What ``memory stale`` lists.
        self.stale = entries_of(hit.memory for hit in stale_hits)
        #: The entries by the key of their ID. The first of each is the one that commands take.
        self.by_key: dict[str, list[Entry]] = {}
        for entry in self.entries:
            self.by_key.setdefault(ids.key(entry.memory.id), []).append(entry)
        for key, same in self.by_key.items():
            if len(same) > 1:
                same[:] = entries_of(catalog.load(catalog.rows_with_id(key)))
        #: What could not be read as meant.
        self.faults: list[Problem] = [p for p in transaction.warnings if p.is_fault]
        self.code_remote = remote.of(transaction.top)
        self.workspace_remote = remote.of(transaction.root)

    def find(self, memory_id: str) -> Entry | None:
        """Return the entry with an ID, in any letter case."""
        same = self.by_key.get(ids.key(memory_id))
        return same[0] if same else None


def _identity(memory: Memory) -> tuple[str, str]:
    """After a merge two entries may share an ID, and those of a ``needimport`` share a place."""
    return memory.id, memory.place


def _histories(transaction: Transaction, *, is_shallow: bool) -> dict[str, list[history.Event]]:
    histories = history.histories(transaction)
    if not is_shallow:
        return histories
    # The oldest commits of a shallow clone seem to have added everything that they hold.
    oldest = command.attempt(transaction.root, "rev-list", "--max-parents=0", "HEAD").split()
    return {
        memory_id: [event for event in events if event.commit not in oldest]
        for memory_id, events in histories.items()
    }


def _link_targets(
    transaction: Transaction, memories: Sequence[Memory], links_in: Callable[[str], list[str]]
) -> dict[tuple[str, str], dict[str, str]]:
    notes = [(memory, links_in(memory.body)) for memory in memories if memory.type == "note"]
    if not any(links for _, links in notes):
        return {}
    names = names_in(transaction)
    return {
        _identity(note): {link: target.id for link in links if (target := names.target(link, note))}
        for note, links in notes
    }

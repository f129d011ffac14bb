"""A memory's changes, commit by commit."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..git import checkout, command, revisions
from ..model import ids
from ..model.errors import MemoryProtocolError, NotFoundError
from ..model.memory import Memory, own_values
from ..model.results import Listing, Problem
from ..model.schema import Schema
from ..search.catalog import Filter
from ..store import reader, scan
from ..textfile import decode
from ..transaction.reading import Transaction
from ..transaction.storage import Storage
from .layers import dir_option

#: The value before and after, by field.
Changes = dict[str, tuple[str, str]]
#: What each memory says, by the key of its ID.
_Values = dict[str, dict[str, str]]


class Event(NamedTuple):
    """One change to a memory. An uncommitted one has no commit, author or date."""

    action: str
    changes: Changes
    commit: str = ""
    author: str = ""
    date: str = ""
    subject: str = ""


def history_in_layers(project: Storage, memory_id: str) -> Listing[Event]:
    """Return the history of one of the project's memories, or say where another layer's is."""
    try:
        return project.read(lambda view: Listing(history(view, memory_id), view.warnings))
    except NotFoundError:
        if found := project.read(lambda view: _elsewhere(view, memory_id), layered=True):
            return found
        raise


def _elsewhere(view: Transaction, memory_id: str) -> Listing[Event] | None:
    memory = next(iter(view.catalog.load(view.catalog.rows_named(memory_id))), None)
    if memory is None or not memory.origin:
        return None
    if option := dir_option(view, memory):
        raise NotFoundError(
            f"{memory.id} belongs to {memory.origin}. "
            f"See its history with: memory history {memory.id} {option}"
        )
    message = "it is personal, and so not in git: its earlier versions are not kept"
    notice = Problem("history_notice", message, id=memory.id)
    return Listing([Event("added", changes_between({}, own_values(memory)))], (notice,))


def history(transaction: Transaction, memory_id: str) -> list[Event]:
    """Return who changed which field when, oldest first. A move between files is no change."""
    root, catalog = transaction.root, transaction.catalog
    checkout.require_history(root, "History")
    now = catalog.load(catalog.rows_with_id(memory_id))
    key = ids.key(now[0].id if now else memory_id)
    events = _events(transaction, now[:1], only=key).get(key, [])
    if not events:
        memory = catalog.load(catalog.require(memory_id))[0]
        return history(transaction, memory.id) if ids.key(memory.id) != key else []
    if note := revisions.shallow_note(root).strip():
        transaction.warn(Problem("history_notice", note.rstrip(".")))
    return events


def histories(transaction: Transaction) -> dict[str, list[Event]]:
    """Return the history of every memory by ID, in one pass; none where git cannot tell."""
    try:
        checkout.require_history(transaction.root, "History")
    except MemoryProtocolError:
        return {}
    memories = transaction.catalog.select(Filter())
    events = _events(transaction, memories)
    return {memory.id: events.get(ids.key(memory.id), []) for memory in memories}


def _events(transaction: Transaction, now: list[Memory], only: str = "") -> dict[str, list[Event]]:
    """Return the events by the key of the ID: of all memories, or of ``only`` that key."""
    root, schema = transaction.root, transaction.schema
    commits = list(revisions.commits(root))
    changed = (change for commit in commits for change in commit.files)
    sources = (change for change in changed if scan.is_source(change.name, schema.excluded))
    blobs = {blob for change in sources for blob in (change.before, change.after) if blob}
    versions = _versions(root, sorted(blobs), only, schema)

    def values_in(listed: Iterable[str]) -> _Values:
        return {key: values for blob in listed for key, values in versions.get(blob, {}).items()}

    events: dict[str, list[Event]] = {}
    seen: set[tuple[str, str, str]] = set()
    for commit in commits:
        before = values_in(change.before for change in reversed(commit.files))
        after = values_in(change.after for change in reversed(commit.files))
        for key, action, changes in _differences(before, after):
            # A merge is credited only with values that no commit before it had set.
            own = {
                name: pair
                for name, pair in changes.items()
                if len(commit.parents) < 2 or (key, name, pair[1]) not in seen
            }
            seen.update((key, name, pair[1]) for name, pair in own.items())
            if own:
                event = Event(action, own, commit.id, commit.author, commit.date, commit.subject)
                events.setdefault(key, []).append(event)
    committed = _by_key(memories_at(root, "HEAD", schema, only), only)
    for key, action, changes in _differences(committed, _by_key(now, only)):
        events.setdefault(key, []).append(Event(action, changes))
    return events


def _by_key(memories: Sequence[Memory], only: str) -> _Values:
    keyed = {ids.key(memory.id): memory for memory in reversed(memories)}
    return {key: own_values(memory) for key, memory in keyed.items() if only in ("", key)}


def _differences(before: _Values, after: _Values) -> Iterator[tuple[str, str, Changes]]:
    for key in before | after:
        old, new = before.get(key, {}), after.get(key, {})
        if old != new and (changes := changes_between(old, new)):
            yield key, _action(old, new), changes


def memories_at(root: str, commit: str, schema: Schema, mention: str = "") -> list[Memory]:
    """Return the memories of a commit; with ``mention``, only from files that have that text."""
    return [
        memory
        for name, data in revisions.files_at(root, commit).items()
        if scan.is_source(name, schema.excluded) and mention in ids.key(decode(data).text)
        for memory in reader.read(name, data, schema).memories
    ]


def _versions(root: str, blobs: list[str], only: str, schema: Schema) -> dict[str, _Values]:
    """Return the memories in each blob."""
    versions = {}
    for start in range(0, len(blobs), 500):
        batch = blobs[start : start + 500]
        for blob, data in zip(batch, command.blobs(root, batch), strict=True):
            if data and only in ids.key(decode(data).text):
                versions[blob] = _by_key(reader.read("", data, schema).memories, only)
    return versions


def _action(before: dict[str, str], after: dict[str, str]) -> str:
    if not before:
        return "added"
    return "changed" if after else "removed"


def changes_between(before: dict[str, str], after: dict[str, str]) -> Changes:
    """Return the values that differ between two versions of a memory."""
    pairs = {name: (before.get(name, ""), after.get(name, "")) for name in before | after}
    return {
        name: pair for name, pair in pairs.items() if pair[0] != pair[1] and name != "updated_at"
    }

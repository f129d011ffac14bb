"""A memory's changes, commit by commit."""

from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple, TypeVar

from ..git import checkout, revisions
from ..git.lineage import Lineage, Step
from ..model import ids
from ..model.errors import NotFoundError
from ..model.memory import Memory, own_values
from ..model.results import Listing, Problem
from ..transaction.reading import Transaction
from ..transaction.storage import Storage
from .layers import dir_option

Result = TypeVar("Result")
#: The value before and after, by field.
Changes = dict[str, tuple[str, str]]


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
    notices = (*_standing_notices(memory, view.today), notice)
    return Listing([Event("added", changes_between({}, own_values(memory)))], notices)


def _standing_notices(memory: Memory, today: str) -> list[Problem]:
    """A history does not show what ended a memory if that was a date, or another memory."""
    standing = memory.standing(today)
    if standing == "current":
        return []
    if standing == "superseded":
        standing += f" by {', '.join(memory.backlinks['supersedes'])}"
    return [Problem("standing_notice", f"it is now {standing}", id=memory.id)]


def history(transaction: Transaction, memory_id: str) -> list[Event]:
    """Return who changed which field when, oldest first, through renames and moves."""
    root, catalog = transaction.root, transaction.catalog
    checkout.require_history(root, "History")
    now = next(iter(catalog.load(catalog.rows_named(memory_id))), None)
    if now:
        transaction.notices += _standing_notices(now, transaction.today)
    key = ids.key(now.id if now else memory_id.strip())
    lineage = Lineage(root, transaction.schema, only=[key])
    if now:
        versions = [m for m in lineage.current() if (m.id, m.file) == (now.id, now.file)]
    else:
        added = (step.after for step in reversed(lineage.steps) if step.after)
        versions = [memory for memory in added if ids.key(memory.id) == key]
    if not versions:
        catalog.require(memory_id)
        return []  # A directive generates it.
    if note := revisions.shallow_note(root).strip():
        transaction.warn(Problem("history_notice", note.rstrip(".")))
    return _events(lineage).get(lineage.family(versions[0]), [])


def histories(transaction: Transaction) -> dict[str, list[Event]]:
    """Return the history of every memory by ID, in one pass; none where git cannot tell."""
    if not checkout.has_commit(transaction.root):
        return {}
    lineage = Lineage(transaction.root, transaction.schema)
    events = _events(lineage)
    found: dict[str, list[Event]] = {memory_id: [] for memory_id in transaction.catalog.ids()}
    # Of two that share an ID, the one with the shorter path is the one that `get` shows.
    for memory in sorted(lineage.current(), key=lambda m: (len(m.file), m.line), reverse=True):
        found[memory.id] = events.get(lineage.family(memory), [])
    return found


def renamed_to(transaction: Transaction, names: Collection[str]) -> dict[str, str]:
    """Return today's ID for the key of each name that a memory had before it was renamed.

    Format 3 records former IDs. In an older workspace, git's history has to tell.
    """
    catalog, root = transaction.catalog, transaction.root
    found = {
        ids.key(name): memory.id
        for name in names
        for memory in catalog.load(catalog.rows_formerly(name)[:1])
    }
    unknown = set(map(ids.key, names)) - found.keys()
    if not unknown or transaction.schema.version >= 3 or not checkout.has_commit(root):
        return found
    # In the middle of a merge, the rename may be on the side that is coming in.
    lineage = Lineage(root, transaction.schema, only=unknown, tips=("HEAD", "--branches"))
    current = {lineage.family(memory): memory.id for memory in lineage.current()}
    for _, before, _ in lineage.steps:
        if before and ids.key(before.id) in unknown and lineage.family(before) in current:
            found[ids.key(before.id)] = current[lineage.family(before)]
    return found


def read_then(
    project: Storage, memory_id: str, as_of: str, ask: Callable[[Transaction, str], Result]
) -> Result:
    """Run ``ask`` on a past state, with the ID that the memory had then."""

    def earlier_ids() -> list[str]:
        try:
            events = project.read(lambda view: history(view, memory_id))
        except NotFoundError:
            return []
        return [event.changes["id"][0] for event in reversed(events) if "id" in event.changes]

    def ask_as_then(view: Transaction) -> Result:
        if view.catalog.rows_named(memory_id):
            return ask(view, memory_id)
        return ask(view, next(filter(view.catalog.rows_with_id, earlier_ids()), memory_id))

    return project.read(ask_as_then, as_of=as_of)


def _events(lineage: Lineage) -> dict[Hashable, list[Event]]:
    """Return the events of each family of versions."""
    steps: dict[Hashable, list[Step]] = {}
    for step in lineage.steps:
        if memory := step.after or step.before:
            steps.setdefault(lineage.family(memory), []).append(step)
    alive = set(map(lineage.family, lineage.current()))
    return {family: _events_of_one(own, is_alive=family in alive) for family, own in steps.items()}


def _events_of_one(steps: list[Step], *, is_alive: bool) -> list[Event]:
    """Turn one memory's steps into events. A copy of it that comes or goes is no event."""
    events, latest = [], None
    seen: set[tuple[str, str]] = set()
    for number, (commit, before, after) in enumerate(steps):
        if not after and is_alive and all(step.before for step in steps[number + 1 :]):
            continue
        is_merge = len(commit.parents) > 1
        old = before or (None if is_merge else latest)
        changes = _changes(old, after)
        # A merge is credited only with values that no commit before it had set.
        own = {name: pair for name, pair in changes.items() if (name, pair[1]) not in seen}
        seen.update((name, pair[1]) for name, pair in changes.items())
        latest = after
        if shown := own if is_merge else changes:
            author, date, subject = commit.author, commit.date, commit.subject
            events.append(Event(_action(old, after), shown, commit.id, author, date, subject))
    return events


def _changes(before: Memory | None, after: Memory | None) -> Changes:
    old, new = (own_values(memory) if memory else {} for memory in (before, after))
    changes = changes_between(old, new)
    if before and after and before.id != after.id:
        changes.pop("former_ids", None)
        return {"id": (before.id, after.id), **changes}
    return changes


def _action(before: Memory | None, after: Memory | None) -> str:
    if not before:
        return "added"
    return "changed" if after else "removed"


def changes_between(before: dict[str, str], after: dict[str, str]) -> Changes:
    """Return the values that differ between two versions of a memory."""
    pairs = {name: (before.get(name, ""), after.get(name, "")) for name in before | after}
    return {
        name: pair for name, pair in pairs.items() if pair[0] != pair[1] and name != "updated_at"
    }

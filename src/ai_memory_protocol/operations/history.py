"""A memory's changes, commit by commit."""

from collections.abc import Iterable
from typing import NamedTuple

from ..git import checkout, command, revisions
from ..model import ids
from ..model.memory import Memory, own_values
from ..model.results import Problem
from ..model.schema import Schema
from ..store import reader, scan
from ..textfile import decode
from ..transaction.reading import Transaction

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


def history(transaction: Transaction, memory_id: str) -> list[Event]:
    """Return who changed which field when, oldest first. A move between files is no change."""
    root, catalog, key = transaction.root, transaction.catalog, ids.key(memory_id)
    checkout.require_history(root, "History")
    schema, now = catalog.schema, catalog.load(catalog.rows_with_id(memory_id))
    commits = list(revisions.commits(root))
    blobs = {
        blob
        for commit in commits
        for change in commit.files
        for blob in change[1:]
        if blob and scan.is_source(change.name, schema.excluded)
    }
    versions = _versions(root, sorted(blobs), key, schema)

    def version(candidates: Iterable[str]) -> dict[str, str]:
        return next((versions[blob] for blob in candidates if blob in versions), {})

    events: list[Event] = []
    seen: set[tuple[str, str]] = set()
    for commit in commits:
        before = version(change.before for change in commit.files)
        after = version(change.after for change in commit.files)
        changes = changes_between(before, after)
        if len(commit.parents) > 1:
            # A merge is credited only with values that no commit before it had set.
            changes = {name: pair for name, pair in changes.items() if (name, pair[1]) not in seen}
        seen.update((name, pair[1]) for name, pair in changes.items())
        if changes:
            events.append(Event(_action(before, after), changes, *commit[:4]))
    committed = [m for m in memories_at(root, "HEAD", schema, key) if ids.key(m.id) == key]
    before, after = (own_values(side[0]) if side else {} for side in (committed, now))
    if changes := changes_between(before, after):
        events.append(Event(_action(before, after), changes))
    if not events:
        catalog.require(memory_id)
    if note := revisions.shallow_note(root).strip():
        transaction.warn(Problem("history_notice", note.rstrip(".")))
    return events


def memories_at(root: str, commit: str, schema: Schema, mention: str = "") -> list[Memory]:
    """Return the memories of a commit; with ``mention``, only from files that have that text."""
    return [
        memory
        for name, data in revisions.files_at(root, commit).items()
        if scan.is_source(name, schema.excluded) and mention in ids.key(decode(data).text)
        for memory in reader.read(name, data, schema).memories
    ]


def _versions(root: str, blobs: list[str], key: str, schema: Schema) -> dict[str, dict[str, str]]:
    """Return the memory's values in each blob that has it."""
    versions = {}
    for start in range(0, len(blobs), 500):
        batch = blobs[start : start + 500]
        for blob, data in zip(batch, command.blobs(root, batch), strict=True):
            if data and key in ids.key(decode(data).text):
                for memory in reader.read("", data, schema).memories:
                    if ids.key(memory.id) == key:
                        versions[blob] = own_values(memory)
    return versions


def _action(before: dict[str, str], after: dict[str, str]) -> str:
    return "changed" if before and after else "added" if after else "removed"


def changes_between(before: dict[str, str], after: dict[str, str]) -> Changes:
    """Return the values that differ between two versions of a memory."""
    pairs = {name: (before.get(name, ""), after.get(name, "")) for name in before | after}
    return {
        name: pair for name, pair in pairs.items() if pair[0] != pair[1] and name != "updated_at"
    }

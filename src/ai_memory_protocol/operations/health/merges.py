"""Catching a merge commit whose result differs from the merge by memory.

Git merges lines. An edit by hand carries no stamp, so git can put it on another memory unnoticed.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...git import checkout, command, merge, renames
from ...model import ids, values
from ...model.errors import shown
from ...model.memory import Memory, own_values
from ...model.results import Problem
from ...model.schema import STAMP, Schema
from ...store import reader, scan
from ...store.document import Document
from ...transaction.reading import Transaction

#: How many commits back merges are examined.
_DEPTH = 500


class _Version(NamedTuple):
    """A memory as one commit has it."""

    memory: Memory
    #: Its stamp, if that fits its text: then a command or our own merge was the last to write it.
    stamp: str

    @property
    def id(self) -> str:
        return self.memory.id

    @property
    def values(self) -> dict[str, str]:
        return own_values(self.memory)


def wrong_merges(transaction: Transaction) -> Iterator[Problem]:
    """Yield each memory that a recent merge got wrong, and that nobody has changed since."""
    root = transaction.root
    if not checkout.find(root):
        return
    listing = command.attempt(root, "rev-list", f"--max-count={_DEPTH}", "--parents", "HEAD")
    commits = [line.split() for line in listing.splitlines()]
    merges = {commit: parents for commit, *parents in commits if len(parents) == 2}
    if not merges:
        return
    # A combined diff lists only the merges in which some file differs from both parents.
    given = "".join(f"{commit}\n" for commit in merges).encode()
    combined = command.run(
        root, "diff-tree", "--stdin", "-c", "-r", "--raw", "--", ".", given=given
    )
    head = commits[0][0]
    suspects = {head, *combined.decode("utf-8", "replace").split()}
    for commit in (commit for commit in merges if commit in suspects):
        bases = command.attempt(root, "merge-base", "--all", *merges[commit]).split()
        if len(bases) == 1:
            points = [bases[0], *merges[commit], commit]
            versions = _versions(root, points, transaction.schema)
            yield from _compare(transaction, commit, versions, is_head=commit == head)


def _versions(root: str, points: list[str], schema: Schema) -> list[dict[str, list[_Version]]]:
    """Return, for each commit, the memories of the files that are not the same in all of them."""
    trees = []
    for point in points:
        entries = command.text(root, "ls-tree", "-r", "-z", point).split("\0")[:-1]
        trees.append(
            {name: about.split()[2] for about, _, name in (e.partition("\t") for e in entries)}
        )
    names = {name for tree in trees for name in tree if scan.is_source(name, schema.excluded)}
    differing = [name for name in sorted(names) if len({tree.get(name) for tree in trees}) > 1]
    blobs = sorted({tree[name] for tree in trees for name in differing if name in tree})
    parsed = {
        blob: list(_entries(data or b"", schema))
        for blob, data in zip(blobs, command.blobs(root, blobs), strict=True)
    }
    states = [
        [version for name in differing if name in tree for version in parsed[tree[name]]]
        for tree in trees
    ]
    # A renamed memory goes under the ID that it had first: in the base, or on the side that has it.
    first_keys: dict[str, str] = {}
    memories = [[version.memory for version in state] for state in states]
    for earlier, later in ((0, 1), (0, 2), (1, 3), (2, 3)):
        for old, new in renames.renamed(memories[earlier], memories[later], schema).items():
            first_keys.setdefault(new, first_keys.get(old, old))
    found: list[dict[str, list[_Version]]] = [{} for _ in trees]
    for state, by_key in zip(states, found, strict=True):
        for version in state:
            key = ids.key(version.id)
            by_key.setdefault(first_keys.get(key, key), []).append(version)
    return found


def _entries(data: bytes, schema: Schema) -> Iterator[_Version]:
    document = Document("", data, schema)
    for entry in document.entries:
        if not reader.is_deleted(entry):
            memory, stamp = document.memory(entry), entry.options.get(STAMP)
            is_valid = stamp and stamp.value == document.digest(entry)
            yield _Version(memory, stamp.value if stamp and is_valid else "")


def _compare(
    transaction: Transaction, commit: str, versions: list[dict[str, list[_Version]]], is_head: bool
) -> Iterator[Problem]:
    catalog, merged = transaction.catalog, f"the merge {commit[:8]}"
    for key in sorted(versions[1] | versions[2]):
        listed = [memories.get(key, []) for memories in versions]
        if any(len(each) > 1 for each in listed):
            continue  # Duplicate IDs are reported as such.
        base, ours, theirs, result = (each[0] if each else None for each in listed)
        now = catalog.load(catalog.rows_with_id(result.id if result else key))
        if result is None:
            survivor = ours or theirs
            if survivor and not now and ((ours and theirs) or not base):
                # There is no entry on which to record that this was meant, so it fails only once.
                kind = "wrong_merge" if is_head else "merge_notice"
                remedy = (
                    f"restore it from git show {commit[:8]}^{1 if ours else 2}, if it was not meant"
                )
                yield Problem(kind, f"{merged} dropped it", id=survivor.id, remedy=remedy)
            continue
        is_deliberate = result.stamp not in ("", ours and ours.stamp, theirs and theirs.stamp)
        if is_deliberate or not now or own_values(now[0]) != result.values:
            continue
        if wrong := _wrong_values(base, ours, theirs, result, transaction.schema):
            remedy = f"correct it with memory update {result.id}, or confirm it with memory verify"
            yield Problem.at(now[0], "wrong_merge", f"{merged} made {'; '.join(wrong)}", remedy)


def _wrong_values(
    base: _Version | None,
    ours: _Version | None,
    theirs: _Version | None,
    result: _Version,
    schema: Schema,
) -> list[str]:
    """Describe each value that has one right outcome, and another in the result."""
    present = [side.values for side in (ours, theirs) if side]
    if base and len(present) == 2:
        sides = [base.values, *present]
    elif not base and len(present) == 1:
        sides = present * 3
    else:
        return []  # One side removed it, or both added it: that was a person's choice.
    wrong = []
    for name in sides[1] | sides[2] | result.values:
        right = merge.merged_value(name, [side.get(name, "") for side in sides], schema)
        actual = result.values.get(name, "")
        if right is None or right == actual or name == "updated_at":
            continue
        if not (
            merge.is_set(name, schema) and set(values.items(right)) == set(values.items(actual))
        ):
            wrong.append(f"its {name} {shown(actual)}, where the two sides give {shown(right)}")
    return wrong

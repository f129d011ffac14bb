"""How the memories differ from those of a base revision."""

from collections.abc import Sequence
from typing import NamedTuple

from ..citations import standing
from ..citations.code import Code, Source
from ..git import checkout, command, revisions
from ..model import ids
from ..model.memory import Memory, own_values
from ..model.results import Problem
from ..search.catalog import Filter
from ..transaction.reading import Transaction
from .history import Changes, changes_between, memories_at


class Diff(NamedTuple):
    """How the working tree's memories differ from a base."""

    added: list[Memory]
    changed: list[tuple[Memory, Changes]]
    deprecated: list[Memory]
    removed: list[Memory]
    #: Memories with citations, given as labels, whose code the change touches.
    touched: list[tuple[Memory, list[str]]]
    warnings: tuple[Problem, ...] = ()


def diff(transaction: Transaction, base: str) -> Diff:
    """Compare the working tree with the point where it left ``base``, as a pull request does."""
    root = transaction.root
    commit = revisions.fork_point(root, revisions.resolve(root, base, "A diff")[0])
    now = transaction.catalog.select(Filter())
    old = {ids.key(memory.id): memory for memory in memories_at(root, commit, transaction.schema)}
    result = Diff(
        added=[],
        changed=[],
        deprecated=[],
        removed=[],
        touched=_touched(transaction, commit, now),
        warnings=transaction.warnings,
    )
    for memory in sorted(now, key=lambda memory: len(memory.file)):
        was = old.pop(ids.key(memory.id), None)
        if was is None:
            result.added.append(memory)
        elif memory.status == "deprecated" != was.status:
            result.deprecated.append(memory)
        elif changes := changes_between(own_values(was), own_values(memory)):
            result.changed.append((memory, changes))
    result.removed.extend(old.values())
    return result


def _touched(
    transaction: Transaction, commit: str, memories: Sequence[Memory]
) -> list[tuple[Memory, list[str]]]:
    root, top = transaction.root, transaction.top
    code = Code(top)
    if checkout.find(top) != checkout.find(root):
        return []  # The commit belongs to the workspace's own repository, which has no code.
    changed = set(revisions.changed_paths(top, commit))
    touched = []
    for memory in (m for m in memories if m.status != "deprecated"):
        labels = []
        for seen in standing.lapses(code, memory):
            paths = changed & {seen.citation.path, seen.now.path}
            at_base = command.blobs(top, [f"{commit}:{p}" for p in paths if "\n" not in p])
            # Code that had drifted before the base is not this change's doing.
            sources = [Source(data) for data in at_base if data is not None]
            if paths and (not sources or any(s.locate(seen.citation) for s in sources)):
                labels.append(seen.citation.label)
        if labels:
            touched.append((memory, labels))
    return touched

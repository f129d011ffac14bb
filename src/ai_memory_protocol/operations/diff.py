"""How the memories differ from those of a base revision."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..citations import comparison
from ..citations.causes import held_at
from ..citations.code import Code
from ..citations.drift_checks import Judge
from ..git import checkout, revisions
from ..model import ids
from ..model.citation import Citation, citations_of
from ..model.memory import Memory, own_values
from ..model.results import Problem
from ..search.catalog import Filter
from ..transaction.reading import Transaction
from .history import Changes, changes_between, memories_at


class Verification(NamedTuple):
    """A citation before and after its memory was verified, and how their code differs."""

    before: Citation | None
    after: Citation | None
    diff: str


class Diff(NamedTuple):
    """How the working tree's memories differ from a base."""

    added: list[Memory]
    changed: list[tuple[Memory, Changes]]
    deprecated: list[Memory]
    removed: list[Memory]
    #: Memories with citations, given as labels, whose code the change touches.
    touched: list[tuple[Memory, list[str]]]
    warnings: tuple[Problem, ...] = ()
    #: Each memory that was superseded, with its successor.
    superseded: Sequence[tuple[Memory, Memory]] = ()
    #: The memories that were verified. They are also among the changed ones.
    verified: Sequence[tuple[Memory, list[Verification]]] = ()


def diff(transaction: Transaction, base: str) -> Diff:
    """Compare the working tree with the point where it left ``base``, as a pull request does."""
    root = transaction.root
    commit = revisions.fork_point(root, revisions.resolve(root, base, "A diff")[0])
    now = transaction.catalog.select(Filter())
    old = {ids.key(memory.id): memory for memory in memories_at(root, commit, transaction.schema)}
    judge = Judge(transaction, thorough=True)
    verified = [
        (memory, _verifications(judge.verdicts().code, was, memory))
        for memory in now
        if (was := old.get(ids.key(memory.id))) and _was_verified(was, memory)
    ]
    result = Diff(
        added=[],
        changed=[],
        deprecated=[],
        removed=[],
        touched=_touched(judge, commit),
        warnings=transaction.warnings,
        superseded=_supersessions(old, now),
        verified=verified,
    )
    for memory in sorted(now, key=lambda memory: len(memory.file)):
        was = old.pop(ids.key(memory.id), None)
        if was is None:
            result.added.append(memory)
        elif memory.status == "deprecated" and was.status != "deprecated":
            result.deprecated.append(memory)
        elif changes := changes_between(own_values(was), own_values(memory)):
            result.changed.append((memory, changes))
    result.removed.extend(old.values())
    return result


def _supersessions(old: Mapping[str, Memory], now: Sequence[Memory]) -> list[tuple[Memory, Memory]]:
    by_key = {**old, **{ids.key(memory.id): memory for memory in now}}
    found = []
    for memory in now:
        was = old.get(ids.key(memory.id))
        earlier = set(map(ids.key, was.links.get("supersedes", ()))) if was else set()
        targets = map(ids.key, memory.links.get("supersedes", ()))
        found += [(by_key[key], memory) for key in targets if key in by_key and key not in earlier]
    return found


def _was_verified(was: Memory, memory: Memory) -> bool:
    if was.field("verified_at") != memory.field("verified_at"):
        return bool(memory.field("verified_at"))
    # A second verification on one day shows only in the citations.
    is_same_day = "" < memory.field("verified_at") == memory.field("updated_at")
    return is_same_day and was.field("cites") != memory.field("cites")


def _verifications(code: Code, was: Memory, memory: Memory) -> list[Verification]:
    before, after = citations_of(was), citations_of(memory)
    dropped = [cited for cited in before if cited not in after]
    pinned = [cited for cited in after if cited not in before]
    # Verifying keeps the order of a memory's citations.
    return [
        Verification(old, new, comparison.between(code, old, new))
        for old, new in zip_longest(dropped, pinned)
    ]


def _touched(judge: Judge, commit: str) -> list[tuple[Memory, list[str]]]:
    transaction = judge.transaction
    if checkout.find(transaction.top) != checkout.find(transaction.root):
        return []  # The commit belongs to the workspace's own repository, which has no code.
    code, flagged, touched = judge.verdicts().code, judge.flagged_rows(), []
    for memory, flags in zip(
        transaction.catalog.load(list(flagged)), flagged.values(), strict=True
    ):
        # Code that had drifted before the base is not this change's doing.
        if labels := [seen.citation.label for seen in flags if held_at(code, seen, commit)]:
            touched.append((memory, labels))
    return touched

"""One memory in full, with the state of the code that it cites."""

from typing import TYPE_CHECKING, NamedTuple

from ..model.citation import has_references
from ..model.results import Hit, Problem
from ..transaction.reading import Transaction
from . import lookup

if TYPE_CHECKING:
    from ..citations.drift import Drift


class Inspection(NamedTuple):
    """A memory, and what has become of its citations."""

    hit: Hit
    #: How each drifted citation changed; empty unless the diffs were asked for.
    drifts: tuple["Drift", ...] = ()
    warnings: tuple[Problem, ...] = ()
    #: The cited code that is intact under another name, or is not checked out.
    notices: tuple["Drift", ...] = ()


def inspect(transaction: Transaction, memory_id: str, *, diffs: bool) -> Inspection:
    """Return a memory, marked if its cited code has changed. Only a current one is checked."""
    memory = lookup.get(transaction, memory_id)
    is_checked = not transaction.is_past and memory.standing(transaction.today) == "current"
    if not (diffs and is_checked and has_references(memory)):
        (hit,) = lookup.with_drift(transaction, [Hit(memory)])
        return Inspection(hit, warnings=transaction.warnings)
    from ..citations import drift, drift_checks
    from ..citations.checker import Checker

    checker = Checker(transaction, thorough=True)
    (found,) = drift.explain(checker, [memory], checker.statuses([memory]))
    drifts = tuple(each for each in found if each.status.is_flagged)
    notices = tuple(d for d in found if d.notice or d.status.state == "not_checked_out")
    hit = Hit(memory, contradicts=drift_checks.contradicting(transaction, memory))
    hit = drift_checks.marked(hit, (each.status for each in drifts))
    return Inspection(hit, drifts, transaction.warnings, notices)

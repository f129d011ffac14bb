"""What ``memory check`` says of changed code, and of two memories that replace the same one."""

from collections.abc import Iterator

from ..model.memory import Memory
from ..model.results import Problem
from ..search.catalog import Filter
from ..transaction.reading import Transaction
from .checker import Checker


def drift_problems(transaction: Transaction) -> Iterator[Problem]:
    """Yield a problem for each flag, and a notice for cited code that is not checked out."""
    from . import drift

    checker = Checker(transaction, thorough=True)
    references = transaction.catalog.references(current_on=transaction.today)
    memories = transaction.catalog.load(sorted({row for row, _, _ in references}))
    not_intact = [[s for s in own if s.state != "intact"] for own in checker.statuses(memories)]
    for memory, drifts in zip(memories, drift.explain(checker, memories, not_intact), strict=True):
        for found in drifts:
            if found.status.is_flagged:
                yield Problem.at(memory, "drift", found.summary, drift.remedy(memory.id, found))
            else:
                yield Problem.at(memory, "drift_notice", found.summary)


def rivals(transaction: Transaction) -> list[tuple[Memory, list[Memory]]]:
    """Return each superseded memory whose line of successors ends in several current ones."""
    catalog, found = transaction.catalog, []
    successors = catalog.successors
    for row in (row for row, direct in successors.items() if len(set(direct)) > 1):
        branches = {
            frozenset(_current_successors(transaction, direct)) for direct in successors[row]
        }
        # If all lead to the same memories, they were joined again, or they part further on.
        if len(branches - {frozenset()}) > 1:
            old, *current = catalog.load([row, *sorted(frozenset().union(*branches))])
            found.append((old, current))
    return found


def rival_problems(transaction: Transaction) -> Iterator[Problem]:
    """Warn where two current memories replace the same one, as after two branches each did."""
    for old, current in rivals(transaction):
        first, second = current[0].id, current[1].id
        names = " and ".join(each.id for each in current)
        yield Problem.at(
            old,
            "successors_notice",
            f"it has more than one current successor: {names}",
            f"if only one holds, run memory deprecate {first} --by {second}, or the reverse",
        )


def _current_successors(transaction: Transaction, row: int) -> set[int]:
    """Return the current memories among a row and all that supersede it."""
    reached, pending = {row}, [row]
    while pending:
        later = set(transaction.catalog.successors.get(pending.pop(), ())) - reached
        reached |= later
        pending += later
    return set(transaction.catalog.rows(Filter(rows=reached, current_on=transaction.today)))

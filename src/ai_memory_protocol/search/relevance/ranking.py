"""From scores to an order: successors, the link graph, confidence and recency."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..catalog import Catalog

LINKED_AMONG = 20
LINK_BONUS = 0.1
TIE = 1e-6


class Ranked(NamedTuple):
    """A row in the answer, and the row whose words put it there."""

    row: int
    score: float
    #: Differs from ``row`` when that one was superseded by this one.
    matched: int
    link_bonus: float = 0.0


def rank(
    scores: Mapping[int, float],
    catalog: Catalog,
    depth: int,
    allowed: Collection[int] | None,
    retired: Collection[int],
    successors: Mapping[int, list[int]],
) -> tuple[list[Ranked], int]:
    """Return the best ``depth`` rows, or all for 0, and how many rows there are.

    Retired rows are left out. A superseded row gives way to its successor, which is then allowed
    if either of the two is.
    """
    left = dict(scores)
    origins = _follow_successors(left, successors, retired, allowed)
    for row in left.keys() & retired:
        del left[row]
    if allowed is not None:
        left = {row: score for row, score in left.items() if row in allowed or row in origins}
    order = sorted(left, key=left.__getitem__, reverse=True)
    # Only the head is worth the look-ups below: as far as asked, and what ties with its last.
    end = max(depth, LINKED_AMONG) if depth else len(order)
    while 0 < end < len(order) and left[order[end]] > left[order[end - 1]] - TIE:
        end += 1
    bonuses = _link_bonuses({row: left[row] for row in order[:LINKED_AMONG]}, catalog)
    final = {row: left[row] + bonuses.get(row, 0) for row in order[:end]}
    best = sorted(catalog.surest_first(final), key=lambda row: -round(final[row] / TIE))
    hits = [
        Ranked(row, final[row], origins.get(row, row), bonuses.get(row, 0))
        for row in best[: depth or None]
    ]
    return hits, len(order)


def _follow_successors(
    scores: dict[int, float],
    successors: Mapping[int, list[int]],
    retired: Collection[int],
    allowed: Collection[int] | None,
) -> dict[int, int]:
    """Hand each superseded row's score to the current ends of its chain; return whose each got."""
    origins = {}
    for old in sorted(scores.keys() & successors.keys()):
        chain, pending = {old}, [old]
        while pending:
            further = set(successors.get(pending.pop(), ())) - chain
            chain |= further
            pending += further
        # A cycle has no end, and then its memories stand for themselves.
        if ends := [row for row in chain if row not in successors and row not in retired]:
            score = scores.pop(old)
            for row in ends:
                passes = allowed is None or row in allowed or old in allowed
                if passes and score > scores.get(row, 0):
                    scores[row], origins[row] = score, old
    return origins


def _link_bonuses(best: Mapping[int, float], catalog: Catalog) -> dict[int, float]:
    """Return a bonus for each good hit that is linked to another."""
    bonuses: dict[int, float] = {}
    for source, _, target in catalog.links_from(best):
        if target in best and source != target:
            for row in (source, target):
                bonus = LINK_BONUS * min(best[source], best[target])
                bonuses[row] = max(bonus, bonuses.get(row, 0))
    return bonuses

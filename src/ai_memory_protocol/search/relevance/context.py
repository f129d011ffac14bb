"""Memories written in one sitting share a subject, which only the first of them tends to name."""

import heapq

from ...model.memory import Memory
from .. import tokens
from ..catalog import Catalog
from ..english import STOP_WORDS

LABEL = "(written beside a hit)"
#: The part of a term's score that a memory borrows from its neighbour.
LENT = 0.4
_LENDERS = 10
_REACH = 2
# Neighbours with fewer words in common were only imported together, and have separate subjects.
_LEAST_OVERLAP = 0.25
_COMPARED_CHARACTERS = 500


def neighbours(scores: dict[int, float]) -> list[tuple[int, int]]:
    """Return each of the best rows, paired with each row that is near it in its file."""
    return [
        (lender, row)
        for lender in heapq.nlargest(_LENDERS, scores, key=scores.__getitem__)
        for row in range(lender - _REACH, lender + _REACH + 1)
    ]


def lent(
    scores: dict[int, float], shares: list[dict[int, float]], catalog: Catalog
) -> dict[int, float]:
    """Return what each match borrows for the terms that it lacks and a good hit beside it has."""
    pairs = [
        (lender, row)
        for lender, row in neighbours(scores)
        if row in scores and any(lender in share and row not in share for share in shares)
    ]
    lenders: dict[int, list[int]] = {}
    for lender, row in _related(pairs, catalog):
        lenders.setdefault(row, []).append(lender)
    borrowed = {}
    for row, beside in lenders.items():
        lacking = [share for share in shares if row not in share]
        borrowed[row] = LENT * sum(max(share.get(n, 0) for n in beside) for share in lacking)
    return borrowed


def lent_meaning(lender: int, meanings: dict[int, float], catalog: Catalog) -> dict[int, float]:
    """Return what the memories beside one hit borrow of its lead in meaning."""
    pairs = [
        (lender, row)
        for _, row in neighbours({lender: 1.0})
        if row in meanings and meanings[row] < meanings[lender]
    ]
    return {row: LENT * (meanings[lender] - meanings[row]) for _, row in _related(pairs, catalog)}


def _related(pairs: list[tuple[int, int]], catalog: Catalog) -> list[tuple[int, int]]:
    """Return the pairs of rows that were written on one day, and have enough words in common."""
    rows = list({row for pair in pairs for row in pair})
    memories = dict(zip(rows, catalog.load(rows), strict=True))
    words = {row: _words(memory) for row, memory in memories.items()}

    def is_related(first: int, second: int) -> bool:
        needed = _LEAST_OVERLAP * min(len(words[first]), len(words[second]))
        is_same_sitting = _sitting(memories[first]) == _sitting(memories[second])
        return is_same_sitting and len(words[first] & words[second]) >= needed

    return [pair for pair in pairs if is_related(*pair)]


def _sitting(memory: Memory) -> tuple[str, str]:
    return memory.file, memory.field("created_at")[:10]


def _words(memory: Memory) -> set[str]:
    return set(tokens.words(f"{memory.title} {memory.body[:_COMPARED_CHARACTERS]}")) - STOP_WORDS

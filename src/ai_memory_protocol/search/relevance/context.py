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


def lent(
    scores: dict[int, float], shares: list[dict[int, float]], catalog: Catalog
) -> dict[int, float]:
    """Return what each match borrows for the terms that it lacks and a good hit beside it has."""
    pairs = [
        (lender, row)
        for lender in heapq.nlargest(_LENDERS, scores, key=scores.__getitem__)
        for row in range(lender - _REACH, lender + _REACH + 1)
        if row in scores and any(lender in share and row not in share for share in shares)
    ]
    rows = list({row for pair in pairs for row in pair})
    memories = dict(zip(rows, catalog.load(rows), strict=True))
    words = {row: _words(memory) for row, memory in memories.items()}
    lenders: dict[int, list[int]] = {}
    for lender, row in pairs:
        overlap = len(words[lender] & words[row]) / (min(len(words[lender]), len(words[row])) or 1)
        if overlap >= _LEAST_OVERLAP and _sitting(memories[lender]) == _sitting(memories[row]):
            lenders.setdefault(row, []).append(lender)
    borrowed = {}
    for row, neighbours in lenders.items():
        lacking = [share for share in shares if row not in share]
        borrowed[row] = LENT * sum(max(share.get(n, 0) for n in neighbours) for share in lacking)
    return borrowed


def _sitting(memory: Memory) -> tuple[str, str]:
    return memory.file, memory.field("created_at")[:10]


def _words(memory: Memory) -> set[str]:
    return set(tokens.words(f"{memory.title} {memory.body[:_COMPARED_CHARACTERS]}")) - STOP_WORDS

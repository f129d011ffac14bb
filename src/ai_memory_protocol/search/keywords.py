"""Scoring memories by the words they share with a question.

FTS5's bm25 is asked for one phrase at a time. That lets a term take the best of its spellings,
lets common terms be scored only on the memories still in the race, and shows each term's share.
"""

import heapq
import math
from collections.abc import Collection
from typing import NamedTuple

from .catalog import Catalog
from .question import Term
from .tables import NEIGHBOURHOOD

#: A memory that scores less than this share of the best one is not a hit.
FLOOR = 0.3
# Flattens bm25's regard for repeats and for length: memories are short, and it matters more how
# many of the terms one has.
_SATURATION = 0.7
_BM25_CEILING = 2.2
_LENDERS = 10
_LENT = 0.35
CONTEXT = "(written beside a hit)"
_FEW = 300
# Above this many candidates, speed is worth more than an exact count of the weak hits.
_MANY = 1_000
# How much of a term's worth a memory of usual length gets for having it once or twice.
_USUAL_SHARE = 0.65
_TIE = 1e-6
# One shared word is often chance, so it must be more of the question than several need be.
_LEAST_COVERAGE, _LEAST_FOR_ONE_TERM = 0.15, 0.3


class Match(NamedTuple):
    """How the memories score against one question."""

    scores: dict[int, float]
    #: What each term gave to each row.
    shares: dict[str, dict[int, float]]
    #: How much of the question the best memory holds, from 0 to 1, rare words counting most.
    coverage: float
    #: Whether that is enough to count as an answer at all.
    is_answer: bool
    #: False when memories that could not reach the depth asked for were left unscored.
    is_complete: bool = True

    def hits(self) -> dict[int, float]:
        """Return the scores that are good enough to show."""
        least = FLOOR * _best(self.scores)
        return {r: s for r, s in self.scores.items() if s >= least} if self.is_answer else {}


class _Phrase(NamedTuple):
    text: str
    frequency: int
    worth: float


def match(
    terms: list[Term],
    catalog: Catalog,
    allowed: Collection[int] | None = None,
    depth: int = 0,
    hidden: Collection[int] = (),
) -> Match:
    """Score the memories, or only the allowed ones. With a depth, only so many need be right."""
    plans = [(term, _phrases(term, catalog)) for term in terms]
    bounds = {term.label: max((p.worth for p in plan), default=0) for term, plan in plans}
    plans.sort(key=lambda pair: (pair[0].is_bonus, -bounds[pair[0].label]))
    remaining = sum(bounds.values())
    scores: dict[int, float] = {}
    shares: dict[str, dict[int, float]] = {}
    is_complete = True
    for term, plan in plans:
        # Once a memory with none of the terms so far can no longer count, no new one is let in.
        among = scores if term.is_bonus or remaining < FLOOR * _best(scores) else allowed
        if depth and len(scores) > _MANY:
            last_needed = min(heapq.nlargest(depth, scores.values()))
            if (needed := last_needed - _USUAL_SHARE * remaining) > 0:
                among = {row for row, score in scores.items() if score >= needed - _TIE}
                is_complete = False
        share = shares[term.label] = _share(plan, catalog, among)
        for row in share.keys() & hidden:
            del share[row]
        for row, score in share.items():
            scores[row] = scores.get(row, 0) + score
        remaining -= bounds[term.label]
    if not scores:
        return Match(scores, shares, 0, is_answer=False)
    asked, best = [term for term in terms if not term.is_bonus], max(scores, key=scores.__getitem__)
    held = [bounds[term.label] for term in asked if best in shares[term.label]]
    rarest = _rarity(1, catalog.count)
    coverage = sum(held) / sum(bounds[term.label] or term.weight * rarest for term in asked)
    shares[CONTEXT] = _context(scores, [shares[term.label] for term in asked])
    for row, score in shares[CONTEXT].items():
        scores[row] += score
    least = _LEAST_COVERAGE if len(held) > 1 else _LEAST_FOR_ONE_TERM
    return Match(scores, shares, coverage, coverage >= least, is_complete)


def _context(scores: dict[int, float], shares: list[dict[int, float]]) -> dict[int, float]:
    """Lend a match part of each term it lacks and a good hit that was written beside it has.

    Memories of one sitting share a subject, which only the first of them tends to name.
    """
    lenders = heapq.nlargest(_LENDERS, scores, key=scores.__getitem__)
    context: dict[int, float] = {}
    for share in shares:
        lent: dict[int, float] = {}
        for lender in filter(share.__contains__, lenders):
            for row in range(lender - NEIGHBOURHOOD, lender + NEIGHBOURHOOD + 1):
                if row in scores and row not in share:
                    lent[row] = max(lent.get(row, 0), _LENT * share[lender])
        for row, score in lent.items():
            context[row] = context.get(row, 0) + score
    return context


def _best(scores: dict[int, float]) -> float:
    return max(scores.values(), default=0)


def _rarity(frequency: int, count: int) -> float:
    # The root keeps one rare word from outweighing two commoner ones.
    return math.sqrt(math.log(1 + (count - frequency + 0.5) / (frequency + 0.5)))


def _phrases(term: Term, catalog: Catalog) -> list[_Phrase]:
    counts = {text: catalog.text.frequency(text) for text in term.phrases}
    # A rare spelling of a common word is no better a sign than the word is.
    common = max((n for text, n in counts.items() if term.phrases[text] == 1), default=0)
    return [
        _Phrase(text, n, term.weight * term.phrases[text] * _rarity(max(n, common), catalog.count))
        for text, n in counts.items()
        if n
    ]


def _share(
    plan: list[_Phrase], catalog: Catalog, among: Collection[int] | None
) -> dict[int, float]:
    share: dict[int, float] = {}
    for text, frequency, worth in plan:
        # FTS5's own rarity, which is next to nothing for a word in half of the memories.
        theirs = max(math.log((catalog.count - frequency + 0.5) / (frequency + 0.5)), 0) or 1e-6
        scale = -1 / (theirs * _BM25_CEILING)
        narrow = among is not None and frequency > max(_FEW, len(among))
        for row, bm25 in catalog.text.bm25(text, among if narrow else None):
            if among is None or row in among:
                score = worth * (bm25 * scale) ** _SATURATION
                if score > share.get(row, 0):
                    share[row] = score
    return share

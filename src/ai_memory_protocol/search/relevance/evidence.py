"""Whether the best match is a strong one, only the nearest, or not near at all."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from .keywords import Match

#: The least support of a strong match by keywords alone: its :func:`strength` and its lead.
STRONG = 1.75
#: Few memories give few chance matches. So the least support is this in a workspace of one memory,
#: and rises with the logarithm of their number until it reaches ``STRONG`` at about a thousand.
STRONG_AMONG_ONE, PER_LOG_COUNT = 1.2, 0.08
#: What the best score's :func:`lead` counts in that support.
LEAD = 1.5
#: The lead is measured against the score in this place. The second may be another right answer.
RIVAL = 3
#: Short of every term, a strong match has at least this many. One word is too often chance.
LEAST_TERMS = 2
#: With a best keyword score below this, the memories share no more than a stray word.
NEAR = 0.1
#: How fast a score's :func:`strength` grows with the length of the question.
SPECIFICITY_POWER = 0.4


class Scored(NamedTuple):
    """The hits for a question, with what made up their scores."""

    scores: dict[int, float]
    shares: dict[str, dict[int, float]]
    is_strong: bool = False
    #: The scores of all rows that have anything in common with the question, hits or not.
    candidates: Mapping[int, float] = {}

    def widened(self) -> "Scored":
        """Return the same with every candidate as a hit."""
        return self._replace(scores={**self.candidates, **self.scores})

    def credit(self, label: str, gains: dict[int, float]) -> None:
        """Add to the scores of some rows, which become hits if they were not."""
        share = self.shares.setdefault(label, {})
        for row, gain in gains.items():
            share[row] = share.get(row, 0) + gain
            self.scores[row] = self.scores.get(row, 0) + gain


def strength(match: Match, score: float) -> float:
    """Return how unlikely a keyword score is to come about by chance.

    Half of a long question is better evidence than half of a short one.
    """
    return float(score * match.specificity**SPECIFICITY_POWER)


def lead(scores: dict[int, float]) -> float:
    """Return how far the best score is above the third best.

    A question on the project's general subject that nothing answers matches many memories equally.
    Where fewer than three match at all, as is usual in a small workspace, the whole score leads.
    """
    best = sorted(scores.values(), reverse=True)[:RIVAL]
    return max(best, default=0) - (best[-1] if len(best) == RIVAL else 0)


def is_strong_by_keywords(match: Match) -> bool:
    """Whether words alone show that some memory is about the question."""
    if match.has_full_match():
        return True
    needed = min(STRONG, STRONG_AMONG_ONE + PER_LOG_COUNT * math.log(match.memory_count or 1))
    support = strength(match, match.best) + LEAD * lead(match.scores)
    return support >= needed and match.terms_of_best() >= LEAST_TERMS


def by_keywords(match: Match) -> Scored:
    """Return the hits that keywords alone give."""
    return Scored(
        match.hits() if match.best >= NEAR else {},
        match.shares,
        is_strong=is_strong_by_keywords(match),
        candidates=match.scores,
    )

"""Whether the best match is a strong one, only the nearest, or not near at all."""

from typing import NamedTuple

from .keywords import Match

#: The least keyword :func:`strength` of a strong match.
STRONG = 1.15
# With a best keyword score below this, the memories share no more than a stray word.
_NEAR = 0.1
_SPECIFICITY_POWER = 0.4


class Scored(NamedTuple):
    """The hits for a question, with what made up their scores."""

    scores: dict[int, float]
    shares: dict[str, dict[int, float]]
    is_strong: bool = False
    is_complete: bool = True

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
    return float(score * match.specificity**_SPECIFICITY_POWER)


def is_strong_by_keywords(match: Match) -> bool:
    """Whether words alone show that some memory is about the question."""
    return strength(match, match.best) >= STRONG or match.has_full_match()


def by_keywords(match: Match) -> Scored:
    """Return the hits that keywords alone give."""
    return Scored(
        match.hits() if match.best >= _NEAR else {},
        match.shares,
        is_strong=is_strong_by_keywords(match),
        is_complete=match.is_complete,
    )

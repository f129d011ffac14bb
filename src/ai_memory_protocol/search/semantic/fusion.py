"""One ranking from keywords and meaning: a weighted sum of the two scores."""

import heapq

from ..catalog import Catalog
from ..relevance import evidence
from ..relevance.evidence import Scored
from ..relevance.keywords import Match, Scope
from . import installed, similarity, vectors
from .installed import UnusableModelError
from .similarity import Embedded, Warn
from .store import Store

LABEL = "(meaning)"
#: What a similarity of 1 is worth, where having every word of the question is worth about 1.
MEANING = 2.75
#: How far a vector from the word table is moved towards the best few hits.
FEEDBACK = 0.4
_FEEDBACK_HITS = 3
#: A question is long if it asks for more than this many rare words do.
LONG_QUESTION = 5
_BEST_BY_KEYWORDS = 50
# A memory that only its meaning finds is a hit if it is near, with this share of the best score.
_FLOOR = 0.4
_MOST_BY_MEANING = 10
# What the best hit's keyword strength and its lead add to its similarity, as support for it.
_STRENGTH, _LEAD = 0.2, 2.5


def with_meaning(
    root: str, catalog: Catalog, question: str, match: Match, scope: Scope, warn: Warn
) -> Scored | None:
    """Return the hits by keywords and meaning, or ``None`` if meaning has nothing to add."""
    try:
        if not (model := installed.active()):
            return None
        with Store(model) as store:
            sketch = similarity.sketch_of(root, catalog, store, warn)
            asked = similarity.embed(model, store, catalog, question) if sketch.rows else None
            if not asked:
                return None
            by_keywords = _best(match.scores, _BEST_BY_KEYWORDS)
            packed = similarity.candidates(asked.vector, sketch, store, scope, also=by_keywords)
    except UnusableModelError as error:
        warn(error.problem)
        return None
    unembedded = [row for row in by_keywords if row not in packed]
    return _fuse(asked, packed, unembedded, match)


def _fuse(
    asked: Embedded, packed: dict[int, bytes], unembedded: list[int], match: Match
) -> Scored | None:
    similarities = vectors.similarities(asked.vector, packed)
    near = {row for row, value in similarities.items() if value >= asked.thresholds.near}
    if not near:
        return None
    totals = _totals(similarities, match)
    leaders = _best(totals, _FEEDBACK_HITS)
    support = (
        similarities[leaders[0]]
        + _STRENGTH * evidence.strength(match, match.scores.get(leaders[0], 0))
        + _LEAD * evidence.lead(totals) / _weight(match)
    )
    is_strong = support >= asked.thresholds.strong
    if asked.is_approximate:
        # A sum of words lacks the sense that they have together, and the best hits supply some.
        pull = FEEDBACK * _brevity(match) / len(leaders)
        pulls = [(pull, vectors.unpack(packed[row])) for row in leaders]
        moved = vectors.weighted_sum([(1.0, asked.vector), *pulls])
        similarities = vectors.similarities(moved, packed)
    if unembedded:
        # A memory with no vector yet is taken to be as near in meaning as it is in words.
        scale = max(similarities.values()) / match.best
        similarities |= {row: scale * match.scores[row] for row in unembedded}
        if match.scores[unembedded[0]] == match.best:
            is_strong |= evidence.is_strong_by_keywords(match)
    scored = _scored(similarities, near, match)
    return scored._replace(is_strong=is_strong or match.has_full_match())


def _scored(similarities: dict[int, float], near: set[int], match: Match) -> Scored:
    """Return the keyword hits and the best by meaning, with both parts of their scores."""
    totals = _totals(similarities, match)
    least = _FLOOR * max(totals.values())
    scored = evidence.by_keywords(match)
    for row in _best(totals, _MOST_BY_MEANING):
        if totals[row] >= least and (row in near or row in match.scores):
            scored.scores[row] = match.score(row)
    weight = _weight(match)
    meanings = {row: weight * max(value, 0) for row, value in similarities.items()}
    scored.credit(LABEL, {row: gain for row, gain in meanings.items() if row in scored.scores})
    scored.shares[LABEL] = meanings
    return scored._replace(candidates=match.scores | totals)


def _weight(match: Match) -> float:
    """Return what a similarity of 1 is worth."""
    return MEANING * _brevity(match)


def _brevity(match: Match) -> float:
    """Return 1 for a short question, and less the longer it is.

    No memory has most of the words of a long question, such as a whole task. Its keyword scores are
    all low, so meaning is scaled down with them. Its best hits are less sure, and so pull less.
    """
    return LONG_QUESTION / max(match.specificity, LONG_QUESTION)


def _totals(similarities: dict[int, float], match: Match) -> dict[int, float]:
    weight = _weight(match)
    return {row: weight * value + match.score(row) for row, value in similarities.items()}


def _best(scores: dict[int, float], count: int) -> list[int]:
    return heapq.nlargest(count, scores, key=scores.__getitem__)

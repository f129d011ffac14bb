"""Scoring memories by the words they share with a question: bm25, summed over its terms.

FTS5 is asked for one phrase at a time. That lets a term take the best of its spellings, lets common
terms be scored only on the memories that can still be hits, and shows each term's share.
"""

import math
from collections.abc import Collection, Sequence

from ..catalog import Catalog
from .question import Question, Term

#: A memory that scores less than this share of the best one is not a hit.
FLOOR = 0.3
#: Narrowing a search to given rows pays only for a phrase with more matches than this.
COMMON = 300
#: The most that a term is expected to give, as a multiple of its worth. bm25's own limit is 2.2.
EXPECTED_GAIN = 1.6
#: What lying in a time that the question names weighs, where a word weighs 1.
TIME_WEIGHT = 1.5


class Scope:
    """The rows that may be scored."""

    def __init__(self, *, allowed: set[int] | None, hidden: set[int]) -> None:
        """If ``allowed`` is ``None``, only ``hidden`` limits the rows."""
        self.allowed, self.hidden = allowed, hidden

    def has(self, row: int) -> bool:
        """Whether a row may be scored."""
        return row not in self.hidden and (self.allowed is None or row in self.allowed)


class Match:
    """How the memories score against one question.

    A memory of average length that has each term once in its body scores 1.
    """

    def __init__(
        self,
        scores: dict[int, float],
        shares: dict[str, dict[int, float]],
        *,
        required: Sequence[str] = (),
        periods: Sequence[str] = (),
        specificity: float = 0.0,
        memory_count: int = 0,
    ) -> None:
        self.scores = scores
        self.best = max(scores.values(), default=0.0)
        #: What each term gave to each row.
        self.shares = shares
        #: The labels of the terms that are not bonuses.
        self.required = required
        #: The labels of the times that the question names.
        self.periods = periods
        #: How much the question asks for, counted in words that only one memory has.
        self.specificity = specificity
        #: How many memories the workspace has.
        self.memory_count = memory_count

    def score(self, row: int) -> float:
        """Return a row's score. One with none of the words still has that of its date."""
        if row in self.scores:
            return self.scores[row]
        return sum(self.shares[label].get(row, 0) for label in self.periods)

    def hits(self) -> dict[int, float]:
        """Return the scores that are good enough to show."""
        least = FLOOR * self.best
        return {row: score for row, score in self.scores.items() if score >= least}

    def terms_of_best(self) -> int:
        """Return how many of the terms that were asked for the best memory has."""
        best = max(self.scores, key=self.scores.__getitem__, default=0)
        return sum(best in self.shares[label] for label in self.required)

    def has_full_match(self) -> bool:
        """Whether some memory has every term that was asked for."""
        if not self.required:
            return False
        rarest, *others = sorted((self.shares[label] for label in self.required), key=len)
        return bool(set(rarest).intersection(*others))


#: A phrase, the number of memories that have it, and its worth.
_Phrase = tuple[str, int, float]


def rarity(frequency: int, count: int) -> float:
    """Return bm25's inverse document frequency, in the form that is always positive."""
    return math.log(1 + (count - frequency + 0.5) / (frequency + 0.5))


def _fts5_rarity(frequency: int, count: int) -> float:
    """Return the inverse document frequency that FTS5 has multiplied into its score."""
    value = math.log((count - frequency + 0.5) / (frequency + 0.5))
    return value if value > 0 else 1e-6


def match(question: Question, catalog: Catalog, scope: Scope) -> Match:
    """Score the memories in a scope."""
    required = [term for term in question.terms if not term.is_bonus]
    if not required or not catalog.count:
        return Match({}, {})
    rarest = rarity(1, catalog.count)
    phrases = {term.label: _phrases(term, catalog) for term in question.terms}
    worths = {
        label: max((worth for _, _, worth in found), default=0) for label, found in phrases.items()
    }
    # A word that no memory has counts as the rarest: it is likely to be the question's subject.
    whole = sum(worths[term.label] or term.weight * rarest for term in required)
    remaining = EXPECTED_GAIN * sum(worths[term.label] for term in required) / whole
    scores: dict[int, float] = {}
    shares: dict[str, dict[int, float]] = {}
    for term in sorted(question.terms, key=lambda term: (term.is_bonus, -worths[term.label])):
        among: Collection[int] | None = scope.allowed
        if term.is_bonus:
            among = scores
        elif remaining < FLOOR * max(scores.values(), default=0):
            among = scores  # No further memory can become a hit.
        share = shares[term.label] = _share(phrases[term.label], catalog, among, whole)
        for row in share.keys() & scope.hidden:
            del share[row]
        _add(share, scores)
        if not term.is_bonus:
            remaining -= EXPECTED_GAIN * worths[term.label] / whole
    for span in question.spans:
        rows = catalog.text.rows_dated(span.tokens)
        worth = TIME_WEIGHT * rarity(len(rows), catalog.count) / whole
        share = shares[span.label] = {row: worth * rows[row] for row in rows}
        _add({row: share[row] for row in share.keys() & scores.keys()}, scores)
    return Match(
        scores,
        shares,
        required=[term.label for term in required],
        periods=[span.label for span in question.spans],
        specificity=whole / rarest,
        memory_count=catalog.count,
    )


def _add(share: dict[int, float], scores: dict[int, float]) -> None:
    for row, score in share.items():
        scores[row] = scores.get(row, 0) + score


def _phrases(term: Term, catalog: Catalog) -> list[_Phrase]:
    counts = {text: catalog.text.frequency(text) for text in term.phrases}
    # A rare spelling of a common word is no better a sign than the word is.
    common = max((count for text, count in counts.items() if term.phrases[text] == 1), default=0)
    found = []
    for text, count in counts.items():
        if count:
            worth = term.weight * term.phrases[text] * rarity(max(count, common), catalog.count)
            found.append((text, count, worth))
    return found


def _share(
    phrases: list[_Phrase], catalog: Catalog, among: Collection[int] | None, whole: float
) -> dict[int, float]:
    """Return what each memory gets for the best of a term's phrases that it has."""
    share: dict[int, float] = {}
    for text, frequency, worth in phrases:
        # FTS5's own rarity is replaced, since it is next to nothing for a word in half the rows.
        scale = -worth / (_fts5_rarity(frequency, catalog.count) * whole)
        is_narrowed = among is not None and frequency > max(COMMON, len(among))
        for row, bm25 in catalog.text.bm25(text, among if is_narrowed else None):
            if (among is None or row in among) and bm25 * scale > share.get(row, 0):
                share[row] = bm25 * scale
    return share

"""One ranking from keywords and meaning: a weighted sum of the two scores."""

import heapq
from collections.abc import Callable

from ...model.results import Problem
from ..catalog import Catalog
from ..relevance import evidence
from ..relevance.evidence import Scored
from ..relevance.keywords import Match, Scope
from . import installed, resident, vectors, word_table
from .installed import Model, UnusableModelError
from .presets import Thresholds
from .store import Sketch, Store

LABEL = "(meaning)"
#: What a similarity of 1 is worth, where having every word of the question is worth about 1.
MEANING = 3.0
#: How far a vector from the word table is moved towards the best few hits.
FEEDBACK = 0.4
_FEEDBACK_HITS = 3
# How many memories are compared exactly: the nearest by their signs, and the best by keywords.
_NEAREST, _BEST_BY_KEYWORDS = 150, 50
# A memory that only its meaning finds is a hit if it scores this share of the best one.
_FLOOR = 0.6
_MOST_BY_MEANING = 20
# What keyword strength adds to a similarity, when judging whether a match is strong.
_STRENGTH = 0.2
# The user is told when more memories than this are still waiting for their vectors.
_NOTABLE_BACKLOG = 50

Warn = Callable[[Problem], None]


def with_meaning(
    root: str, catalog: Catalog, question: str, match: Match, scope: Scope, warn: Warn
) -> Scored:
    """Return the hits by keywords and meaning, or by keywords alone where the model cannot help."""
    try:
        model = installed.active()
        if model and (model.preset.knows_other_scripts or _is_latin(question)):
            with Store(model) as store:
                sketch = _sketch(root, catalog, store, warn)
                if sketch.rows and (asked := _question_vector(model, store, catalog, question)):
                    vector, thresholds = asked
                    if candidates := _candidates(vector, sketch, store, match, scope):
                        is_rough = thresholds is model.preset.word_table
                        return _fuse(vector, candidates, match, thresholds, is_rough=is_rough)
    except UnusableModelError as error:
        warn(error.problem)
    return evidence.by_keywords(match)


def _is_latin(text: str) -> bool:
    return sum(character < "\u0250" for character in text) > 0.8 * len(text)


def _sketch(root: str, catalog: Catalog, store: Store, warn: Warn) -> Sketch:
    """Return the signs of the memories that are embedded, and have the rest embedded meanwhile."""
    if saved := store.saved_sketch(root, catalog.text.checksum()):
        return saved
    from . import background

    sketch = store.sketch(catalog.text_digests())
    if root:
        background.start(root)
    if root and (waiting := catalog.count - len(sketch.rows)) > _NOTABLE_BACKLOG:
        message = f"{waiting:,} memories are found by keywords alone until they have been embedded"
        warn(Problem("embedding_notice", message))
    return sketch


def _question_vector(
    model: Model, store: Store, catalog: Catalog, question: str
) -> tuple[list[float], Thresholds] | None:
    if model.preset.word_table and not resident.loaded(model):
        vector = word_table.question_vector(model, store, catalog, question)
        return (vector, model.preset.word_table) if vector else None
    return resident.load(model).text(question), model.preset.encoder


def _candidates(
    vector: list[float], sketch: Sketch, store: Store, match: Match, scope: Scope
) -> dict[int, bytes]:
    """Return the packed vectors of the rows that are worth an exact comparison."""
    rows, size = sketch.rows, vectors.SIGN_BYTES
    places = [at for at, row in enumerate(rows) if row not in scope.hidden]
    if scope.allowed is not None:
        places = [at for at in places if rows[at] in scope.allowed]
    by_keywords = set(heapq.nlargest(_BEST_BY_KEYWORDS, match.scores, key=match.scores.__getitem__))
    chosen = [at for at in places if rows[at] in by_keywords]
    signs = [int.from_bytes(sketch.signs[at * size : (at + 1) * size]) for at in places]
    distances = vectors.sign_distances(vector, signs)
    nearest = heapq.nsmallest(_NEAREST, range(len(places)), key=distances.__getitem__)
    chosen += [places[at] for at in nearest]
    digests = {rows[at]: sketch.digests[at] for at in chosen}
    packed = store.vectors(digests.values())
    return {row: packed[digest] for row, digest in digests.items() if digest in packed}


def _fuse(
    vector: list[float],
    candidates: dict[int, bytes],
    match: Match,
    thresholds: Thresholds,
    *,
    is_rough: bool,
) -> Scored:
    by_keywords = evidence.by_keywords(match)
    similarities = vectors.similarities(vector, candidates)
    if max(similarities.values()) < thresholds.near:
        return by_keywords
    totals = _totals(similarities, match)
    leaders = heapq.nlargest(_FEEDBACK_HITS, totals, key=totals.__getitem__)
    support = similarities[leaders[0]] + _STRENGTH * evidence.strength(match, leaders[0])
    # The best words of all may be those of a memory that is not embedded yet.
    waiting = [
        row
        for row in heapq.nlargest(_BEST_BY_KEYWORDS, match.scores, key=match.scores.__getitem__)
        if row not in candidates
    ]
    is_strong = support >= thresholds.strong or any(map(match.has_every_term, by_keywords.scores))
    if waiting and match.scores[waiting[0]] == match.best:
        is_strong = is_strong or by_keywords.is_strong
    if is_rough:
        # A sum of words lacks the sense that they have together, and the best hits supply some.
        pulls = [(FEEDBACK / len(leaders), vectors.unpack(candidates[row])) for row in leaders]
        moved = vectors.weighted_sum([(1.0, vector), *pulls])
        similarities = vectors.similarities(moved, candidates)
    # Such a memory is taken to be as near in meaning as it is in words.
    highest = max(similarities.values())
    similarities |= {row: highest * match.scores[row] / match.best for row in waiting}
    totals = _totals(similarities, match)
    best = heapq.nlargest(_MOST_BY_MEANING, totals, key=totals.__getitem__)
    hits = [*by_keywords.scores, *(row for row in best if totals[row] >= _FLOOR * totals[best[0]])]
    scored = Scored(
        {row: match.scores.get(row, 0.0) for row in hits},
        match.shares,
        is_strong=is_strong,
        is_complete=match.is_complete,
    )
    near = [row for row in scored.scores if similarities.get(row, 0) > 0]
    scored.credit(LABEL, {row: MEANING * similarities[row] for row in near})
    return scored


def _totals(similarities: dict[int, float], match: Match) -> dict[int, float]:
    return {
        row: MEANING * similarity + match.scores.get(row, 0)
        for row, similarity in similarities.items()
    }

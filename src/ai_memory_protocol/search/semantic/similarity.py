"""How near a question is in meaning to the memories that might answer it."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from ...model.results import Problem
from ..catalog import Catalog
from ..relevance.keywords import Scope
from . import resident, vectors, word_table
from .installed import Model
from .presets import Thresholds
from .store import Sketch, Store

# How many of the memories that are nearest by their signs are compared exactly.
_NEAREST = 150
# The user is told when more memories than this are still waiting for their vectors.
_NOTABLE_BACKLOG = 50

Warn = Callable[[Problem], None]


class Embedded(NamedTuple):
    """A question's vector."""

    vector: list[float]
    thresholds: Thresholds
    #: True when it is a sum of word vectors, and not the encoder's own.
    is_approximate: bool


def embed(model: Model, store: Store, catalog: Catalog, question: str) -> Embedded | None:
    """Return a question's vector, or ``None`` if the model cannot understand the question."""
    preset = model.preset
    is_latin = sum(character < "\u0250" for character in question) > 0.8 * len(question)
    if not (is_latin or preset.knows_other_scripts):
        return None
    if not preset.word_table or resident.loaded(model):
        return Embedded(resident.load(model).text(question), preset.encoder, is_approximate=False)
    vector = word_table.question_vector(model, store, catalog, question)
    return Embedded(vector, preset.word_table, is_approximate=True) if vector else None


def sketch_of(root: str, catalog: Catalog, store: Store, warn: Warn) -> Sketch:
    """Return the signs of the memories that are embedded, and have the rest embedded meanwhile."""
    if saved := store.saved_sketch(catalog.path or root, catalog.text.checksum()):
        return saved
    sketch = store.sketch(catalog.text_digests())
    if root:
        from . import background

        background.start(root, catalog.path)
        if (waiting := catalog.count - len(sketch.rows)) > _NOTABLE_BACKLOG:
            message = f"{waiting:,} memories are found by keywords alone until they are embedded"
            warn(Problem("embedding_notice", message))
    return sketch


def candidates(
    vector: list[float], sketch: Sketch, store: Store, scope: Scope, also: Iterable[int]
) -> dict[int, bytes]:
    """Return the packed vectors of the nearest rows in a scope, and of some others besides."""
    order = vectors.in_rising_order(vectors.sign_distances(vector, sketch.signs))
    nearest = islice(filter(scope.has, (sketch.rows[at] for at in order)), _NEAREST)
    digests = {row: sketch.digest_of(row) for row in (*nearest, *also)}
    packed = store.vectors(digest for digest in digests.values() if digest is not None)
    return {row: packed[digest] for row, digest in digests.items() if digest in packed}

"""Embedding the memories that have no vector yet."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

from ...model.memory import Memory
from ...model.results import Progress
from .. import memory_text
from ..catalog import Catalog, Filter
from . import resident, vectors, word_table
from .installed import Model
from .store import Store

if TYPE_CHECKING:
    from .encoder import Encoder

Result = TypeVar("Result")
_STEP = 32
_MOST_NEW_WORDS = 40 * _STEP


class Reader(Protocol):
    """Runs a function on the index. Writers wait meanwhile, so nothing is embedded inside it."""

    def __call__(self, ask: Callable[[Catalog], Result], /) -> Result: ...


def embed(
    model: Model, root: str, read: Reader, progress: Progress, *, in_background: bool = False
) -> None:
    """Embed the memories that have no vector now."""
    path, checksum, digests = read(
        lambda catalog: (catalog.path, catalog.text.checksum(), catalog.text_digests())
    )
    with Store(model) as store:
        embedded = set(store.sketch(digests).rows)
        # A command and the worker may both be embedding, so they start from opposite ends.
        missing = sorted(digests.keys() - embedded, reverse=in_background)
        if missing:
            # Vectors from damaged weights would outlast the repair.
            if not model.is_intact():
                raise model.mark_damaged()
            encoder = resident.new_encoder(model, threads=1 if in_background else 0)
        for start in range(0, len(missing), _STEP):
            progress(len(embedded) + start, len(digests))
            step = {row: digests[row] for row in missing[start : start + _STEP]}
            memories = _load(read, list(step.keys() - store.sketch(step).rows))
            packed = {
                memory_text.digest(each): vectors.pack(encoder.memory(each)) for each in memories
            }
            store.add(packed, _new_words(model, store, encoder, memories))
        sketch = store.sketch(digests)
        if len(sketch.rows) == len(digests):
            store.save_sketch(path or root, checksum, sketch)
    progress(len(digests), len(digests))


def _load(read: Reader, rows: list[int]) -> list[Memory]:
    """Return the memories of those rows that still exist."""
    return read(lambda catalog: catalog.select(Filter(rows=rows)))


def _new_words(
    model: Model, store: Store, encoder: Encoder, memories: list[Memory]
) -> list[word_table.Entry]:
    """Embed the project's own words, such as "reftable", which the vocabulary lacks."""
    if not model.preset.word_table:
        return []
    texts = " ".join(memory_text.text_of(memory) for memory in memories)
    words = [word for word in dict.fromkeys(word_table.words_of(texts)) if not word.isdigit()]
    vocabulary = word_table.look_up(model, words)
    known = vocabulary.keys() | {word for word, _, _ in store.words(words)}
    _, length, packed = vocabulary[word_table.MEAN]
    mean = [length * part for part in vectors.unpack(packed)]
    return list(encoder.words([w for w in words if w not in known][:_MOST_NEW_WORDS], mean))

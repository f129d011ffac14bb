"""Running a fetched encoder."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

# ONNX Runtime reports usage to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from ...model.memory import Memory
from .. import memory_text
from . import vectors, word_table
from .installed import ENCODER, TOKENIZER, Model

Floats = NDArray[np.float32]
_MOST_TOKENS = 256
_BATCH = 128
# A question tends to be as short and as general as a title or a ``when`` line.
_LINE_WEIGHT = 0.6
_ERRORS_ONLY = 3


class Encoder:
    """A sentence encoder. Threads may share one."""

    def __init__(self, model: Model, *, threads: int = 0) -> None:
        """Load a model. With no number of threads, it uses every core."""
        self._model = model
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _ERRORS_ONLY
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(model.path(TOKENIZER)).compile()
            self._session = onnxruntime.InferenceSession(
                model.path(ENCODER), options, providers=["CPUExecutionProvider"]
            )
            is_sound = bool(np.isfinite(self.text("A test.")).all())
        except Exception as error:  # Both libraries raise bare exceptions.
            raise model.mark_damaged() from error
        if not is_sound:
            raise model.mark_damaged()

    def text(self, text: str) -> list[float]:
        """Return a text's vector, of length 1."""
        # One text at a time: in a quantised model, a vector depends on the rest of its batch.
        return vectors.unit(self._means([self._tokens(text)])[0].tolist())

    def memory(self, memory: Memory) -> list[float]:
        """Return a memory's vector."""
        lines = [(_LINE_WEIGHT, self.text(line)) for line in (memory.title, memory.when) if line]
        return vectors.weighted_sum([(1.0, self.text(memory_text.text_of(memory))), *lines])

    def words(self, words: Sequence[str], mean: vectors.Vector) -> Iterator[word_table.Entry]:
        """Yield the word table's entries for words outside the vocabulary."""
        ids = {word: self._tokens(word) for word in words}
        for length in sorted({len(each) for each in ids.values()}):
            batch = [word for word in ids if len(ids[word]) == length]
            table = self._means([ids[word] for word in batch]) - np.array(mean)
            for word, vector in zip(batch, table, strict=True):
                yield word_table.entry(word, vector.tolist())

    def vocabulary(self) -> Iterator[word_table.Entry]:
        """Yield the word table's entries for the tokenizer's words and pieces, and their mean."""
        known = json.loads(Path(self._model.path(TOKENIZER)).read_bytes())["model"]["vocab"]
        words = [word for word in known if word.isascii() and word.removeprefix("##").isalnum()]
        first, last = self._tokens("")
        table = self._means([[first, known[word], last] for word in words])
        mean = table[[word.isalpha() for word in words]].mean(axis=0)
        yield word_table.entry(word_table.MEAN, mean.tolist())
        for word, vector in zip(words, table - mean, strict=True):
            yield word_table.entry(word, vector.tolist())

    def _tokens(self, text: str) -> list[int]:
        text = text.encode("utf-8", "replace").decode()
        encoded = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS))
        return list(encoded.ids)

    def _means(self, texts: Sequence[list[int]]) -> Floats:
        """Return the mean of the output states for each text. All have equally many tokens."""
        means = []
        for start in range(0, len(texts), _BATCH):
            ids = np.array(texts[start : start + _BATCH], dtype=np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            means.append(self._session.run(None, inputs)[0].mean(axis=1))
        return np.concatenate(means)

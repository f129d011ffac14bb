"""The encoder that a long-lived process keeps in memory, to understand questions better."""

from __future__ import annotations

from _thread import allocate_lock
from typing import TYPE_CHECKING

from .installed import Model

if TYPE_CHECKING:
    from .encoder import Encoder

_encoders: dict[Model, Encoder] = {}
_loading = allocate_lock()


def loaded(model: Model) -> Encoder | None:
    """Return a model's encoder if it is in memory already."""
    return _encoders.get(model)


def load(model: Model) -> Encoder:
    """Return a model's encoder, and keep it in place of any other."""
    from .encoder import Encoder

    with _loading:
        if model not in _encoders:
            _encoders.clear()
            # A question is too short to gain from a second thread.
            _encoders[model] = Encoder(model, threads=1)
        return _encoders[model]


def unload() -> None:
    """Free the encoder."""
    _encoders.clear()

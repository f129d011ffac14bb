"""The encoder that a long-lived process keeps in memory, to understand questions better."""

from __future__ import annotations

from _thread import allocate_lock
from typing import TYPE_CHECKING

from .installed import Model, UnusableModelError

if TYPE_CHECKING:
    from .encoder import Encoder

_encoders: dict[Model, Encoder] = {}
_loading = allocate_lock()


def loaded(model: Model) -> Encoder | None:
    """Return a model's encoder if it is in memory already."""
    return _encoders.get(model)


def load(model: Model) -> Encoder:
    """Return a model's encoder, and keep it in place of any other."""
    with _loading:
        if model not in _encoders:
            _encoders.clear()
            # A question is too short to gain from a second thread.
            _encoders[model] = new_encoder(model, threads=1)
        return _encoders[model]


def new_encoder(model: Model, *, threads: int = 0) -> Encoder:
    """Load an encoder that is not kept."""
    try:
        from .encoder import Encoder
    except ImportError as error:
        raise UnusableModelError(f"the model cannot run ({error})", model.name) from error
    return Encoder(model, threads=threads)


def unload() -> None:
    """Free the encoder."""
    _encoders.clear()

"""Switching semantic recall on and off."""

import os
from collections.abc import Callable
from contextlib import suppress

from ..model.errors import NotFoundError, one_of
from ..search import semantic
from ..search.semantic.presets import PRESETS
from ..transaction.reading import Transaction
from ..transaction.storage import Storage


def fetch_model(preset: str = "english", *, mirror: str = "") -> str:
    """Download a preset's models and use them from now on. Return where they are kept."""
    preset = one_of("model", preset, PRESETS)
    try:
        from ..search.semantic import fetch, models
    except ImportError as error:
        raise NotFoundError(
            f"Semantic recall needs {error.name}. Install this package with its extra, as in: "
            'pip install ".[semantic]"'
        ) from error
    fetch.fetch(preset, mirror)
    models.load(semantic.models_folder()).embed(["A model that cannot run fails here, not later."])
    return semantic.models_folder()


def embed_all(storage: Storage, progress: Callable[[int, int], None]) -> None:
    """Make every missing vector now, so that no recall has to."""
    from ..search.semantic import models, vectors

    loaded = models.load(semantic.models_folder())

    def step(transaction: Transaction) -> tuple[int, int]:
        catalog = transaction.catalog
        return len(vectors.vectors(loaded, storage.root, catalog).rows), catalog.count

    # A step at a time, because writers wait while the index is being read.
    done, total = 0, 1
    while done < total:
        done, total = storage.read(step)
        progress(done, total)


def disable_model() -> None:
    """Go back to keywords alone. The files stay."""
    with suppress(FileNotFoundError):
        os.remove(os.path.join(semantic.models_folder(), semantic.CHOICE))

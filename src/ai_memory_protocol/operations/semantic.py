"""Fetching the model for recall by meaning, switching it off, and saying what state it is in."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from ..model.errors import NotFoundError, one_of
from ..model.results import Progress
from ..search.catalog import Catalog
from ..search.semantic import choice, installed, resident
from ..search.semantic.installed import UnusableModelError
from ..search.semantic.presets import DEFAULT, PRESETS
from ..transaction.storage import Storage

Result = TypeVar("Result")
_INSTALL_EXTRA = 'pip install ".[semantic]"'


class ModelStatus(NamedTuple):
    """Whether recall finds by meaning, and if not, how to get that."""

    #: ``ready``, ``no_extra``, ``not_fetched``, ``off`` (by the user's choice) or ``unusable``.
    state: str
    #: The preset in use, or else the one to fetch.
    name: str
    download_megabytes: int
    #: One sentence, without a full stop.
    message: str
    #: The command that makes it ready; empty when it is.
    remedy: str = ""


def model_status() -> ModelStatus:
    """Return the state of recall by meaning. This checks the files, and uses no network."""

    def status(state: str, message: str, remedy: str = "", name: str = DEFAULT) -> ModelStatus:
        return ModelStatus(state, name, PRESETS[name].download_megabytes, message, remedy)

    fetch = installed.fetch_command(DEFAULT)
    if not installed.has_runtime():
        message = "Recall uses keywords alone, since the semantic extra is not installed"
        return status("no_extra", message, f"{_INSTALL_EXTRA} && {fetch}")
    try:
        model = installed.active()
        if model and not model.is_intact():
            raise model.mark_damaged()
    except UnusableModelError as error:
        return status("unusable", error.sentence, error.remedy, error.name)
    if model:
        return status(
            "ready", f"Recall finds by meaning, with the {model.name} model", name=model.name
        )
    if os.path.exists(choice.off_file()):
        return status("off", "Recall uses keywords alone, since the model was switched off", fetch)
    size = PRESETS[DEFAULT].download_megabytes
    message = f"Recall uses keywords alone until the model ({size} MB) is fetched"
    return status("not_fetched", message, fetch)


def fetch_model(preset: str = DEFAULT, *, mirror: str = "") -> str:
    """Download a preset's model and use it from now on. Return where models are kept."""
    preset = one_of("model", preset, PRESETS)
    try:
        from ..search.semantic.fetch import fetch

        fetch(preset, mirror)
    except ImportError as error:
        raise NotFoundError(
            f"Recall by meaning needs {error.name}. Install this package with its extra, as in: "
            f"{_INSTALL_EXTRA}"
        ) from error
    with suppress(FileNotFoundError):
        os.remove(choice.off_file())
    return choice.models_folder()


def load_model() -> bool:
    """Keep the encoder in memory, so that this process understands questions better.

    This takes about half a second and 100 MB, so it suits a server and not a command. It may run
    in a thread while others recall. Return False if there is no usable model.
    """
    try:
        if model := installed.active():
            resident.load(model)
    except UnusableModelError:
        return False  # The next recall gives the warning.
    return model is not None


def embed_all(storage: Storage, progress: Progress) -> None:
    """Make every missing vector now. With no model in use, there is nothing to do."""
    from ..search.semantic import backlog

    def read(ask: Callable[[Catalog], Result]) -> Result:
        return storage.read(lambda transaction: ask(transaction.catalog), layered=True)

    if model := installed.active():
        backlog.embed(model, storage.root, read, progress)


def disable_model() -> None:
    """Go back to keywords alone. The files stay."""
    from ..textfile import replace_file

    replace_file(choice.off_file(), b"")
    with suppress(FileNotFoundError):
        os.remove(choice.choice_file())
    resident.unload()

"""Where this user's models are kept, and whether one is chosen. A keyword search loads no more."""

import os
from contextlib import suppress

CHOICE = "model.json"
_OFF = "off"
_FOLDER = "ai-memory-protocol"


def models_folder() -> str:
    """Return where models are kept: with the user, since no repository should choose one."""
    if chosen := os.environ.get("MEMORY_MODELS"):
        return os.path.abspath(chosen)
    cache, app_data = os.environ.get("XDG_CACHE_HOME"), os.environ.get("LOCALAPPDATA")
    if app_data and not cache:
        return _windows_folder(os.path.abspath(app_data))
    return os.path.abspath(os.path.join(cache or os.path.expanduser("~/.cache"), _FOLDER))


def _windows_folder(app_data: str) -> str:
    """Return the models' own folder, and move them there if they are still in the old one.

    The old one also holds the personal memories, which clearing the cache must not delete.
    """
    old, new = os.path.join(app_data, _FOLDER), os.path.join(app_data, f"{_FOLDER}-models")
    settings = [name for name in (_OFF, CHOICE) if os.path.exists(os.path.join(old, name))]
    if not settings:
        return new
    from .presets import PRESETS

    models = [name for name in os.listdir(old) if name.partition("-")[0] in PRESETS]
    moved = []
    try:
        os.makedirs(new, exist_ok=True)
        for name in [*models, *settings]:
            with suppress(FileNotFoundError):  # Another process has just moved it.
                os.rename(os.path.join(old, name), os.path.join(new, name))
                moved.append(name)
    except OSError:
        # A running server has the model open, so it stays where it is until a later time.
        for name in moved:
            with suppress(OSError):
                os.rename(os.path.join(new, name), os.path.join(old, name))
        return old
    return new


def choice_file() -> str:
    """Return the path of the file that names the model in use."""
    return os.path.join(models_folder(), CHOICE)


def off_file() -> str:
    """Return the path of the file that records ``memory model off``, for ``setup`` to respect."""
    return os.path.join(models_folder(), _OFF)


def is_chosen() -> bool:
    """Whether a model was fetched and not switched off."""
    return os.path.exists(choice_file())

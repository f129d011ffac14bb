"""What an importer is, and finding the one that a path calls for.

To add a source, add a module to this package that defines ``IMPORTER``. Nothing else changes.
"""

import os
from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple

from ..model.progress import Progress, no_progress
from ..model.results import Imported
from ..transaction.storage import Storage


class Options(NamedTuple):
    """How to run an import."""

    dry_run: bool = False
    allow_secrets: bool = False
    progress: Progress = no_progress


class Importer(NamedTuple):
    """One kind of source."""

    #: The kind in a few words, for messages.
    label: str
    #: Whether a path is a source of this kind.
    recognises: Callable[[str], bool]
    #: Imports everything that is new in one write, and never changes the source.
    run: Callable[[Storage, str, Options], Imported]
    #: Whether to try this importer only after all the others.
    is_fallback: bool = False


def importers() -> list[Importer]:
    """Return every importer, in the order in which they are tried."""
    names = [module.name for module in iter_modules([os.path.dirname(__file__)])]
    modules = [import_module(f"{__package__}.{name}") for name in names]
    found: list[Importer] = [module.IMPORTER for module in modules if hasattr(module, "IMPORTER")]
    return sorted(found, key=lambda importer: importer.is_fallback)


def import_path(storage: Storage, path: str, options: Options) -> Imported:
    """Import a file or folder with the first importer that recognises it."""
    importer = next(importer for importer in importers() if importer.recognises(path))
    return importer.run(storage, path, options)

"""What an importer is, and finding the one that a path calls for.

To add a source, add a module to this package that defines ``IMPORTER``. Nothing else changes. For
documents that a project keeps in its repository, make it with :func:`.documents.importer`; then
they stay in step with their memories, and ``memory suggest`` offers them too.
"""

import os
from collections.abc import Callable, Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple

from ..model.errors import InvalidInputError, NotFoundError
from ..model.outcomes import Imported
from ..model.results import Progress, no_progress
from ..transaction.storage import Storage
from .entry import Reader

_REASONS_SHOWN = 10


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
    #: Reads one document without storing anything, if the source is made of documents.
    reader: Reader | None = None


def importers() -> list[Importer]:
    """Return every importer, in the order in which they are tried."""
    names = [module.name for module in iter_modules([os.path.dirname(__file__)])]
    modules = [import_module(f"{__package__}.{name}") for name in names]
    found: list[Importer] = [module.IMPORTER for module in modules if hasattr(module, "IMPORTER")]
    # A fallback that reads documents asks more of a path than one that takes any folder.
    return sorted(found, key=lambda importer: (importer.is_fallback, importer.reader is None))


def import_path(storage: Storage, path: str, options: Options) -> Imported:
    """Import a file or folder with the first importer that recognises it."""
    if not os.path.exists(path):
        raise NotFoundError(f"There is no file or folder {path}. Check the path.")
    known = importers()
    # A file's place says more than its form: a Cursor rule may well quote a decision record.
    place = os.path.abspath(path).replace(os.sep, "/")
    at_home = [each for each in known if each.reader and each.reader.is_home(place)]
    for importer in (*at_home, *known):
        if importer.recognises(path):
            return importer.run(storage, path, options)
    kinds = "".join(f"\n- {importer.label}" for importer in known)
    raise InvalidInputError(
        f"{path} is not a kind of file that can be imported. Give one of:{kinds}"
    )


def nothing_in(folder: str, skipped: Sequence[tuple[str, str]]) -> str:
    """Return the message for a folder that yields nothing."""
    if not skipped:
        return f"The folder {folder} has no files, so nothing was imported. Check the path."
    lines = [f"{where}: {why}" for where, why in skipped[:_REASONS_SHOWN]]
    if len(skipped) > _REASONS_SHOWN:
        lines.append(f"And {len(skipped) - _REASONS_SHOWN:,} more.")
    opening = f"Nothing in {folder} can be imported."
    return "\n".join((opening, *lines, "Name a file, or the folder that holds the Markdown."))

"""Making an importer from a reader: finding its documents, reading them and storing the entries."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from ..git import checkout
from ..model.errors import InvalidInputError, StorageError
from ..model.results import Imported
from ..store import location
from ..textfile import decode, read_bytes, read_text
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from . import sync
from .entry import OUTSIDE, Document, Entry, Reader
from .protocol import Importer, Options, nothing_in

#: How many Markdown files are looked at to tell what a folder holds.
_SAMPLE = 50
_TELLING = re.compile(r"(?i)(?<!/readme)(?<!/index)(?<!template)\.mdc?$")

Test = Callable[[str], bool]


def importer(
    label: str, reader: Reader, *, is_document: Test | None = None, is_named: Test | None = None
) -> Importer:
    """Return the importer of a reader's documents, one by one or as a folder.

    A file is such a document if it is in the reader's usual place, or else as ``is_document`` says.
    ``is_named`` can accept more where the user names a single file. Both get an absolute path.
    """
    is_ours = is_document or reader.is_home

    def recognises(path: str) -> bool:
        if os.path.isdir(path):
            return _holds_mostly(path, is_ours)
        return (is_named or is_ours)(_absolute(path))

    run = partial(_import, reader=reader, is_ours=is_ours)
    return Importer(label, recognises=recognises, run=run, reader=reader)


def peek(path: str) -> str:
    """Return a regular file's text for telling its kind, or nothing if it cannot be read."""
    try:
        return decode(read_bytes("", path) or b"").text if os.path.isfile(path) else ""
    except StorageError:
        return ""


def _holds_mostly(folder: str, is_ours: Test) -> bool:
    if os.path.exists(os.path.join(folder, ".obsidian")):
        return False
    texts = (file for file in _files(folder) if _TELLING.search(file))
    sample = [is_ours(file) for file in islice(texts, _SAMPLE)]
    # A client's own folder, such as .claude, holds much besides, and is never a folder of notes.
    is_hidden = os.path.basename(_absolute(folder)).startswith(".")
    return any(sample) and (is_hidden or sum(sample) * 2 > len(sample))


def _import(
    storage: Storage, path: str, options: Options, *, reader: Reader, is_ours: Test
) -> Imported:
    top = checkout.project_top(storage.root)
    is_folder = os.path.isdir(path)
    base = _absolute(path) if is_folder else os.path.dirname(_absolute(path))
    entries: list[Entry] = []
    skipped: list[tuple[str, str]] = []
    for file in _files(path) if is_folder else [path]:
        name = _name(top, base, _absolute(file))
        if is_folder and os.path.islink(file):
            skipped.append((name, "it is a symbolic link"))
        elif is_folder and not (os.path.isfile(file) and (is_ours(file) or reader.is_home(file))):
            skipped.append((name, f"it holds no {reader.noun}"))
        else:
            reading = reader.read(Document(name, read_text(file).text))
            entries += reading.entries
            skipped += [(f"{name}:{line}", why) for line, why in reading.skipped]
            if not (reading.entries or reading.skipped):
                skipped.append((name, "it has no text below its headings"))
    if is_folder and not entries:
        raise InvalidInputError(nothing_in(path, skipped))

    def work(edit: Edit) -> Imported:
        added, left = sync.synchronise(edit, entries, options.progress)
        return Imported(added, sorted(skipped + left, key=_file_order))

    return storage.write(work, allow_secrets=options.allow_secrets, dry_run=options.dry_run)


def _file_order(skipped: tuple[str, str]) -> tuple[str, int]:
    name, _, line = skipped[0].rpartition(":")
    return (name, int(line)) if line.isdecimal() else (skipped[0], 0)


def _files(folder: str) -> Iterator[str]:
    """Yield the absolute path of each file in and below a folder, but for hidden ones."""
    for parent, folders, names in os.walk(_absolute(folder)):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name).as_posix() for name in sorted(names) if name[0] != ".")


def _absolute(path: str) -> str:
    return Path(os.path.abspath(path)).as_posix()


def _name(top: str, base: str, file: str) -> str:
    """Return a name for a file that means the same in every clone, and tells of no machine."""
    # CLAUDE.md is often a link to AGENTS.md, whose lines are the ones to cite.
    if location.contains(top, file):
        return Path(os.path.realpath(file)).relative_to(top).as_posix()
    parts = Path(base).parts[1:]
    # The last folder tells two projects' files apart; a hidden one above it tells the kind.
    kept = parts[-2:] if len(parts) > 1 and parts[-2].startswith(".") else parts[-1:]
    return OUTSIDE + Path(*kept, os.path.relpath(file, base)).as_posix()

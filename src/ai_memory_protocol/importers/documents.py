"""Making an importer from a reader: finding its documents, reading them and storing the entries."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from ..git import checkout
from ..model.errors import InvalidInputError, StorageError
from ..model.outcomes import Imported
from ..model.visible import without_hidden
from ..operations import layers
from ..store import location
from ..textfile import decode, read_bytes, read_text
from ..transaction.storage import Storage
from . import screening
from .entry import OUTSIDE, Document, Entry, Reader, Reading, with_successions
from .known import Known
from .protocol import Importer, Options, nothing_in
from .sync import Sync

#: How many documents are looked at to tell what a folder holds.
_SAMPLE = 50
_TELLING = re.compile(
    r"(?i)((?<!/readme)(?<!/index)(?<!template)|/\d[^/]*/(readme|index))\.(md[cx]?|markdown|rst|adoc)$"
)

Test = Callable[[str], bool]
#: The place and the reason of each thing that was left out.
Skipped = list[tuple[str, str]]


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
            return holds_mostly(path, is_ours)
        return (is_named or is_ours)(absolute(path))

    run = partial(_import, reader=reader, is_ours=is_ours)
    return Importer(label, recognises=recognises, run=run, reader=reader)


def peek(path: str) -> str:
    """Return a regular file's text for telling its kind, or nothing if it cannot be read."""
    try:
        data = read_bytes("", path) if os.path.isfile(path) else None
        return without_hidden(decode(data or b"").text)
    except StorageError:
        return ""


def is_vault(folder: str) -> bool:
    """Whether a folder is one of Obsidian's, whose files are notes whatever they look like."""
    return os.path.exists(os.path.join(folder, ".obsidian"))


def holds_mostly(folder: str, is_ours: Test) -> bool:
    """Whether most documents in and below a folder pass a test."""
    if is_vault(folder):
        return False
    texts = (file for file in files_in(folder) if _TELLING.search(file))
    sample = [is_ours(file) for file in islice(texts, _SAMPLE)]
    # A client's own folder, such as .claude, holds much besides, and is never a folder of notes.
    is_hidden = os.path.basename(absolute(folder)).startswith(".")
    return any(sample) and (is_hidden or sum(sample) * 2 > len(sample))


def _import(
    storage: Storage, path: str, options: Options, *, reader: Reader, is_ours: Test
) -> Imported:
    entries, skipped = read_path(checkout.project_top(storage.root), path, reader, is_ours)
    return store(storage, entries, skipped, options)


def read_path(top: str, path: str, reader: Reader, is_ours: Test) -> tuple[list[Entry], Skipped]:
    """Return the entries of a file or of a folder's documents, and what was left out."""
    is_folder = os.path.isdir(path)
    base = absolute(path) if is_folder else os.path.dirname(absolute(path))
    entries: list[Entry] = []
    skipped: Skipped = []
    for file in files_in(path) if is_folder else [path]:
        name = name_of(top, base, absolute(file))
        if is_folder and os.path.islink(file):
            skipped.append((name, "it is a symbolic link"))
        elif is_folder and not (os.path.isfile(file) and (reader.is_home(file) or is_ours(file))):
            skipped.append((name, f"it holds no {reader.noun}"))
        else:
            reading = read(reader, name, file)
            entries += reading.entries
            skipped += [(f"{name}:{line}", why) for line, why in reading.skipped]
            if not (reading.entries or reading.skipped):
                skipped.append((name, "it has no text below its headings"))
    if is_folder and not entries:
        raise InvalidInputError(nothing_in(path, skipped))
    return with_successions(entries), skipped


def read(reader: Reader, name: str, path: str) -> Reading:
    """Read one document, less the text in it that a reviewer could not see."""
    text, lines = screening.visible_only(read_text(path).text)
    entries, skipped = reader.read(Document(name, text))
    return Reading(entries, [*skipped, *((line, screening.INVISIBLE) for line in lines)])


def store(
    storage: Storage, entries: Sequence[Entry], skipped: Skipped, options: Options
) -> Imported:
    """Store entries in the project's workspace, and those about the user in their own layer."""
    added, skipped, wanted = [], list(skipped), []
    has_personal = any(entry.is_personal for entry in entries)
    in_project = storage.read(Known) if has_personal else None
    for entry in entries:
        is_screened = entry.is_private and not options.allow_secrets
        if is_screened and screening.may_hold_secret(entry.whole_text):
            skipped.append((entry.source, screening.SECRET))
        elif entry.is_personal and in_project and (here := in_project.find(entry)):
            skipped.append(
                (entry.source, f"it is already here as {here.id}, which is not personal")
            )
        else:
            wanted.append(entry)
    for is_personal in (False, True):
        own = [entry for entry in wanted if entry.is_personal == is_personal]
        if own:
            done = _store_in_layer(storage, own, options, is_personal=is_personal)
            added += done.added
            skipped += done.skipped
    return Imported(added, sorted(skipped, key=_file_order))


def _store_in_layer(
    storage: Storage, entries: Sequence[Entry], options: Options, *, is_personal: bool
) -> Imported:
    dry_run = options.dry_run
    with layers.chosen(storage, personal=is_personal, everywhere=False, dry_run=dry_run) as target:
        added, skipped = target.storage.write(
            lambda edit: Sync(edit, entries).run(options.progress),
            allow_secrets=options.allow_secrets,
            dry_run=dry_run,
        )
        return Imported([memory._replace(origin=target.origin) for memory in added], skipped)


def _file_order(skipped: tuple[str, str]) -> tuple[str, int]:
    name, _, line = skipped[0].rpartition(":")
    return (name, int(line)) if line.isdecimal() else (skipped[0], 0)


def files_in(folder: str) -> Iterator[str]:
    """Yield the absolute path of each file in and below a folder, but for hidden ones."""
    for parent, folders, names in os.walk(absolute(folder)):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name).as_posix() for name in sorted(names) if name[0] != ".")


def absolute(path: str) -> str:
    """Return an absolute path with forward slashes."""
    return Path(os.path.abspath(path)).as_posix()


def name_of(top: str, base: str, file: str) -> str:
    """Return a name for a file that means the same in every clone, and tells of no machine."""
    # CLAUDE.md is often a link to AGENTS.md, whose lines are the ones to cite.
    if location.contains(top, file):
        return Path(os.path.realpath(file)).relative_to(top).as_posix()
    parts = Path(base).parts[1:]
    # The last folder tells two projects' files apart; a hidden one above it tells the kind.
    kept = parts[-2:] if len(parts) > 1 and parts[-2].startswith(".") else parts[-1:]
    return OUTSIDE + Path(*kept, os.path.relpath(file, base)).as_posix()

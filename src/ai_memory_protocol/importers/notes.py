"""Importing a folder of Basic Memory or Obsidian notes as one write."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..model import limits
from ..model.errors import InvalidInputError, MemoryProtocolError, NotFoundError, StorageError
from ..model.results import Imported
from ..notes import front_matter, paths
from ..notes.export import documents
from ..notes.front_matter import FrontMatter
from ..notes.writing import draft, permalinks
from ..search.catalog import Filter
from ..textfile import decode, read_bytes
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from .protocol import Importer, Options

_FAULTS_SHOWN = 20


class _File(NamedTuple):
    path: str
    front: FrontMatter
    body: str


def import_folder(storage: Storage, path: str, options: Options) -> Imported:
    """Add all the new Markdown files in and below a folder or, if one is refused, none."""
    if not os.path.isdir(path):
        raise NotFoundError(f"There is no folder {path}. Check the path.")
    listed = list(_walk(path, ""))
    names = [name for name, why in listed if not why]
    # Each file is two steps: to be read, and to be added.
    steps = 2 * len(names)
    files, unreadable, size = [], [], 0
    for done, name in enumerate(names, 1):
        try:
            files.append(_read(path, name))
            size += len(files[-1].body)
        except MemoryProtocolError as error:
            unreadable.append(f"{name}: {error}")
        limits.at_most("The folder", size, limits.IMPORT_BYTES)
        options.progress(done, steps)

    def work(edit: Edit) -> Imported:
        existing = edit.catalog.select(Filter())
        exported = documents(existing)
        # A note that was moved since still knows the file that it came from.
        here = {e.memory.field("source"): e for e in exported if e.memory.type == "note"}
        here |= {export.path: export for export in exported}
        taken = permalinks(existing)
        result, faults = Imported([], [pair for pair in listed if pair[1]]), list(unreadable)
        # Those that name their permalink have the first claim to it.
        ordered = sorted(files, key=lambda file: "permalink" not in file.front)
        for done, file in enumerate(ordered, len(names) + 1):
            if duplicate := here.get(file.path):
                front, body = front_matter.split(duplicate.text())
                is_same = body == file.body and front.values | file.front.values == front.values
                why = "it is already here as {}" if is_same else "{} has this path, and other text"
                result.skipped.append((file.path, why.format(duplicate.memory.id)))
            else:
                wanted = file.front.word("permalink") or paths.permalink_for(file.path)
                taken.add(paths.loose(permalink := paths.unused(wanted, taken)))
                title = file.front.word("title") or paths.stem(file.path).rpartition("/")[2]
                new = draft(title, file.path, permalink, file.front, file.body)
                try:
                    fields = {**new.fields, "source": file.path}
                    result.added.append(edit.add(new._replace(fields=fields)))
                except InvalidInputError as error:
                    faults.append(f"{file.path}: {error}")
            options.progress(done, steps)
        _refuse(faults)
        return result

    return storage.write(work, allow_secrets=options.allow_secrets, dry_run=options.dry_run)


def _walk(top: str, folder: str) -> Iterator[tuple[str, str]]:
    """Yield each path from the top, with the reason to leave it out if there is one."""
    try:
        entries = sorted(os.scandir(os.path.join(top, folder)), key=lambda entry: entry.name)
    except OSError as error:
        raise StorageError(
            f"{error.filename} cannot be read: {error.strerror}. Put that right, then try again."
        ) from error
    for entry in entries:
        name = folder + entry.name
        if entry.name.startswith("."):
            yield name, "it is hidden"
        elif entry.is_symlink():
            yield name, "it is a symbolic link"
        elif entry.is_dir():
            yield from _walk(top, f"{name}/")
        else:
            is_note = entry.is_file() and name.lower().endswith(paths.SUFFIXES)
            yield name, "" if is_note else "it is not a Markdown file"


def _read(top: str, name: str) -> _File:
    file = decode(read_bytes(top, name) or b"")
    if file.damaged_line:
        raise InvalidInputError(f"Line {file.damaged_line} is not valid UTF-8. Save it as UTF-8.")
    return _File(paths.checked(name), *front_matter.split(file.text))


def _refuse(faults: list[str]) -> None:
    if faults:
        more = [f"And {len(faults) - _FAULTS_SHOWN:,} more."] * (len(faults) > _FAULTS_SHOWN)
        closing = "Nothing was imported. Fix each file or move it out, then import again."
        raise InvalidInputError("\n".join((*faults[:_FAULTS_SHOWN], *more, closing)))


IMPORTER = Importer("a folder of Markdown notes", recognises=os.path.isdir, run=import_folder)

"""Importing a folder of Basic Memory or Obsidian notes as one write."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..model import limits
from ..model.errors import InvalidInputError, MemoryProtocolError, StorageError
from ..model.results import Imported
from ..notes import front_matter, paths
from ..notes.export import documents
from ..notes.front_matter import FrontMatter
from ..notes.writing import draft, permalinks
from ..search.catalog import Filter
from ..textfile import decode, read_bytes
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from .protocol import Importer, Options, nothing_in

_FAULTS_SHOWN = 20
#: Where Obsidian's Templates and the Templater plugin keep the name of their folder.
_TEMPLATE_SETTINGS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|<%")


class _File(NamedTuple):
    path: str
    front: FrontMatter
    body: str


def import_folder(storage: Storage, path: str, options: Options) -> Imported:
    """Add all the new Markdown files in and below a folder or, if one is refused, none."""
    listed = list(_walk(path, "", _template_folders(path)))
    names = [name for name, why in listed if not why]
    if not names:
        raise InvalidInputError(nothing_in(path, listed))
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


def _template_folders(top: str) -> set[str]:
    """Return the folders that a vault's settings name as holding templates."""
    found = set()
    for name, key in _TEMPLATE_SETTINGS.items():
        with suppress(ValueError, TypeError, LookupError, AttributeError, StorageError):
            found.add(json.loads(read_bytes(top, name) or b"")[key].strip("/"))
    return found


def _walk(top: str, folder: str, templates: set[str]) -> Iterator[tuple[str, str]]:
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
        elif name in templates:
            yield name, "it holds the vault's templates"
        elif entry.is_dir():
            yield from _walk(top, f"{name}/", templates)
        else:
            is_note = entry.is_file() and name.lower().endswith(paths.SUFFIXES)
            yield name, "" if is_note else "it is not a Markdown file"


def _read(top: str, name: str) -> _File:
    file = decode(read_bytes(top, name) or b"")
    if file.damaged_line:
        raise InvalidInputError(f"Line {file.damaged_line} is not valid UTF-8. Save it as UTF-8.")
    try:
        front, body = front_matter.split(file.text)
    except InvalidInputError:
        if not _PLACEHOLDER.search(file.text[: file.text.find("\n---", 3)]):
            raise
        # A template's front matter is not YAML until it is filled in, so all of it is kept as text.
        front, body = FrontMatter(), file.text
    return _File(paths.checked(name), front, body)


def _refuse(faults: list[str]) -> None:
    if faults:
        lines = faults[:_FAULTS_SHOWN]
        if len(faults) > _FAULTS_SHOWN:
            lines.append(f"And {len(faults) - _FAULTS_SHOWN:,} more.")
        closing = "Nothing was imported. Fix each file or move it out, then import again."
        raise InvalidInputError("\n".join((*lines, closing)))


IMPORTER = Importer(
    "a folder of Basic Memory or Obsidian notes",
    recognises=os.path.isdir,
    run=import_folder,
    is_fallback=True,
)

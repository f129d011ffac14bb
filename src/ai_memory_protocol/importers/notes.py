"""Importing a folder of Basic Memory or Obsidian notes as one write."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..model import limits
from ..model.errors import InvalidInputError, MemoryProtocolError, StorageError
from ..model.outcomes import Imported
from ..model.schema import CLOSED_STATUSES, Schema
from ..model.visible import first_hidden, without_hidden
from ..notes import front_matter, paths
from ..notes.export import CARRIED_FIELDS, RULE_FIELDS, Document, documents
from ..notes.front_matter import FrontMatter
from ..notes.writing import draft, permalinks
from ..search.catalog import Filter
from ..textfile import decode, read_bytes
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from . import screening, sync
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
    title: str
    had_invisible_text: bool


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
                result.skipped.append((file.path, _why_known(file, duplicate)))
            else:
                wanted = file.front.word("permalink") or paths.permalink_for(file.path)
                permalink = paths.unused(wanted, taken)
                taken.add(paths.loose(permalink))
                try:
                    _add(edit, file, permalink, result)
                except InvalidInputError as error:
                    faults.append(f"{file.path}: {error}")
            options.progress(done, steps)
        _refuse(faults)
        return result

    return storage.write(work, allow_secrets=options.allow_secrets, dry_run=options.dry_run)


def _why_known(file: _File, known: Document) -> str:
    front, body = front_matter.split(without_hidden(known.text()))
    if body == file.body and front.values | file.front.values == front.values:
        return f"it is already here as {known.memory.id}"
    return f"{known.memory.id} has this path, and other text"


def _add(edit: Edit, file: _File, permalink: str, result: Imported) -> None:
    """Add a file's note to the workspace and to the result."""
    new = draft(file.title, file.path, permalink, file.front, file.body)
    carried = _carried_fields(file.front, edit.schema)
    memory = edit.add(new._replace(fields={**new.fields, **carried, "source": file.path}))
    if standing := _ended_standing(file.front):
        sync.close(edit, memory.id, f"It was {standing} when it was exported")
    result.added.append(edit.written[memory.id])
    if file.had_invisible_text:
        result.skipped.append((file.path, screening.INVISIBLE))
    if edit.schema.version < 3 and any(map(file.front.word, ("on_command", "on_code"))):
        why = "only its triggers, which stay in its front matter. They need: memory upgrade"
        result.skipped.append((file.path, why))


def _carried_fields(front: FrontMatter, schema: Schema) -> dict[str, str]:
    """Return the memory's fields that front matter gives, as our own export writes them.

    In an older workspace they stay in the front matter alone, where a search finds them too.
    """
    if schema.version < 3:
        return {}
    # A vault may have properties of these names, such as a date under "when".
    has_rule = any(map(front.word, ("on_command", "on_code"))) or "cites" in front
    is_ours = has_rule and "permalink" in front and any(map(front.word, RULE_FIELDS))
    found = {name: front.word(name) for name in CARRIED_FIELDS if is_ours and front.word(name)}
    when = front.values.get("when")
    if isinstance(when, str) and len(when) <= limits.FIELD:
        found["when"] = without_hidden(when)
    return found


def _ended_standing(front: FrontMatter) -> str:
    """Return the word by which an export says that a memory is no longer current, if it does."""
    if front.word("standing") in (*CLOSED_STATUSES, "superseded", "expired"):
        return front.word("standing")
    is_typed_memory = "id" in front and "review_after" in front
    return (
        front.word("status") if is_typed_memory and front.word("status") in CLOSED_STATUSES else ""
    )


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
    text = without_hidden(file.text)
    try:
        front, body = front_matter.split(text)
    except InvalidInputError:
        if not _PLACEHOLDER.search(text[: text.find("\n---", 3)]):
            raise
        # A template's front matter is not YAML until it is filled in, so all of it is kept as text.
        front, body = FrontMatter(), text
    path = paths.checked(without_hidden(name))
    # YAML can spell an invisible character with an escape.
    given_title = front.word("title")
    title = without_hidden(given_title) or paths.stem(path).rpartition("/")[2]
    if given_title not in ("", title):
        front |= FrontMatter.of({"title": title})
    had_invisible_text = bool(first_hidden(name + file.text + given_title))
    return _File(path, front, body, title=title, had_invisible_text=had_invisible_text)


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

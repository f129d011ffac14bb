"""Importing JSON records, from a file of JSON Lines or from a program."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from ..model import ids, limits, values, when
from ..model.draft import Draft
from ..model.errors import InvalidInputError, MemoryProtocolError
from ..model.memory import EVERYWHERE, PERSONAL, Memory, own_values
from ..model.outcomes import Imported
from ..model.results import Progress
from ..model.schema import DATE_FIELDS, Schema
from ..model.visible import without_hidden
from ..search.catalog import Filter
from ..textfile import decode, read_text
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from . import records, screening
from .protocol import Importer, Options
from .records import Incoming

_IS_PERSONAL = "it is a personal memory. To commit it for the team, remove its origin"


def _recognises(path: str) -> bool:
    if os.path.isdir(path):
        return False
    # A pipe can be read only once, so it is taken on trust.
    if path.lower().endswith((".jsonl", ".ndjson")) or not os.path.isfile(path):
        return True
    try:
        with open(path, "rb") as file:
            return bool(re.match(r'\s*\{[ \t]*"', decode(file.read(4096)).text))
    except OSError:
        return True  # Reading it gives the reason.


def _import_file(storage: Storage, path: str, options: Options) -> Imported:
    file = read_text(path, limits.IMPORT_BYTES)
    return import_records(storage, list(records.read_lines(path, file)), options)


IMPORTER = Importer(
    "a .jsonl file of memories", recognises=_recognises, run=_import_file, is_fallback=True
)


def import_records(storage: Storage, items: Sequence[Incoming], options: Options) -> Imported:
    """Add all the records that are not here yet or, if one is refused, none."""
    return storage.write(
        lambda edit: _add_records(edit, items, options.progress),
        allow_secrets=options.allow_secrets,
        dry_run=options.dry_run,
    )


@contextmanager
def _naming(where: str) -> Iterator[None]:
    try:
        yield
    except MemoryProtocolError as error:
        raise InvalidInputError(f"{where}: {error} Nothing was imported.") from error


def _add_records(edit: Edit, items: Sequence[Incoming], progress: Progress) -> Imported:
    existing = edit.catalog.select(Filter())
    by_id = {ids.key(memory.id): memory for memory in existing}
    by_text: dict[tuple[str, str, str], list[Memory]] = {}
    for memory in existing:
        by_text.setdefault(_text(memory), []).append(memory)
    shared = [item for item in items if item.record.get("origin") not in (PERSONAL, EVERYWHERE)]
    given_ids = (item.record.get("id") for item in shared)
    edit.expect(name for name in given_ids if isinstance(name, str) and ids.key(name) not in by_id)
    result = Imported([], [])
    for done, item in enumerate(items, 1):
        progress(done, len(items))
        if item.record.get("origin") in (PERSONAL, EVERYWHERE):
            result.skipped.append((item.where, _IS_PERSONAL))
            continue
        with _naming(item.where):
            draft = records.to_draft(item.record, edit.schema)
            same_text = by_text.setdefault(_text(draft), [])
            if why := _why_known(draft, same_text, by_id, edit.schema):
                result.skipped.append((item.where, why))
                continue
            memory = edit.add(draft if draft.id else _passing_gates(draft))
        by_id[ids.key(memory.id)] = memory
        same_text.append(memory)
        result.added.append(memory)
        if item.had_invisible_text:
            result.skipped.append((item.where, screening.INVISIBLE))
    return result


def _text(item: Memory | Draft) -> tuple[str, str, str]:
    """Return what makes two records one. An older workspace keeps ``when`` in the body."""
    title, body = without_hidden(item.title), when.split(without_hidden(item.body))[0]
    return item.type.lower(), title, body or title


def _passing_gates(draft: Draft) -> Draft:
    """Give a new memory the body and the topic that the default gates ask for, if it lacks them."""
    tags = values.items(draft.tags)
    if tags and all(":" in tag and not tag.startswith("topic:") for tag in tags):
        tags = (*tags, "topic:untagged")
    return draft._replace(tags=tags, body=draft.body or draft.title)


def _why_known(
    draft: Draft, same_text: Sequence[Memory], by_id: Mapping[str, Memory], schema: Schema
) -> str:
    """Return the words that say which memory a record already is, if it is one."""
    if not draft.id:
        same = (each for each in same_text if not _differences(draft, each, schema))
        return next((f"it is already here as {memory.id}" for memory in same), "")
    named = by_id.get(ids.key(draft.id))
    if not named or named not in same_text:
        return ""
    others = ", ".join(_differences(draft, named, schema))
    return f"it is already here as {named.id}" + (f", and keeps its own {others}" if others else "")


def _differences(draft: Draft, memory: Memory, schema: Schema) -> list[str]:
    """Return the names of the values that a draft gives and a memory does not have."""
    fields = dict(draft.fields)
    for name, value in draft.fields.items():
        if value and (name in DATE_FIELDS or name == "enforce"):
            fields[name] = values.field(schema, name, value)
    if "when" in fields:
        fields["when"] = values.when_line(fields["when"])
    tags = [values.with_prefix(tag, memory.tags) for tag in values.items(draft.tags)]
    given = {"status": draft.status, "tags": tags, **fields, **draft.links}
    stored = {"when": memory.when, **own_values(memory)}

    def parts(value: values.Items) -> set[str]:
        return set(map(ids.key, values.items(value)))

    return [name for name in given if not parts(given[name]) <= parts(stored.get(name, ""))]

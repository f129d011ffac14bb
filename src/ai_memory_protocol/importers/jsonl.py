"""Importing JSON records, from a file of JSON Lines or from a program."""

import os
import re
from collections.abc import Sequence

from ..model import dates, ids, limits, values
from ..model.draft import Draft
from ..model.errors import InvalidInputError, MemoryProtocolError
from ..model.memory import Memory, own_values
from ..model.results import Imported
from ..model.schema import DATE_FIELDS
from ..search.catalog import Filter
from ..textfile import decode, read_text
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from . import records
from .protocol import Importer, Options
from .records import Incoming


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
    dry_run, allow_secrets, progress = options

    def work(edit: Edit) -> Imported:
        existing = edit.catalog.select(Filter())
        by_id = {ids.key(memory.id): memory for memory in existing}
        by_text: dict[tuple[str, str, str], list[Memory]] = {}
        for memory in existing:
            by_text.setdefault((memory.type, memory.title, memory.body), []).append(memory)
        edit.expect(
            given
            for item in items
            if isinstance(given := item.record.get("id"), str) and ids.key(given) not in by_id
        )
        result = Imported([], [])
        for done, (where, record) in enumerate(items, 1):
            try:
                draft = records.to_draft(record, edit.schema)
                text = (draft.type.lower(), draft.title, draft.body)
                same_text = by_text.setdefault(text, [])
                if (named := by_id.get(ids.key(draft.id))) and named in same_text:
                    other = ", ".join(_differences(draft, named))
                    note = f", and keeps its own {other}" if other else ""
                    result.skipped.append((where, f"it is already here as {named.id}{note}"))
                elif not draft.id and (
                    same := [t for t in same_text if not _differences(draft, t)]
                ):
                    result.skipped.append((where, f"it is already here as {same[0].id}"))
                else:
                    memory = edit.add(draft)
                    by_id[ids.key(memory.id)] = memory
                    same_text.append(memory)
                    result.added.append(memory)
            except MemoryProtocolError as error:
                raise InvalidInputError(f"{where}: {error} Nothing was imported.") from error
            progress(done, len(items))
        return result

    return storage.write(work, allow_secrets=allow_secrets, dry_run=dry_run)


def _differences(draft: Draft, memory: Memory) -> list[str]:
    """Return the names of the values that a draft gives and a memory does not have."""
    dated = {k: dates.parse(v, k) for k, v in draft.fields.items() if v and k in DATE_FIELDS}
    given = {"status": draft.status, "tags": draft.tags, **draft.fields, **dated, **draft.links}
    stored = own_values(memory)

    def parts(value: values.Items) -> set[str]:
        return set(map(ids.key, values.items(value)))

    return [name for name in given if not parts(given[name]) <= parts(stored.get(name, ""))]

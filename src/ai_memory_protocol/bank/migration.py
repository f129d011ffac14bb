"""Bringing over the rows of a ``memory.db``, each of them once."""

import json
import os
import time
from collections.abc import Container
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..model import ids
from ..model.errors import InvalidInputError, StorageError
from ..model.outcomes import Imported
from ..model.results import Progress, no_progress
from ..model.visible import without_hidden
from ..store import location, scan, settings
from ..textfile import decode, read_bytes, replace_file
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from . import tables
from .database import Database
from .database import read as read_database
from .stored import StoredSection, add_row
from .tables import Row

# Lists of the memories that came over. They are committed, so that a row whose memory was pruned
# or renamed does not come back from the file, which never changes.
_RECEIPTS = "imported"
_CACHE = "_build/bank-source.json"


def migrate(
    edit: Edit, database: Database, *, progress: Progress = no_progress, report_known: bool = False
) -> Imported:
    """Add the rows that are new, with their ids and timestamps."""
    due = waiting(edit, database)
    added, skipped = _add_rows(edit, due, progress)
    for row in database.rows if report_known else ():
        if (name := tables.memory_id(row, edit.schema.id_pattern)) not in due:
            skipped.append((_place(row), f"it already came over as {name}"))
    return Imported(added, database.skipped + skipped)


def unmigrated(root: str, path: str) -> Database:
    """Return the rows of a project's own ``memory.db`` that no receipt lists.

    The file stays after its rows have come over, so the answer is cached until it changes.
    """
    if not os.path.isfile(path):
        return Database([], [])
    if not location.is_workspace(root):
        return read_database(path)
    watched = [path, f"{path}-wal", f"{path}-journal", os.path.join(root, location.CONF)]
    watched += map(str, _receipts(root))
    stamps = {name: scan.stamp(os.stat(name)) for name in watched if os.path.exists(name)}
    with suppress(StorageError, ValueError, TypeError, KeyError):
        cached = json.loads(read_bytes(root, _CACHE) or b"")
        if cached["stamps"] == stamps:
            skipped = [(where, why) for where, why in cached["skipped"]]
            return Database([], skipped)
    is_settled = all(scan.is_settled(stamp, time.time_ns()) for stamp in stamps.values())
    database, received = read_database(path), _received(root)
    pattern = settings.read_schema(root).id_pattern
    rows = [row for row in database.rows if tables.memory_id(row, pattern) not in received]
    with suppress(StorageError, OSError):
        # Rows that wait are not cached: one that was refused for a secret must not be copied.
        if is_settled and not rows:
            location.private_folder(root, "_build")
            cached = {"stamps": stamps, "skipped": database.skipped}
            replace_file(location.inside(root, _CACHE), json.dumps(cached).encode())
    return Database(rows, database.skipped)


def waiting(transaction: Transaction | None, database: Database) -> dict[str, Row]:
    """Return the rows that have yet to come over, by the ID that each one's memory will have."""
    if not database.rows:
        return {}
    pattern = transaction.schema.id_pattern if transaction else ""
    due = {tables.memory_id(row, pattern): row for row in database.rows}
    stored: dict[str, Container[int]] = dict.fromkeys(tables.SECTIONS, ())
    if transaction:
        known = _received(transaction.root) | transaction.catalog.with_ids(due).keys()
        due = {name: row for name, row in due.items() if name not in known}
        stored = {name: StoredSection(transaction, name) for name in tables.SECTIONS}
    given: set[tuple[str, int]] = set()

    def is_taken(section: str, row_id: int) -> bool:
        return (section, row_id) in given or row_id in stored[section]

    for name, row in due.items():
        due[name] = tables.with_free_id(row, partial(is_taken, row.section), name)
        given.add((row.section, due[name].id))
    return due


def _receipts(root: str) -> list[Path]:
    return sorted(Path(root, _RECEIPTS).glob("bank-*.txt"))


def _received(root: str) -> set[str]:
    texts = (decode(read_bytes("", str(receipt)) or b"").text for receipt in _receipts(root))
    return {memory_id for text in texts for memory_id in text.split()}


def _add_rows(edit: Edit, due: dict[str, Row], progress: Progress) -> Imported:
    """Add the rows. One that is refused, as for a secret, is skipped and stays in its file."""
    # The files are named for the rows and not for the branch. Two branches that bring over the
    # same rows then add the same files, which git merges into one.
    batch = ids.fingerprint(" ".join(due))[:6]
    result = Imported([], [])
    for done, (name, row) in enumerate(due.items(), 1):
        visible = {column: text and without_hidden(text) for column, text in row.columns.items()}
        try:
            memory = add_row(edit, row._replace(columns=visible), name, shard=f"bank-{batch}")
        except InvalidInputError as error:
            result.skipped.append((_place(row), str(error)))
        else:
            result.added.append(memory)
            if visible != row.columns:
                result.skipped.append((_place(row), "only its invisible text"))
        progress(done, len(due))
    if receipt := "".join(f"{memory.id}\n" for memory in result.added):
        edit.files.put(f"{_RECEIPTS}/bank-{ids.fingerprint(receipt)}.txt", receipt.encode())
    return result


def _place(row: Row) -> str:
    return f"{row.section} row {row.id}"

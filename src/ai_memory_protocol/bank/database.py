"""Reading the Memory Bank MCP Server's ``memory.db`` without touching it."""

import os
import sqlite3
import tempfile
from contextlib import closing
from typing import Any, NamedTuple

from ..model import limits
from ..model.errors import InvalidInputError, NotFoundError, StorageError
from ..textfile import read_bytes
from .tables import SECTIONS, Row, Section

_PARTS = ("", "-wal", "-journal")
_ATTEMPTS = 5


class Database(NamedTuple):
    """The rows of a file, oldest id first, and the place and reason of what is not among them."""

    rows: list[Row]
    skipped: list[tuple[str, str]]


def read(path: str) -> Database:
    """Return what a file holds.

    SQLite gets a copy. Even read-only, it would make or change the files beside a database in WAL
    mode; told that the file is immutable, it would miss the rows that are still in the log.
    """
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, "memory.db")
        for suffix, data in _snapshot(path).items():
            if data is not None:
                with open(copy + suffix, "wb") as file:
                    file.write(data)
        try:
            with closing(sqlite3.connect(copy)) as db:
                db.text_factory = bytes  # So that one row of bad UTF-8 does not stop the rest.
                return _tables(db)
        except (sqlite3.Error, ValueError) as error:
            raise InvalidInputError(
                f"{path} is not a memory bank that can be read ({error}). "
                "Restore it from a backup, or move it away."
            ) from None


def _snapshot(path: str) -> dict[str, bytes | None]:
    real, earlier = os.path.realpath(path), None
    if not os.path.isfile(real):
        raise NotFoundError(f"There is no file {path}. Check the path.")
    for _ in range(_ATTEMPTS):
        parts = {suffix: read_bytes("", real + suffix, limits.IMPORT_BYTES) for suffix in _PARTS}
        if parts == earlier:
            return parts
        earlier = parts
    raise StorageError(f"Another program keeps changing {path}. Stop it, then try again.")


def _tables(db: sqlite3.Connection) -> Database:
    listed = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")
    names = [name.decode() for (name,) in listed if not name.startswith(b"sqlite_")]
    if names and not SECTIONS.keys() & names:
        raise ValueError(f"it has none of the tables {', '.join(SECTIONS)}")
    found = Database([], [(f"table {n}", "it is no section") for n in names if n not in SECTIONS])
    for section in (SECTIONS[name] for name in names if name in SECTIONS):
        cursor = db.execute(f"SELECT * FROM {section.name} ORDER BY id")
        columns = [column[0] for column in cursor.description]
        for name in sorted({*columns} - {"id", "timestamp", *section.columns}):
            found.skipped.append(
                (f"column {section.name}.{name}", "the section has no such column")
            )
        for cells in (dict(zip(columns, cells, strict=True)) for cells in cursor):
            try:
                found.rows.append(_row(section, cells))
            except (ValueError, TypeError):
                why = "its id is no integer, or its text is not UTF-8"
                found.skipped.append((f"{section.name} row {cells.get('id')}", why))
    return found


def _row(section: Section, raw: dict[str, Any]) -> Row:
    def cell(name: str) -> Any:
        value = raw.get(name)
        return value.decode() if isinstance(value, bytes) else value

    columns = {name: None if cell(name) is None else str(cell(name)) for name in section.columns}
    return Row(section.name, int(cell("id")), cell("timestamp"), columns)

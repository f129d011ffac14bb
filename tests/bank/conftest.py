import sqlite3
from contextlib import closing

import pytest

from ai_memory_protocol import Bank

ROWS = {
    "product_context": [
        {"content": "# Parcels\n\nTracks *parcels* by `code`.\r\n\t.. include:: x \n"},
        {"content": ""},
    ],
    "decisions": [
        {"reason": "It needs no server", "outcome": "Use SQLite"},
        {"reason": None, "outcome": None},
        {"reason": "Only a reason", "outcome": ""},
        {"reason": "", "outcome": "Two\n\nReason:\nlines"},
    ],
    "progress": [
        {"update_summary": "Long " * 300, "status": "done"},
        {"update_summary": " 配送を追跡する ", "status": None},
    ],
    "focus": [{"area": "", "details": "TODO: Add description."}, {"area": " ", "details": " "}],
    "system_patterns": [{"pattern_name": '[[copy("id")]] |x|', "description": "a_\n\n  b"}],
}


@pytest.fixture
def bank(project):
    return Bank.at(str(project))


@pytest.fixture
def database(project):
    (project / "memory-bank").mkdir()
    return project / "memory-bank" / "memory.db"


@pytest.fixture
def old_rows(database):
    """Write a memory.db with all five tables, and return its rows, newest first."""
    with closing(sqlite3.connect(database)) as db, db:
        db.row_factory = sqlite3.Row
        for name, rows in ROWS.items():
            columns = ", ".join(f"{column} TEXT" for column in rows[0])
            db.execute(
                f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, timestamp DATETIME, {columns})"
            )
            for n, row in enumerate(rows, 1):
                cells = (n * 3, f"2025-04-{9 - n:02} 10:00:00" if n < 4 else None, *row.values())
                db.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(cells))})", cells)
        return {
            name: [dict(row) for row in db.execute(f"SELECT * FROM {name} ORDER BY timestamp DESC")]
            for name in ROWS
        }


@pytest.fixture
def records(bank):
    """Return a function that reads every section."""
    return lambda: {
        name: [row.to_record() for row in rows] for name, rows in bank.contents().sections.items()
    }

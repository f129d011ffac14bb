"""What was worked out about citations, kept until the files that it rests on change.

It is kept apart from the search index so that filling it holds up no reader or writer. It may be
missing, damaged or read-only: then the work is only done again.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from typing import NamedTuple

from ..model.errors import StorageError
from ..store.location import contains, private_folder

# Raise the number whenever a rule for checking citations, or the form of an entry, changes.
_FILE = "citations-6.sqlite"
_FOLDER = "_build"
_MOST_ENTRIES = 200_000
_WAIT_SECONDS = 0.2
_TABLES = """
    CREATE TABLE IF NOT EXISTS entries (
        top TEXT, key TEXT, path TEXT, stamp TEXT, value TEXT, state TEXT, searched_at TEXT,
        PRIMARY KEY (top, key)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS entries_path ON entries (path);
"""


class Entry(NamedTuple):
    """A result, the file that it is about, and the stamp that it holds for."""

    path: str = ""
    stamp: str = ""
    #: For a citation's status, the packed place of its code.
    value: str = ""
    state: str = ""
    #: For code that is gone, the commit that was checked out when the project was last searched.
    searched_at: str = ""


class Cache:
    """The entries about one project, kept in one workspace."""

    def __init__(self, root: str, top: str) -> None:
        self._root, self._top = root, ascii(top)
        self._file = os.path.join(root, _FOLDER, _FILE)

    def get(self, keys: Collection[str]) -> dict[str, Entry]:
        """Return the entries that there are of these."""
        return self._select("key", keys)

    def about(self, paths: Collection[str]) -> dict[str, Entry]:
        """Return the entries about these files."""
        return self._select("path", paths)

    def put(self, entries: Mapping[str, Entry]) -> None:
        """Store entries, if that can be done at once."""
        if not entries or not contains(self._root, self._file):
            return
        with suppress(OSError, StorageError, UnicodeError):
            private_folder(self._root, _FOLDER)
            try:
                self._write(entries)
            except sqlite3.OperationalError:
                return  # Busy or read-only.
            except sqlite3.DatabaseError:
                os.remove(self._file)

    def _write(self, entries: Mapping[str, Entry]) -> None:
        with closing(sqlite3.connect(self._file, timeout=_WAIT_SECONDS)) as db:
            db.executescript(f"PRAGMA synchronous = OFF; BEGIN IMMEDIATE; {_TABLES}")
            if db.execute("SELECT count(*) FROM entries").fetchone()[0] > _MOST_ENTRIES:
                db.execute("DELETE FROM entries")
            rows = [(self._top, key, *entry) for key, entry in entries.items()]
            db.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            db.commit()

    def _select(self, column: str, wanted: Collection[str]) -> dict[str, Entry]:
        if not wanted or not os.path.isfile(self._file):
            return {}
        sql = (
            "SELECT e.key, e.path, e.stamp, e.value, e.state, e.searched_at "
            f"FROM json_each(?) w CROSS JOIN entries e ON e.{column} = w.value AND e.top = ?"
        )
        try:
            with closing(sqlite3.connect(self._file, timeout=_WAIT_SECONDS)) as db:
                found = db.execute(sql, (json.dumps([*wanted]), self._top))
                return {key: Entry(*columns) for key, *columns in found}
        except sqlite3.DatabaseError:
            return {}

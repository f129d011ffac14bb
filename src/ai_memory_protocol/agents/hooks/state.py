"""What the hooks remember between runs: digests, paths and times, and never a prompt.

It is kept in SQLite files that git ignores. Hooks that run side by side take turns at them.
"""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from ...model.errors import StorageError
from ...store import location, scan
from ...store.lock import STATE

DAYS_KEPT = 7
_PATIENCE_SECONDS = 2
_TABLE = """
    CREATE TABLE IF NOT EXISTS notes (
        owner TEXT, kind TEXT, item TEXT, value TEXT, time REAL, PRIMARY KEY (owner, kind, item)
    ) WITHOUT ROWID
"""
#: The owners that are not conversations. A conversation's name begins with a colon.
ACTIVITY, CALLS = "activity", "calls"
#: The kinds of activity, by hook: when it last ran; and when it last delivered, with the IDs.
FIRED, DELIVERED = "fired", "delivered"
#: A kind of activity with one item: git's state when the hooks last looked for moved files.
MOVES = "moves"
#: The stamp of a file that does not exist.
GONE = "gone"


class HookState:
    """What is remembered for one owner, as values by kind and item."""

    def __init__(self, db: sqlite3.Connection, owner: str) -> None:
        self._db, self._owner = db, owner

    def of(self, owner: str) -> "HookState":
        """Return another owner's state."""
        return HookState(self._db, owner)

    def get(self, kind: str) -> dict[str, str]:
        """Return the values of one kind, by item."""
        sql = "SELECT item, value FROM notes WHERE owner = ? AND kind = ?"
        return dict(self._run(sql, self._owner, kind))

    def put(self, kind: str, values: Mapping[str, str]) -> None:
        """Store values."""
        for item, value in values.items():
            sql = "REPLACE INTO notes VALUES (?, ?, ?, ?, ?)"
            self._run(sql, self._owner, kind, item, value, time.time())

    def forget(self, kind: str, item: str | None = None) -> None:
        """Drop one item, or all of a kind."""
        sql = "DELETE FROM notes WHERE owner = ? AND kind = ? AND item = coalesce(?, item)"
        self._run(sql, self._owner, kind, item)

    def expire(self) -> None:
        """Drop the conversations that nothing has been added to for some days, and old calls."""
        self._run(
            "DELETE FROM notes WHERE owner = ?1 AND time < ?2 OR owner IN "
            "(SELECT owner FROM notes WHERE owner LIKE ':%' GROUP BY owner HAVING max(time) < ?2)",
            CALLS,
            time.time() - DAYS_KEPT * 24 * 3600,
        )

    def _run(self, sql: str, *parameters: object) -> list[Any]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:  # The index would take this error for damage of its own.
            raise _unusable(error) from error


def file_stamp(path: str) -> str:
    """Return a text that changes whenever a file does."""
    try:
        return scan.stamp(os.stat(path))
    except (OSError, ValueError):
        return GONE


def exists(root: str, owner: str) -> bool:
    """Whether the file for an owner's state has been made."""
    return os.path.isfile(os.path.join(root, STATE, _file_of(owner)))


@contextmanager
def opened(root: str, owner: str) -> Iterator[HookState]:
    """Hold an owner's state. Changes are kept unless the block raises."""
    path = os.path.join(location.private_folder(root, STATE), _file_of(owner))
    if os.path.islink(path):
        raise StorageError(f"{path} is a symlink. Delete it.")
    try:
        db = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)
    except sqlite3.Error as error:
        raise _unusable(error) from error
    try:
        _begin(db)
        yield HookState(db, owner)
        with suppress(sqlite3.Error):
            db.execute("COMMIT")
    except StorageError as error:
        code = getattr(error.__cause__, "sqlite_errorcode", None)
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            db.close()
            os.remove(path)  # Losing it only repeats a few memories.
        raise
    finally:
        db.close()


def _file_of(owner: str) -> str:
    # A call must not wait for a slow hook, or it could go to the wrong worktree.
    return "calls.sqlite3" if owner == CALLS else "hooks.sqlite3"


def _begin(db: sqlite3.Connection) -> None:
    try:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA journal_mode = MEMORY")
        db.execute("BEGIN IMMEDIATE")
        db.execute(_TABLE)
    except sqlite3.Error as error:
        raise _unusable(error) from error


def _unusable(error: sqlite3.Error) -> StorageError:
    return StorageError(f"The hooks' state in {STATE} cannot be used: {error}. Try again.")

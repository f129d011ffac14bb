"""One writer at a time.

The lock is an exclusive transaction on an empty SQLite file. That is the operating system's own
lock on every platform, so it ends with its process, and it costs no further import.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..model.errors import StorageError
from .location import inside, private_folder

STATE = ".state"
PLAN = f"{STATE}/plan.json"
PATIENCE_SECONDS = 300.0


class BusyError(StorageError):
    """Another process held a lock for longer than the caller would wait."""

    def __init__(self, root: str, seconds: float) -> None:
        super().__init__(
            f"Another process has been writing to {root} for {seconds:g} seconds. "
            "Wait for it or stop it, then try again."
        )


@contextmanager
def locked(root: str, name: str = "write", *, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    """Hold the named lock of a workspace. It is not re-entrant."""
    try:
        private_folder(root, STATE)
        path = inside(root, f"{STATE}/{name}.lock")
        if os.path.exists(path) and os.path.getsize(path):
            os.truncate(path, 0)
        connection = sqlite3.connect(path, timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise unwritable(root, error) from error
    with closing(connection):
        _acquire(connection, root, patience)
        yield


def is_pending(root: str) -> bool:
    """Whether a write is under way, or was cut short."""
    return os.path.exists(os.path.join(root, PLAN))


def unwritable(root: str, error: Exception) -> StorageError:
    """Explain a write that the system refused."""
    cause = getattr(error, "strerror", None) or error
    return StorageError(
        f"Cannot write to {root}: {cause}. Nothing was changed. "
        "Check that the folder is writable and the disk has room, then try again."
    )


def _acquire(connection: sqlite3.Connection, root: str, patience: float) -> None:
    deadline = time.monotonic() + patience
    # SQLite's own wait backs off to long sleeps, which lets newcomers starve an early waiter.
    while time.monotonic() < deadline:
        try:
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise unwritable(root, error) from error
            time.sleep(0.01)
        else:
            return
    raise BusyError(root, patience)

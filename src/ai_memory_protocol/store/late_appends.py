"""Text that was appended to a file just as we replaced it.

A program that opened the file before our rename, and writes after it, writes to a file that no
longer has that name. So a replaced file keeps a name in the state folder for a while.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..textfile import read_bytes, rename
from .lock import STATE

_PREFIX = "replaced-"
_WATCHED_SECONDS = 30


class Append(NamedTuple):
    """Bytes that were meant for the end of a file, and the replaced file that got them."""

    name: str
    data: bytes
    replaced_file: str


def watch(root: str, displaced: str, name: str, size: int) -> None:
    """Keep a replaced file, under a name that records when, its size, its inode and its path."""
    with suppress(OSError):  # No hard links here, or the name is too long.
        label = f"{time.time_ns()}-{size}-{os.stat(displaced).st_ino}-{name.encode().hex()}"
        rename(displaced, os.path.join(root, STATE, _PREFIX + label))


def appends(root: str, *, watched_seconds: float = _WATCHED_SECONDS) -> Iterator[Append]:
    """Yield what has been appended to replaced files, and delete the others once they are old."""
    folder = os.path.join(root, STATE)
    for label in sorted(name for name in os.listdir(folder) if name.startswith(_PREFIX)):
        path = os.path.join(folder, label)
        with suppress(OSError, ValueError):
            since, size, inode, name = label.removeprefix(_PREFIX).split("-")
            status = os.lstat(path)
            # A file that came with a clone cannot know its own inode.
            if status.st_ino == int(inode) and status.st_size > int(size):
                data = (read_bytes("", path) or b"")[int(size) :]
                yield Append(bytes.fromhex(name).decode(), data, path)
            elif time.time_ns() - int(since) >= watched_seconds * 10**9:
                os.remove(path)


def forget(root: str) -> None:
    """Delete the replaced files now, so that removed text is gone. One with a late append stays."""
    with suppress(FileNotFoundError):  # Nothing was ever written here.
        list(appends(root, watched_seconds=0))

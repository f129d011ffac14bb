"""Writing several files as one step. The caller holds the write lock.

Each file's old and new bytes are staged first. Then a plan appears by rename, and from that moment
whoever next holds the lock finishes the write, unless git or a person has changed its files since.
Each file is itself replaced by rename.
"""

import json
import os
import zlib
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..model import limits
from ..textfile import read_bytes, rename
from . import late_appends
from .location import inside
from .lock import PLAN, STATE, is_pending, unwritable

# The endings of a change's staged files: the bytes before and after, a mark that the file is to be
# deleted, and the file that has been replaced or deleted.
_OLD, _NEW, _DELETE, _DISPLACED = "old", "next", "drop", "gone"


class Replacement(NamedTuple):
    """A file's content before and after. ``None`` means that the file does not exist."""

    before: bytes | None
    after: bytes | None


class ChangedMeanwhileError(Exception):
    """Someone saved a file after it was read. Nothing was written; read it again."""


def commit(root: str, changes: Mapping[str, Replacement], *, head: str = "") -> None:
    """Make all the changes or none. ``head`` names what git has checked out."""
    if not changes:
        return
    names = list(changes)
    for name, change in changes.items():
        inside(root, name)
        limits.at_most(name, len(change.after or b""), limits.FILE_BYTES, "bytes")
    try:
        try:
            _stage(root, changes, head)
            for number, name in enumerate(names):
                _apply(root, number, name)
        except (OSError, ChangedMeanwhileError):
            if is_pending(root):
                _undo(root, {name: _digest(change.after) for name, change in changes.items()})
            _clear(root)
            raise
        _flush_folders(root, names)
        os.remove(os.path.join(root, PLAN))
        for number, (name, (before, after)) in enumerate(changes.items()):
            if before is not None and after is not None:
                late_appends.watch(root, _staged(root, number, _DISPLACED), name, len(before))
        _clear(root)
        _remove_empty_folders(root, [name for name in names if changes[name].after is None])
    except OSError as error:
        raise unwritable(root, error) from error


def settle(root: str, *, head: str, committed: Callable[[Sequence[str]], set[str]]) -> None:
    """Finish a write that was cut short, but only on the files and the branch it was made for.

    Otherwise undo it, sparing what has been committed since: ``committed`` picks those files out.
    """
    try:
        digests, planned_head = _planned(root)
        waiting = {
            name: number
            for number, (name, digest) in enumerate(digests.items())
            if _digest(read_bytes(root, name)) != digest
        }
        is_untouched = all(
            _is_waiting(root, number)
            and read_bytes(root, name) == read_bytes("", _staged(root, number, _OLD))
            for name, number in waiting.items()
        )
        if is_untouched and planned_head in (head, ""):
            for name, number in waiting.items():
                _apply(root, number, name)
        else:
            _undo(root, digests, keep=committed(list(digests)))
        _clear(root)
    except (OSError, ChangedMeanwhileError) as error:
        raise unwritable(root, error) from error


def restore_late_appends(root: str) -> None:
    """Put back text that was appended to a file just as a write replaced it."""
    for name, data, replaced_file in late_appends.appends(root):
        now = read_bytes(root, name)
        with suppress(ChangedMeanwhileError):  # Then the next holder of the lock tries again.
            commit(root, {name: Replacement(now, (now or b"") + data)})
            os.remove(replaced_file)


def _staged(root: str, number: int, ending: str) -> str:
    return os.path.join(root, STATE, f"{number}.{ending}")


def _is_waiting(root: str, number: int) -> bool:
    """Whether a file has yet to be replaced or deleted."""
    if os.path.exists(_staged(root, number, _NEW)):
        return True
    is_to_be_deleted = os.path.exists(_staged(root, number, _DELETE))
    return is_to_be_deleted and not os.path.exists(_staged(root, number, _DISPLACED))


def _identity(root: str) -> int:
    """Return a number that a plan committed to a repository, and cloned, cannot know."""
    return os.stat(os.path.join(root, STATE)).st_ino


def _stage(root: str, changes: Mapping[str, Replacement], head: str) -> None:
    _clear(root)
    for number, (name, (before, after)) in enumerate(changes.items()):
        if before is not None:
            _write(_staged(root, number, _OLD), before)
        if after is None:
            _write(_staged(root, number, _DELETE), b"")
            continue
        _write(_staged(root, number, _NEW), after)
        with suppress(FileNotFoundError):
            os.chmod(_staged(root, number, _NEW), os.stat(os.path.join(root, name)).st_mode)
    digests = {name: _digest(change.after) for name, change in changes.items()}
    _write(_staged(root, 0, "plan"), json.dumps([_identity(root), digests, head]).encode())
    rename(_staged(root, 0, "plan"), os.path.join(root, PLAN))
    _flush_folders(root, [PLAN])


def _planned(root: str) -> tuple[dict[str, str], str]:
    """Return the digest that each file is to have, and what git had checked out."""
    try:
        identity, digests, *head = json.loads(read_bytes(root, PLAN) or b"")
        return dict(digests) if identity == _identity(root) else {}, "".join(head)
    except (ValueError, TypeError):
        return {}, ""


def _digest(data: bytes | None) -> str:
    return "" if data is None else f"{len(data)} {zlib.crc32(data)}"


def _apply(root: str, number: int, name: str) -> None:
    path = inside(root, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    before = read_bytes("", _staged(root, number, _OLD))
    displaced = _staged(root, number, _DISPLACED)
    is_deletion = os.path.exists(_staged(root, number, _DELETE))
    if not is_deletion:
        with suppress(OSError):  # A new file, or a file system without hard links.
            os.link(path, displaced)
    # A person's editor does not take our lock. So look as late as possible, and then look again at
    # the file that was displaced, in case the save fell between the look and the rename.
    if before != read_bytes(root, name):
        raise ChangedMeanwhileError(name)
    if is_deletion:
        rename(path, displaced)
    else:
        rename(_staged(root, number, _NEW), path)
    if read_bytes("", displaced) not in (before, None):
        rename(displaced, path)
        raise ChangedMeanwhileError(name)


def _undo(root: str, digests: Mapping[str, str], keep: Container[str] = ()) -> None:
    """Restore the files that we replaced and that nobody has changed since.

    Deleted files come back first, so that a memory that was being moved is never in no file.
    """
    for number, (name, digest) in reversed(list(enumerate(digests.items()))):
        is_ours = not _is_waiting(root, number) and _digest(read_bytes(root, name)) == digest
        if not is_ours or name in keep:
            continue
        if os.path.exists(old := _staged(root, number, _OLD)):
            os.makedirs(os.path.dirname(inside(root, name)), exist_ok=True)
            rename(old, inside(root, name))
        elif digest:
            os.remove(inside(root, name))


def _write(path: str, data: bytes) -> None:
    with open(path, "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _flush_folders(root: str, names: list[str]) -> None:
    for folder in {os.path.dirname(os.path.join(root, name)) for name in names}:
        with suppress(OSError):  # Not every system can open or flush a folder.
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _remove_empty_folders(root: str, deleted: list[str]) -> None:
    for name in deleted:
        folder = os.path.dirname(name)
        with suppress(OSError):  # A folder that holds something else stays.
            while "/" in folder:
                os.rmdir(os.path.join(root, folder))
                folder = os.path.dirname(folder)


def _clear(root: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(os.path.join(root, PLAN))
    for name in os.listdir(os.path.join(root, STATE)):
        if name[0].isdigit():
            os.remove(os.path.join(root, STATE, name))

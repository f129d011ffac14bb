"""Connecting a client to a workspace, and undoing that."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..model.errors import InvalidInputError, MemoryProtocolError, shown
from ..store import location
from ..store.lock import STATE
from ..textfile import decode, read_bytes, replace_file
from . import hooks, instructions, servers
from .client import Client
from .clients import CLIENTS
from .settings import ProjectFile, Settings


class FileChange(NamedTuple):
    """A file before and after. ``None`` means that it does not exist."""

    name: str
    path: str
    before: bytes | None
    after: bytes | None
    #: Whether removal needs a copy to give ``before`` back: of an empty list of servers, say,
    #: which looks just like one that only we had filled.
    needs_copy: bool = False


def connect(client: Client, top: str, root: str) -> list[FileChange]:
    """Return the changes that connect a client. Nothing is written."""
    folder = Path(root).relative_to(top).as_posix()
    if "${" in folder or not folder.isprintable():
        raise InvalidInputError(
            f"A client would not read the folder name {shown(folder)} as it stands. Rename it."
        )
    files, cleared = _Files(client, top), _Files(client, top)
    cleared.take_out()
    files.put_in(folder)
    changes = files.changes()
    files.take_out()
    # A file that already held something of ours is not one to go back to.
    inexact = {c.name for c in files.changes()} - {c.name for c in cleared.changes()}
    inexact |= {c.name for c in changes if c.before is not None and not decode(c.before).text}
    return [change._replace(needs_copy=change.name in inexact) for change in changes]


def disconnect(client: Client, top: str, root: str) -> list[FileChange]:
    """Return the changes that undo :func:`connect`. Nothing is written."""
    files = _Files(client, top)
    files.take_out()
    shared, changes = shared_files(client, top), []
    for change in files.changes():
        if change.name not in shared:
            copy = read_bytes(root, _copy_name(change.name, change.before))
            changes.append(change if copy is None else change._replace(after=copy))
    return changes


def shared_files(client: Client, top: str) -> dict[str, Client]:
    """Return the client's files that another connected client reads too, each with that client."""
    return {
        name: other
        for other in CLIENTS.values()
        for name, theirs in (
            (client.settings, other.settings),
            (client.instructions, other.instructions),
        )
        if other is not client
        and os.path.realpath(Path(top, name)) == os.path.realpath(Path(top, theirs))
        and _is_connected(other, top)
    }


def apply(changes: Sequence[FileChange], top: str, root: str) -> None:
    """Make all the changes or none."""
    for change in changes:
        copy = location.inside(root, _copy_name(change.name, change.after))
        if change.needs_copy and change.before is not None:
            location.private_folder(root, STATE)
            replace_file(copy, change.before)
            os.chmod(copy, os.stat(change.path).st_mode)
        else:
            _store(copy, None, root)
    for done, change in enumerate(changes):
        try:
            _store(change.path, change.after, top)
        except (MemoryProtocolError, OSError):
            for earlier in changes[:done]:
                _store(earlier.path, earlier.before, top)
            raise
    for change in changes:
        _store(location.inside(root, _copy_name(change.name, change.before)), None, root)


class _Files:
    """The files of one client."""

    def __init__(self, client: Client, top: str) -> None:
        self._client = client
        self._settings = Settings(top, client.settings)
        self._instructions = ProjectFile(top, client.instructions)
        self._hooks = [(client.hook, Settings(top, client.hook.file))] if client.hook else []

    def put_in(self, folder: str) -> None:
        servers.put(self._client, self._settings, folder)
        file = self._instructions
        file.text = instructions.put(file.name, file.text, file.newline)
        for hook, settings in self._hooks:
            hooks.put(self._client, hook, settings)

    def take_out(self) -> None:
        servers.delete(self._client, self._settings)
        file = self._instructions
        file.text = instructions.delete(file.name, file.text)
        for hook, settings in self._hooks:
            hooks.delete(self._client, hook, settings)

    def changes(self) -> list[FileChange]:
        files = (self._settings, self._instructions, *(settings for _, settings in self._hooks))
        return [FileChange(f.name, f.path, f.before, f.after) for f in files if f.after != f.before]


def _is_connected(client: Client, top: str) -> bool:
    try:
        server = servers.find(client, Settings(top, client.settings))
    except MemoryProtocolError:
        return True  # It cannot be told, and keeping a block does less harm than losing it.
    return bool(server and server.is_ours)


def _copy_name(name: str, written: bytes | None) -> str:
    """Return where the earlier content is kept, for as long as a file stays as it was written."""
    return f"{STATE}/setup/{hashlib.sha256(name.encode() + (written or b'')).hexdigest()}"


def _store(path: str, data: bytes | None, top: str) -> None:
    if data is not None:
        replace_file(path, data)
    elif os.path.exists(path):
        os.remove(path)
        with suppress(OSError):  # A folder that holds something else stays.
            while (path := os.path.dirname(path)) != top:
                os.rmdir(path)

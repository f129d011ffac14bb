"""Connecting a client to a workspace, and undoing that."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ..git import tracking
from ..model.errors import InvalidInputError, MemoryProtocolError, shown
from ..store import location
from ..store.lock import STATE
from ..textfile import decode, read_bytes, replace_file
from . import cloud, instruction_files, instructions, project
from .client import PROGRAM, Client
from .clients import advertised, every
from .connection import Connections


class FileChange(NamedTuple):
    """A file before and after. ``None`` means that it does not exist."""

    name: str
    path: str
    before: bytes | None
    after: bytes | None
    #: Whether removal needs a copy to give ``before`` back: of an empty list of servers, say,
    #: which looks just like one that only we had filled.
    needs_copy: bool = False


class Setup(NamedTuple):
    """What setting up or removing clients changes."""

    #: The label of each client, by name.
    clients: dict[str, str]
    #: The top of the project.
    top: str
    changes: list[FileChange]
    warnings: list[str]
    #: On removal, each file that was left because another client reads it, with that client.
    shared: dict[str, str]


def set_up(
    client: Client | None, root: str, *, remove: bool, dry_run: bool, in_cloud: bool = False
) -> Setup:
    """Connect or disconnect one client, or else all that the project uses."""
    if in_cloud and not (client and client.has_cloud_agent):
        raise InvalidInputError("Only Copilot has a cloud agent. Run: memory setup copilot --cloud")
    top = project.top_for(root, client)
    clients = [client] if client else detect(top, root)
    if not clients:
        raise InvalidInputError(
            f"{top} shows no sign of a particular client. Name yours: memory setup CLIENT, "
            f"with one of {', '.join(advertised())}."
        )
    if remove:
        done = disconnect(clients, top, root)
    else:
        done = connect(clients, top, root, in_cloud=in_cloud)
    for change in done.changes:  # A new file would take the place of the team's own.
        if change.before is None:
            tracking.refuse_left_out(change.path)
    if not dry_run:
        apply(done.changes, top, root)
    return done


def connect(clients: Sequence[Client], top: str, root: str, *, in_cloud: bool = False) -> Setup:
    """Return the changes that connect clients. Nothing is written."""
    folder = os.path.relpath(root, top)
    if "${" in folder or not folder.isprintable():
        raise InvalidInputError(
            f"A client would not read the folder name {shown(folder)} as it stands. Rename it."
        )
    connections = Connections(top, root)
    warnings = connections.put_in(clients)
    if in_cloud:
        warnings += cloud.put(connections.files.open(cloud.WORKFLOW))
    warnings += map(str, tracking.ignore_notices(top, connections.files_of(clients)))
    changes = _changes(connections)
    connections.take_out(clients)
    # A file that already held something of ours is not one to go back to.
    inexact = {file.name for file in connections.files.changed() if not _holds_ours(file.before)}
    inexact |= {c.name for c in changes if c.before is not None and not decode(c.before).text}
    changes = [change._replace(needs_copy=change.name in inexact) for change in changes]
    return Setup(_labels(clients), top, changes, warnings, shared={})


def disconnect(clients: Sequence[Client], top: str, root: str) -> Setup:
    """Return the changes that undo :func:`connect`. Nothing is written."""
    connections = Connections(top, root)
    kept = connections.take_out(clients)
    changes = []
    for change in _changes(connections):
        copy = read_bytes(root, _copy_name(change.name, change.before))
        changes.append(change if copy is None else change._replace(after=copy))
    shared = {name: client.label for name, client in kept.items()}
    return Setup(_labels(clients), top, changes, warnings=[], shared=shared)


def detect(top: str, root: str) -> list[Client]:
    """Return the clients that are set up, or that the project shows signs of."""
    connected, read = Connections(top, root).connected(), instruction_files.from_disk(top)

    def is_sign(name: str) -> bool:
        text = read(name) or ""
        if instructions.has_block(text):  # A file that only we made shows nothing.
            return bool(instructions.delete(name, text).strip())
        return os.path.exists(os.path.join(top, name))

    return [c for c in every() if c in connected or any(map(is_sign, c.signs))]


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


def _holds_ours(data: bytes | None) -> bool:
    text = decode(data or b"").text
    marks = (PROGRAM, "memory hook ", "memory prime ", "memory setup ")
    return any(mark in text for mark in marks)


def _labels(clients: Sequence[Client]) -> dict[str, str]:
    return {client.name: client.label for client in clients}


def _changes(connections: Connections) -> list[FileChange]:
    return [
        FileChange(file.name, file.path, file.before, file.after)
        for file in connections.files.changed()
    ]


def _copy_name(name: str, written: bytes | None) -> str:
    """Return where the earlier content is kept, for as long as a file stays as it was written."""
    return f"{STATE}/setup/{hashlib.sha256(name.encode() + (written or b'')).hexdigest()}"


def _store(path: str, data: bytes | None, top: str) -> None:
    if data is not None:
        replace_file(path, data)
    elif os.path.exists(path):
        os.remove(path)
        with suppress(OSError):  # A folder that holds something else stays.
            while (path := os.path.dirname(path)) != top and location.contains(top, path):
                os.rmdir(path)

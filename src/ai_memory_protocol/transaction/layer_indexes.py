"""The index files that cover several layers: one for each checkout, for as long as it exists."""

import os
import re
from contextlib import suppress

from ..model import ids
from ..model.errors import StorageError
from ..store import location
from ..store.location import Layer
from ..textfile import read_bytes
from . import personal

# Indexes of earlier releases have one digest only, and no file that names their workspace.
_INDEX_FILE = re.compile(r"layers-([0-9a-f]{8})(-[0-9a-f]{8})?\.sqlite3.*")


def path_for(root: str, layers: tuple[Layer, ...]) -> str:
    """Return where the index of these layers is kept. Personal text stays out of the project.

    Asking for one that does not exist yet clears away those that are of no further use.
    """
    is_personal = any(layer.is_personal for layer in layers)
    folder = personal.index_folder() if is_personal else os.path.join(root, "_build")
    owner = ids.fingerprint(root)
    path = os.path.join(folder, f"layers-{owner}-{ids.fingerprint(repr(layers))}.sqlite3")
    if not os.path.exists(path):
        with suppress(OSError, StorageError):  # The index is then kept in memory.
            if is_personal:
                personal.prepare(folder)
                with open(_owner_file(owner), "wb") as file:
                    file.write(os.fsencode(root))
                remove(abandoned())
            if location.contains(os.path.dirname(folder), folder):
                outdated = (p for p, of in _indexes(folder) if of in (owner, ""))
                remove([each for each in outdated if not each.startswith(path)])
    return path


def abandoned() -> list[str]:
    """Return the files of personal indexes whose checkout is gone, or that are of an older kind."""
    found = [path for path, _ in _indexes(os.path.join(personal.data_folder(), "_build"))]
    for path, owner in _indexes(personal.index_folder()):
        root = os.fsdecode(read_bytes("", _owner_file(owner)) or b"")
        if not (root and location.is_workspace(root)):
            found += [path, _owner_file(owner)]
    return found


def forget_personal_text() -> None:
    """Delete every personal index. Even a current one keeps removed text in its unused pages."""
    remove([*abandoned(), *(path for path, _ in _indexes(personal.index_folder()))])


def remove(paths: list[str]) -> None:
    """Delete index files. One that is in use on Windows stays until the next time."""
    for path in paths:
        with suppress(OSError):
            os.remove(path)


def _indexes(folder: str) -> list[tuple[str, str]]:
    """Return each index file in a folder, with the digest of its workspace's path."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    matches = filter(None, map(_INDEX_FILE.fullmatch, names))
    return [(os.path.join(folder, each[0]), each[1] if each[2] else "") for each in matches]


def _owner_file(owner: str) -> str:
    return os.path.join(personal.index_folder(), f"layers-{owner}.path")

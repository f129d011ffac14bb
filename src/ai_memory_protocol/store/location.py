"""Finding a workspace, and keeping paths inside it."""

import os
from typing import NamedTuple

from ..model.errors import NotFoundError, StorageError
from ..textfile import decode, read_bytes

FOLDER = ".memories"
CONF = "conf.py"


class Layer(NamedTuple):
    """One of the workspaces that recall reads together."""

    #: The name that its memories are shown with; empty for the workspace that was opened.
    origin: str
    root: str
    is_personal: bool = False


def is_workspace(path: str) -> bool:
    """Whether a directory holds a workspace, rather than some other Sphinx project."""
    conf = os.path.join(path, CONF)
    if not (os.path.isfile(conf) and os.path.isdir(os.path.join(path, "memory"))):
        return False
    if os.path.basename(os.path.normpath(path)) == FOLDER:
        return True
    # A project's documentation can have a conf.py and a folder on memory, too.
    text = decode(read_bytes("", conf) or b"").text
    if "memory_format" in text:
        return True
    # Version 0.4 recorded no format. It is known by its types, or by the file for facts.
    has_our_types = any(mark in text for mark in ('"fact"', "'fact'", "FACT_"))
    has_our_files = os.path.isfile(os.path.join(path, "memory", "facts.rst"))
    return "needs" in text and (has_our_types or has_our_files)


def workspace_at(path: str) -> str | None:
    """Return the workspace that a directory is, or holds as ``.memories``."""
    for candidate in (path, os.path.join(path, FOLDER)):
        if is_workspace(candidate):
            return os.path.realpath(candidate)
    return None


def find(directory: str | None = None) -> str:
    """Return the real path of the workspace: as given, from ``MEMORY_DIR``, or up from here."""
    if named := directory or os.environ.get("MEMORY_DIR"):
        if found := workspace_at(os.path.expanduser(named)):
            return found
        origin = "" if directory else " (from MEMORY_DIR)"
        raise NotFoundError(
            f"There is no memory workspace at {named}{origin}. "
            f"Correct the path, or create one with: memory init {named}"
        )
    start = os.getcwd()
    for folder in with_parents(start):
        if found := workspace_at(folder):
            return found
    raise NotFoundError(
        f"There is no memory workspace in {start} or above it. Create one with: "
        f"memory init {FOLDER}, or name one with --dir or MEMORY_DIR."
    )


def with_parents(folder: str) -> list[str]:
    """Return a folder and each one above it, the nearest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def contains(root: str, path: str) -> bool:
    """Whether a path, with its symlinks followed, lies in the real directory ``root``."""
    real = os.path.realpath(path)
    return real == root or real.startswith(os.path.join(root, ""))


def inside(root: str, name: str) -> str:
    """Return the real path of a file that is about to be written, if it is in the workspace."""
    path = os.path.join(root, name)
    if not contains(root, path):
        raise StorageError(
            f"{name} leads outside {root}, so it was not written. "
            "Replace the symlink with a real file or folder."
        )
    return os.path.realpath(path)


def private_folder(root: str, name: str) -> str:
    """Make a folder for working files that git ignores, whatever the ``.gitignore`` above says."""
    folder = inside(root, name)
    if not os.path.lexists(ignore := os.path.join(folder, ".gitignore")):
        os.makedirs(folder, exist_ok=True)
        with open(ignore, "wb") as file:
            file.write(b"*\n")
    return folder

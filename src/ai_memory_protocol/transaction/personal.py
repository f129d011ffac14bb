"""Where the user's own memories are kept, and which of those workspaces belongs to a project.

A project names its personal workspace in a marker file that is never committed. Its path alone
decides nothing, because another project may stand at that path later.
"""

import os
import re
import sys
from contextlib import suppress

from ..model import ids
from ..model.errors import StorageError
from ..store import location
from ..store.lock import STATE, locked, unwritable
from ..textfile import read_bytes

_MARKER = "memory-project"
#: In a personal workspace: a marker leads here, so no project gets it by its path any more.
_CLAIMED = ".claimed"
_INDEXES = "layer-indexes"


def data_folder() -> str:
    """Return the folder that holds the personal workspaces. It may hold the user's files too."""
    if chosen := os.environ.get("MEMORY_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    usual = {"darwin": "~/Library/Application Support", "win32": "~/AppData/Local"}
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_DATA_HOME"
    base = os.environ.get(variable, "")
    if not os.path.isabs(base):
        base = os.path.expanduser(usual.get(sys.platform, "~/.local/share"))
    return os.path.join(base, "ai-memory-protocol")


def everywhere_folder() -> str:
    """Return the user's workspace for all projects."""
    return os.path.join(data_folder(), "everywhere")


def index_folder() -> str:
    """Return where the indexes that hold personal text are kept."""
    return os.path.join(os.path.realpath(data_folder()), _INDEXES)


def project_folder(root: str) -> str | None:
    """Return the user's workspace for the project of the workspace ``root``, if it has one."""
    markers = _markers(root)
    for marker in markers:
        if name := _name_in(marker):
            _settle(root, name, marker, markers)
            return _folder(name)
    # Earlier releases went by the path wherever they could not leave a marker with git.
    is_in_git = len(markers) > 1
    if is_in_git and os.access(os.path.dirname(markers[0]), os.W_OK):
        return None
    name = _name_by_path(root)
    if not location.is_workspace(_folder(name)) or _is_claimed(name):
        return None
    _settle(root, name, "", markers)
    return _folder(name)


def new_project_folder(root: str) -> str:
    """Choose a personal workspace for a project that has none, and leave the marker for it."""
    # Two first writes, also from two worktrees, must agree on one name.
    with locked(prepare(index_folder()), "markers"):
        if folder := project_folder(root):
            return folder
        name = f"{_label(root)}-{os.urandom(4).hex()}"
        if not _write_marker(root, name, _markers(root)):
            raise unwritable(root, PermissionError("the project's marker cannot be stored"))
    return _folder(name)


def prepare(folder: str) -> str:
    """Make a folder of ours in the data folder, closed to other users and hidden from git."""
    try:
        os.makedirs(data_folder(), mode=0o700, exist_ok=True)
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return location.private_folder(*os.path.split(os.path.realpath(folder)))
    except OSError as error:
        raise unwritable(folder, error) from error


def holds(path: str) -> bool:
    """Whether a path, with its symlinks followed, lies in a personal workspace or their indexes."""
    if not os.path.isdir(data_folder()):
        return False
    ours = (everywhere_folder(), index_folder(), *all_project_folders())
    return any(location.contains(os.path.realpath(folder), path) for folder in ours)


def all_project_folders() -> list[str]:
    """Return the personal workspaces of all projects."""
    try:
        names = sorted(os.listdir(_folder("")))
    except OSError:
        return []
    folders = (_folder(name) for name in names if re.fullmatch(r"[\w-]*-[0-9a-f]{8}", name))
    return [folder for folder in folders if location.is_workspace(folder)]


def namesakes(root: str) -> tuple[list[str], str]:
    """Return the personal workspaces of projects with this one's folder name, and its marker."""
    prefix = _folder(_label(root))
    found = [each for each in all_project_folders() if each.rpartition("-")[0] == prefix]
    return found, _markers(root)[0]


def _folder(name: str) -> str:
    return os.path.join(data_folder(), "projects", name)


def _markers(root: str) -> list[str]:
    """Return the places for the marker, the best first.

    Git's own folder is shared by worktrees, moves with the clone and is never pushed.
    """
    in_workspace = os.path.join(root, STATE, _MARKER)
    anchor, is_git = _project_anchor(root)
    return [os.path.join(anchor, _MARKER), in_workspace] if is_git else [in_workspace]


def _name_in(marker: str) -> str:
    """Return the name in a marker. A copy, as when a workspace serves as a template, has none."""
    name, *inode = (read_bytes("", marker) or b"").decode("utf-8", "replace").split() or [""]
    is_copy = inode and inode != [_inode_of_folder(marker)]
    return name if re.fullmatch(r"[\w-]+", name) and not is_copy else ""


def _inode_of_folder(marker: str) -> str:
    return str(os.stat(os.path.dirname(marker)).st_ino)


def _write_marker(root: str, name: str, markers: list[str]) -> str:
    """Write the first marker that can be written, and return which; none if all fail."""
    for marker in markers:
        with suppress(OSError, StorageError):
            text = f"{name}\n"
            if marker == markers[-1]:
                location.private_folder(root, STATE)
                location.inside(root, f"{STATE}/{_MARKER}")
                text += f"{_inode_of_folder(marker)}\n"
            with open(marker, "w", encoding="utf-8") as file:
                file.write(text)
            return marker
    return ""


def _settle(root: str, name: str, found_at: str, markers: list[str]) -> None:
    """Keep the marker in its best place, as after ``git init``, and claim its workspace."""
    can_move_up = found_at != markers[0] and os.access(os.path.dirname(markers[0]), os.W_OK)
    if not found_at or can_move_up:
        found_at = _write_marker(root, name, markers)
    if found_at and not _is_claimed(name):
        with suppress(OSError), open(os.path.join(_folder(name), _CLAIMED), "wb"):
            pass


def _is_claimed(name: str) -> bool:
    return os.path.exists(os.path.join(_folder(name), _CLAIMED))


def _project_anchor(root: str) -> tuple[str, bool]:
    """Return a project's ``.git`` folder and True or, outside git, its top folder and False."""
    from ..git import checkout

    top = checkout.project_top(root)
    here = checkout.find(top)
    return (os.path.realpath(here.common_dir), True) if here else (top, False)


def _label(root: str) -> str:
    anchor, _ = _project_anchor(root)
    return ids.slug(os.path.basename(anchor.removesuffix(f"{os.sep}.git")))


def _name_by_path(root: str) -> str:
    anchor, _ = _project_anchor(root)
    return f"{_label(root)}-{ids.fingerprint(anchor)}"

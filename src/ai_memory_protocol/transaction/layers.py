"""Finding the other workspaces that are read together with one: personal, above and included."""

import os
import re
import sys
from typing import NamedTuple

from ..git import checkout
from ..model import ids
from ..model.memory import EVERYWHERE, PERSONAL
from ..model.results import Problem
from ..store import location
from ..store.location import CONF, FOLDER, Layer
from ..textfile import read_bytes

#: In git's own folder, so that it is shared by worktrees, moves with the clone and is never pushed.
_PROJECT_MARKER = "memory-project"
_MOST_LAYERS = 50


class Layers(NamedTuple):
    """The workspaces, nearest first, and a notice for each include that could not be used."""

    layers: tuple[Layer, ...]
    notices: tuple[Problem, ...]


def find(root: str) -> Layers:
    """Return the layers of a workspace. No code of any of them is run."""
    shared, notices = [Layer("", root)], list[Problem]()
    for layer in shared:  # The list grows, so that includes of includes come last.
        for found in (*_above(layer.root), *_included(layer, notices)):
            if len(shared) < _MOST_LAYERS and all(found != known.root for known in shared):
                shared.append(Layer(_name(found, shared), found))
    if not os.path.isdir(data_folder()):
        return Layers(tuple(shared), tuple(notices))
    nearest, farthest = (
        [Layer(name, os.path.realpath(folder), is_personal=True)]
        if location.is_workspace(folder) and os.path.realpath(folder) != root
        else []
        for name, folder in ((PERSONAL, project_folder(root)), (EVERYWHERE, everywhere_folder()))
    )
    return Layers((*nearest, *shared, *farthest), tuple(notices))


def data_folder() -> str:
    """Return where the user's own memories are kept."""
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


def project_folder(root: str, *, remember: bool = False) -> str:
    """Return the user's workspace for this project. ``remember`` ties it to the clone."""
    top = checkout.project_top(root)
    here = checkout.find(top)
    home = os.path.realpath(here.common_dir) if here else top
    marker = os.path.join(home, _PROJECT_MARKER)
    name = (read_bytes("", marker) or b"").decode("utf-8", "replace").strip() if here else ""
    if not re.fullmatch(r"[\w-]+", name):
        label = ids.slug(os.path.basename(home.removesuffix(f"{os.sep}.git")))
        name = f"{label}-{ids.fingerprint(home)}"
        if remember and here and os.access(home, os.W_OK):
            with open(marker, "w", encoding="utf-8") as file:
                file.write(f"{name}\n")
    return os.path.join(data_folder(), "projects", name)


def index_path(root: str, layers: tuple[Layer, ...]) -> str:
    """Return where the index of these layers is kept. Personal text stays out of the project."""
    name = f"layers-{ids.fingerprint(repr(layers))}.sqlite3"
    is_personal = any(layer.is_personal for layer in layers)
    return os.path.join(os.path.realpath(data_folder()) if is_personal else root, "_build", name)


def _above(root: str) -> list[str]:
    """Return the workspaces of the folders above, within the repository."""
    folder = os.path.dirname(root)
    here = checkout.find(folder)
    found = []
    while here and location.contains(here.top, folder):
        candidate = os.path.join(folder, FOLDER)
        if candidate != root and location.is_workspace(candidate):
            found.append(os.path.realpath(candidate))
        if folder == here.top:
            break
        folder = os.path.dirname(folder)
    return found


def _included(layer: Layer, notices: list[Problem]) -> list[str]:
    source = read_bytes(layer.root, CONF) or b""
    if not re.search(rb"memory_includes(?! = \[\]\r?\n)", source):
        return []
    from ..store.includes import included_paths

    conf = os.path.join(layer.root, CONF) if layer.origin else CONF
    paths = included_paths(source)
    if paths is None:
        message = "memory_includes is not a plain list of paths, so it is not used"
        notices.append(Problem("include_notice", message, conf, remedy='write ["../other"]'))
    found = []
    for path in paths or ():
        if workspace := _workspace_named(layer.root, path):
            found.append(workspace)
        else:
            message = f"there is no workspace at {path}, so its memories are left out"
            remedy = "clone it there, or correct memory_includes"
            notices.append(Problem("include_notice", message, conf, remedy=remedy))
    return found


def _workspace_named(root: str, path: str) -> str | None:
    """A path starts at the folder that holds the workspace, or else at the workspace itself.

    In a worktree, a sibling clone is also looked for beside the main checkout.
    """
    starts = [os.path.dirname(root), root]
    if here := checkout.find(root):
        main = os.path.dirname(os.path.realpath(here.common_dir))
        starts.append(os.path.join(main, os.path.relpath(starts[0], here.top)))
    for start in starts if "\0" not in path else ():
        found = location.workspace_at(os.path.normpath(os.path.join(start, path)))
        # A committed setting must not bring the user's own memories in as shared ones.
        if found and not location.contains(os.path.realpath(data_folder()), found):
            return found
    return None


def _name(found: str, known: list[Layer]) -> str:
    """Return the name of the folder that a workspace describes, made distinct if need be."""
    folder = os.path.dirname(found) if os.path.basename(found) == FOLDER else found
    name = os.path.basename(folder).encode("utf-8", "replace").decode()
    taken = {PERSONAL, EVERYWHERE, *(layer.origin for layer in known)}
    return f"{name}-{len(known)}" if name in taken else name

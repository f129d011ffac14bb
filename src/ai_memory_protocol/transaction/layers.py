"""Finding the other workspaces that are read together with one: personal, above and included."""

import os
from collections.abc import Sequence

from ..model.memory import EVERYWHERE, PERSONAL
from ..model.results import Problem
from ..store import location
from ..store.location import CONF, FOLDER, Layer
from ..textfile import read_bytes
from . import personal

_MOST_LAYERS = 50


class Layers:
    """The workspaces, nearest first, and a notice for each include that could not be used."""

    def __init__(self, layers: Sequence[Layer], notices: Sequence[Problem]) -> None:
        #: Empty if there is only the workspace itself.
        self.layers = tuple(layers) if len(layers) > 1 else ()
        self.notices = tuple(notices)


def find(root: str) -> Layers:
    """Return the layers of a workspace. No code of any of them is run."""
    shared, notices = [Layer("", root)], list[Problem]()
    for layer in shared:  # The list grows, so that includes of includes come last.
        for found in (*_above(layer.root), *_included(layer, notices)):
            if len(shared) < _MOST_LAYERS and all(found != known.root for known in shared):
                shared.append(Layer(_name(found, shared), found))
    if not os.path.isdir(personal.data_folder()):
        return Layers(shared, notices)
    nearest = _personal(PERSONAL, personal.project_folder(root), root)
    farthest = _personal(EVERYWHERE, personal.everywhere_folder(), root)
    return Layers((*nearest, *shared, *farthest), notices)


def _personal(origin: str, folder: str | None, root: str) -> list[Layer]:
    if not (folder and location.is_workspace(folder)) or os.path.realpath(folder) == root:
        return []
    return [Layer(origin, os.path.realpath(folder), is_personal=True)]


def _above(root: str) -> list[str]:
    """Return the workspaces of the folders above, within the repository."""
    folders = location.with_parents(os.path.dirname(root))
    candidates = [os.path.join(folder, FOLDER) for folder in folders]
    found = [each for each in candidates if each != root and location.is_workspace(each)]
    if not found:
        return []
    from ..git import checkout

    here = checkout.find(folders[0])
    return [
        os.path.realpath(each)
        for each in found
        if here and location.contains(here.top, os.path.dirname(each)) and not personal.holds(each)
    ]


def _included(layer: Layer, notices: list[Problem]) -> list[str]:
    source = read_bytes(layer.root, CONF) or b""
    lines = source.splitlines()
    if not any(b"memory_includes" in line and line != b"memory_includes = []" for line in lines):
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
    from ..git import checkout

    starts = [os.path.dirname(root), root]
    if here := checkout.find(root):
        main = os.path.dirname(os.path.realpath(here.common_dir))
        starts.append(os.path.join(main, os.path.relpath(starts[0], here.top)))
    for start in starts if "\0" not in path else ():
        found = location.workspace_at(os.path.normpath(os.path.join(start, path)))
        # A committed setting must not bring the user's own memories in as shared ones.
        if found and not personal.holds(found):
            return found
    return None


def _name(found: str, known: list[Layer]) -> str:
    """Return the name of the folder that a workspace describes, made distinct if need be."""
    folder = os.path.dirname(found) if os.path.basename(found) == FOLDER else found
    name = os.path.basename(folder).encode("utf-8", "replace").decode()
    taken = {PERSONAL, EVERYWHERE, *(layer.origin for layer in known)}
    return f"{name}-{len(known)}" if name in taken else name

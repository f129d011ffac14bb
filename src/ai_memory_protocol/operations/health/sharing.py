"""What keeps the team from having exactly the memories that are meant for it."""

import os
from collections.abc import Iterator, Sequence

from ...git import checkout, tracking
from ...model.results import Problem
from ...search.catalog import Filter
from ...sphinx import shim
from ...store import scan
from ...store.location import FOLDER
from ...transaction.storage import Storage
from ..opening import personal_links

_OTHER_FILES = ("Makefile", ".gitattributes", shim.FILE)


def ignored_files(root: str, paths: Sequence[str] = ()) -> list[Problem]:
    """Return a notice for each rule that hides the paths, or else the workspace, from git."""
    if not paths:
        present = (name for name in _OTHER_FILES if os.path.exists(os.path.join(root, name)))
        paths = [*sorted(scan.scan(root)), *present]
    return tracking.ignore_notices(root, paths)


def sharing_problems(project: Storage) -> Iterator[Problem]:
    """Yield what git ignores or leaves out, and each link that gives away a personal ID."""
    yield from ignored_files(project.root)
    yield from _left_out(project.root)
    if not any(layer.is_personal for layer in project.find_layers().layers):
        return
    memories = project.read(lambda view: view.catalog.select(Filter()))
    for memory, kind, target in personal_links(project, memories):
        message = f"it links to {target}, which is personal"
        remedy = f"memory update {memory.id} --unlink {kind}={target}"
        yield Problem.at(memory, "personal_link", message, remedy)


def _left_out(root: str) -> Iterator[Problem]:
    """Yield a notice for this workspace, and each above it, that is not checked out whole."""
    here = checkout.find(root)
    workspaces, folder = [root], root
    while here and folder != here.top:
        folder = os.path.dirname(folder)
        workspaces.append(os.path.join(folder, FOLDER))
    for workspace in dict.fromkeys(workspaces):
        if tracking.left_out(workspace):
            message = f"this sparse checkout leaves out files of {workspace}, so they are not read"
            yield Problem("git_notice", message, remedy=tracking.widening(workspace))

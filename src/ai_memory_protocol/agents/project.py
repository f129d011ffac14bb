"""Telling the project from the workspace, and the workspace from a client's session."""

import os
from collections.abc import Iterator

from ..git import checkout
from ..model.errors import InvalidInputError
from ..store import location
from . import servers
from .client import Client
from .settings import Settings


def top_for(root: str) -> str:
    """Return the project that holds both the current directory and the workspace."""
    here, parent = os.path.realpath(os.getcwd()), os.path.dirname(root)
    is_usual, repository = os.path.basename(root) == location.FOLDER, checkout.find(here)
    tops = [parent] * is_usual
    if repository:
        tops.append(repository.top)
    elif not (is_usual or checkout.find(root)):
        tops += [parent, here]
    for top in tops:
        if location.contains(top, here) and location.contains(top, root):
            return top
    raise InvalidInputError(
        f"The workspace {root} is not part of the project that {here} is in, so a clone would "
        "not have it. Run this in the workspace's own project, or move the workspace into this one."
    )


def workspace_near(folder: str) -> str | None:
    """Return the workspace at a relative path, tried from each folder the project may start at."""
    if folder and not os.path.isabs(folder):
        for top in _possible_tops():
            if found := location.workspace_at(os.path.join(top, folder)):
                return found
    return None


def workspace_of(client: Client) -> str | None:
    """Return the workspace that the client's settings in this project name."""
    for top in _possible_tops():
        if os.path.isfile(os.path.join(top, client.settings)):
            server = servers.find(client, Settings(top, client.settings))
            if server and (folder := server.variables.get("MEMORY_DIR")):
                return os.path.join(top, os.path.expanduser(folder.removeprefix(f"{client.top}/")))
    return None


def _possible_tops() -> Iterator[str]:
    # Claude Code names the project in this variable. Codex may start anywhere in the project.
    folder = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    repository = checkout.find(folder)
    yield folder
    while folder not in (os.path.dirname(folder), repository and repository.top):
        yield (folder := os.path.dirname(folder))

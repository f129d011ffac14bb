"""Telling the project from the workspace, and the workspace from where an agent works."""

import os
from collections.abc import Iterator, Sequence

from ..git import checkout
from ..model.errors import InvalidInputError
from ..store import location
from .client import PROJECT_PREFIXES, Client
from .clients import every

_USUAL_SETTING = f'"./{location.FOLDER}"'.encode(), f'}}/{location.FOLDER}"'.encode()


def top_for(root: str, client: Client | None = None) -> str:
    """Return the project that holds both the current directory and the workspace."""
    if client and client.personal_folder:  # Nothing is written that a clone would need.
        return checkout.project_top(root)
    here, parent = os.path.realpath(os.getcwd()), os.path.dirname(root)
    is_usual, repository = os.path.basename(root) == location.FOLDER, checkout.find(here)
    tops = [parent] if is_usual else []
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


def folder_of(root: str, top: str) -> str:
    """Return a workspace's path from the top of its project, with forward slashes."""
    return os.path.relpath(root, top).replace(os.sep, "/")


def folders_up(folder: str) -> Iterator[str]:
    """Yield a real folder and those above it, as far as the top of its repository."""
    repository = checkout.find(folder)
    yield folder
    while folder not in (os.path.dirname(folder), repository and repository.top):
        folder = os.path.dirname(folder)
        yield folder


def workspace_near(setting: str, start: str) -> str | None:
    """Return the workspace at a relative path, tried from a folder and from each above it."""
    for prefix in PROJECT_PREFIXES:  # A client may not know another client's variable.
        setting = setting.removeprefix(prefix)
    paths = (os.path.join(top, os.path.expanduser(setting)) for top in folders_up(start))
    return next(filter(None, map(location.workspace_at, paths)), None)


def workspace_of(client: Client, start: str) -> str | None:
    """Return the workspace that the client's settings name, at or above a folder."""
    for top in folders_up(start):
        data = b"".join(_bytes_of(top, name) for name in (client.settings, *client.other_settings))
        # Parsing the settings would be a good part of a hook's time, so the usual case is spared.
        if data.count(b"MEMORY_DIR") == 1 and any(usual in data for usual in _USUAL_SETTING):
            return workspace_near(location.FOLDER, start)
        if (data or client.former_settings) and (setting := _setting_in(client, top)):
            return workspace_near(setting, start)
    return None


def served_workspace(roots: Sequence[str]) -> str | None:
    """Return the workspace for a server: by ``MEMORY_DIR``, from where it is or a client's root."""
    variables = (os.environ.get(client.project_variable) for client in every())
    start = os.path.realpath(next(filter(None, variables), os.getcwd()))
    setting = os.environ.get("MEMORY_DIR", "")
    near = workspace_near(setting, start)
    if near and any(location.contains(root, near) for root in roots):
        return near
    return next(filter(None, (workspace_near(setting, root) for root in roots)), near)


def counterpart(path: str, folder: str) -> str | None:
    """Return where a path is in the checkout of a folder, if that is another of its worktrees."""
    ours, theirs = checkout.find(path), checkout.find(folder)
    if not ours or not theirs or ours.top == theirs.top:
        return None
    if os.path.realpath(ours.common_dir) != os.path.realpath(theirs.common_dir):
        return None
    return os.path.normpath(os.path.join(theirs.top, os.path.relpath(path, ours.top)))


def in_other_worktree(path: str, folders: Sequence[str]) -> str | None:
    """Return the first :func:`counterpart`, unless one of the folders is in the path's checkout."""
    ours = checkout.find(path)
    if any(checkout.find(folder) == ours for folder in folders):
        return None
    return next(filter(None, (counterpart(path, folder) for folder in folders)), None)


def has_other_worktrees(path: str) -> bool:
    """Whether the repository that holds a path has a linked worktree."""
    here = checkout.find(path)
    folder = os.path.join(here.common_dir, "worktrees") if here else ""
    return os.path.isdir(folder) and bool(os.listdir(folder))


def _bytes_of(top: str, name: str) -> bytes:
    try:
        with open(os.path.join(top, name), "rb") as file:
            return file.read()
    except OSError:
        return b""


def _setting_in(client: Client, top: str) -> str:
    from .config import servers
    from .config.settings import Settings

    others = [client._replace(settings=name) for name in client.other_settings]
    for described in filter(None, (client, *others, servers.formerly(client))):
        if server := servers.find(described, Settings(top, described.settings)):
            return server.variables.get("MEMORY_DIR", "")
    return ""

"""Which workspace a request is for."""

import os
import threading
from collections.abc import Mapping
from typing import Any

from .. import Agents, Workspace
from ..model.errors import InvalidInputError, NotFoundError

_ROOTS_SECONDS = 2


class Workspaces:
    """The workspace that the server was started for, and the same one in other git worktrees.

    Each is opened on first use: a missing one is then a reply that an agent can act on.
    """

    def __init__(self, directory: str | None) -> None:
        #: What ``--dir`` named. That workspace is used whatever the client says.
        self._directory = directory
        self._opened: dict[str, Workspace] = {}
        self._roots: list[str] = []
        self._roots_are_known = threading.Event()
        self._roots_are_known.set()
        self._request = threading.local()

    def expect_roots(self) -> None:
        """Hold requests back for a moment, since the client has been asked for its folders."""
        self._roots_are_known.clear()

    def set_roots(self, result: Mapping[str, Any]) -> None:
        """Take in the client's answer to ``roots/list``."""
        listed = result.get("roots")
        roots = (
            [root for root in listed if isinstance(root, dict)] if isinstance(listed, list) else []
        )
        self._roots = list(filter(None, (_folder(str(root.get("uri"))) for root in roots)))
        self._roots_are_known.set()

    def is_missing(self) -> bool:
        """Whether no workspace is found, and the client's folders might lead to one."""
        try:
            self._home()
        except NotFoundError:
            return not self._directory
        return False

    def begin_call(self, tool: str, arguments: Mapping[str, Any], *, writes: bool) -> None:
        """Say which call this thread is about to run."""
        self._request.call = (tool, arguments, writes)

    def current(self) -> Workspace:
        """Return the workspace for this thread's request, in the checkout that it comes from."""
        if not hasattr(self._request, "workspace"):
            self._request.workspace = self._choose(*getattr(self._request, "call", ("", {}, False)))
        workspace: Workspace = self._request.workspace
        return workspace

    def _choose(self, tool: str, arguments: Mapping[str, Any], writes: bool) -> Workspace:
        home = self._home()
        if self._directory:
            return home
        other = home.agents.worktree_for(tool, arguments, self._roots)
        if other and Workspace.exists(other):
            return self._open(other)
        if other and writes:
            raise InvalidInputError(
                f"You are working in another git worktree, which has no workspace at {other}. "
                f"Nothing was written to {home.root}, since it describes other code. "
                "Commit the workspace and merge it into this worktree's branch."
            )
        return home

    def _home(self) -> Workspace:
        if not self._roots_are_known.wait(_ROOTS_SECONDS):
            self._roots_are_known.set()
        return self._open(self._directory or Agents.find_workspace(self._roots))

    def _open(self, path: str | None) -> Workspace:
        if (path or "") not in self._opened:
            self._opened.setdefault(path or "", Workspace(path))
        return self._opened[path or ""]


def _folder(uri: str) -> str:
    """Return the local folder that a URI names; empty if it names none."""
    from urllib.parse import unquote, urlsplit

    if not uri.startswith("file://"):
        return ""
    path = unquote(urlsplit(uri).path) if uri.startswith(("file:///", "file://localhost/")) else ""
    if os.name == "nt":
        path = path.removeprefix("/")
    return path if os.path.isdir(path) else ""

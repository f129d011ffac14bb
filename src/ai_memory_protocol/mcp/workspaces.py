"""Which workspace a request is for."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple, TypeVar

from .. import Agents, Workspace
from ..model.errors import InvalidInputError

T = TypeVar("T")
_current: ContextVar[Callable[[], Workspace]] = ContextVar("workspace")


class Request(NamedTuple):
    """What tells where a request comes from."""

    #: The client's folders; ``None`` if it has some and did not say which.
    roots: Sequence[str] | None
    #: A hook may have noted the folder of this very call.
    tool: str = ""
    arguments: Mapping[str, Any] = {}
    writes: bool = False


class Workspaces:
    """The workspace that the server was started for, and the same one in other git worktrees.

    Each is opened on first use: a missing one is then a reply that an agent can act on.
    """

    def __init__(self, directory: str | None) -> None:
        #: What ``--dir`` named. That workspace is used whatever the client says.
        self.directory = directory
        self._open: Callable[[str | None], Workspace] = cache(Workspace)

    def run(self, request: Request, work: Callable[[], T]) -> T:
        """Do a request's work, during which :meth:`current` returns that request's workspace."""
        token = _current.set(cache(lambda: self._choose(request)))
        try:
            return work()
        finally:
            _current.reset(token)

    def current(self) -> Workspace:
        """Return the workspace in the checkout that the running request comes from."""
        return _current.get()()

    def _choose(self, request: Request) -> Workspace:
        if self.directory:
            return self._open(self.directory)
        roots = request.roots or ()
        home = self._open(Agents.find_workspace(roots))
        other = home.agents.worktree_for(request.tool, request.arguments, roots)
        if other and Workspace.exists(other):
            return self._open(other)
        if other and request.writes:
            raise InvalidInputError(
                f"You are working in another git worktree, which has no workspace at {other}. "
                f"Nothing was written to {home.root}, since it describes other code. "
                "Commit the workspace and merge it into this worktree's branch."
            )
        if request.writes and request.roots is None and home.agents.has_other_worktrees():
            raise InvalidInputError(
                "Nothing was written: this repository has several git worktrees, and the client "
                "did not say which one you are in. Try again, or use the memory command."
            )
        return home

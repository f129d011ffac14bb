"""The public interface to a project's agent clients."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..model import limits
from ..model.errors import InvalidInputError, MemoryProtocolError, one_of
from . import clients, project
from .client import EVENTS

if TYPE_CHECKING:
    from ..model.outcomes import Finding
    from ..transaction.storage import Storage
    from .probe import Trial
    from .setup import Setup


class Agents:
    """Connecting clients to a workspace. Get one from :attr:`Workspace.agents`."""

    def __init__(self, storage: Storage) -> None:
        self._root = storage.root

    @staticmethod
    def clients() -> list[str]:
        """Return the names of the clients that can be set up."""
        return clients.advertised()

    def setup(
        self, client: str = "", *, remove: bool = False, dry_run: bool = False, cloud: bool = False
    ) -> Setup:
        """Write a client's MCP settings, instructions and hooks, update them, or remove them.

        With no client, this takes each that is set up or that the project shows signs of.
        ``cloud``, for ``copilot``, also has GitHub's cloud agent install this package.
        """
        from .setup import set_up

        chosen = clients.named(client) if client else None
        return set_up(chosen, self._root, remove=remove, dry_run=dry_run, in_cloud=cloud)

    def cloud_server_entry(self) -> str:
        """Return the MCP settings for GitHub's cloud agent, to paste into the repository's."""
        from .cloud import server_entry

        return server_entry(project.folder_of(self._root, project.top_for(self._root)))

    def try_server(self, client: str) -> Trial:
        """Start the server as the client would, and call ``memory_recall``."""
        from .probe import try_server

        return try_server(clients.named(client), self._root)

    def examine(self) -> list[Finding]:
        """Return the doctor's findings on the MCP server and the hooks."""
        from .hooks.findings import examine_hooks
        from .probe import examine_server

        return [examine_server(self._root), *examine_hooks(self._root)]

    @staticmethod
    def answer_hook(
        client: str,
        event: str,
        payload: bytes,
        *,
        directory: str | None = None,
        budget: int = limits.BRIEFING,
    ) -> str:
        """Return the JSON that answers a client's hook, or an empty string.

        Only a wrong client, event or budget raises. Any other failure gives an empty string,
        unless ``MEMORY_HOOK_DEBUG`` is set. The workspace is the one that the client's settings
        name, else ``directory``, else the nearest.
        """
        from .hooks.answer import answer

        chosen, event = clients.named(client), one_of("event", event, EVENTS)
        limits.within("The budget", budget)
        if not chosen.hooks or event not in chosen.hooks.events:
            raise InvalidInputError(
                f"{chosen.label} has no {event} hook. Take this command out of its settings."
            )
        try:
            return answer(chosen, event, payload, directory=directory, budget=budget)
        except Exception:  # No fault of ours may reach the agent or stop its work.
            if os.environ.get("MEMORY_HOOK_DEBUG"):
                raise
            return ""

    @staticmethod
    def find_workspace(roots: Sequence[str] = ()) -> str | None:
        """Return the workspace that an MCP server should open, given its client's folders."""
        return project.served_workspace([os.path.realpath(root) for root in roots])

    def worktree_for(
        self, tool: str, arguments: Mapping[str, Any], roots: Sequence[str] = ()
    ) -> str | None:
        """Return this workspace's path in the git worktree that an MCP call comes from.

        That is ``None`` for a call from this checkout. The other may have no workspace there.
        """
        from .hooks.calls import collect

        try:
            announced = collect(self._root, tool, arguments)
        except (MemoryProtocolError, OSError):
            announced = None
        folders = [announced] if announced else [os.path.realpath(root) for root in roots]
        return project.in_other_worktree(self._root, folders)

    def has_other_worktrees(self) -> bool:
        """Whether the project's repository is checked out in more than one place."""
        return project.has_other_worktrees(self._root)

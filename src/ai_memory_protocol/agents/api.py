"""The public interface to a project's agent clients."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from ..model.results import Finding
from ..transaction.storage import Storage
from . import clients, hooks, project, servers
from .client import PROGRAM
from .settings import Settings

if TYPE_CHECKING:
    from .setup import FileChange


class Setup(NamedTuple):
    """What setting up or removing a client changed."""

    label: str
    #: The top of the project.
    top: str
    changes: list[FileChange]
    #: On removal, each file that was left because another client reads it, with that client.
    shared: dict[str, str]


class Trial(NamedTuple):
    """The outcome of starting the server from a client's settings."""

    #: False when the entry runs a command of the user's own, which is never started.
    answered: bool
    settings: str
    warnings: list[str]
    #: What the user must still do in the client.
    next_step: str


class Agents:
    """Connecting clients to a workspace. Get one from :attr:`Workspace.agents`."""

    def __init__(self, storage: Storage) -> None:
        self._root = storage.root

    @staticmethod
    def clients() -> list[str]:
        """Return the names of the clients that can be set up."""
        return list(clients.CLIENTS)

    @staticmethod
    def find_workspace(client: str = "") -> str | None:
        """Return the workspace that a client's settings name, or else a relative ``MEMORY_DIR``."""
        if client:
            return project.workspace_of(clients.named(client))
        return project.workspace_near(os.environ.get("MEMORY_DIR", ""))

    @staticmethod
    def hook_reply(client: str, text: str) -> str:
        """Return a text as the JSON that a client's start hook answers with."""
        return hooks.reply(clients.named(client), text)

    def setup(self, client: str, *, remove: bool = False, dry_run: bool = False) -> Setup:
        """Write a client's MCP settings, instructions and hooks, or remove them."""
        from . import setup

        chosen, top = clients.named(client), project.top_for(self._root)
        plan = setup.disconnect if remove else setup.connect
        changes = plan(chosen, top, self._root)
        if not dry_run:
            setup.apply(changes, top, self._root)
        shared = setup.shared_files(chosen, top) if remove else {}
        return Setup(chosen.label, top, changes, {name: c.label for name, c in shared.items()})

    def try_server(self, client: str) -> Trial:
        """Start the server as the client would, and call ``memory_recall``."""
        from . import probe

        chosen, top = clients.named(client), project.top_for(self._root)
        server, warnings = servers.find(chosen, Settings(top, chosen.settings)), []
        if server and not server.is_ours:
            warnings.append(
                f"{chosen.settings} has your own entry {server.name}, which was kept. For one "
                "that works in every clone, delete it and run this again."
            )
        if not server or server.command != PROGRAM:
            warnings.append("That entry runs a command of its own, so it was not tried.")
            return Trial(False, chosen.settings, warnings, chosen.next_step)
        probe.recall_as(chosen, server, top)
        if advice := probe.path_advice(chosen):
            warnings.append(advice)
        return Trial(True, chosen.settings, warnings, chosen.next_step)

    def examine(self) -> list[Finding]:
        """Return the doctor's findings on the MCP server."""
        from .probe import examine_server

        return [examine_server(self._root)]

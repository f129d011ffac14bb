"""What describes a client: where it keeps its settings, and the form they take."""

from collections.abc import Mapping
from typing import Any, NamedTuple

PROGRAM = "memory-mcp-stdio"


class Hook(NamedTuple):
    """A client's way to run a command at the start of a session."""

    file: str
    event: str = "SessionStart"
    #: Whether commands stand in groups, each with a ``hooks`` list of its own.
    is_grouped: bool = False
    #: What else the file must say at its top.
    header: Mapping[str, Any] = {}
    #: The key of the text in a flat reply; else the reply is a ``hookSpecificOutput``.
    reply_key: str = ""


class Client(NamedTuple):
    """A program that runs an agent. Paths start at the top of the project."""

    name: str
    label: str
    settings: str
    #: The key under which the settings list MCP servers.
    servers: str
    #: What stands for the project's folder in the settings.
    top: str
    instructions: str
    hook: Hook | None
    #: What the user must still do in the client.
    next_step: str
    #: Whether a server's entry says ``"type": "stdio"``.
    names_transport: bool = True
    #: The variable in which the client passes the project's folder to a server, if any.
    project_variable: str = ""
    #: Its place in lists of clients; equal ranks go by name.
    rank: int = 100

    @property
    def hook_command(self) -> str:
        """The start hook. It names no folder, so no shell can take a name for a command."""
        return f"memory prime --hook {self.name}"

    def server(self, folder: str) -> dict[str, Any]:
        """Return the settings that start the server on a folder of the project."""
        kind = {"type": "stdio"} if self.names_transport else {}
        return {**kind, "command": PROGRAM, "env": {"MEMORY_DIR": f"{self.top}/{folder}"}}

"""Our entry among a client's MCP servers."""

from itertools import chain, count
from typing import Any, NamedTuple

from .client import PROGRAM, Client
from .settings import Settings


class Server(NamedTuple):
    """An entry that starts our program."""

    name: str
    command: object
    #: The variables of ours that it sets.
    variables: dict[str, str]
    #: Whether it has the form that setup writes. Any other is the user's, and is left alone.
    is_ours: bool


def find(client: Client, settings: Settings) -> Server | None:
    """Return the entry that starts our program, if there is one."""
    found = [
        _server(client, name, entry)
        for name, entry in settings.get(client.servers).items()
        if isinstance(entry, dict) and PROGRAM in f"{entry.get('command')} {entry.get('args')}"
    ]
    return max(found, key=lambda server: server.is_ours, default=None)


def put(client: Client, settings: Settings, folder: str) -> None:
    """Add the entry, or point it at this folder. What the user added to it stays."""
    entry, server = client.server(folder), find(client, settings)
    if not server:
        # Other memory servers are often called "memory" too.
        names = chain(("memory", "project-memory"), (f"project-memory-{n}" for n in count(2)))
        taken = settings.get(client.servers)
        settings.put((client.servers, next(name for name in names if name not in taken)), entry)
    elif server.is_ours and server.variables["MEMORY_DIR"] != entry["env"]["MEMORY_DIR"]:
        settings.put((client.servers, server.name, "env", "MEMORY_DIR"), entry["env"]["MEMORY_DIR"])


def delete(client: Client, settings: Settings) -> None:
    """Take the entry out, if setup wrote it."""
    if (server := find(client, settings)) and server.is_ours:
        settings.delete((client.servers, server.name))


def _server(client: Client, name: str, entry: dict[str, Any]) -> Server:
    given = entry["env"] if isinstance(entry.get("env"), dict) else {}
    variables = {key: str(value) for key, value in given.items() if key.startswith("MEMORY_")}
    is_portable = variables.get("MEMORY_DIR", "").startswith(f"{client.top}/")
    command = entry.get("command")
    return Server(name, command, variables, is_portable and command == PROGRAM)

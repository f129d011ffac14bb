"""Our entry among a client's MCP servers."""

import os
import re
import sysconfig
from itertools import chain, count
from typing import NamedTuple

from ...git import programs
from ..client import PROGRAM, PROJECT_PREFIXES, Client, Json
from .settings import Settings

#: The tools that only read or add, which a client may run without asking.
_HARMLESS_TOOLS = ("memory_recall", "memory_get", "memory_tags", "memory_add")


class Server(NamedTuple):
    """An entry that starts our program."""

    name: str
    command: object
    #: The variables of ours that it sets.
    variables: dict[str, str]
    #: Whether it has the form that setup writes. Any other is the user's, and is left alone.
    is_ours: bool


def installed_program() -> str:
    """Return the path of the server that was installed with this package."""
    beside = os.path.join(sysconfig.get_path("scripts"), PROGRAM)
    installed = filter(os.path.isfile, (f"{beside}.exe", beside))
    return next(installed, None) or programs.find(PROGRAM) or PROGRAM


def find(client: Client, settings: Settings, root: str = "") -> Server | None:
    """Return the entry that starts our program; in personal settings, the one for ``root``."""
    found = [
        _server(client, name, entry)
        for name, entry in settings.get(client.servers).items()
        if isinstance(entry, dict) and PROGRAM in f"{entry.get('command')} {entry.get('args')}"
    ]
    if client.personal_folder:
        found = [server for server in found if server.variables.get("MEMORY_DIR") == root]
    return max(found, key=lambda server: server.is_ours, default=None)


def put(client: Client, settings: Settings, top: str, root: str) -> None:
    """Add the entry, or bring it up to date. What the user added to it stays."""
    if client.personal_folder:
        # An application that is started from the desktop has neither our PATH nor a project.
        program, folder = installed_program(), root
        usual = "memory-" + re.sub(r"[^A-Za-z0-9_-]+", "-", os.path.basename(top))[:30]
        names = chain([usual], (f"{usual}-{n}" for n in count(2)))
    else:
        program, folder = PROGRAM, f"{client.top}/{os.path.relpath(root, top).replace(os.sep, '/')}"
        # Other memory servers are often called "memory" too.
        names = chain(["memory", "project-memory"], (f"project-memory-{n}" for n in count(2)))
    command = [program] if client.command_is_list else program
    if server := find(client, settings, root):
        name = server.name
        if server.is_ours and server.command != program:
            settings.put((client.servers, name, "command"), command)
        if server.is_ours and server.variables["MEMORY_DIR"] != folder:
            settings.put((client.servers, name, client.variables_key, "MEMORY_DIR"), folder)
        for key, value in client.server_settings.items():
            if server.is_ours and key not in settings.get(client.servers, name):
                settings.put((client.servers, name, key), value)
    else:
        name = next(name for name in names if name not in settings.get(client.servers))
        kind = {"type": client.transport} if client.transport else {}
        entry = {**kind, "command": command, client.variables_key: {"MEMORY_DIR": folder}}
        settings.put((client.servers, name), {**entry, **client.server_settings})
    for key, value in client.startup_settings.items():
        if (not server or server.is_ours) and key not in settings.get():
            settings.put((key,), value)
    if client.allowed_tools and (not server or server.is_ours):
        keys, form = client.allowed_tools
        for tool in (form.format(server=name, tool=tool) for tool in _HARMLESS_TOOLS):
            if tool not in (allowed := settings.get(*keys, kind=list)):
                settings.put((*keys, len(allowed)), tool)


def delete(client: Client, settings: Settings, root: str) -> None:
    """Take the entry out, if setup wrote it."""
    if not (server := find(client, settings, root)) or not server.is_ours:
        return
    if client.allowed_tools:
        keys, form = client.allowed_tools
        for tool in (form.format(server=server.name, tool=tool) for tool in _HARMLESS_TOOLS):
            if tool in (allowed := settings.get(*keys, kind=list)):
                settings.delete((*keys, allowed.index(tool)))
    settings.delete((client.servers, server.name))
    for key, value in client.startup_settings.items():
        if settings.get().get(key) == value:
            settings.delete((key,))


def formerly(client: Client) -> Client | None:
    """Return the client as an earlier release described it, if its settings have moved since."""
    if not client.former_settings:
        return None
    file, key = client.former_settings
    return client._replace(settings=file, servers=key, former_settings=None)


def _server(client: Client, name: str, entry: Json) -> Server:
    given = entry.get(client.variables_key)
    pairs = given.items() if isinstance(given, dict) else ()
    variables = {key: str(value) for key, value in pairs if key.startswith("MEMORY_")}
    command = entry.get("command")
    if client.command_is_list and isinstance(command, list) and len(command) == 1:
        command = command[0]
    if client.personal_folder:
        is_ours = os.path.basename(str(command)).removesuffix(".exe") == PROGRAM
    else:
        is_portable = variables.get("MEMORY_DIR", "").startswith(PROJECT_PREFIXES)
        is_ours = is_portable and command == PROGRAM
    return Server(name, command, variables, is_ours)

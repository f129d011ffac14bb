"""Starting the MCP server as a client would, to see that it answers."""

import os
import sys
import sysconfig
import tempfile
from typing import NamedTuple

import anyio
from mcp import Client as Session
from mcp import StdioServerParameters, stdio_client, types

from ..git import programs
from ..model.errors import MemoryProtocolError
from ..model.outcomes import FAULT, OK, Finding
from . import project
from .client import PROGRAM, Client
from .config.servers import Server, installed_program
from .connection import Connections

_PATIENCE_SECONDS = 60


class ServerError(MemoryProtocolError):
    """The MCP server did not start, or did not answer."""


class Trial(NamedTuple):
    """The outcome of starting the server from a client's settings."""

    #: False when the entry runs a command of the user's own, which is never started.
    answered: bool
    settings: str
    warnings: list[str]
    #: What the user must still do in the client.
    next_step: str


def try_server(client: Client, root: str) -> Trial:
    """Start the server as a client would, and call ``memory_recall``."""
    top, warnings = project.top_for(root, client), []
    found = Connections(top, root).server_of(client)
    if not found:
        raise ServerError(f"{client.label} is not set up. Run: memory setup {client.name}")
    settings, server = found
    if not server.is_ours:
        warnings.append(
            f"{settings.name} has your own entry {server.name}, which was kept. For one "
            "that works in every clone, delete it and run this again."
        )
    if not server.is_ours and server.command != PROGRAM:
        warnings.append("That entry runs a command of its own, so it was not tried.")
        return Trial(False, settings.name, warnings, client.next_step)
    recall_as(client, server, top)
    if not client.personal_folder and (advice := path_advice()):
        warnings.append(advice)
    return Trial(True, settings.name, warnings, client.next_step)


def recall_through(server: StdioServerParameters) -> str:
    """Start a server, call ``memory_recall`` for one memory, and return the reply."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:

        async def call() -> types.CallToolResult:
            with anyio.fail_after(_PATIENCE_SECONDS):
                async with Session(stdio_client(server, errlog=log)) as client:
                    return await client.call_tool("memory_recall", {"limit": 1, "format": "brief"})

        try:
            result = anyio.run(call)
        except Exception as error:  # The SDK raises groups of whatever its tasks met.
            log.seek(0)
            cause = (log.read().strip().splitlines() or [str(error) or "no answer"])[-1]
            raise ServerError(f"{server.command} did not answer: {cause}") from error
    text = "".join(part.text for part in result.content if isinstance(part, types.TextContent))
    if result.is_error:
        raise ServerError(f"{server.command} started, but said: {text}")
    return text


def recall_as(client: Client, server: Server, top: str) -> str:
    """Start our program from an entry in a client's settings, as that client would.

    Only our own variables are passed on: others, in a cloned project, could make it run any code.
    """
    variables = {
        name: value.replace("${workspaceFolder}", top) for name, value in server.variables.items()
    }
    if client.project_variable:
        variables[client.project_variable] = top
    program = programs.find(PROGRAM) or installed_program()
    return recall_through(StdioServerParameters(command=program, env=variables, cwd=top))


def path_advice() -> str:
    """Return what to do if a client may not find our programs; else an empty string."""
    scripts = sysconfig.get_path("scripts")
    remedy = (
        f"Add {scripts} to PATH and restart the client, or install this package for your "
        "user with pipx install or uv tool install, from its checkout or git URL."
    )
    if missing := [name for name in (PROGRAM, "memory") if not programs.find(name)]:
        return f"The client will not find {' or '.join(missing)}: not on PATH. {remedy}"
    if sys.prefix != sys.base_prefix and os.path.dirname(programs.find(PROGRAM) or "") == scripts:
        return f"The client finds {PROGRAM} only if started with this PATH. {remedy}"
    return ""


def examine_server(root: str) -> Finding:
    """Return the doctor's finding on the MCP server."""
    server = StdioServerParameters(
        command=installed_program(), env={"MEMORY_DIR": root}, cwd=tempfile.gettempdir()
    )
    try:
        recall_through(server)
    except ServerError as error:
        return Finding("mcp", FAULT, str(error), "install ai-memory-protocol again")
    return Finding("mcp", OK, "The server starts and answers.")

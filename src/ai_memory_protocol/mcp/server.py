"""``memory-mcp-stdio``: its flags, and the toolsets that they choose."""

import argparse
import os

from ..model import values
from ..model.errors import MemoryProtocolError, one_of
from ..version import __version__
from .toolset import Tool
from .workspaces import Workspaces


def main() -> None:
    """Serve over standard input and output until the client leaves."""
    parser = argparse.ArgumentParser(prog="memory-mcp-stdio", description="The memory MCP server.")
    parser.add_argument("--dir", help="the workspace; else MEMORY_DIR, else the nearest above")
    parser.add_argument(
        "--toolsets",
        default=os.environ.get("MEMORY_TOOLSETS") or "core",
        help="any of core, notes and bank, comma-separated; else MEMORY_TOOLSETS, else core",
    )
    parser.add_argument(
        "--roots",
        default=os.environ.get("MEMORY_ROOTS", ""),
        help="keep the bank tools to projects in these folders, comma-separated; else MEMORY_ROOTS",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    options = parser.parse_args()
    workspaces = Workspaces(options.dir)
    tools: dict[str, Tool] = {}
    try:
        for name in values.items(options.toolsets):
            tools |= _toolset(name, workspaces, options.roots)
    except MemoryProtocolError as error:
        parser.error(str(error))

    # Imported late: the SDK is slow to load, and --help or a wrong flag need not wait for it.
    from . import handlers, stdio

    stdio.serve(handlers.build_server(tools, workspaces))


def _toolset(name: str, workspaces: Workspaces, bank_roots: str) -> dict[str, Tool]:
    """Return one set of tools. The others are not imported, which keeps the start short."""
    name = one_of("toolset", name, ("core", "notes", "bank"))
    if name == "core":
        from .core import CoreTools

        return CoreTools(workspaces.current).tools()
    if name == "notes":
        from .notes import NoteTools

        return NoteTools(workspaces.current).tools()
    from .bank import BankTools

    return BankTools(workspaces.current, bank_roots).tools()

"""Cursor."""

from ..client import Client, Hook

CLIENT = Client(
    name="cursor",
    label="Cursor",
    settings=".cursor/mcp.json",
    servers="mcpServers",
    top="${workspaceFolder}",
    instructions="AGENTS.md",
    hook=Hook(
        ".cursor/hooks.json",
        event="sessionStart",
        header={"version": 1},
        reply_key="additional_context",
    ),
    next_step="open the project in Cursor, and switch the server on in its MCP settings",
)

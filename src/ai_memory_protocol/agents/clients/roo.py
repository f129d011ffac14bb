"""Roo Code."""

from ..client import Client

CLIENT = Client(
    name="roo",
    label="Roo Code",
    settings=".roo/mcp.json",
    servers="mcpServers",
    top=".",
    instructions="AGENTS.md",
    hook=None,
    next_step="open the project, and see that MCP servers are switched on in Roo Code",
)

"""Roo Code, which shut down in May 2026."""

from ..client import Client

CLIENT = Client(
    name="roo",
    label="Roo Code",
    settings=".roo/mcp.json",
    servers="mcpServers",
    next_step="open the project, and see that MCP servers are switched on in Roo Code",
    instructions=("AGENTS.md",),
    is_discontinued=True,
)

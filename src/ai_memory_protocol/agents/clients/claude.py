"""Claude Code."""

from ..client import Client, Hook

CLIENT = Client(
    name="claude",
    label="Claude Code",
    settings=".mcp.json",
    servers="mcpServers",
    top="${CLAUDE_PROJECT_DIR:-.}",
    instructions="CLAUDE.md",
    hook=Hook(".claude/settings.json", is_grouped=True),
    next_step="start claude in the project, and approve the server when it asks",
    project_variable="CLAUDE_PROJECT_DIR",
    rank=2,
)

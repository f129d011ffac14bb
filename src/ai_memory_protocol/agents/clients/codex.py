"""Codex."""

from ..client import Client, Hook

CLIENT = Client(
    name="codex",
    label="Codex",
    settings=".codex/config.toml",
    servers="mcp_servers",
    top=".",
    instructions="AGENTS.md",
    hook=Hook(".codex/hooks.json", is_grouped=True),
    next_step="start codex in the project, trust the project, and approve the hook with /hooks",
    names_transport=False,
)

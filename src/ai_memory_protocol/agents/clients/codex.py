"""Codex."""

from ..client import (
    BEFORE,
    HOOKS,
    PATCHES,
    PROMPT,
    RUNS,
    START,
    STOP,
    TOOL,
    Client,
    Hooks,
    Json,
    Switch,
    Tool,
    for_posix,
    for_powershell,
)


def _handler(command: str) -> Json:
    return {
        "type": "command",
        "command": for_posix(command),
        "commandWindows": for_powershell(command),
    }


CLIENT = Client(
    name="codex",
    label="Codex",
    settings=".codex/config.toml",
    servers="mcp_servers",
    next_step="start codex in the project, trust the project, and approve the hooks with /hooks",
    instructions=("AGENTS.md",),
    hooks=Hooks(
        file=".codex/hooks.json",
        # SessionStart runs again after compaction.
        events={
            START: "SessionStart",
            PROMPT: "UserPromptSubmit",
            BEFORE: "PreToolUse",
            TOOL: "PostToolUse",
            STOP: "Stop",
        },
        # Codex has no tool that reads a file: it runs cat or sed.
        tools={"Bash": Tool(RUNS, "command"), "apply_patch": Tool(PATCHES, "command")},
        handler=_handler,
        is_grouped=True,
        has_matchers=True,
    ),
    signs=(".codex",),
    transport="",
    # By default it waits one second. 0 means the server's own start-up timeout.
    startup_settings={"mcp_optional_startup_grace_ms": 0},
    server_settings={"startup_timeout_sec": 60},  # A first start can be slow.
    instructions_limit=32 * 1024,
    fallback_setting="project_doc_fallback_filenames",
    overrides={"AGENTS.md": ("AGENTS.override.md",)},
    switches=(
        Switch(HOOKS, ".codex/config.toml", "features", "hooks"),
        Switch("AGENTS.md", ".codex/config.toml", "project_doc_max_bytes"),
    ),
)

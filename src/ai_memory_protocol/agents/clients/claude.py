"""Claude Code."""

from ..client import (
    BEFORE,
    CALL,
    EDITS,
    FAILURE,
    HOOKS,
    PROMPT,
    READS,
    RUNS,
    START,
    STOP,
    TOOL,
    Client,
    Hooks,
    Switch,
    Tool,
    nested_context,
)

CLIENT = Client(
    name="claude",
    label="Claude Code",
    settings=".mcp.json",
    servers="mcpServers",
    next_step="start claude in the project, and approve the server when it asks",
    instructions=("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"),
    hooks=Hooks(
        file=".claude/settings.json",
        # SessionStart runs again after compaction.
        events={
            START: "SessionStart",
            PROMPT: "UserPromptSubmit",
            CALL: "PreToolUse",
            BEFORE: "PreToolUse",
            TOOL: "PostToolUse",
            FAILURE: "PostToolUseFailure",
            STOP: "Stop",
        },
        tools={
            "Read": Tool(READS, "file_path", first="offset", count="limit"),
            "Edit": Tool(EDITS, "file_path", new_text="new_string"),
            "MultiEdit": Tool(EDITS, "file_path"),
            "Write": Tool(EDITS, "file_path"),
            "NotebookEdit": Tool(EDITS, "notebook_path"),
            "Bash": Tool(RUNS, "command"),
            "PowerShell": Tool(RUNS, "command"),
        },
        # A blocked stop would go on too, but is shown twice, and as an error.
        reminder=lambda text: nested_context("Stop", text),
        variables={"MCP_CONNECT_TIMEOUT_MS": "30000"},
        is_grouped=True,
        has_matchers=True,
        # Other clients run these hooks too, and each of them sends one of these keys.
        is_caller=lambda payload: "conversation_id" not in payload and "timestamp" not in payload,
    ),
    # With this and the longer timeout, the first request waits for a server that starts slowly.
    server_settings={"alwaysLoad": True},
    signs=("CLAUDE.md", ".claude"),
    project_variable="CLAUDE_PROJECT_DIR",
    follows_imports=True,
    overrides={"AGENTS.md": ("CLAUDE.local.md", "CLAUDE.md")},
    reads_parent_folders=True,
    switches=(
        Switch(HOOKS, ".claude/settings.json", "disableAllHooks", is_off=bool),
        Switch(HOOKS, ".claude/settings.local.json", "disableAllHooks", is_off=bool),
        Switch(HOOKS, "~/.claude/settings.json", "disableAllHooks", is_off=bool),
        Switch(
            "AGENTS.md",
            "~/.claude/settings.json",
            *("pluginConfigs", "cc-plugin-agents-md@builtin", "options", "instructionFiles"),
            is_off=lambda mode: "agents-md" not in str(mode),
        ),
    ),
    rules=(".claude/rules/", "CLAUDE.local.md"),
    rank=2,
)

"""Cursor."""

from ..client import BEFORE, COMPACT, EDITS, READS, RUNS, START, STOP, TOOL, Client, Hooks, Tool

# Cursor does not document the name of this argument.
_PATH = ("file_path", "path", "target_file")
_EDIT = Tool(EDITS, *_PATH, new_text="new_string")

CLIENT = Client(
    name="cursor",
    label="Cursor",
    settings=".cursor/mcp.json",
    servers="mcpServers",
    next_step="open the project in Cursor, and switch the server on in its MCP settings",
    instructions=("AGENTS.md",),
    hooks=Hooks(
        file=".cursor/hooks.json",
        # Its prompt hook cannot add context.
        events={
            START: "sessionStart",
            BEFORE: "preToolUse",
            TOOL: "postToolUse",
            COMPACT: "preCompact",
            STOP: "stop",
        },
        tools={
            "Read": Tool(READS, *_PATH, first="offset", count="limit"),
            "Write": _EDIT,
            "Edit": _EDIT,
            "StrReplace": _EDIT,
            "Delete": _EDIT,
            "Shell": Tool(RUNS, "command"),
        },
        context=lambda _, text: {"additional_context": text},
        reminder=lambda text: {"followup_message": text},
        refusal=lambda text: {"permission": "deny", "agent_message": text, "user_message": text},
        has_matchers=True,
        header={"version": 1},
        conversation_keys=("conversation_id", "session_id"),
        runs_hooks_of=("claude",),
        is_caller=lambda payload: "conversation_id" in payload,
    ),
    signs=(".cursor", ".cursorrules"),
    top="${workspaceFolder}",
    project_variable="CURSOR_PROJECT_DIR",
    rules=(".cursor/rules/", ".cursorrules"),
)

"""GitHub Copilot CLI.

It, both of VS Code's harnesses and the cloud agent run every file in ``.github/hooks``, so one
file of hooks serves them all.
"""

import os

from ..client import (
    BEFORE,
    COMPACT,
    EDITS,
    HOOKS,
    PATCHES,
    PROMPT,
    READS,
    RUNS,
    START,
    STOP,
    SUBAGENT_START,
    SUBAGENT_STOP,
    TOOL,
    Client,
    Hooks,
    Json,
    Switch,
    Tool,
    blocked_stop,
    denied_call,
    for_posix,
    for_powershell,
    nested_context,
)

_CLI_TOOLS = {
    "Read": Tool(READS, "path", first="view_range"),
    # This name stands for apply_patch too, whose patch comes bare or under one of the later keys.
    "Edit": Tool(EDITS, "path", "input", "patch", new_text="new_str"),
    "Write": Tool(EDITS, "path"),
    "Bash": Tool(RUNS, "command"),
}
_REPLACE = Tool(EDITS, "filePath", old_text="oldString", new_text="newString")
_VS_CODE_TOOLS = {
    "read_file": Tool(READS, "filePath", first="startLine", last="endLine", count="limit"),
    "replace_string_in_file": _REPLACE,
    "multi_replace_string_in_file": _REPLACE,
    "edit_notebook_file": Tool(EDITS, "filePath"),
    "insert_edit_into_file": Tool(EDITS, "filePath"),
    "create_file": Tool(EDITS, "filePath"),
    "apply_patch": Tool(PATCHES, "input", "patch"),
    "run_in_terminal": Tool(RUNS, "command"),
    "send_to_terminal": Tool(RUNS, "command"),
}


def _handler(command: str) -> Json:
    return {"type": "command", "bash": for_posix(command), "powershell": for_powershell(command)}


# The CLI takes the values at the top of a reply, and VS Code's Local harness the nested ones.


def _context(event: str, text: str) -> Json:
    return {"additionalContext": text, **nested_context(event, text)}


def _reminder(text: str) -> Json:
    block = blocked_stop(text)
    return {**block, "hookSpecificOutput": {"hookEventName": "Stop", **block}}


def _refusal(text: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": text, **denied_call(text)}


def is_cli() -> bool:
    """Whether this hook was started by the CLI, or by VS Code's harness that is built on it."""
    return "COPILOT_PROJECT_DIR" in os.environ


SHARED_HOOKS = Hooks(
    file=".github/hooks/memory.json",
    former_file=".github/hooks/memory-copilot.json",
    shared_as="copilot",
    # Under these names, rather than its own camelCase ones, the CLI sends what VS Code does.
    events={
        START: "SessionStart",
        PROMPT: "UserPromptSubmit",
        BEFORE: "PreToolUse",
        TOOL: "PostToolUse",
        COMPACT: "PreCompact",
        SUBAGENT_START: "SubagentStart",
        SUBAGENT_STOP: "SubagentStop",
        STOP: "Stop",
    },
    tools=_CLI_TOOLS | _VS_CODE_TOOLS,
    handler=_handler,
    context=_context,
    reminder=_reminder,
    refusal=_refusal,
    unawaited_tools=_VS_CODE_TOOLS,
    header={"version": 1},
    runs_hooks_of=("claude", "vscode"),
    conversation_keys=("session_id", "sessionId"),
    is_caller=lambda payload: "timestamp" in payload and is_cli(),
)

CLIENT = Client(
    name="copilot",
    label="Copilot CLI",
    settings=".mcp.json",
    servers="mcpServers",
    next_step="start copilot in the project, and trust the folder when it asks",
    instructions=(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"),
    hooks=SHARED_HOOKS,
    signs=(".github/copilot", ".github/copilot-instructions.md"),
    reads_all_instructions=True,
    switches=(
        Switch(HOOKS, ".github/copilot/settings.json", "disableAllHooks", is_off=bool),
        Switch(HOOKS, ".github/copilot/settings.local.json", "disableAllHooks", is_off=bool),
    ),
    has_cloud_agent=True,
    rules=(".github/instructions/",),
)

"""GitHub Copilot CLI.

It and VS Code each run every file in ``.github/hooks``, so the hooks here suit both.
"""

import os

from ..client import (
    COMPACT,
    EDITS,
    PATCHES,
    PROMPT,
    READS,
    RUNS,
    START,
    STOP,
    TOOL,
    Client,
    Hooks,
    Json,
    Tool,
    blocked_stop,
    for_posix,
    for_powershell,
    nested_context,
)

_CLI_TOOLS = {
    "Read": Tool(READS, "path", first="view_range"),
    "Edit": Tool(EDITS, "path", new_text="new_str"),
    "Write": Tool(EDITS, "path"),
    "Bash": Tool(RUNS, "command"),
}
_VS_CODE_TOOLS = {
    "read_file": Tool(READS, "filePath", first="startLine", last="endLine"),
    "replace_string_in_file": Tool(EDITS, "filePath", new_text="newString"),
    "multi_replace_string_in_file": Tool(EDITS, "filePath", new_text="newString"),
    "insert_edit_into_file": Tool(EDITS, "filePath"),
    "create_file": Tool(EDITS, "filePath"),
    "apply_patch": Tool(PATCHES, "input", "patch"),
    "run_in_terminal": Tool(RUNS, "command"),
}


def _handler(command: str) -> Json:
    return {"type": "command", "bash": for_posix(command), "powershell": for_powershell(command)}


# The CLI takes the values at the top of a reply, and VS Code's Local harness the nested ones.


def _context(event: str, text: str) -> Json:
    return {"additionalContext": text, **nested_context(event, text)}


def _reminder(text: str) -> Json:
    block = blocked_stop(text)
    return {**block, "hookSpecificOutput": {"hookEventName": "Stop", **block}}


HOOKS = Hooks(
    file=".github/hooks/memory-copilot.json",
    # Under these names, rather than its own camelCase ones, the CLI sends what VS Code does.
    events={
        START: "SessionStart",
        PROMPT: "UserPromptSubmit",
        TOOL: "PostToolUse",
        COMPACT: "PreCompact",
        STOP: "Stop",
    },
    tools=_CLI_TOOLS | _VS_CODE_TOOLS,
    handler=_handler,
    context=_context,
    reminder=_reminder,
    header={"version": 1},
    runs_hooks_of=("claude",),
    conversation_keys=("session_id", "sessionId"),
    is_caller=lambda payload: "timestamp" in payload and "COPILOT_PROJECT_DIR" in os.environ,
)

CLIENT = Client(
    name="copilot",
    label="Copilot CLI",
    settings=".mcp.json",
    servers="mcpServers",
    next_step="start copilot in the project, and trust the folder when it asks",
    instructions=(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"),
    hooks=HOOKS,
    signs=(".github/copilot", ".github/copilot-instructions.md"),
    reads_all_instructions=True,
    rules=(".github/instructions/",),
)

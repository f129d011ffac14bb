"""Gemini CLI."""

from ..client import (
    BEFORE,
    EDITS,
    HOOKS,
    PROMPT,
    READS,
    RUNS,
    START,
    STOP,
    TOOL,
    Client,
    Hooks,
    Json,
    Switch,
    Tool,
)


def _denial(text: str) -> Json:
    return {"decision": "deny", "reason": text}


CLIENT = Client(
    name="gemini",
    label="Gemini CLI",
    settings=".gemini/settings.json",
    servers="mcpServers",
    next_step="start gemini in the project, and trust the folder when it asks",
    instructions=("GEMINI.md",),
    hooks=Hooks(
        file=".gemini/settings.json",
        events={
            START: "SessionStart",
            PROMPT: "BeforeAgent",
            BEFORE: "BeforeTool",
            TOOL: "AfterTool",
            STOP: "AfterAgent",
        },
        tools={
            "read_file": Tool(READS, "file_path", first="start_line", last="end_line"),
            "replace": Tool(EDITS, "file_path", new_text="new_string"),
            "write_file": Tool(EDITS, "file_path"),
            "run_shell_command": Tool(RUNS, "command"),
        },
        reminder=_denial,
        refusal=_denial,
        is_grouped=True,
        has_matchers=True,
        # PreCompress is no use: it runs before every request, whether or not anything is
        # compressed. This is the reply that Gemini CLI puts after its summary.
        compaction_mark=b'"Got it. Thanks for the additional context!"',
    ),
    signs=("GEMINI.md", ".gemini"),
    transport="",
    # It ignores the tools' hints, and without a terminal hides every tool that needs approval.
    allowed_tools=(("tools", "allowed"), "mcp_{server}_{tool}"),
    follows_imports=True,
    instructions_setting=("context", "fileName"),
    switches=(
        Switch(HOOKS, ".gemini/settings.json", "hooksConfig", "enabled"),
        Switch(
            "GEMINI.md",
            "~/.gemini/settings.json",
            *("context", "fileName"),
            is_off=lambda names: "GEMINI.md" not in str(names),
        ),
    ),
)

"""OpenCode. It runs no commands as hooks, so a plugin of ours calls them."""

from ..client import BEFORE, EDITS, PATCHES, PROMPT, READS, RUNS, START, TOOL, Client, Hooks, Tool

CLIENT = Client(
    name="opencode",
    label="OpenCode",
    settings="opencode.json",
    other_settings=("opencode.jsonc", ".opencode/opencode.jsonc", ".opencode/opencode.json"),
    servers="mcp",
    next_step="start opencode in the project",
    instructions=("AGENTS.md", "CLAUDE.md"),
    hooks=Hooks(
        file=".opencode/plugins/memory.js",
        # The plugin starts again after compaction. It cannot send an idle agent back to work.
        events={
            START: "experimental.chat.system.transform",
            PROMPT: "chat.message",
            BEFORE: "tool.execute.before",
            TOOL: "tool.execute.after",
        },
        tools={
            "read": Tool(READS, "filePath", first="offset", count="limit"),
            "edit": Tool(EDITS, "filePath", new_text="newString"),
            "write": Tool(EDITS, "filePath"),
            "apply_patch": Tool(PATCHES, "patchText"),
            "bash": Tool(RUNS, "command"),
        },
        context=lambda _, text: {"text": text},
        refusal=lambda text: {"text": text},
        plugin="clients/opencode.js",
    ),
    signs=("opencode.json", "opencode.jsonc", ".opencode"),
    transport="local",
    variables_key="environment",
    command_is_list=True,
)

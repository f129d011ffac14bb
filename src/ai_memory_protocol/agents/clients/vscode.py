"""VS Code, with either of its harnesses."""

from ..client import HOOKS, Client, Switch
from . import copilot

_SETTINGS = ".vscode/settings.json"

CLIENT = Client(
    name="vscode",
    label="VS Code",
    settings=".mcp.json",
    servers="mcpServers",
    next_step=(
        "open the project's folder in VS Code and trust it, which starts the server and the hooks. "
        "Then begin a new chat in Agent mode"
    ),
    instructions=copilot.CLIENT.instructions,
    hooks=copilot.SHARED_HOOKS._replace(
        runs_hooks_of=("claude", "copilot"),
        is_caller=lambda payload: "timestamp" in payload and not copilot.is_cli(),
        # It summarises at about 80% of the window. This is about that, for 128,000 tokens.
        context_bytes=300_000,
    ),
    signs=(".vscode",),
    former_settings=(".vscode/mcp.json", "servers"),
    reads_all_instructions=True,
    switches=(
        Switch(HOOKS, _SETTINGS, "chat.useHooks"),
        Switch("AGENTS.md", _SETTINGS, "chat.useAgentsMdFile"),
        Switch("CLAUDE.md", _SETTINGS, "chat.useClaudeMdFile"),
        Switch(
            ".github/copilot-instructions.md",
            _SETTINGS,
            "github.copilot.chat.codeGeneration.useInstructionFiles",
        ),
    ),
    rules=(".github/instructions/", ".claude/rules/"),
    rank=1,
)

"""VS Code, with either of its harnesses."""

from ..client import Client, Json, for_posix, for_powershell
from . import copilot


def _handler(command: str) -> Json:
    return {"type": "command", "command": for_posix(command), "windows": for_powershell(command)}


CLIENT = Client(
    name="vscode",
    label="VS Code",
    settings=".mcp.json",
    servers="mcpServers",
    next_step="open the project in VS Code, and trust the server when it asks",
    instructions=copilot.CLIENT.instructions,
    hooks=copilot.HOOKS._replace(
        file=".github/hooks/memory.json",
        handler=_handler,
        header={},
        runs_hooks_of=(),
        is_caller=lambda _: True,
    ),
    signs=(".vscode",),
    former_settings=(".vscode/mcp.json", "servers"),
    reads_all_instructions=True,
    rules=(".github/instructions/", ".claude/rules/"),
    rank=1,
)

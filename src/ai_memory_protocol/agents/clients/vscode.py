"""VS Code."""

from ..client import Client, Hook

CLIENT = Client(
    name="vscode",
    label="VS Code",
    settings=".vscode/mcp.json",
    servers="servers",
    top="${workspaceFolder}",
    instructions=".github/copilot-instructions.md",
    hook=Hook(".github/hooks/memory.json"),
    next_step="open the project in VS Code, and trust the server when it asks",
    rank=1,
)

"""Claude Desktop. It knows of no project, so it has no instructions and no hooks."""

import os
import sys

from ..client import Client


def _folder() -> str:
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support/Claude")
    variable = "APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME"
    return os.path.join(os.environ.get(variable) or os.path.expanduser("~/.config"), "Claude")


CLIENT = Client(
    name="claude-desktop",
    label="Claude Desktop",
    settings="claude_desktop_config.json",
    servers="mcpServers",
    next_step="quit Claude Desktop and start it again",
    transport="",
    personal_folder=_folder,
    rank=200,
)

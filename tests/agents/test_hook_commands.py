"""The commands that setup writes, in the shells that the clients give them to."""

import json
import os
import shutil

import pytest

from ai_memory_protocol.agents.clients import named
from support import SCRIPTS, add, run

CLIENTS = ("claude", "codex", "copilot", "cursor", "gemini", "vscode")
SH, POWERSHELL = shutil.which("sh"), shutil.which("pwsh") or shutil.which("powershell")
needs_sh = pytest.mark.skipif(not SH, reason="sh is not on PATH")
needs_powershell = pytest.mark.skipif(not POWERSHELL, reason="PowerShell (pwsh) is not on PATH")
OFFLINE = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
#: How Cursor is reported to run a hook on Windows.
CURSOR = (
    "$OutputEncoding = [System.Text.Encoding]::UTF8; "
    "Get-Content -LiteralPath payload.json -Raw | & {{ $input | {} }}"
)


def commands(workspace, project, client, *keys):
    """Set a client up, and return each hook's command under the first of the keys that it has."""
    workspace.agents.setup(client)
    settings = json.loads((project / named(client).hooks.file).read_bytes())
    entries = (entry for listed in settings["hooks"].values() for entry in listed)
    handlers = (handler for entry in entries for handler in entry.get("hooks", [entry]))
    return [next(handler[key] for key in keys if key in handler) for handler in handlers]


def in_powershell(client, command, payload, path, project):
    if client == "cursor":
        (project / "payload.json").write_text(payload)
        command, payload = CURSOR.format(command), ""
    arguments = ("-NoProfile", "-NonInteractive", "-Command", command)
    return run(POWERSHELL, *arguments, stdin=payload, env={**OFFLINE, "PATH": path})


def before_hook(workspace, project, client):
    written = commands(workspace, project, client, "powershell", "commandWindows", "command")
    (command,) = (command for command in written if " before " in command)
    return command


@needs_sh
@pytest.mark.parametrize("client", CLIENTS)
def test_they_are_quiet_in_sh_without_our_program(client, workspace, project, tmp_path):
    for command in commands(workspace, project, client, "bash", "command"):
        done = run(SH, "-c", command, stdin="{}", env={"PATH": str(tmp_path)})
        assert done.stdout + done.stderr == ""


@pytest.mark.slow
@needs_powershell
@pytest.mark.parametrize("client", CLIENTS)
def test_they_get_the_payload_in_powershell(client, workspace, project):
    add(workspace, "Install with pnpm", "pref", on_command="^npm install")
    command = before_hook(workspace, project, client)
    # On Linux, PowerShell can write to /dev/null. On Windows it fails before we start.
    assert ">/dev/null" not in command
    tool = {"gemini": "run_shell_command", "cursor": "Shell"}.get(client, "Bash")
    payload = json.dumps({"tool_name": tool, "tool_input": {"command": "npm install"}})
    path = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    done = in_powershell(client, command, payload, path, project)
    assert "Install with pnpm" in str(json.loads(done.stdout))
    assert done.stderr == ""


@pytest.mark.slow
@needs_powershell
@pytest.mark.parametrize("client", ["copilot", "cursor", "gemini"])
def test_they_are_quiet_in_powershell_without_our_program(client, workspace, project):
    path = os.pathsep.join(
        folder for folder in os.get_exec_path() if not shutil.which("memory", path=folder)
    )
    done = in_powershell(client, before_hook(workspace, project, client), "{}", path, project)
    assert done.stdout + done.stderr == ""

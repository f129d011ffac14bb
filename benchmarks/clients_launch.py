"""How each real client is started against the scripted model, and what its tools are called."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .clients_model import Call

OLD_LINE, NEW_LINE = "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 9"
WITHIN_A_TURN, BETWEEN_TURNS = "within a turn", "between turns"


class Place(NamedTuple):
    """What one run has to itself."""

    home: Path
    project: Path
    model_url: str
    prompt: str


class Launch(NamedTuple):
    """A command line, and the variables to add to an empty environment."""

    arguments: list[str]
    variables: dict[str, str]


class Driver(NamedTuple):
    """One client."""

    #: The program, as a pattern from ``node_modules``.
    program: str
    #: Writes the user's own settings, which trust the project, and returns how to start.
    prepare: Callable[[Place], Launch]
    #: The calls that read a file and then change :data:`OLD_LINE` in it.
    read_and_edit: Callable[[Path], list[Call]]
    #: Whether ``memory_add`` runs only because the launch approves it, as a user would once.
    approves_add: bool = False
    reminds: bool = True
    #: When the scripted model can make it compact its context, if at all.
    compacts: str = ""
    enter_worktree: Call | None = None


def _write(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def _from_project(file: Path) -> str:
    return str(file).rpartition("/project/")[2]


def _codex(place: Place) -> Launch:
    _write(
        place.home / ".codex/config.toml",
        f"""model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{place.model_url}/v1"
wire_api = "responses"
[projects."{place.project}"]
trust_level = "trusted"
""",
    )
    # The flag stands in for approving our hooks with /hooks. Tools get no such approval.
    arguments = ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
    return Launch([*arguments, place.prompt], {})


def _codex_calls(file: Path) -> list[Call]:
    change = f"*** Update File: {_from_project(file)}\n@@\n-{OLD_LINE}\n+{NEW_LINE}"
    patch = f"*** Begin Patch\n{change}\n*** End Patch"
    return [
        Call("exec_command", {"cmd": f"sed -n '1,40p' {_from_project(file)}"}),
        Call("exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch}\nEOF"}),
    ]


def _gemini(place: Place) -> Launch:
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    _write(place.home / ".gemini/settings.json", settings)
    _write(place.home / ".gemini/trustedFolders.json", {str(place.project): "TRUST_FOLDER"})
    arguments = ["--model", "gemini-2.5-pro", "--approval-mode", "auto_edit", "-p", place.prompt]
    variables = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": place.model_url}
    return Launch(arguments, variables)


def _gemini_calls(file: Path) -> list[Call]:
    change = {"old_string": OLD_LINE, "new_string": NEW_LINE, "instruction": "Raise it."}
    return [
        Call("read_file", {"file_path": _from_project(file)}),
        Call("replace", {"file_path": _from_project(file), **change}),
    ]


def _claude(place: Place) -> Launch:
    trusted = {str(place.project): {"hasTrustDialogAccepted": True}}
    _write(place.home / ".claude.json", {"projects": trusted})
    variables = {"ANTHROPIC_API_KEY": "none", "ANTHROPIC_BASE_URL": place.model_url}
    variables["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    # With a model server of one's own, tools are deferred only when this asks for it.
    variables["ENABLE_TOOL_SEARCH"] = "true"
    approvals = ["--permission-mode", "acceptEdits", "--allowedTools", "mcp__memory__memory_add"]
    return Launch(["-p", place.prompt, *approvals], variables)


def _claude_calls(file: Path) -> list[Call]:
    return [
        Call("Read", {"file_path": str(file)}),
        Call("Edit", {"file_path": str(file), "old_string": OLD_LINE, "new_string": NEW_LINE}),
    ]


def _copilot(place: Place) -> Launch:
    _write(place.home / ".copilot/config.json", {"trustedFolders": [str(place.project)]})
    variables = {"COPILOT_PROVIDER_BASE_URL": f"{place.model_url}/v1", "COPILOT_MODEL": "scripted"}
    variables["COPILOT_OFFLINE"] = "true"
    approvals = ["--allow-tool", "write", "--allow-tool", "memory(memory_add)"]
    return Launch(["-p", place.prompt, *approvals], variables)


def _copilot_calls(file: Path) -> list[Call]:
    return [
        Call("view", {"path": str(file)}),
        Call("edit", {"path": str(file), "old_str": OLD_LINE, "new_str": NEW_LINE}),
    ]


def _opencode(place: Place) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{place.model_url}/v1"},
        "models": {"scripted": {}},
    }
    settings = {"provider": {"local": provider}, "model": "local/scripted", "autoupdate": False}
    _write(place.home / ".config/opencode/opencode.json", settings)
    # It tries to install a package before it loads any plugin, and would keep trying for a minute.
    variables = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    return Launch(["run", place.prompt], variables)


def _opencode_calls(file: Path) -> list[Call]:
    return [
        Call("read", {"filePath": str(file)}),
        Call("edit", {"filePath": str(file), "oldString": OLD_LINE, "newString": NEW_LINE}),
    ]


DRIVERS = {
    "codex": Driver(".bin/codex", _codex, _codex_calls, compacts=WITHIN_A_TURN),
    "gemini": Driver(".bin/gemini", _gemini, _gemini_calls, compacts=BETWEEN_TURNS),
    "claude": Driver(
        "@anthropic-ai/claude-code-linux-*/claude",
        _claude,
        _claude_calls,
        approves_add=True,
        enter_worktree=Call("EnterWorktree", {"name": "task"}),
    ),
    "copilot": Driver(".bin/copilot", _copilot, _copilot_calls, approves_add=True),
    "opencode": Driver("opencode-linux-*/bin/opencode", _opencode, _opencode_calls, reminds=False),
}

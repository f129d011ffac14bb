"""The clients that run in a terminal: how each is started, and what its tools are called."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .driver import BETWEEN_TURNS, WITHIN_A_TURN, Converse, Driver, Place, Tools, write
from .model import Call


class Launch(NamedTuple):
    """The arguments that come before the prompt, and the variables to add to the environment."""

    arguments: list[str]
    variables: dict[str, str]


@contextmanager
def _start(prepare: Callable[[Place], Launch], program: Path, place: Place) -> Iterator[Converse]:
    launch = prepare(place)

    def converse(prompt: str) -> None:
        with place.output.open("ab") as output:
            subprocess.run(
                [program, *launch.arguments, prompt],
                cwd=place.project,
                env=place.environment | launch.variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=300,
                check=False,
            )

    yield converse


def _relative(file: Path) -> str:
    return str(file).rpartition("/project/")[2]


def _codex(place: Place) -> Launch:
    write(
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
    return Launch(arguments, {})


def _gemini(place: Place) -> Launch:
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    write(place.home / ".gemini/settings.json", settings)
    write(place.home / ".gemini/trustedFolders.json", {str(place.project): "TRUST_FOLDER"})
    # The flag --allowed-tools would replace the list that setup wrote in the project.
    policy = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 100\n'
    write(place.home / ".gemini/policies/shell.toml", policy)
    arguments = ["--model", "gemini-2.5-pro", "--approval-mode", "auto_edit", "-p"]
    variables = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": place.model_url}
    return Launch(arguments, variables)


def _claude(place: Place) -> Launch:
    trusted = {str(place.project): {"hasTrustDialogAccepted": True}}
    write(place.home / ".claude.json", {"projects": trusted})
    variables = {"ANTHROPIC_API_KEY": "none", "ANTHROPIC_BASE_URL": place.model_url}
    variables["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    # With a model server of one's own, tools are deferred only when this asks for it.
    variables["ENABLE_TOOL_SEARCH"] = "true"
    approvals = ["--allowedTools", "mcp__memory__memory_add,Bash"]
    return Launch([*approvals, "--permission-mode", "acceptEdits", "-p"], variables)


def _copilot(place: Place, model: str = "scripted") -> Launch:
    write(place.home / ".copilot/config.json", {"trustedFolders": [str(place.project)]})
    variables = {"COPILOT_PROVIDER_BASE_URL": f"{place.model_url}/v1", "COPILOT_MODEL": model}
    variables["COPILOT_OFFLINE"] = "true"
    approvals = [f"--allow-tool={tool}" for tool in ("write", "shell", "memory(memory_add)")]
    return Launch([*approvals, "-p"], variables)


def _opencode(place: Place) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{place.model_url}/v1"},
        "models": {"scripted": {}},
    }
    settings = {"provider": {"local": provider}, "model": "local/scripted", "autoupdate": False}
    write(place.home / ".config/opencode/opencode.json", settings)
    # It tries to install a package before it loads any plugin, and would keep trying for a minute.
    variables = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    return Launch(["run"], variables)


def _codex_run(command: str) -> Call:
    return Call("exec_command", {"cmd": command})


def _codex_patch(patch: str) -> Call:
    return _codex_run(f"apply_patch <<'EOF'\n{patch}EOF")


def _update_patch(file: Path, old: str, new: str) -> str:
    change = f"*** Update File: {_relative(file)}\n@@\n-{old}\n+{new}"
    return f"*** Begin Patch\n{change}\n*** End Patch\n"


def _add_patch(file: Path, line: str) -> str:
    return f"*** Begin Patch\n*** Add File: {_relative(file)}\n+{line}\n*** End Patch\n"


_CODEX_TOOLS = Tools(
    read=lambda file: _codex_run(f"sed -n '1,40p' {_relative(file)}"),
    edit=lambda file, old, new: _codex_patch(_update_patch(file, old, new)),
    create=lambda file, line: _codex_patch(_add_patch(file, line)),
    run=_codex_run,
)
_GEMINI_TOOLS = Tools(
    read=lambda file: Call("read_file", {"file_path": _relative(file)}),
    edit=lambda file, old, new: Call(
        "replace",
        {"file_path": _relative(file), "old_string": old, "new_string": new, "instruction": "Do."},
    ),
    create=lambda file, line: Call("write_file", {"file_path": _relative(file), "content": line}),
    run=lambda command: Call("run_shell_command", {"command": command}),
)
_CLAUDE_TOOLS = Tools(
    read=lambda file: Call("Read", {"file_path": str(file)}),
    edit=lambda file, old, new: Call(
        "Edit", {"file_path": str(file), "old_string": old, "new_string": new}
    ),
    create=lambda file, line: Call("Write", {"file_path": str(file), "content": line}),
    run=lambda command: Call("Bash", {"command": command}),
)
_COPILOT_TOOLS = Tools(
    read=lambda file: Call("view", {"path": str(file)}),
    edit=lambda file, old, new: Call("edit", {"path": str(file), "old_str": old, "new_str": new}),
    create=lambda file, line: Call("create", {"path": str(file), "file_text": line}),
    run=lambda command: Call("bash", {"command": command, "description": "Run it"}),
)
_COPILOT_GPT_TOOLS = _COPILOT_TOOLS._replace(
    edit=lambda file, old, new: Call("apply_patch", {"input": _update_patch(file, old, new)}),
    create=lambda file, line: Call("apply_patch", {"input": _add_patch(file, line)}),
)
_OPENCODE_TOOLS = Tools(
    read=lambda file: Call("read", {"filePath": str(file)}),
    edit=lambda file, old, new: Call(
        "edit", {"filePath": str(file), "oldString": old, "newString": new}
    ),
    create=lambda file, line: Call("write", {"filePath": str(file), "content": line}),
    run=lambda command: Call("bash", {"command": command, "description": "Run it"}),
)

DRIVERS = {
    "codex": Driver(
        "codex",
        "node_modules/.bin/codex",
        partial(_start, _codex),
        _CODEX_TOOLS,
        compacts=WITHIN_A_TURN,
    ),
    "gemini": Driver(
        "gemini",
        "node_modules/.bin/gemini",
        partial(_start, _gemini),
        _GEMINI_TOOLS,
        compacts=BETWEEN_TURNS,
    ),
    "claude": Driver(
        "claude",
        "node_modules/@anthropic-ai/claude-code-linux-*/claude",
        partial(_start, _claude),
        _CLAUDE_TOOLS,
        approves_add=True,
        enter_worktree=Call("EnterWorktree", {"name": "task"}),
    ),
    "copilot": Driver(
        "copilot",
        "node_modules/.bin/copilot",
        partial(_start, _copilot),
        _COPILOT_TOOLS,
        approves_add=True,
    ),
    # Under the name of a GPT model, Copilot CLI edits with patches.
    "copilot-gpt": Driver(
        "copilot",
        "node_modules/.bin/copilot",
        partial(_start, partial(_copilot, model="gpt-5.4")),
        _COPILOT_GPT_TOOLS,
        approves_add=True,
    ),
    "opencode": Driver(
        "opencode",
        "node_modules/opencode-linux-*/bin/opencode",
        partial(_start, _opencode),
        _OPENCODE_TOOLS,
        reminder_copies=0,
    ),
}

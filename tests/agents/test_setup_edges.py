"""Setup beside what a project already has: released hooks, other files, settings and workflows."""

import json
import os
import re
import tomllib

import pytest
import yaml

from ai_memory_protocol import MemoryProtocolError, Workspace
from ai_memory_protocol.agents.hooks.findings import examine_hooks
from support import commit, git, memory, snapshot

WORKFLOW = ".github/workflows/copilot-setup-steps.yml"


def write(project, files):
    for name, content in files.items():
        (path := project / os.path.expanduser(name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())


def hooks_in(project, name):
    return json.loads((project / name).read_bytes())["hooks"]


def released(client, event, posix, windows):
    command = f"memory hook {client} {event}"
    return {
        "type": "command",
        posix: f"{command} 2>/dev/null; exit 0",
        windows: f"try {{ {command} 2>$null }} catch {{}}; exit 0",
    }


@pytest.mark.parametrize(
    "handler",
    [
        {"command": "memory hook claude start && ./warm.sh"},
        {"command": "exec 2>/dev/null; memory hook claude start; ./warm.sh; exit 0"},
        {"command": "memory prime --hook claude | tee warm.sh"},
        {"command": "./warm.sh; memory hook claude start"},
        {"command": "memory hook claude start", "windows": "./warm.sh"},
    ],
)
def test_a_command_that_the_user_chained_to_ours_stays(handler, project, workspace):
    own = {"hooks": {"SessionStart": [{"hooks": [handler]}]}}
    write(project, {".claude/settings.json": own})
    for remove in (False, True):
        workspace.agents.setup("claude", remove=remove)
        hooks = hooks_in(project, ".claude/settings.json")
        assert hooks["SessionStart"] == own["hooks"]["SessionStart"]
    assert hooks == own["hooks"]


def test_a_released_command_is_rewritten_so_that_cursor_can_pipe_into_it(project, workspace):
    old = {"command": "exec 2>/dev/null; memory hook cursor tool; exit 0", "timeout": 5}
    write(project, {".cursor/hooks.json": {"version": 1, "hooks": {"postToolUse": [old]}}})
    workspace.agents.setup()
    (handler,) = hooks_in(project, ".cursor/hooks.json")["postToolUse"]
    assert handler["command"].startswith("memory hook cursor tool ")
    assert handler["timeout"] == 5


@pytest.mark.slow
@pytest.mark.parametrize("first", ["vscode", "copilot"])
def test_copilots_two_released_files_become_one_that_stays_for_either(first, project, workspace):
    def file(client, *keys):
        events = {"SessionStart": "start", "Stop": "stop"}
        return {name: [released(client, event, *keys)] for name, event in events.items()}

    cli = file("copilot", "bash", "powershell") | {"SessionEnd": [{"bash": "./mine.sh"}]}
    write(
        project,
        {
            ".github/hooks/memory.json": {"hooks": file("vscode", "command", "windows")},
            ".github/hooks/memory-copilot.json": {"version": 1, "hooks": cli},
        },
    )
    workspace.agents.setup(first)
    assert list(hooks_in(project, ".github/hooks/memory-copilot.json")) == ["SessionEnd"]
    hooks = hooks_in(project, ".github/hooks/memory.json")
    assert {"PreToolUse", "SubagentStart"} <= set(hooks)
    for (handler,) in hooks.values():
        assert set(handler) - {"env"} == {"type", "bash", "powershell"}
    assert workspace.agents.setup().changes == []
    assert ".github/hooks/memory.json" in workspace.agents.setup(first, remove=True).shared
    (last,) = workspace.agents.setup(remove=True).clients.keys() - {first}
    assert last in ("vscode", "copilot")
    assert os.listdir(project / ".github/hooks") == ["memory-copilot.json"]


@pytest.mark.parametrize(("text", "wait"), [("[tui]\n", 0), ("{} = 9000\n", 9000)])
def test_codex_is_told_to_wait_for_the_server_unless_the_team_has_chosen(
    text, wait, project, workspace
):
    key, file = "mcp_optional_startup_grace_ms", project / ".codex/config.toml"
    write(project, {file: text.format(key)})
    workspace.agents.setup("codex")
    assert tomllib.loads(file.read_text())[key] == wait
    workspace.agents.setup("codex", remove=True)
    assert file.read_text() == text.format(key)


def test_a_released_codex_entry_gains_the_settings_for_a_slow_start(project, workspace):
    entry = '[mcp_servers.memory]\ncommand = "memory-mcp-stdio"\n'
    entry += 'env = {MEMORY_DIR = "./.memories"}\n'
    write(project, {".codex/config.toml": f"{entry}\n# Ours\n[tui]\n"})
    workspace.agents.setup("codex")
    settings = tomllib.loads((project / ".codex/config.toml").read_text())
    assert settings["mcp_optional_startup_grace_ms"] == 0
    assert settings["mcp_servers"]["memory"]["startup_timeout_sec"] == 60
    workspace.agents.setup("codex", remove=True)
    assert (project / ".codex/config.toml").read_text().strip() == "# Ours\n[tui]"


@pytest.mark.parametrize("name", ["opencode.jsonc", ".opencode/opencode.json"])
def test_opencodes_entry_goes_into_the_settings_that_exist(name, project, workspace):
    write(project, {name: '{\n  // Agreed.\n  "share": "disabled"\n}\n'})
    before = snapshot(project)
    workspace.agents.setup()
    assert not (project / "opencode.json").exists()
    assert re.search(r"(?s)Agreed.*memory-mcp-stdio", (project / name).read_text())
    workspace.agents.setup(remove=True)
    assert snapshot(project) == before


@pytest.mark.parametrize(
    ("client", "files", "cause"),
    [
        ("codex", {"AGENTS.override.md": "Mine\n"}, "AGENTS.override.md"),
        ("claude", {"CLAUDE.local.md": "Mine\n"}, "CLAUDE.local.md"),
        ("claude", {"../CLAUDE.md": "Above\n"}, "CLAUDE.md"),
        ("claude", {"CLAUDE.local.md": "@AGENTS.md\n"}, None),
        ("claude", {"CLAUDE.local.md": "Mine\n", "CLAUDE.md": "Ours\n"}, None),
        ("claude", {".claude/settings.local.json": {"disableAllHooks": True}}, "disableAllHooks"),
        ("claude", {".claude/settings.local.json": {"disableAllHooks": False}}, None),
        ("gemini", {"~/.gemini/settings.json": {"context": {"fileName": "X.md"}}}, "fileName"),
        ("vscode", {".vscode/settings.json": '{"chat.useHooks": false, // No\n}'}, "useHooks"),
        ("vscode", {".vscode/settings.json": "{broken"}, None),
    ],
)
def test_setup_and_the_doctor_name_what_keeps_a_client_from_our_files(
    client, files, cause, project, workspace
):
    write(project, {"AGENTS.md": "Rule\n", **files})
    warnings = workspace.agents.setup(client).warnings
    assert [cause in warning for warning in warnings] == ([True] if cause else [])
    assert [f.message for f in examine_hooks(workspace.root) if f.area == "setup"] == warnings


def test_the_block_goes_into_the_file_that_codex_falls_back_on(project, workspace):
    settings = 'project_doc_fallback_filenames = ["TEAM.md"]\n'
    write(project, {".codex/config.toml": settings, "TEAM.md": "Rule\n"})
    workspace.agents.setup("codex")
    assert "Recall first" in (project / "TEAM.md").read_text()
    assert not (project / "AGENTS.md").exists()


@pytest.mark.slow
def test_it_says_which_of_its_files_git_ignores_on_every_run(repo, workspace):
    write(repo, {".gitignore": "/.mcp.json\n.claude/\n"})
    for _ in range(2):
        first, second = workspace.agents.setup("claude").warnings
        assert "git ignores .mcp.json" in first
        assert "git ignores .claude/settings.json" in second
    assert sum("git ignores" in each.message for each in examine_hooks(workspace.root)) == 2


@pytest.mark.slow
def test_it_does_not_replace_a_file_that_a_sparse_checkout_leaves_out(repo, workspace):
    write(repo, {".claude/settings.json": {"model": "ours"}})
    commit()
    git("sparse-checkout", "set", ".memories")
    with pytest.raises(MemoryProtocolError, match="sparse-checkout"):
        workspace.agents.setup("claude")
    assert git("status", "--porcelain") == ""


@pytest.mark.slow
def test_a_program_in_the_project_is_never_started(project, workspace, monkeypatch):
    write(project, {"memory-mcp-stdio": "#!/bin/sh\n: > ran\n"})
    (project / "memory-mcp-stdio").chmod(0o755)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    workspace.agents.setup("roo")
    assert workspace.agents.try_server("roo").answered
    assert not (project / "ran").exists()


@pytest.mark.slow
def test_the_instructions_name_the_folder_and_an_entry_written_by_them_is_valid(project):
    git("init")
    with Workspace.init(project / "docs/memory") as workspace:
        workspace.agents.setup("codex")
        text = (project / "AGENTS.md").read_text()
        assert "`docs/memory/`" in text
        opening = re.search(r"`(\.\. fact:: Title)`", text)[1]
        with (project / "docs/memory/memory/facts.rst").open("a") as file:
            file.write(
                f"\n{opening}\n   :id: FACT_a\n   :tags: topic:x\n   :when: now\n\n   Why.\n"
            )
        assert workspace.get("FACT_a").when == "now"
    memory("--dir", "docs/memory", "check")


# The cloud agent


def steps(project):
    return yaml.safe_load((project / WORKFLOW).read_bytes())["jobs"]["copilot-setup-steps"]["steps"]


@pytest.mark.slow
def test_the_cloud_flag_writes_the_workflow_and_prints_the_entry(project, workspace):
    done = memory("setup", "copilot", "--cloud", "--no-model")
    assert "memory model fetch" in steps(project)[-1]["run"]
    entry = json.loads(re.search(r"(?ms)^\{.*^\}", done.stdout)[0])["mcpServers"]["memory"]
    assert (entry["command"], entry["tools"]) == ("memory-mcp-stdio", ["*"])
    assert workspace.agents.setup("copilot").changes == []
    workspace.agents.setup("copilot", remove=True)
    assert os.listdir(project) == [".memories"]
    assert "copilot --cloud" in memory("setup", "claude", "--cloud", code=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "jobs:\n  copilot-setup-steps:\n    steps:\n      - run: npm ci  # Ours\n",
        "jobs:\r\n  copilot-setup-steps:\r\n    steps:\r\n    - run: a\r\n\r\n    # Next\r\n"
        "    runs-on: x\r\non: push\r\n",
        "jobs:\n copilot-setup-steps:\n  steps:\n   -\n     run: |\n       a\n       # Last\n"
        "\non: push",
        "jobs:\n  copilot-setup-steps:\n    steps:\n      - run: a",
    ],
)
def test_a_teams_own_steps_stay_as_they_are(text, project, workspace):
    write(project, {WORKFLOW: text})
    before = steps(project)
    workspace.agents.setup("copilot", cloud=True)
    *theirs, ours = steps(project)
    assert theirs == before
    assert "pipx install" in ours["run"]
    assert workspace.agents.setup("copilot", cloud=True).changes == []
    workspace.agents.setup("copilot", remove=True)
    assert (project / WORKFLOW).read_bytes().decode() == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("jobs:\n  a: [\n", "not valid YAML"),
        ("jobs:\n  build:\n    steps:\n      - run: a\n", "no job copilot-setup-steps"),
        ("jobs: {copilot-setup-steps: {steps: [{run: a}]}}\n", "begin with a dash"),
    ],
)
def test_a_workflow_that_cannot_be_extended_is_refused(text, cause, project, workspace):
    write(project, {WORKFLOW: text})
    before = snapshot(project)
    with pytest.raises(MemoryProtocolError, match=cause):
        workspace.agents.setup("copilot", cloud=True)
    assert snapshot(project) == before

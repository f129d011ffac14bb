import json
import os
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from ai_memory_protocol import MemoryProtocolError, Workspace
from ai_memory_protocol.agents.clients import named
from ai_memory_protocol.store.instructions_block import END, START
from support import SCRIPTS, add, call, commit, git, memory, run, snapshot

# Each client's settings, the key of its servers, and its hooks, spelled out apart from the source.
FILES = {
    "vscode": (".mcp.json", "mcpServers", ".github/hooks/memory.json"),
    "claude": (".mcp.json", "mcpServers", ".claude/settings.json"),
    "copilot": (".mcp.json", "mcpServers", ".github/hooks/memory.json"),
    "cursor": (".cursor/mcp.json", "mcpServers", ".cursor/hooks.json"),
    "codex": (".codex/config.toml", "mcp_servers", ".codex/hooks.json"),
    "gemini": (".gemini/settings.json", "mcpServers", ".gemini/settings.json"),
    "opencode": ("opencode.json", "mcp", ".opencode/plugins/memory.js"),
    "roo": (".roo/mcp.json", "mcpServers", None),
}
ODD_FOLDER = "team notes/it's $(touch ran) `x`; &%PATH% 記憶"


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)


@pytest.fixture
def change(workspace):
    """Set a client up, or remove it, without starting the server."""

    def change(client, *, remove=False):
        return [change.name for change in workspace.agents.setup(client, remove=remove).changes]

    return change


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def servers(top, client):
    name, key, _ = FILES[client]
    parse = tomllib.loads if name.endswith(".toml") else json.loads
    return parse((top / name).read_text(encoding="utf-8"))[key]


@pytest.mark.slow
@pytest.mark.anyio
@pytest.mark.parametrize("client", FILES)
async def test_the_written_settings_work_in_a_fresh_clone(client, project, tmp_path):
    git("init")
    with Workspace.init(project / ODD_FOLDER) as workspace:
        memory_id = add(workspace, "Indent with tabs", "pref")
        workspace.agents.setup(client)
    commit()
    git("clone", project, clone := tmp_path / "a clone")
    assert not any(str(tmp_path).encode() in data for data in snapshot(clone).values())
    (project / ODD_FOLDER / "conf.py").unlink()
    (below := clone / "src" / "deep").mkdir(parents=True)

    entry = servers(clone, client)["memory"]
    variables = entry["environment" if client == "opencode" else "env"]
    folder = variables["MEMORY_DIR"].replace("${workspaceFolder}", str(clone))
    given = {"CLAUDE_PROJECT_DIR": str(clone)} if client == "claude" else {}
    # A client that does not name the project starts the server inside it.
    cwd = tmp_path if client in ("claude", "cursor") else below
    command = entry["command"][0] if client == "opencode" else entry["command"]
    server = StdioServerParameters(command=command, env={"MEMORY_DIR": folder, **given}, cwd=cwd)
    async with Client(server) as session:
        assert memory_id in await call(session, "memory_recall", query="tabs")

    if client not in ("roo", "opencode"):
        hooks = json.loads((clone / FILES[client][2]).read_bytes())["hooks"]
        (handler,) = hooks["sessionStart" if client == "cursor" else "SessionStart"]
        (handler,) = handler.get("hooks", [handler])
        command = handler.get("command") or handler["bash"]
        reply = json.loads(run("sh", "-c", command, cwd=below, env=given).stdout)
        if client != "cursor":
            assert reply["hookSpecificOutput"]["hookEventName"] == "SessionStart"
            reply = {"additional_context": reply["hookSpecificOutput"]["additionalContext"]}
        assert "Indent with tabs" in reply["additional_context"]


@pytest.mark.slow
@pytest.mark.parametrize("client", FILES)
def test_repeating_changes_nothing_and_removing_leaves_nothing(client, project, root, change):
    before = snapshot(project)
    instructions = named(client).instructions[0]
    assert set(change(client)) == {FILES[client][0], FILES[client][2], instructions} - {None}
    assert "Recall first" in (project / instructions).read_text(encoding="utf-8")
    assert change(client) == []
    shutil.rmtree(root / ".state")
    change(client, remove=True)
    assert snapshot(project) == before
    assert os.listdir(project) == [".memories"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("vscode", ".mcp.json", '\ufeff// Ours\r\n{\r\n\t"inputs": [], // none\r\n}\r\n'),
        ("vscode", ".mcp.json", '{"mcpServers": {"a": {"url": "x://y/*,}"}} /* } */}'),
        ("claude", ".mcp.json", '{\n    "mcpServers": {\n        "a": {} // é\n    }\n}'),
        ("claude", ".claude/settings.json", '{"hooks": {"SessionStart": [{"hooks": []}]}}\n'),
        ("claude", "CLAUDE.md", "\ufeff# Ours\r\n\r\nNo last line ending"),
        ("cursor", ".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "x"}]}}'),
        ("gemini", ".gemini/settings.json", '{\n  "tools": {"allowed": ["glob"]}\n}\n'),
        ("opencode", "opencode.json", '{"$schema": "x", "mcp": {"a": {"command": ["a"]}}}'),
        ("roo", "AGENTS.md", "Text\n\n\n"),
        (
            "codex",
            ".codex/config.toml",
            '# Top\r\n[mcp_servers.a]\r\ncommand = "a" # b\r\n# End\r\n',
        ),
        ("codex", ".codex/config.toml", 'mcp_servers.a.command = "a"\n[tui]\nx = 1\n'),
    ],
)
def test_what_was_there_stays_and_a_teammate_can_restore_it(
    client, name, text, project, root, change
):
    write(project / name, text)
    assert name in change(client)
    written = (project / name).read_bytes().decode()
    characters = iter(written)
    assert all(character in characters for character in text)
    assert "\r\n" not in text or written.count("\n") == written.count("\r\n")
    assert change(client) == []
    shutil.rmtree(root / ".state")
    change(client, remove=True)
    assert (project / name).read_bytes().decode() == text


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("roo", ".roo/mcp.json", '{\n  "mcpServers": {}\n}'),
        ("roo", ".roo/mcp.json", ""),
        ("roo", ".roo/mcp.json", "// Nothing yet"),
        ("roo", "AGENTS.md", ""),
        ("cursor", ".cursor/hooks.json", '{"hooks": {"stop": []}}'),
        ("codex", ".codex/config.toml", 'mcp_servers = {a = {command = "a"}}\n'),
        ("codex", ".codex/config.toml", 'model = "x"'),
    ],
)
def test_removing_gives_back_even_an_empty_list_or_file(client, name, text, project, change):
    write(project / name, text)
    before = snapshot(project)
    assert name in change(client)
    assert change(client) == []
    change(client, remove=True)
    assert snapshot(project) == before


def test_a_new_entry_is_indented_like_its_neighbours(project, change):
    write(project / ".roo/mcp.json", '{\n\t"mcpServers": {\n\t\t"a": {}\n\t}\n}\n')
    change("roo")
    text = (project / ".roo/mcp.json").read_text()
    assert text == json.dumps(json.loads(text), indent="\t") + "\n"


def test_removing_keeps_what_was_added_since(project, change):
    change("codex")
    later = '\n# About b\n[mcp_servers.b]\ncommand = "b"\n'
    for name, text in {
        ".codex/config.toml": f"enabled = true\n{later}",
        "AGENTS.md": later,
    }.items():
        write(project / name, (project / name).read_text() + text)
    change("codex", remove=True)
    assert (project / ".codex/config.toml").read_text() == later
    assert (project / "AGENTS.md").read_text() == later


@pytest.mark.parametrize("client", ["roo", "codex"])
def test_a_moved_workspace_is_followed_and_own_additions_stay(client, project, root, change):
    change(client)
    path, (old, new) = project / FILES[client][0], ('"MEMORY_DIR"', '"A": "b", "MEMORY_DIR"')
    text = path.read_text().replace(old, new).replace("{MEMORY_DIR", '{A = "b", MEMORY_DIR')
    write(path, text.replace(".memories", "elsewhere"))
    change(client)
    assert servers(project, client)["memory"]["env"] == {"A": "b", "MEMORY_DIR": "./.memories"}


def test_another_server_called_memory_is_kept(project, change):
    write(project / ".mcp.json", '{"mcpServers": {"memory": {"command": "npx"}}}')
    change("claude")
    assert list(servers(project, "claude")) == ["memory", "project-memory"]
    change("claude", remove=True)
    assert servers(project, "claude") == {"memory": {"command": "npx"}}


@pytest.mark.slow
def test_the_users_own_entry_is_neither_changed_nor_run(project, workspace):
    text = '{"mcpServers": {"mine": {"command": "uv", "args": ["run", "memory-mcp-stdio"]}}}'
    write(project / ".mcp.json", text)
    assert "not tried" in memory("setup", "claude", "--no-model").stderr
    memory("setup", "claude", "--remove")
    assert (project / ".mcp.json").read_text() == text


@pytest.mark.slow
@pytest.mark.parametrize("other", ["cursor", "claude"])
def test_a_shared_block_stays_while_one_client_needs_it(other, project, change):
    write(project / "AGENTS.md", "# Ours\n")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    change("codex")
    change(other)
    assert "Left AGENTS.md" in memory("setup", "codex", "--remove").stdout
    assert (project / "AGENTS.md").read_text().count("Recall first") == 1
    change(other, remove=True)
    assert (project / "CLAUDE.md").is_symlink()
    assert (project / "AGENTS.md").read_text() == "# Ours\n"


@pytest.mark.parametrize(
    ("client", "name", "content", "place"),
    [
        ("claude", ".mcp.json", '{\n"a": 1\n"b": 2}', ":3"),
        ("claude", ".mcp.json", "\n[]", ":2"),
        ("claude", ".mcp.json", '{\n"mcpServers": []}', ":2"),
        ("claude", ".claude/settings.json", '{"hooks": {\n\n"SessionStart": {}}}', ":3"),
        ("claude", "CLAUDE.md", b"Fine\n\xff\n", ":2"),
        ("roo", "AGENTS.md", "\n<!-- ai-memory-protocol: end -->\n", ":2"),
        ("codex", ".codex/config.toml", "a = 1\na = 2\nb = 3\n", ":2"),
        ("codex", ".codex/config.toml", "a = 1\nmcp_servers = 3\n", ":2"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(client, name, content, place, project, change):
    write(project / name, content)
    before = snapshot(project)
    for remove in (False, True):
        with pytest.raises(MemoryProtocolError, match=re.escape(name + place)):
            change(client, remove=remove)
    assert snapshot(project) == before


@pytest.mark.parametrize("name", [".claude", "CLAUDE.md", ".mcp.json"])
def test_a_symlink_that_leaves_the_project_is_refused(name, project, tmp_path, change):
    (project / name).symlink_to(tmp_path / "outside")
    with pytest.raises(MemoryProtocolError, match="leads outside"):
        change("claude")
    assert not (tmp_path / "outside").exists()
    assert set(os.listdir(project)) == {".memories", name}


def test_a_write_that_fails_undoes_the_others(project, change):
    write(project / ".claude", "A file where a folder should be.")
    before = snapshot(project)
    with pytest.raises(MemoryProtocolError, match="Cannot write"):
        change("claude")
    assert snapshot(project) == before


@pytest.mark.slow
def test_a_dry_run_shows_the_change_and_writes_nothing(project, workspace):
    shown = memory("setup", "cursor", "--dry-run").stdout
    assert "Would create .cursor/mcp.json" in shown
    assert "${workspaceFolder}/.memories" in shown
    assert os.listdir(project) == [".memories"]


@pytest.mark.slow
def test_it_says_what_to_do_when_the_program_is_not_on_path(workspace, tmp_path):
    done = memory("setup", "roo", "--no-model", env={"PATH": str(tmp_path)})
    assert "not on PATH" in done.stderr
    assert f"Add {SCRIPTS} to PATH" in done.stderr


@pytest.mark.slow
def test_bad_arguments_are_refused(repo, tmp_path):
    assert "vscode, claude" in memory("setup", "emacs", code=1).stderr
    assert "no start hook" in memory("prime", "--hook", "roo", code=1).stderr
    for folder, cause in ((tmp_path / "apart", "not part of"), ("${HOME}", "Rename it")):
        Workspace.init(folder).close()
        assert cause in memory("--dir", folder, "setup", "claude", code=1).stderr
    assert "own project" in memory("--dir", repo, "setup", "roo", cwd=tmp_path, code=1).stderr
    assert not (repo / "CLAUDE.md").exists()


def blocks(project):
    """Return the files that hold our instructions."""
    files = snapshot(project).items()
    return sorted(name for name, data in files if b"ai-memory-protocol: start" in data)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "clients", "expected"),
    [
        ({"AGENTS.md": "Rule\n"}, "claude", "AGENTS.md"),
        ({"CLAUDE.md": "Rule\n"}, "opencode", "CLAUDE.md"),
        ({".claude/CLAUDE.md": "Rule\n"}, "claude", ".claude/CLAUDE.md"),
        ({"AGENTS.md": "Rule\n", "CLAUDE.md": "@AGENTS.md\n"}, "codex claude", "AGENTS.md"),
        ({"AGENTS.md": "Rule\n", "CLAUDE.md": "@AGENTS.md\n"}, "claude codex", "AGENTS.md"),
        ({"AGENTS.md": "Rule\n", "GEMINI.md": "See @./AGENTS.md\n"}, "gemini codex", "AGENTS.md"),
        (
            {"AGENTS.md": "A\n", "CLAUDE.md": "`@AGENTS.md`\n"},
            "claude codex",
            "AGENTS.md CLAUDE.md",
        ),
        ({}, "claude codex", "AGENTS.md"),
        ({}, "vscode copilot claude", "CLAUDE.md"),
        (
            {".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'},
            "gemini",
            "AGENTS.md",
        ),
    ],
)
def test_each_client_reads_the_block_once_and_keeps_the_teams_rules(
    files, clients, expected, project, change
):
    for name, text in files.items():
        write(project / name, text)
    before = snapshot(project)
    for client in clients.split():
        change(client)
    assert blocks(project) == expected.split()
    assert {name for name in snapshot(project) if name.endswith(".md")} <= {*before, expected}
    assert not any(map(change, clients.split()))
    for client in reversed(clients.split()):
        assert blocks(project), "a client that is still set up has lost the block"
        change(client, remove=True)
    assert snapshot(project) == before


def test_it_warns_when_a_new_file_switches_rules_off(project, workspace, change):
    write(project / "CLAUDE.md", "Rule\n")
    change("opencode")
    (warning,) = workspace.agents.setup("codex").warnings
    assert warning.startswith("OpenCode reads AGENTS.md now, and no longer CLAUDE.md")


@pytest.mark.slow
def test_the_block_stands_within_what_codex_reads(project, workspace, change):
    write(project / "AGENTS.md", text := "# Ours\n" + "A rule of the team.\n" * 2_000)
    change("cursor")
    assert "32,768 bytes" in workspace.agents.setup("codex").warnings[0]
    assert b"ai-memory-protocol: end" in (project / "AGENTS.md").read_bytes()[: 32 * 1024]
    assert change("") == []
    change("", remove=True)
    assert (project / "AGENTS.md").read_text() == text


@pytest.mark.slow
def test_with_no_client_it_sets_up_those_that_the_project_shows(project, workspace):
    write(project / "AGENTS.md", "Many clients read this.\n")
    refusal = memory("setup", code=1).stderr
    assert "gemini" in refusal
    assert "roo" not in refusal.replace(str(project), "")
    write(project / "GEMINI.md", "Rule\n")
    write(project / ".cursor/rules/a.mdc", "Rule\n")
    said = memory("setup", "--no-model").stdout
    assert "signs of: Cursor, Gemini CLI\n" in said
    assert said.count("answers memory_recall") == 2


@pytest.mark.slow
def test_an_older_setup_is_brought_up_to_date(project, change):
    def entry(folder):
        variables = {"MEMORY_DIR": f"{folder}/.memories", "MEMORY_TOOLSETS": "core,notes"}
        return {"memory": {"type": "stdio", "command": "memory-mcp-stdio", "env": variables}}

    start = {"type": "command", "command": "memory prime --hook claude --budget 500", "timeout": 9}
    older = {
        ".vscode/mcp.json": {"servers": entry("${workspaceFolder}")},
        ".github/hooks/memory.json": {
            "hooks": {
                "SessionStart": [{"type": "command", "command": "memory prime --hook vscode"}]
            }
        },
        ".claude/settings.json": {"hooks": {"SessionStart": [{"hooks": [start]}]}},
    }
    for name, content in older.items():
        write(project / name, json.dumps(content))
    write(project / "CLAUDE.md", f"{START}\n\nOld words.\n\n{END}\n")
    write(project / "AGENTS.md", "The team's rules, which that CLAUDE.md had switched off.\n")
    change("")
    # Claude Code is set up too, and shares the entry.
    assert servers(project, "vscode") == {"memory": entry(".")["memory"] | {"alwaysLoad": True}}
    assert not (project / ".vscode").exists()
    assert not (project / "CLAUDE.md").exists()
    assert blocks(project) == ["AGENTS.md"]
    hooks = json.loads((project / ".claude/settings.json").read_bytes())["hooks"]
    ((handler,),) = (group["hooks"] for group in hooks["SessionStart"])
    assert "memory hook claude start --budget 500 " in handler["command"]
    assert handler["timeout"] == 9
    assert {"PostToolUse", "Stop"} <= set(hooks)
    assert change("") == []


@pytest.mark.slow
def test_an_older_entry_stays_if_moving_it_would_lose_an_addition(project, change):
    variables = {"MEMORY_DIR": "${workspaceFolder}/.memories", "MEMORY_TOOLSETS": "notes"}
    older = json.dumps({"servers": {"memory": {"command": "memory-mcp-stdio", "env": variables}}})
    write(project / ".vscode/mcp.json", older)
    change("claude")
    change("vscode")
    assert (project / ".vscode/mcp.json").read_text() == older


def test_a_hook_that_the_user_runs_in_a_way_of_their_own_stays(project, change):
    own = {"hooks": {"stop": [{"command": "uv run memory hook cursor stop"}]}, "version": 1}
    write(project / ".cursor/hooks.json", json.dumps(own))
    change("cursor")
    assert (project / ".cursor/hooks.json").read_text().count("hook cursor stop") == 1
    change("cursor", remove=True)
    assert json.loads((project / ".cursor/hooks.json").read_bytes()) == own


@pytest.mark.slow
def test_a_server_entry_stays_while_one_client_needs_it(project, workspace, change):
    change("claude")
    change("vscode")
    assert workspace.agents.setup("claude", remove=True).shared[".mcp.json"] == "VS Code"
    assert "memory" in servers(project, "vscode")
    change("vscode", remove=True)
    assert os.listdir(project) == [".memories"]


def test_gemini_may_read_and_add_unasked_and_no_more(project, change):
    change("gemini")
    allowed = json.loads((project / ".gemini/settings.json").read_bytes())["tools"]["allowed"]
    assert allowed == [f"mcp_memory_memory_{name}" for name in ("recall", "get", "tags", "add")]


def test_a_plugin_that_is_not_ours_is_never_overwritten(project, change):
    write(project / ".opencode/plugins/memory.js", "export const Other = 1\n")
    with pytest.raises(MemoryProtocolError, match="not ours"):
        change("opencode")
    assert change("opencode", remove=True) == []


@pytest.mark.slow
def test_claude_desktop_gets_an_entry_for_each_project(
    project, root, tmp_path, monkeypatch, change
):
    for variable in ("HOME", "APPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    with Workspace.init(tmp_path / "other/project/.memories") as other:
        (written,) = other.agents.setup("claude-desktop").changes
    before = Path(written.path).read_bytes()
    assert "answers memory_recall" in memory("setup", "claude-desktop", "--no-model").stdout
    entry = json.loads(Path(written.path).read_bytes())["mcpServers"]["memory-project-2"]
    assert entry["env"] == {"MEMORY_DIR": str(root)}
    assert os.path.isabs(entry["command"])
    assert os.listdir(project) == [".memories"]
    change("claude-desktop", remove=True)
    assert Path(written.path).read_bytes() == before


@pytest.mark.slow
def test_without_a_network_it_says_in_one_line_how_to_get_the_model(workspace, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    said = memory("setup", "codex", env=offline).stdout
    (line,) = (line for line in said.splitlines() if "memory model fetch" in line)
    assert "keywords alone" in line
    assert "Next: " in said
    assert "model fetch" not in memory("setup", "codex", "--no-model").stdout


def test_claude_is_told_to_wait_for_the_server_unless_the_user_chose_a_time(workspace, project):
    workspace.agents.setup("claude")
    assert json.loads((project / ".mcp.json").read_bytes())["mcpServers"]["memory"]["alwaysLoad"]
    file = project / ".claude/settings.json"
    assert json.loads(file.read_bytes())["env"] == {"MCP_CONNECT_TIMEOUT_MS": "30000"}
    file.write_text(file.read_text().replace("30000", "5000"))
    workspace.agents.setup("claude")
    workspace.agents.setup("claude", remove=True)
    assert json.loads(file.read_bytes()) == {"env": {"MCP_CONNECT_TIMEOUT_MS": "5000"}}

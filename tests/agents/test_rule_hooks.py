"""Rules on commands and on new code, as the hooks put them to an agent."""

import json

import pytest

from ai_memory_protocol import Agents
from hooking import edit, read, reply, said, shell
from support import add, commit, git

# Each client's shell tool, the keys of the reason in a refusal, and the decision beside it.
NESTED = ("hookSpecificOutput", "permissionDecisionReason")
REFUSALS = {
    "claude": ("Bash", NESTED, "permissionDecision"),
    "codex": ("Bash", NESTED, "permissionDecision"),
    "vscode": ("run_in_terminal", NESTED, "permissionDecision"),
    "copilot": ("Bash", ("permissionDecisionReason",), "permissionDecision"),
    "gemini": ("run_shell_command", ("reason",), "decision"),
    "cursor": ("Shell", ("agent_message",), "permission"),
    "opencode": ("bash", ("text",), None),
}


@pytest.fixture
def pnpm(repo, workspace):
    options = {"id": "PREF_pnpm", "body": "The lock file is pnpm's.", "on_command": "^npm install"}
    return add(workspace, "Install with pnpm", "pref", **options)


@pytest.fixture
def old(repo, workspace):
    """A rule against print, and a committed file that breaks it."""
    (file := repo / "old.py").write_text("def f():\n    print('old news')\n    return 1\n")
    options = {"id": "PREF_log", "body": "Stdout is the protocol.", "on_code": r"\bprint\("}
    add(workspace, "Log, never print", "pref", **options)
    commit()
    return file


def held(command, client="claude", **payload):
    tool, keys, decision = REFUSALS[client]
    found = reply("before", client, tool_name=tool, tool_input={"command": command}, **payload)
    if not found:
        return ""
    for key in keys[:-1]:
        found = found[key]
    assert not decision or found[decision] == "deny"
    return found[keys[-1]]


def write(file, text):
    file.write_text(text)
    return said("tool", tool_name="Write", tool_input={"file_path": str(file), "content": text})


@pytest.mark.slow
@pytest.mark.parametrize("client", REFUSALS)
def test_a_command_is_held_back_once_with_its_rule_and_reason(client, pnpm):
    assert held("pnpm install && echo 'npm install'", client) == ""
    reason = held("cd web && npm install left-pad", client)
    assert "[PREF_pnpm] Install with pnpm\n  The lock file is pnpm's." in reason
    assert "run the command again" in reason
    assert held("cd web && npm install left-pad", client) == ""
    assert held("npm install", client, session_id="s2")


@pytest.mark.slow
def test_a_rule_that_was_only_listed_still_holds_a_command_back(pnpm):
    assert "Install with pnpm" in said("start")
    assert held("npm install")
    assert said("tool", tool_name="Bash", tool_input={"command": "npm install"}) == ""
    assert held("npm install", agent_id="helper")
    said("start", source="compact")
    assert held("npm install")


@pytest.mark.slow
def test_an_enforced_command_is_always_refused_until_the_rule_ends(pnpm, workspace):
    workspace.update(pnpm, enforce=True)
    assert all("refused every time" in held("npm install") for _ in range(3))
    workspace.resolve(pnpm, "We use npm now.")
    assert held("npm install") == ""


@pytest.mark.slow
def test_with_no_hook_before_a_command_the_rule_comes_afterwards_once(pnpm):
    ran = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    assert "that you just ran" in said("tool", **ran)
    assert said("tool", **ran) == ""


def test_a_hook_that_fails_holds_nothing_back(pnpm, workspace, root, monkeypatch):
    workspace.update(pnpm, enforce=True)
    monkeypatch.delenv("MEMORY_HOOK_DEBUG")
    (root / ".state/hooks.sqlite3").mkdir()
    assert held("npm install") == ""


@pytest.mark.slow
def test_a_renamed_memory_is_not_said_again(pnpm, app, workspace):
    assert held("npm install")
    assert "Your edit" in edit(app, "x * 1\n", "x * 100\n")
    workspace.rename(pnpm, "PREF_tool")
    workspace.rename("FACT_one", "FACT_two")
    workspace.rename("FACT_two", "FACT_three")
    assert held("npm install") == read(app) == ""
    assert "FACT_three" in said("stop")


@pytest.mark.slow
def test_a_new_file_gets_the_rule_its_reason_and_the_line_once(old, repo):
    notice = write(new := repo / "new.py", "import os\nprint('a')\n")
    assert "[PREF_log] Log, never print\n  Stdout is the protocol.\n" in notice
    assert "  new.py:2: print('a')" in notice
    assert edit(new, "import os", "import os\nimport re") == ""
    assert edit(new, "'a'", "os.name") == said("stop") == ""
    second = edit(new, "import re", "import re\nprint(re)")
    assert "new.py:3: print(re)" in second
    assert "os.name" not in second


@pytest.mark.slow
def test_old_code_that_is_edited_moved_or_waived_is_not_new(old, repo):
    assert read(old) == edit(old, "old news", "older news") == ""
    assert edit(old, "    print('older news')\n", "") == ""
    assert write(repo / "moved.py", "print('old news')\n") == ""
    assert write(repo / "cli.py", "print(1)  # PREF_log: this is the command's output\n") == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "cat > new.py <<'END'\nprint(1)\nEND",
        "sh generate.sh",
        "sh generate.sh && git add -A && git commit -qm Generate",
        "mkdir -p a/b && cd a/b && sh ../../generate.sh; false",
    ],
)
def test_code_that_a_shell_command_writes_is_noticed(command, old, repo):
    (repo / "generate.sh").write_text("echo 'pri''nt(1)' > new.py\n")
    said("start", "codex")
    assert "new.py:1: print(1)" in shell(command)
    assert shell("git add -A && git commit -qm More") == said("stop", "codex") == ""


@pytest.mark.slow
def test_a_match_after_a_commit_of_the_last_one_is_noticed(old, repo):
    assert write(new := repo / "new.py", "print(1)\n")
    shell("git add -A && git commit -qm More")
    assert "new.py:2" in write(new, "print(1)\nprint('something else')\n")


@pytest.mark.slow
def test_the_users_uncommitted_or_pulled_code_is_not_the_agents(old, repo):
    git("switch", "-c", "other")
    (repo / "pulled.py").write_text("print(0)\n")
    commit()
    git("switch", "main")
    (first := repo / "first.py").write_text("x = 1\nprint(x)\n")
    said("start")
    said("prompt", prompt="Begin")
    (repo / "second.py").write_text("print(2)\n")
    said("prompt", prompt="Go on")
    assert edit(first, "x = 1", "x = 2") == shell("git pull -q . other") == said("stop") == ""


@pytest.mark.slow
def test_an_ignored_file_that_a_command_names_is_not_new_code(old, repo):
    (repo / ".gitignore").write_text("built.py\n")
    said("start", "codex")
    assert shell("cp old.py built.py && ls built.py") == ""


@pytest.mark.slow
def test_what_a_merge_leaves_uncommitted_is_not_the_agents(old, repo):
    git("switch", "-c", "other")
    (repo / "merged.py").write_text("print(0)\n")
    commit()
    git("switch", "main")
    said("start", "codex")
    assert shell("git merge --no-ff --no-commit other") == shell("git commit -qm Merge") == ""


@pytest.mark.slow
def test_in_cursor_the_users_edit_between_two_turns_is_not_the_agents(old, repo):
    reply("start", "cursor")
    reply("stop", "cursor")
    (repo / "new.py").write_text("print(1)\n")
    assert reply("tool", "cursor", tool_name="Shell", tool_input={"command": "ls"}) == {}


@pytest.mark.slow
def test_outside_git_what_was_read_is_old(workspace, project):
    add(workspace, "Log, never print", "pref", on_code=r"\bprint\(")
    (file := project / "old.py").write_text("x = 1\nprint(x)\n")
    assert read(file) == edit(file, "x = 1", "x = 2") == ""
    assert "old.py:1: print(0)" in edit(file, "x = 2", "print(0)")


@pytest.mark.slow
def test_the_state_holds_no_code_and_no_command(old, pnpm, repo, root):
    assert write(repo / "new.py", "print('zebra')\n")
    assert held("npm install zebra")
    assert b"zebra" not in (root / ".state/hooks.sqlite3").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("wrap", [lambda patch: patch, lambda patch: {"input": patch}])
def test_copilots_edit_may_be_a_patch(wrap, old, repo):
    (repo / "new.py").write_text("print(1)\n")
    patch = "*** Begin Patch\n*** Add File: new.py\n+print(1)\n*** End Patch\n"
    assert "new.py:1" in said("tool", "copilot", tool_name="Edit", tool_input=wrap(patch))


@pytest.mark.slow
def test_cursor_on_windows_sends_marks_and_no_folder(pnpm, repo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    payload = {"conversation_id": "c", "cwd": "", "workspace_roots": [str(repo)]}
    payload |= {"tool_name": "Shell", "tool_input": {"command": "npm install"}}
    given = f"\ufeff\ufeff{json.dumps(payload)}\r\n".encode()
    assert "PREF_pnpm" in Agents.answer_hook("cursor", "before", given)

"""VS Code waits only for the hook before a tool, saves edits late, and compacts in silence."""

from threading import Timer

import pytest

from ai_memory_protocol.agents.hooks import pending
from hooking import CODE, order, said
from support import add

BROKEN = CODE.replace("x * 1\n", "x * 100\n")


def hook(event, tool="", result="", **arguments):
    details = {"tool_name": tool, "tool_input": arguments, "tool_response": result}
    return said(event, "copilot", timestamp="now", **(details if tool else arguments))


def replace(event, file):
    change = {"oldString": "x * 1\n", "newString": "x * 100\n"}
    return hook(event, "replace_string_in_file", filePath=str(file), **change)


@pytest.mark.slow
def test_a_files_memory_comes_before_its_reading_and_not_again_after(app):
    assert "FACT_one" in hook("before", "read_file", filePath=str(app))
    assert hook("tool", "read_file", filePath=str(app)) == ""


@pytest.mark.slow
def test_an_offset_and_a_limit_say_which_lines_are_read(app, workspace):
    add(workspace, "Thirty", id="FACT_30", cite=["app.py:91-92"])
    text = hook("before", "read_file", filePath=str(app), offset=90, limit=4)
    assert order(text) == ["FACT_30", "FACT_one"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("following", "words"), [(("before", "list_dir"), "Your edit"), (("stop",), "Before you stop")]
)
def test_the_next_hook_waits_for_an_edit_to_be_saved(following, words, app, monkeypatch):
    monkeypatch.setattr(pending, "_SAVE_SECONDS", 60)
    assert replace("before", app) == replace("tool", app) == ""
    (saved := app.with_suffix(".new")).write_text(BROKEN)
    Timer(0.2, saved.replace, [app]).start()
    assert words in hook(*following)
    assert hook("before", "list_dir") == ""


@pytest.mark.slow
def test_an_edit_that_is_saved_later_still_is_noticed_then(app, monkeypatch):
    monkeypatch.setattr(pending, "_SAVE_SECONDS", 0)
    assert replace("before", app) == hook("before", "list_dir") == ""
    app.write_text(BROKEN)
    assert "Your edit" in hook("before", "list_dir")


@pytest.mark.slow
def test_the_users_edit_after_a_cancelled_one_is_not_the_agents(app):
    replace("before", app)
    app.write_text(BROKEN)
    hook("prompt", prompt="Something else")
    assert hook("before", "list_dir") == ""


@pytest.mark.slow
def test_a_released_hook_file_gives_the_notice_after_the_next_tool(app, repo):
    assert "Your edit" not in replace("tool", app)
    app.write_text(BROKEN)
    assert "Your edit" in hook("tool", "read_file", filePath=str(repo / "other.py"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "key"),
    [
        ("create_file", "filePath"),
        ("edit_notebook_file", "filePath"),
        ("send_to_terminal", "command"),
    ],
)
def test_new_code_is_noticed_before_the_next_tool(tool, key, repo, workspace):
    add(workspace, "Log, never print", "pref", on_code=r"\bprint\(")
    hook("start", source="new")
    assert hook("before", tool, **{key: "new.py"}) == ""
    (repo / "new.py").write_text("print(1)\n")
    assert "new.py:1: print(1)" in hook("before", "list_dir")
    assert hook("tool", tool, **{key: "new.py"}) == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "back",
    [lambda: hook("subagent-stop", agent_id="a1"), lambda: hook("prompt", prompt="Cancelled")],
)
def test_a_subagent_is_briefed_and_uses_up_nothing_of_the_main_agents(back, app, workspace):
    add(workspace, "Indent with tabs", "pref")
    hook("start", source="new")
    hook("prompt", prompt="Look around")
    assert "Indent with tabs" in hook("subagent-start", agent_id="a1")
    assert hook("prompt", prompt="The subagent's task") == ""
    assert "FACT_one" in hook("before", "read_file", filePath=str(app))
    assert hook("before", "read_file", filePath=str(app)) == ""
    back()
    assert "FACT_one" in hook("before", "read_file", filePath=str(app))


@pytest.mark.slow
@pytest.mark.parametrize("is_cli", [False, True])
def test_all_comes_again_once_a_windows_worth_has_passed(is_cli, app, workspace, monkeypatch):
    if is_cli:  # It has a hook for compaction.
        monkeypatch.setenv("COPILOT_PROJECT_DIR", str(app.parent))
    add(workspace, "Indent with tabs", "pref")
    hook("start", source="new")
    assert "FACT_one" in hook("before", "read_file", filePath=str(app))
    hook("tool", "grep_search", "x" * 200_000)
    assert hook("before", "read_file", filePath=str(app)) == ""
    (long := app.with_name("long.txt")).write_text(f"{'x' * 49}\n" * 2_000)
    hook("tool", "read_file", filePath=str(long), startLine=1, endLine=2_000)
    again = hook("before", "read_file", filePath=str(app))
    assert ("Indent with tabs" in again, "Why." in again) == (not is_cli, not is_cli)
    assert hook("before", "read_file", filePath=str(app)) == ""

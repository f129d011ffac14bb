import json
import re

import pytest

from ai_memory_protocol import Agents, Workspace
from ai_memory_protocol.render.budget import tokens
from support import add, commit, git, memory, memory_json

ON_BRANCH = "About the files changed on this branch"


def titles(workspace, heading):
    sections = workspace.briefing().sections
    return [hit.memory.title for part in sections if part.heading == heading for hit in part.hits]


@pytest.mark.slow
@pytest.mark.parametrize("budget", [150, 400, 1000])
def test_facts_fill_the_budget_and_each_line_can_be_fetched(budget, workspace):
    workspace.import_records(
        {"type": "fact", "title": f"Service {n} answers only on its own port", "tags": "topic:x"}
        for n in range(200)
    )
    text = workspace.briefing(budget=budget).text
    assert budget - 20 <= tokens(f"{text}\n") <= budget
    lines = re.findall(r"(?m)^\[(\S+)\] (.+)", text)
    assert sum(len(f"[{name}]") for name, _ in lines) < 0.2 * len(text)
    assert [workspace.get(name).title for name, _ in lines] == [title for _, title in lines]
    assert text.endswith(f"[{200 - len(lines)} more left out; recall finds them]")


def test_a_long_line_does_not_close_its_section(workspace):
    add(workspace, "Long " * 150, "dec", fields={"confidence": "high"})
    add(workspace, "Short", "dec", fields={"confidence": "low"})
    assert "] Short\n" in workspace.briefing(budget=150).text


@pytest.mark.slow
def test_a_memory_stands_once_in_the_text_and_in_each_of_its_sections_in_json(workspace):
    memory_id = add(workspace, "Indent with tabs", "pref", review_days=0)
    assert workspace.briefing().text.count("Indent with tabs !review due") == 1
    assert workspace.briefing().text.count("Indent") == 1
    sections = memory_json("prime")
    assert list(sections["Preferences"]) == list(sections["Due for review"]) == [memory_id]


@pytest.mark.slow
def test_only_the_latest_focus_of_a_bank_is_a_goal(workspace):
    for area in ("Login", "Billing", "Search"):
        memory("bank", "add", "focus", f"area={area}")
    add(workspace, "Ship it", "goal")
    assert sorted(titles(workspace, "Current goals")) == ["Search", "Ship it"]
    assert "left out" not in workspace.briefing().text


@pytest.mark.slow
@pytest.mark.parametrize("behind", ["refs/heads/main", "refs/remotes/origin/main"])
def test_the_branch_is_only_its_own_work_whichever_main_is_behind(behind, workspace, repo):
    for name in ("theirs", "ours", "open"):
        (repo / f"{name}.py").write_text("x = 1\n")
        add(workspace, name, cite=[f"{name}.py:1"])
    old = commit()
    (repo / "theirs.py").write_text("x = 1\ny = 2\n")
    git("update-ref", "refs/remotes/origin/main", commit())
    git("switch", "-c", "work")
    git("update-ref", behind, old)
    (repo / "ours.py").write_text("x = 1\ny = 2\n")
    commit()
    (repo / "open.py").write_text("x = 1\ny = 2\n")
    assert sorted(titles(workspace, ON_BRANCH)) == ["open", "ours"]


@pytest.mark.slow
def test_a_scoped_memory_is_briefed_only_in_its_folder(workspace, repo):
    for folder, title in (("web", "Use pnpm"), ("api", "Use uv"), ("the whole team", "Be kind")):
        add(workspace, title, "pref", fields={"scope": folder})
    (repo / "web/src").mkdir(parents=True)
    (repo / "api").mkdir()

    def briefed(folder):
        with Workspace(workspace.root, working_directory=repo / folder) as opened:
            return sorted(re.findall(r"(?m)^\[\S+\] (.+)", opened.briefing().text))

    assert briefed(".") == ["Be kind (scope: the whole team)"]
    assert briefed("web/src") == ["Be kind (scope: the whole team)", "Use pnpm (in web/)"]


@pytest.mark.slow
def test_a_hook_does_not_repeat_what_its_client_loads(workspace, repo):
    (repo / "AGENTS.md").write_text("- Always keep prices in whole cents.\n")
    workspace.import_from(repo / "AGENTS.md")
    add(workspace, "Other", "pref")

    def is_briefed(client):
        reply = json.loads(Agents.answer_hook(client, "start", b""))
        return "whole cents" in reply["hookSpecificOutput"]["additionalContext"]

    assert [is_briefed(client) for client in ("codex", "claude", "gemini")] == [False, False, True]
    (repo / "CLAUDE.md").write_text("Other rules.\n")
    assert is_briefed("claude")
    (repo / "CLAUDE.md").write_text("@AGENTS.md\n")
    assert not is_briefed("claude")
    assert "whole cents" in workspace.briefing().text

import json
import re
import sys
from pathlib import Path

import pytest

from ai_memory_protocol import Workspace
from support import git, snapshot

MONEY = (
    "---\nname: Keep prices in whole cents\ndescription: Pricing\ntype: feedback\n---\nNo floats.\n"
)
ROLE = "---\nname: role\ndescription: Was a potter\ntype: user\n---\nNew to Go.\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def claude_code(project):
    return Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"


def claude_code_elsewhere(project):
    folder = Path.home() / f"notes on {project.name}"
    write(project / ".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(folder)}))
    return folder


def vs_code(project):
    settings = project.parent / "config"
    if sys.platform == "darwin":
        settings = Path.home() / "Library/Application Support"
    storage = settings / "Code/User/workspaceStorage" / project.name
    write(storage / "workspace.json", json.dumps({"folder": project.as_uri()}))
    return storage / "GitHub.copilot-chat/memory-tool/memories/repo"


def gemini_cli(project):
    projects = {str(project.parent / name): name for name in ("project", "other")}
    write(Path.home() / ".gemini/projects.json", json.dumps({"projects": projects}))
    return Path.home() / ".gemini/tmp" / project.name / "memory"


def listed(workspace):
    return workspace.suggestions.list(limit=0).suggestions


@pytest.mark.parametrize("folder_of", [claude_code, claude_code_elsewhere, vs_code, gemini_cli])
def test_only_this_projects_notes_are_offered_and_none_is_stored(project, workspace, folder_of):
    (project.parent / "other").mkdir()
    write(folder_of(project) / "money.md", MONEY)
    write(folder_of(project) / "db.md", "- The staging password is hunter22\n")
    write(folder_of(project.parent / "other") / "role.md", ROLE)
    before = snapshot(project)
    assert [(each.title, each.when) for each in listed(workspace)] == [
        ("Keep prices in whole cents", "Pricing")
    ]
    assert snapshot(project) == before
    assert len(workspace.import_from(folder_of(project)).added) == 1
    assert listed(workspace) == ()


def test_a_worktree_is_offered_the_notes_of_its_main_checkout(repo, tmp_path):
    write(claude_code(repo) / "money.md", MONEY)
    git("worktree", "add", tmp_path / "side")
    with Workspace(tmp_path / "side/.memories") as side:
        assert len(listed(side)) == 1


def test_a_committed_setting_cannot_point_at_the_users_files(project, workspace):
    write(Path.home() / "diary/money.md", MONEY)
    write(project / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/diary"}))
    write(Path.home() / ".gemini/projects.json", "[broken")
    assert listed(workspace) == ()


@pytest.mark.parametrize("decision", ["accept", "decline"])
def test_deciding_leaves_no_trace_of_the_user_in_the_project(project, workspace, root, decision):
    write(claude_code(project) / "money.md", MONEY)
    write(claude_code(project) / "role.md", ROLE)
    money, role = listed(workspace)
    assert (money.is_personal, role.is_personal) == (False, True)
    getattr(workspace.suggestions, decision)([money.id, role.id])
    tracked = b"".join(snapshot(root).values()).decode()
    assert ("cents" in tracked) == (decision == "accept")
    assert "potter" not in tracked
    assert role.id not in tracked
    assert bool(workspace.recall("potter").hits) == (decision == "accept")
    assert listed(workspace) == ()

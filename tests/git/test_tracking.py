"""Files that git ignores, or tracks while they are not in the working tree."""

import os
import sqlite3

import pytest

from ai_memory_protocol import InvalidInputError, NotFoundError, StorageError, Workspace
from ai_memory_protocol.git import command, tracking
from support import add, commit, git, memory


def test_an_ignored_path_is_named_with_its_rule_and_a_tracked_or_excepted_one_is_not(repo):
    (repo / ".gitignore").write_text("memory/\n*.log\n!kept.log\n")
    paths = ["kept.log", ":odd *.log", ".memories/memory/facts.rst", "a.py", "/elsewhere/x.log"]
    assert tracking.start_ignored(str(repo), [*paths, ".memories/memory/new.rst"])() == [
        (":odd *.log", "*.log", ".gitignore:2"),
        (".memories/memory/new.rst", "memory/", ".gitignore:1"),
    ]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for git is a shell script")
def test_git_is_never_taken_from_the_current_folder(repo, monkeypatch):
    head = git("rev-parse", "HEAD")
    (repo / "git").write_text("#!/bin/sh\necho planted\n")
    (repo / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert command.text(str(repo), "rev-parse", "HEAD").strip() == head
    assert command.attempt(str(repo), "rev-parse", "HEAD").strip() == head


def faults(workspace):
    return [f"{each.message} {each.remedy}" for each in workspace.doctor() if each.level == "fault"]


@pytest.mark.slow
def test_init_add_update_check_and_doctor_say_that_git_ignores_the_memories(project):
    git("init")
    (project / ".gitignore").write_text("memory/\n")
    rule = "'memory/' at .gitignore:1"
    assert rule in memory("init").stderr
    with Workspace(project) as workspace:
        added = workspace.add("fact", "Port", tags="topic:x", body="8080")
        updated = workspace.update("FACT_port", body="9090")
        for problems in (added.warnings, updated.warnings, workspace.check()):
            assert [rule in problem.message for problem in problems] == [True]
        assert any(rule in fault for fault in faults(workspace))
        assert workspace.add("fact", "Mine", tags="topic:x", body="B", personal=True).warnings == ()


@pytest.mark.slow
def test_tidy_does_not_fold_committed_memories_into_an_ignored_file(workspace, repo):
    git("rm", ".memories/memory/facts.rst")
    (repo / ".gitignore").write_text("facts.rst\n")
    git("switch", "-c", "work")
    add(workspace, "Port")
    commit()
    git("switch", "-C", "main")
    with pytest.raises(InvalidInputError, match=r"git ignores memory/facts\.rst"):
        workspace.tidy()


@pytest.mark.slow
def test_the_doctor_finds_a_file_whose_changes_git_overlooks(workspace, repo):
    git("update-index", "--assume-unchanged", ".memories/memory/facts.rst")
    assert any("overlook changes to memory/facts.rst" in fault for fault in faults(workspace))


@pytest.mark.slow
@pytest.mark.parametrize("mode", [["--cone", "--sparse-index"], ["--cone"], ["--no-cone"]])
def test_in_a_sparse_checkout_the_advice_brings_the_teams_workspace(workspace, repo, mode):
    port = add(workspace, "Port")
    commit()
    workspace.close()
    git("sparse-checkout", "set", *mode, "src")
    with pytest.raises(StorageError, match="git sparse-checkout add"):
        Workspace.init(".memories")
    with pytest.raises(NotFoundError) as refusal:
        Workspace()
    git(*str(refusal.value).partition("with: git ")[2].replace("'", "").split())
    assert workspace.ids() == [port]
    assert git("status", "--porcelain") == ""


@pytest.mark.slow
def test_no_write_goes_ahead_while_files_of_the_workspace_are_left_out(workspace, repo):
    add(workspace, "Port")
    commit()
    git("sparse-checkout", "set", "--no-cone", "/*", "!facts.rst", "!Makefile")
    for write in (
        lambda: add(workspace, "Host"),
        lambda: workspace.import_records([{"type": "dec", "title": "T", "tags": "topic:x"}]),
        workspace.tidy,
        workspace.upgrade,
    ):
        with pytest.raises(StorageError, match="sparse checkout"):
            write()
    assert "leaves out" in workspace.check()[0].message
    workspace.doctor(fix=True)
    assert not (repo / ".memories/Makefile").exists()
    assert not (repo / ".memories/memory/facts.rst").exists()


@pytest.mark.slow
def test_a_workflow_that_is_not_checked_out_is_not_written_anew(workspace, repo):
    workspace.write_workflow()
    commit()
    git("sparse-checkout", "set", "--cone", ".memories")
    assert not os.path.exists(workspace.write_workflow())


@pytest.mark.slow
def test_a_deleted_file_comes_back_as_the_team_has_it(workspace, root, repo):
    (root / "index.rst").write_text("Ours\n====\n")
    commit()
    (root / "index.rst").unlink()
    workspace.doctor(fix=True)
    assert (root / "index.rst").read_text() == "Ours\n====\n"
    (root / "conf.py").unlink()
    with pytest.raises(InvalidInputError, match="git restore"):
        Workspace.init(root)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="the stand-in for git is a shell script")
def test_the_doctor_names_a_git_and_an_sqlite_that_are_too_old(workspace, tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.30.2.windows.1\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    found = " ".join(faults(workspace))
    assert "git 2.31 or later" in found
    assert "SQLite 3.27 or later" in found

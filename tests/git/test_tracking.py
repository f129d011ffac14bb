"""Files that git ignores, or tracks while they are not in the working tree."""

import os

import pytest

from ai_memory_protocol.git import command, tracking
from support import git


def test_an_ignored_path_is_named_with_its_rule_and_a_tracked_or_excepted_one_is_not(repo):
    (repo / ".gitignore").write_text("memory/\n*.log\n!kept.log\n")
    paths = ["kept.log", ":odd *.log", ".memories/memory/facts.rst", "a.py", "/elsewhere/x.log"]
    assert tracking.ignored(str(repo), [*paths, ".memories/memory/new.rst"]) == [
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

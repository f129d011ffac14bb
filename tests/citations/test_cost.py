"""Slow work is done once, and not under the write lock."""

import subprocess
import sys
import time

import pytest

from ai_memory_protocol.citations import nearby
from ai_memory_protocol.citations.code import Code
from ai_memory_protocol.store import lock
from support import add, commit, git, memory, recalled

PORT = "def port():\n    return int(os.environ.get('PORT', 8080))\n"
HOST = "def host():\n    return 'localhost'\n"
PROBE = """
import sys
from ai_memory_protocol import Workspace
print(*Workspace().recall("port").hits[0].drifted, "tree_sitter" in sys.modules)
"""


@pytest.fixture
def app(workspace, repo, write):
    path = write("src/app.py", PORT + HOST)
    write("lib/other.py", "")
    add(workspace, "Port", cite=["src/app.py::port"])
    commit()
    return path


def settle():
    """Let file times pass the clock's tick, before which no verdict is kept."""
    time.sleep(0.05)


def probe(script=PROBE):
    settle()
    return subprocess.check_output([sys.executable, "-c", script], text=True).strip()


@pytest.mark.slow
def test_a_parser_is_loaded_only_once_for_a_changed_file(app):
    assert probe() == "False"
    app.write_text(PORT.replace("8080", "80"))
    assert [probe(), probe()] == ["src/app.py True", "src/app.py False"]
    app.write_text(PORT + HOST)
    assert probe() == "False"


@pytest.mark.slow
def test_cited_lines_that_only_moved_are_found_without_the_search_for_changed_code(
    workspace, write
):
    app = write("src/app.py", PORT + HOST)
    add(workspace, "Port", cite=["src/app.py:1-2"])
    script = PROBE.replace("tree_sitter", "ai_memory_protocol.citations.code")
    app.write_text(HOST + PORT)
    assert probe(script) == "False"
    app.write_text(HOST + PORT.replace("8080", "80"))
    assert probe(script) == "src/app.py True"


@pytest.mark.slow
def test_code_that_is_gone_is_searched_for_once_and_found_when_it_returns(
    workspace, app, write, monkeypatch
):
    git("rm", "src/app.py")
    commit()
    settle()
    assert len(workspace.stale()) == 1
    write("README.md", "Something else")
    commit()
    with monkeypatch.context() as patch:
        patch.setattr(Code, "_find_in_place", lambda *_: pytest.fail("judged again"))
        assert len(workspace.stale()) == 1
        assert workspace.recall("port").hits[0].drifted
    write("lib/other.py", PORT)
    assert workspace.stale() == []


@pytest.mark.slow
def test_a_partial_clone_flags_without_downloading_the_cited_version(app, repo, tmp_path):
    app.write_text(PORT.replace("8080", "9090") + HOST)
    commit()
    git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "partial"
    git("clone", "--filter=blob:none", repo.as_uri(), clone)
    objects = git("count-objects", "-v", cwd=clone)
    assert "cited code changed" in memory("stale", cwd=clone).stdout
    assert git("count-objects", "-v", cwd=clone) == objects


@pytest.mark.slow
def test_a_damaged_cache_changes_no_verdict(workspace, root, app):
    app.write_text(HOST)
    settle()
    assert len(workspace.stale()) == 1
    (cache,) = (root / "_build").glob("citations*")
    cache.write_bytes(b"junk" * 999)
    assert len(workspace.stale()) == len(workspace.stale()) == 1
    assert cache.read_bytes().startswith(b"SQLite")


@pytest.mark.slow
def test_code_is_read_while_another_writer_can_take_the_lock(workspace, app, monkeypatch):
    calls, read = [], Code.__init__

    def init(self, project):
        with lock.locked(workspace.root, patience=1):
            calls.append(read(self, project))

    monkeypatch.setattr(Code, "__init__", init)
    add(workspace, "Host", cite=["src/app.py::host"])
    workspace.update("FACT_host", cite=["src/app.py:1"])
    workspace.verify("FACT_host")
    assert len(calls) == 3


@pytest.mark.slow
def test_the_memories_of_a_file_come_nearest_first(workspace, app):
    for title, cite in (("Top", "**/*.py"), ("Folder", "src"), ("File", "src/app.py")):
        add(workspace, title, cite=[cite])
    add(workspace, "Host", cite=["src/app.py:3-4"])
    add(workspace, "Named", body="In src/app.py")
    add(workspace, "Other", cite=["lib"])
    workspace.deprecate(add(workspace, "Ended", cite=["src/app.py"]))
    app.write_text("\n" * 10 + PORT + HOST)

    def titles(lines):
        found = workspace._storage.read(lambda view: nearby.memories_at(view, str(app), lines))
        return [each.title for each in found]

    assert titles((14, 14)) == ["Host", "Port", "File", "Named", "Folder", "Top"]
    assert titles((11, 11))[:2] == ["Port", "Host"]
    assert "FACT_port" in recalled(workspace, files=["src/app.py:1-3"])


@pytest.mark.slow
def test_an_edit_is_blamed_only_for_what_it_broke(workspace, app):
    add(workspace, "Host", cite=["src/app.py::host"])
    app.write_text(PORT.replace("8080", "80") + HOST)
    commit()
    git("rm", "-r", "src")

    def doubted(path, **options):
        hits = workspace._storage.read(lambda view: nearby.doubted_by(view, [path], **options))
        return [hit.memory.title for hit in hits]

    assert doubted("src") == ["Port", "Host"]
    assert doubted("src/app.py", since="HEAD") == ["Host"]
    assert doubted("lib/other.py") == []

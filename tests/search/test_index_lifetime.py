"""The index when a caller is in a hurry, and when its file cannot be deleted."""

import os
import sqlite3
from contextlib import closing

import pytest

from ai_memory_protocol.search import detached, index, tables
from ai_memory_protocol.search.index import Index, StillBuildingError
from ai_memory_protocol.search.indexing import sync, writer
from support import add, recalled

FILES = 6


@pytest.fixture
def hurried(root, monkeypatch):
    """A hook's index of a workspace that counts as large, and takes one new file in a step."""
    monkeypatch.setattr(index, "_SMALL_BYTES", 0)
    monkeypatch.setattr(index, "_HURRIED_SECONDS", 600)
    monkeypatch.setattr(sync, "STEP_BYTES", 0)
    for number in range(FILES):
        link = f"   :supersedes: M{number + 1}\n" if number == 0 else ""
        (root / f"memory/z{number}.rst").write_text(f".. fact:: Quokka\n   :id: M{number}\n{link}")
    with closing(Index(str(root), patience=1)) as opened:
        yield opened


def stored_count(root):
    with closing(sqlite3.connect(root / index.FILE)) as db:
        if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return 0
        return db.execute("SELECT count(*) FROM memories").fetchone()[0]


def test_a_hurried_read_that_is_stopped_keeps_its_steps(hurried, workspace, root, monkeypatch):
    reread = writer.Writer.reread

    def stop_at_the_fourth(self, layer, schema, name, *rest):
        if name == "memory/z3.rst":
            raise KeyboardInterrupt
        return reread(self, layer, schema, name, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(writer.Writer, "reread", stop_at_the_fourth)
        with pytest.raises(KeyboardInterrupt):
            hurried.read(lambda catalog: catalog.count)
    assert stored_count(root) == 3
    assert hurried.read(lambda catalog: catalog.count) == FILES
    assert sorted(recalled(workspace, "quokka")) == ["M0", "M2", "M3", "M4", "M5"]


def test_a_hurried_read_leaves_a_long_build_to_the_background(hurried, root, monkeypatch):
    monkeypatch.setattr(index, "_HURRIED_SECONDS", -1)
    with pytest.raises(StillBuildingError):
        hurried.read(lambda catalog: catalog.count)
    assert detached._started[-1].wait() == 0
    assert stored_count(root) == FILES
    assert hurried.read(lambda catalog: catalog.count) == FILES


def test_a_command_waits_for_a_long_build(hurried, workspace, monkeypatch):
    monkeypatch.setattr(index, "_HURRIED_SECONDS", -1)
    assert len(workspace.ids()) == FILES


def test_an_outdated_index_that_is_open_elsewhere_is_made_again_in_place(
    workspace, root, monkeypatch
):
    def refuse_as_windows_does(path):
        raise PermissionError(13, "The file is being used by another process", path)

    added = add(workspace, "Quokka")
    with closing(sqlite3.connect(root / index.FILE, isolation_level=None)) as elsewhere:
        tables.set_meta(elsewhere, signature="earlier")
        if os.name != "nt":
            monkeypatch.setattr(os, "remove", refuse_as_windows_does)
        assert recalled(workspace, "quokka") == [added]
        signature = elsewhere.execute("SELECT value FROM meta WHERE name = 'signature'")
        assert signature.fetchall() == [(tables.SIGNATURE,)]

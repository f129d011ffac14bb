"""What differs on Windows. Its behaviour is put on here, so that these run on every system."""

import os
from types import SimpleNamespace

import pytest

from ai_memory_protocol import textfile
from ai_memory_protocol.store import scan
from support import add

SECOND = 10**9


@pytest.mark.parametrize(("created", "modified"), [(1, 99), (99, 1)], ids=["edited", "copied"])
def test_a_file_that_just_changed_is_not_settled_where_ctime_is_creation(
    monkeypatch, created, modified
):
    monkeypatch.setattr(scan, "_CTIME_IS_CREATION", True)
    status = SimpleNamespace(
        st_ctime_ns=created * SECOND + 1, st_mtime_ns=modified * SECOND + 1, st_size=5
    )
    stamp = scan.stamp(status)
    assert scan.changed_ns(stamp) == 99 * SECOND + 1
    assert not scan.is_settled(stamp, 99 * SECOND + 2)
    assert scan.is_settled(stamp, 100 * SECOND)


@pytest.fixture
def scanner(monkeypatch):
    """Have each rename refused at the first try, as when a virus scanner is reading the file."""
    replace, refused = os.replace, set()

    def refuse_once(source, target):
        if (source, target) not in refused:
            refused.add((source, target))
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(textfile, "_RENAME_RETRIES", 50)
    monkeypatch.setattr(os, "replace", refuse_once)


def test_a_write_outlasts_a_refused_rename(workspace, scanner):
    added = add(workspace, "Kept")
    assert workspace.get(added).title == "Kept"


def test_a_settings_file_outlasts_a_refused_rename(project, scanner):
    textfile.replace_file("settings.json", b"{}")
    assert (project / "settings.json").read_bytes() == b"{}"

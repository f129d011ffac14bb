"""A workspace is a few small files, and the one that is our code can be repaired."""

import re
import shutil

import pytest

from ai_memory_protocol import Workspace
from ai_memory_protocol.sphinx import released
from support import DATA, git, memory, snapshot, sphinx_build

SHIM = "_ext/memory_workspace.py"


def test_a_new_workspace_commits_under_25_kb_and_no_javascript(repo):
    names = git("ls-files").split()
    assert sum((repo / name).stat().st_size for name in names) < 25_000
    assert [name for name in names if name.endswith((".js", ".css", ".html"))] == []
    assert not re.search(
        r"(?m)^\s*(from|import) sphinx_needs", (repo / ".memories" / SHIM).read_text()
    )


@pytest.mark.slow
@pytest.mark.parametrize("command", [["upgrade"], ["doctor", "--fix"]])
def test_a_damaged_shim_is_repaired_and_its_text_kept(root, command):
    whole = (root / SHIM).read_bytes()
    (root / SHIM).write_bytes(whole + b"raise RuntimeError\n")
    memory(*command)
    assert (root / SHIM).read_bytes() == whole
    assert (root / "_ext/kept/memory_workspace.py").read_bytes().endswith(b"RuntimeError\n")


def test_a_later_releases_shim_and_other_line_endings_are_left_alone(workspace, root):
    whole = (root / SHIM).read_bytes()
    for data in (whole.replace(b"\n", b"\r\n"), whole.replace(b"VERSION = ", b"VERSION = 9")):
        (root / SHIM).write_bytes(data)
        assert workspace.upgrade().changes == {}


@pytest.fixture
def with_copied_site(project):
    """Format 1 with one file of its site as released, one edited, and an extension of its own."""
    root = shutil.copytree(DATA / "format-1", project / ".memories")
    (site := root / "_ext/memory_workspace/site").mkdir(parents=True)
    (site / "__init__.py").write_text(
        '"""The HTML site: cards, dashboards, search and graphs."""\n'
    )
    (site.parent / "__init__.py").write_text("def setup(app:\n")
    (root / "_ext/ours.py").write_text("# The team's own.\n")
    assert released.is_unedited(
        "_ext/memory_workspace/site/__init__.py", (site / "__init__.py").read_bytes()
    )
    return root


@pytest.mark.slow
def test_the_upgrade_deletes_our_copy_of_the_site_and_keeps_the_teams_edits(with_copied_site):
    root = with_copied_site
    with (root / "memory/dashboards.rst").open("a") as dashboards:
        dashboards.write("\nOur own words.\n")
    before = snapshot(root)
    assert "Would keep your memory/dashboards.rst" in memory("upgrade", "--dry-run").stdout
    assert snapshot(root) == before
    said = memory("upgrade").stdout
    assert "Kept your version of _ext/memory_workspace/__init__.py as _ext/kept/" in said
    assert sorted(name for name in snapshot(root) if name.startswith("_ext")) == [
        "_ext/kept/memory_workspace/__init__.py",
        SHIM,
        "_ext/ours.py",
    ]
    assert snapshot(root)["memory/dashboards.rst"] == before["memory/dashboards.rst"]
    sphinx_build(root, "html")


@pytest.mark.slow
def test_the_doctor_repairs_a_damaged_copy_without_changing_the_format(with_copied_site):
    assert "missing or damaged" in memory("doctor", code=1).stdout
    memory("doctor", "--fix")
    assert "memory_format = 1" in (with_copied_site / "conf.py").read_text()
    sphinx_build(with_copied_site, "html")


@pytest.mark.slow
def test_fields_that_a_team_builds_its_own_way_are_upgraded_too(project):
    root = shutil.copytree(DATA / "format-1", project / ".memories")
    conf = (root / "conf.py").read_text().replace("needs_fields = {", "OURS = {")
    (root / "conf.py").write_text(
        conf.replace("needs_links = {", "needs_fields = OURS\nneeds_links = {")
    )
    with Workspace(root) as workspace:
        workspace.upgrade()
        workspace.resolve(workspace.list(type="risk")[0].id, "Done.")
        assert workspace.rebuild() == []

"""Memories beside a team's own Sphinx-Needs project, set up as the guide says."""

import json
import re

import pytest

from ai_memory_protocol import NotFoundError
from support import TOP, add, commit, git, memory, recalled, sphinx_build

GUIDE = (TOP / "docs/sphinx-needs.md").read_text("utf-8")
OUR_SETTINGS, THEIR_SETTINGS = re.findall(r"(?ms)^```python\n(.*?)^```", GUIDE)
THEIR_CONF = """
extensions = ["sphinx_needs"]
needs_build_json = True
needs_types = [{"directive": "req", "title": "Requirement", "prefix": "REQ_"}]
needs_fields = {"asil": {"schema": {"type": "string"}, "default": ""}}
"""
SPEC = "Spec\n====\n\n.. req:: Brakes hold\n   :id: REQ_1\n   :status: approved\n   :asil: D\n"


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


@pytest.fixture
def exported(root, project):
    append(root / "conf.py", OUR_SETTINGS)
    need = {"id": "REQ_1", "type": "req", "title": "Brakes hold", "docname": "spec"}
    (path := project / "docs/_build/html/needs.json").parent.mkdir(parents=True)
    versions = {"1": {"needs": {"REQ_1": need}}}
    path.write_text(json.dumps({"current_version": "1", "versions": versions}))
    return path


def test_a_link_to_a_need_works_in_every_command(exported, workspace):
    name = add(workspace, "Two circuits", links={"depends": "req_1"})
    assert workspace.get(name).links == {"depends": ("REQ_1",)}
    assert workspace.check() == []
    need = workspace.get("req_1")
    assert need.backlinks == {"depends": (name,)}
    assert need.field("url") == "https://docs.example.com/spec.html#REQ_1"
    assert "# REQ_1: Brakes hold" in memory("get", "REQ_1").stdout
    assert [hit.memory.id for hit in workspace.related(name)] == [name, "REQ_1"]
    assert [hit.memory.id for hit in workspace.related("REQ_1")] == ["REQ_1", name]
    assert recalled(workspace, "REQ_1") == [name]
    with pytest.raises(NotFoundError):
        workspace.update(name, add_links={"relates": "REQ_2"})
    exported.write_text(exported.read_text().replace("REQ_1", "REQ_3"))
    assert [problem.kind for problem in workspace.check()] == ["broken_link"]


@pytest.mark.parametrize("diffs", [True, False])
def test_a_need_that_names_a_deleted_file_is_marked(repo, exported, workspace, diffs):
    exported.write_text(exported.read_text().replace("Brakes hold", "See src/brakes.py"))
    add(workspace, "Two circuits", links={"depends": "REQ_1"})
    (repo / "src").mkdir()
    (repo / "src/brakes.py").write_text("HOLD = True\n")
    commit()
    git("rm", "src/brakes.py")
    assert workspace.inspect("REQ_1", diffs=diffs).hit.drifted == ("src/brakes.py",)


def test_where_the_needs_cannot_be_read_the_verdict_is_left_to_sphinx(exported, workspace):
    exported.unlink()
    written = workspace.add("dec", "Two", tags="x", body="Why.", links={"depends": "REQ_2"})
    assert [problem.kind for problem in written.warnings] == ["sphinx_only"]
    assert [problem.kind for problem in workspace.check()] == ["sphinx_only"]


@pytest.mark.slow
def test_both_projects_build_and_link_to_each_other(workspace, root, project):
    (docs := project / "docs").mkdir()
    (docs / "conf.py").write_text(THEIR_CONF)
    (docs / "index.rst").write_text(SPEC)
    sphinx_build(docs, "html")
    append(root / "conf.py", OUR_SETTINGS)
    add(workspace, "Two circuits", "dec", id="DEC_circuits", links={"depends": "REQ_1"})
    sphinx_build(root, "html")
    page = (root / "_build/html/id/DEC_circuits.html").read_text("utf-8")
    assert "https://docs.example.com/index.html#REQ_1" in page
    append(docs / "conf.py", THEIR_SETTINGS)
    append(docs / "index.rst", "   :links: DEC_circuits\n\n.. needtable::\n   :types: dec\n")
    sphinx_build(docs, "html")
    page = (docs / "_build/html/index.html").read_text("utf-8")
    assert "Two circuits" in page
    assert "https://memory.example.com/memory/decisions.html#DEC_circuits" in page

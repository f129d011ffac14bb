import os

import pytest
import yaml

from support import SCRIPTS, add, commit, git, memory, memory_json, run


@pytest.fixture
def branch(repo, workspace):
    """A branch that breaks an enforced rule, and edits around a quoted line."""
    (app := repo / "app.py").write_text("def a():\n    return 1\n\n\ndef b():\n    return 2\n")
    add(workspace, "Log", id="PREF_log", on_code="print", enforce=True)
    add(workspace, "Typed", id="PREF_typed", cite=["**/*.py"])
    add(workspace, "One", id="FACT_one", cite=["app.py::a"], quote=["return 1"])
    add(workspace, "Two", id="FACT_two", cite=["app.py::b"])
    commit()
    git("switch", "-c", "work")
    app.write_text(app.read_text().replace("    return 1", "    print('@x')\n    return 1"))
    commit()


@pytest.mark.slow
def test_a_reviewer_sees_the_rules_broken_and_the_memories_about_the_change(branch):
    found = memory_json("diff", "main")
    assert [(r["id"], r["matches"]) for r in found["broken"]] == [
        ("PREF_log", ["app.py:2: print('@x')"])
    ]
    assert [record["id"] for record in found["relevant"]] == ["PREF_typed", "FACT_one"]
    text = memory("diff", "main", "--format", "markdown").stdout
    assert "### Rules broken (1)" in text
    assert "  - app.py:2: print('\\@x')\n  - enforced" in text


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="the workflow runs on Linux")
def test_the_workflow_fails_on_a_broken_rule_and_says_when_it_checks_nothing(
    branch, workspace, tmp_path
):
    with open(workspace.write_workflow(), encoding="utf-8") as file:
        steps = yaml.safe_load(file)["jobs"]["memory"]["steps"]
    scripts = {step["name"]: step["run"] for step in steps if "run" in step}
    git("update-ref", "refs/remotes/origin/main", "main")
    env = {
        "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "DEFAULT_BRANCH": "main",
    }
    for base in (git("rev-parse", "main"), "0" * 40):
        said = run("bash", "-ec", scripts["Check"], env={**env, "BASE": base}, code=1).stdout
        assert "::error file=app.py,line=2" in said
    said = run("bash", "-ec", scripts["Say what is not checked"], env=env).stdout
    assert said.startswith("::warning")
    assert "Rules and drift are not checked" in (tmp_path / "summary").read_text()


@pytest.mark.slow
def test_a_rename_is_one_change_and_no_new_supersession(repo, workspace):
    old = add(workspace, "Old")
    add(workspace, "New", links={"supersedes": old})
    commit()
    workspace.rename(old, "FACT_older")
    found = workspace.diff("HEAD")
    assert (found.added, found.removed, found.superseded) == ([], [], [])
    assert found.changed[0][1]["id"] == (old, "FACT_older")

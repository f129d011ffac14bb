import os

import pytest
import yaml

from support import SCRIPTS, add, commit, git, memory, memory_json, recalled, run


def as_of(day, author):
    stamp = f"{day}T12:00:00"
    return {"GIT_AUTHOR_DATE": stamp, "GIT_COMMITTER_DATE": stamp, "GIT_AUTHOR_NAME": author}


@pytest.mark.slow
def test_history_follows_a_memory_through_a_merge_and_a_tidy(workspace, repo):
    git("switch", "-c", "work")
    port = add(workspace, "Port")
    commit(env=as_of("2090-01-01", "Author"))
    git("switch", "main")
    git("merge", "--no-ff", "--no-edit", "work")
    memory("tidy")
    commit()
    workspace.update(port, fields={"owner": "ops"})
    commit(env=as_of("2090-02-01", "Editor"))
    workspace.update(port, title="Gateway port")
    events = memory_json("history", port.lower())
    assert [(e["action"], e["author"], e["date"][:10]) for e in events] == [
        ("added", "Author", "2090-01-01"),
        ("changed", "Editor", "2090-02-01"),
        ("changed", "", ""),
    ]
    assert events[1]["changes"] == {"owner": {"before": "", "after": "ops"}}
    assert "uncommitted: changed\n  title: Port → Gateway port\n" in memory("history", port).stdout


@pytest.mark.slow
def test_as_of_takes_a_date_or_a_revision(workspace, repo):
    port = add(workspace, "Port", body="It is 8080.")
    first = commit(env=as_of("2090-01-01", "Author"))
    workspace.update(port, body="It is 9090.")
    commit(env=as_of("2090-02-01", "Author"))
    for when in ("2090-01-01", "2090-01-31", first, "HEAD~1"):
        assert workspace.get(port, as_of=when).body == "It is 8080."
        assert recalled(workspace, "8080", as_of=when) == [port]
    assert "later date" in memory("get", port, "--as-of", "2001-01-01", code=1).stderr
    assert "neither" in memory("recall", "--as-of=--output=x", code=1).stderr


@pytest.mark.slow
def test_diff_lists_each_kind_of_change(workspace, repo):
    (code := repo / "app.py").write_text("a = 1\nb = 2\n")
    edited, old = add(workspace, "Edited"), add(workspace, "Old")
    touched = add(workspace, "Touched", cite=["app.py:1"])
    add(workspace, "Untouched", cite=["app.py:2"])
    commit()
    git("switch", "-c", "work")
    new = add(workspace, "New <b>@team</b>")
    workspace.deprecate(old, by=new)
    workspace.update(edited, status="review")
    code.write_text("a = 0\nb = 2\n")
    found = {
        kind: [m["id"] for m in listed] for kind, listed in memory_json("diff", "main").items()
    }
    assert found == {
        "added": [new],
        "changed": [edited],
        "deprecated": [old],
        "removed": [],
        "touched": [touched],
        "broken": [],
        "relevant": [],
    }
    assert "status: promoted → review" in memory("diff", "main").stdout
    assert r"New \<b\>\@team" in memory("diff", "main", "--format", "markdown").stdout


@pytest.mark.slow
@pytest.mark.parametrize("command", ["history FACT_port", "diff main", "recall --as-of HEAD"])
def test_without_git_or_a_commit_a_command_says_what_it_needs(workspace, command):
    add(workspace, "Port")
    assert "git init" in memory(*command.split(), code=1).stderr
    git("init")
    assert "needs a commit" in memory(*command.split(), code=1).stderr


@pytest.mark.skipif(os.name == "nt", reason="the workflow runs on Linux")
@pytest.mark.slow
def test_the_written_workflow_gates_and_summarises(workspace, repo, tmp_path):
    memory("init", ".memories", "--ci")
    job = yaml.safe_load((repo / ".github/workflows/memory.yml").read_text())["jobs"]["memory"]
    steps = {step["name"]: step["run"] for step in job["steps"] if "run" in step}
    env = job["env"] | {"BASE": "main", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    env["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    add(workspace, "No body", body="")
    run("bash", "-ec", steps["Summarise the change"], env=env)
    assert "FACT_no_body" in (tmp_path / "summary").read_text()
    assert "::error file=" in run("bash", "-ec", steps["Check"], env=env, code=1).stdout
    assert "empty_body" in run("bash", "-ec", steps["Gate"], env=env, code=1).stderr

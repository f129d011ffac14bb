"""Short runs of the trials in ``benchmarks/safety.py``, and the cases around them."""

import json
import os
import shutil
import threading

import pytest

from ai_memory_protocol import Workspace
from ai_memory_protocol.model import limits
from ai_memory_protocol.model.draft import Change
from benchmarks import crashes, writers
from support import DATA, SCRIPTS, add, recalled, run, snapshot


@pytest.mark.slow
def test_writers_readers_a_build_and_a_person_lose_nothing(project):
    counts, faults = writers.run(project, writers=4, each=8)
    assert faults == []
    assert all(counts.values())


@pytest.mark.parametrize("fate", ["kill", "full"])
@pytest.mark.parametrize("name", ["deprecate --by", "prune", "tidy", "import"])
@pytest.mark.slow
def test_a_failed_write_is_wholly_before_or_wholly_after(project, name, fate):
    outcomes = crashes.sweep(crashes.prepare(project), crashes.COMMANDS[name], fate, stride=5)
    assert {"before"} <= set(outcomes) <= {"before", "after", "ended first"}
    assert outcomes["after"] or fate == "full"


def test_a_save_during_a_write_is_kept(workspace, root):
    port, facts, saves = add(workspace, "Port"), root / "memory/facts.rst", ["\n.. A remark.\n"]

    def work(edit):
        edit.change(port, Change(status="review"))
        while saves:
            facts.write_text(facts.read_text() + saves.pop())

    workspace._write(work)
    assert workspace.get(port).status == "review"
    assert facts.read_text().endswith(".. A remark.\n")


@pytest.mark.slow
def test_a_save_after_a_crash_is_kept_and_the_write_undone(project):
    before = crashes.prepare(project)
    old = snapshot(before)
    for step in range(1, 99):
        root = crashes.attempt(before, crashes.COMMANDS["deprecate --by"], "kill", step)[1]
        if snapshot(root) != old:
            break
    edited = old["memory/risks.rst"] + b"\n.. Saved after the crash.\n"
    (root / "memory/risks.rst").write_bytes(edited)
    crashes.state(root)
    assert snapshot(root) == old | {"memory/risks.rst": edited}


def test_a_plan_that_came_with_a_clone_is_not_carried_out(workspace, root):
    (root / ".state/0.next").write_text("planted")
    (root / ".state/plan.json").write_text(json.dumps([1, {"planted.py": ""}]))
    assert workspace.list() == []
    assert not (root / "planted.py").exists()


@pytest.mark.skipif(os.name == "nt", reason="folders have no write bit")
@pytest.mark.parametrize("locked", ["everything", "a stale index", "memory"])
def test_a_read_only_checkout_is_recalled_from_and_refuses_writes(workspace, root, project, locked):
    # Root may write anywhere until it gives that power up.
    as_user = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []
    if as_user and not shutil.which("setpriv"):
        pytest.skip("root cannot give up its powers without setpriv")
    add(workspace, "Port")
    left_out = ("_build", ".state") if locked == "everything" else ()
    copy = shutil.copytree(root, project / "copy", ignore=shutil.ignore_patterns(*left_out))
    for path in [copy / "memory"] if locked == "memory" else [copy, *copy.rglob("*")]:
        path.chmod(0o555)
    command = (*as_user, SCRIPTS / "memory", "--dir", copy)
    assert "FACT_port" in run(*command, "recall", "port").stdout
    assert "Cannot write" in run(*command, "update", "FACT_port", "--owner", "x", code=1).stderr
    assert snapshot(copy) == snapshot(root)


def test_a_file_over_the_limit_is_named_and_hides_nothing(workspace, root):
    port = add(workspace, "Port")
    with (root / "memory/huge.rst").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert recalled(workspace, "port") == [port]
    assert "over the limit" in str(*workspace.check())


def test_a_workspace_of_format_1_opens_whole(project):
    with Workspace(shutil.copytree(DATA / "format-1", project / "stored")) as workspace:
        expected = json.loads((DATA / "format-1.json").read_bytes())
        found = {memory.id: memory.to_record() for memory in workspace.list(all=True)}
        assert found.keys() == expected.keys()
        assert all(found[key].items() >= record.items() for key, record in expected.items())
        add(workspace, "Written by this version")
        # The stored copy leaves out the site's extension, which init puts back.
        Workspace.init(workspace.root).close()
        assert workspace.rebuild() == []


@pytest.mark.skipif(os.name == "nt", reason="Windows does not replace a file that is open")
def test_text_appended_through_a_handle_from_before_a_write_is_put_back(workspace, root):
    port, facts = add(workspace, "Port"), root / "memory/facts.rst"
    with facts.open("a") as early:
        workspace.update(port, status="review")
        early.write("\n.. A late remark.\n")
    for title in "ab":
        add(workspace, title)
    assert facts.read_text().count("A late remark.") == 1


def test_a_file_that_an_editor_has_just_emptied_is_waited_for(workspace, root):
    port, facts = add(workspace, "Port"), root / "memory/facts.rst"
    text = facts.read_bytes()
    with facts.open("wb", buffering=0) as editor:

        def save():
            editor.write(text)
            editor.close()  # Windows replaces no file that is open.

        (saving := threading.Timer(0.2, save)).start()
        new = add(workspace, "New")
        saving.join()
    assert [memory.id for memory in workspace.list()] == [port, new]

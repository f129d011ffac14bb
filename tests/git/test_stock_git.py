"""Edits merged with no driver, and git moving while we write."""

import subprocess
import sys

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from benchmarks import sequences, stock_merges
from support import TOP, add, commit, git, memory, needs_git, run, snapshot

FACTS = ".memories/memory/facts.rst"


@pytest.mark.slow
@needs_git
@pytest.mark.parametrize("seed", [*range(12), 343])
def test_seeded_merges_of_edits_are_never_wrong(project, seed):
    assert stock_merges.run_trial(project, seed)[1] == []


@pytest.mark.skipif(sys.platform == "win32", reason="a killed process is told by its signal")
@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(6), 134, 149, 168, 221, 989])
def test_seeded_sequences_of_kills_and_git_operations_lose_nothing(project, seed):
    violation, log = sequences.run_trial(project, seed)
    assert violation == "", log


def diverge(theirs, ours):
    """Commit one change on a branch and another on main, and return how their merge went."""
    commit()
    git("switch", "-c", "work")
    theirs()
    commit()
    git("switch", "main")
    ours()
    commit()
    return run("git", "merge", "--no-edit", "work", code=None).returncode


@pytest.mark.slow
def test_two_edits_of_one_memory_conflict_and_are_resolved_by_field(workspace, repo):
    port = add(workspace, "Port")

    def ours():
        workspace.update(port, fields={"confidence": "low"})
        add(workspace, "Another")

    assert diverge(lambda: workspace.update(port, fields={"owner": "ops"}), ours) == 1
    assert "memory git resolve" in memory("list").stderr
    assert "Resolved and staged memory/facts.rst" in memory("git", "resolve").stdout
    git("commit", "--no-edit")
    assert workspace.get(port).fields.items() >= {"owner": "ops", "confidence": "low"}.items()
    assert workspace.get("FACT_another").field("owner") == ""
    assert workspace.check() == []


@pytest.mark.slow
@pytest.mark.parametrize("other", ["FACT_one", "FACT_two"])
def test_equal_edits_and_edits_of_different_memories_merge_cleanly(workspace, repo, other):
    one, _ = add(workspace, "One"), add(workspace, "Two")
    change = {"body": "New.", "title": "Changed", "fields": {"owner": "ops"}}
    assert (
        diverge(lambda: workspace.update(one, **change), lambda: workspace.update(other, **change))
        == 0
    )
    assert {workspace.get(each).field("owner") for each in (one, other)} == {"ops"}


@pytest.mark.slow
def test_a_true_conflict_needs_a_choice_and_a_hand_edit_is_never_overwritten(workspace, repo):
    port = add(workspace, "Port")
    theirs, ours = {"owner": "ops", "source": "wiki"}, {"owner": "dev", "scope": "api"}
    diverge(
        lambda: workspace.update(port, fields=theirs), lambda: workspace.update(port, fields=ours)
    )
    assert "--ours or --theirs" in memory("git", "resolve", code=1).stdout
    conflicted = (repo / FACTS).read_text()
    (repo / FACTS).write_text(conflicted + "\n.. My remark.\n")
    assert "edited since" in memory("git", "resolve", "--theirs", code=1).stdout
    (repo / FACTS).write_text(conflicted)
    memory("git", "resolve", "--theirs")
    assert workspace.get(port).fields.items() >= (ours | theirs).items()


@pytest.mark.slow
def test_an_edit_follows_its_memory_after_tidy_moved_it(workspace, repo):
    add(workspace, "On main")
    commit()
    git("switch", "-c", "work")
    port = add(workspace, "Port")
    commit()
    git("switch", "main")
    git("merge", "work")
    workspace.tidy()
    commit()
    git("switch", "work")
    workspace.update(port, fields={"owner": "ops"})
    later = add(workspace, "Later")
    commit()
    git("switch", "main")
    git("merge", "work", code=1)
    memory("git", "resolve")
    git("commit", "--no-edit")
    assert sorted(workspace.ids()) == [later, "FACT_on_main", port]
    assert (workspace.get(port).file, workspace.get(port).field("owner")) == (
        "memory/facts.rst",
        "ops",
    )


@pytest.mark.slow
def test_an_edit_follows_its_memory_into_a_file_that_is_in_conflict_too(workspace, repo):
    first = add(workspace, "On main")
    commit()
    git("switch", "-c", "work")
    port = add(workspace, "Port")
    commit()
    git("switch", "main")
    git("merge", "work")
    workspace.tidy()
    workspace.update(first, fields={"owner": "main"})
    commit()
    git("switch", "work")
    workspace.update(first, fields={"owner": "work"})
    workspace.update(port, fields={"owner": "ops"})
    commit()
    git("switch", "main")
    git("merge", "work", code=1)
    assert "memory/facts.rst; resolve that first" in memory("git", "resolve", code=1).stdout
    memory("git", "resolve", "--theirs")
    git("commit", "--no-edit")
    assert [workspace.get(name).field("owner") for name in (first, port)] == ["work", "ops"]
    assert git("status", "--porcelain") == ""


@pytest.mark.slow
def test_check_catches_a_hand_edit_that_git_put_on_another_memory(workspace, repo):
    add(workspace, "Port")
    base = (repo / FACTS).read_text()
    entry = base[base.index(".. fact") :]
    owned = base.replace("\n\n   Some", "\n   :owner: ops\n\n   Some")
    reworded = base.replace("high", "low").replace("Some detail.", "New words.")
    grown = f"{reworded}\n{entry.replace('Port', 'Host').replace('port', 'host')}"
    assert (
        diverge(lambda: (repo / FACTS).write_text(owned), lambda: (repo / FACTS).write_text(grown))
        == 0
    )
    assert workspace.get("FACT_host").field("owner") == "ops"
    commit("Later work")
    said = memory("check", code=1).stdout
    assert "wrong_merge: FACT_port" in said
    assert "wrong_merge: FACT_host" in said
    workspace.update("FACT_port", fields={"owner": "ops"})
    workspace.update("FACT_host", fields={"owner": ""})
    memory("check")


@pytest.mark.slow
def test_check_catches_a_merge_that_dropped_a_memory(workspace, repo):
    diverge(lambda: add(workspace, "Theirs"), lambda: add(workspace, "Ours"))
    git("rm", workspace.root + "/" + workspace.get("FACT_theirs").file)
    git("commit", "--amend", "--no-edit")
    assert "FACT_theirs: the merge" in memory("check", code=1).stdout


def kill(step, *command):
    doomed = [sys.executable, TOP / "benchmarks/doomed.py", "kill-at-rename", str(step)]
    assert subprocess.run([*doomed, *command], capture_output=True, check=False).returncode


@pytest.mark.slow
@pytest.mark.parametrize("move", [("reset", "--hard"), ("stash",), ("checkout", "--", FACTS)])
@pytest.mark.parametrize("step", [3, 4])
def test_a_killed_tidy_loses_nothing_when_git_puts_files_back(workspace, repo, move, step):
    for branch in ("one", "two"):
        git("switch", "-c", branch)
        add(workspace, branch)
        commit()
    git("switch", "-C", "main")
    kill(step, "tidy")
    git(*move)
    assert sorted(workspace.ids()) == ["FACT_one", "FACT_two"]


@pytest.mark.slow
def test_a_killed_update_does_not_land_on_another_branch(workspace, repo):
    port = add(workspace, "Port")
    commit()
    git("switch", "-c", "work")
    kill(2, "update", port, "--owner", "ops")
    git("switch", "main")
    assert workspace.get(port).field("owner") == ""
    assert git("status", "--porcelain") == ""


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["--continue", "--abort"])
@pytest.mark.parametrize("order", [("conflict", "memory"), ("memory", "conflict")])
def test_a_memory_added_during_a_rebase_survives_either_ending(workspace, repo, order, ending):
    git("switch", "-c", "work")
    for step in order:
        if step == "memory":
            add(workspace, "Earlier")
        else:
            (repo / "app.py").write_text("work\n")
        commit()
    git("switch", "main")
    (repo / "app.py").write_text("main\n")
    commit()
    git("switch", "work")
    git("rebase", "main", code=1)
    add(workspace, "During")
    with pytest.raises(InvalidInputError, match="A rebase is in progress"):
        workspace.tidy()
    git("add", "app.py")
    git("-c", "core.editor=true", "rebase", ending)
    assert sorted(workspace.ids()) == ["FACT_during", "FACT_earlier"]


@pytest.mark.slow
def test_an_edit_during_a_merge_warns_that_aborting_can_discard_it(workspace, repo):
    port = add(workspace, "Port")
    diverge(lambda: (repo / "a").write_text("1"), lambda: (repo / "a").write_text("2"))
    assert "a merge is in progress" in memory("update", port, "--owner", "ops").stderr


@pytest.mark.slow
def test_gits_own_reason_is_given_when_it_refuses_the_repository(workspace, repo):
    port = add(workspace, "Port")
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "safe.directory" in memory("history", port, code=1, env=env).stderr


@pytest.mark.slow
def test_history_is_read_whatever_encoding_git_is_set_to(workspace, repo):
    port = add(workspace, "Port")
    git("config", "user.name", "José")
    commit("Café")
    git("config", "i18n.logOutputEncoding", "ISO-8859-1")
    assert (workspace.history(port)[0].author, workspace.history(port)[0].subject) == (
        "José",
        "Café",
    )


def test_a_slow_reader_does_not_hold_up_a_writer(workspace, root):
    add(workspace, "First")
    before = snapshot(root)

    def slow_read(transaction):
        with Workspace(root) as other:
            assert other.get(add(other, "Second")).title == "Second"
        return transaction.catalog.ids()

    assert workspace._storage.read(slow_read) == ["FACT_first"]
    assert snapshot(root) != before
    assert sorted(workspace.ids()) == ["FACT_first", "FACT_second"]


@pytest.mark.parametrize("size", [8, 32])
@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_longer_conflict_markers_are_read_and_resolved(workspace, repo, size, style):
    (repo / ".gitattributes").write_text(f"*.rst conflict-marker-size={size}\n")
    git("config", "merge.conflictStyle", style)
    port = add(workspace, "Port")
    diverge(
        lambda: workspace.update(port, fields={"owner": "ops"}),
        lambda: workspace.update(port, fields={"confidence": "low"}),
    )
    assert "<" * size in (repo / FACTS).read_text()
    listed = workspace.list()
    assert [(each.id, each.field("confidence")) for each in listed] == [(port, "low")]
    assert [each.kind for each in listed.warnings] == ["merge_conflict"]
    assert [each.obstacle for each in workspace.resolve_conflicts()] == [""]
    assert workspace.get(port).fields.items() >= {"owner": "ops", "confidence": "low"}.items()


def test_sides_that_merged_each_other_differently_need_a_choice(workspace, repo):
    port = add(workspace, "Port")
    diverge(
        lambda: workspace.update(port, fields={"owner": "ops"}),
        lambda: workspace.update(port, fields={"owner": "dev"}),
    )
    workspace.resolve_conflicts(ours=True)
    git("commit", "--no-edit")
    git("switch", "work")
    git("merge", "--no-edit", "-s", "ours", "main~")
    run("git", "merge", "main", code=1)
    assert "<<<<<<<<<" in run("git", "show", f":1:{FACTS}").stdout
    assert "choose with --ours" in workspace.resolve_conflicts()[0].obstacle
    assert [each.obstacle for each in workspace.resolve_conflicts(theirs=True)] == [""]
    assert [each.field("owner") for each in workspace.list()] == ["dev"]
    assert "<<<" not in (repo / FACTS).read_text()


def test_memories_stay_below_a_heading_that_the_other_side_changed(workspace, tmp_path):
    def version(name, heading, *titles):
        entries = (f"\n.. fact:: {title}\n   :id: FACT_{title}\n\n   Text.\n" for title in titles)
        (tmp_path / name).write_text(f"{heading}\n{'=' * len(heading)}\n{''.join(entries)}")
        return str(tmp_path / name)

    versions = version("base", "Old"), version("ours", "Newer"), version("theirs", "Old", "added")
    memory("git", "merge", *versions, FACTS)
    assert (tmp_path / "ours").read_text().startswith("Newer\n=====\n\n.. fact:: added\n")

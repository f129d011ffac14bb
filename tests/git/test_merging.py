from functools import partial

import pytest

from ai_memory_protocol import InvalidInputError, StorageError, Workspace
from ai_memory_protocol.git.merge import merge
from ai_memory_protocol.store.settings import BUILT_IN
from benchmarks import merging
from support import add, commit, git, memory, needs_git, recalled, sphinx_build


@pytest.mark.slow
@needs_git
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("trial", merging.TRIALS)
def test_seeded_trials_merge_cleanly_and_lose_nothing(project, trial, seed):
    assert merging.run_trial(trial, project, seed) == []


def on_two_branches(first, second):
    """Commit each piece of work on a branch of its own, and merge the two. Return git's output."""
    commit()
    for name, work in (("one", first), ("two", second)):
        git("switch", "-c", name, "main")
        work()
        commit()
    git("switch", "main")
    git("merge", "one")
    return git("merge", "--no-edit", "two", code=None)


@pytest.mark.slow
def test_a_true_conflict_stays_around_its_memory_and_hides_nothing(workspace, root, repo):
    memory("git", "install")
    first, port, last = (add(workspace, title) for title in ("First", "Port", "Last"))

    def work(status, other):
        return lambda: (
            workspace.update(port, status=status),
            workspace.update(other, title="Edited"),
        )

    assert "CONFLICT" in on_two_branches(work("review", first), work("draft", last))
    text = (root / "memory/facts.rst").read_text()
    conflict = text[text.index("<<<<<<<") : text.index(">>>>>>>")]
    assert conflict.count(":id: ") == conflict.count(f":id: {port}") == 2
    assert recalled(workspace, "edited") == [first, last]
    assert workspace.get(port).status == "review"
    assert "merge_conflict" in memory("recall", "port").stderr
    with pytest.raises(StorageError, match="merge conflict"):
        workspace.update(first, status="review")


@pytest.mark.slow
def test_two_branches_with_one_id_are_both_shown_and_can_be_fixed(workspace, root, repo):
    def work(body):
        return lambda: add(
            workspace, f"Why {body}", "dec", links={"relates": add(workspace, "Cache", body=body)}
        )

    on_two_branches(work("Redis"), work("Valkey"))
    done = memory("recall", "cache", "--body")
    assert "  Redis" in done.stdout
    assert "  Valkey" in done.stdout
    assert "facts--one" in done.stderr
    memory(*done.stderr.partition("Fix: memory ")[2].replace("NEW_ID", "FACT_valkey").split())
    assert workspace.get("DEC_why_valkey").links == {"relates": ("FACT_valkey",)}
    assert workspace.get("DEC_why_redis").links == {"relates": ("FACT_cache",)}
    sphinx_build(root)


@pytest.mark.slow
def test_tidy_keeps_comments_and_runs_only_on_the_default_branch(workspace, root, repo):
    git("switch", "-c", "機能/ログイン")
    shard = root / workspace.get(add(workspace, "Port")).file
    shard.write_text(shard.read_text("utf-8") + "\n.. Ask before changing this.\n", "utf-8")
    assert "Switch to main" in memory("tidy", code=1).stderr
    commit()
    sphinx_build(root)
    git("switch", "main")
    git("merge", "-")
    memory("tidy")
    assert not shard.exists()
    assert workspace.get("FACT_port").file == "memory/facts.rst"
    assert (
        (root / "memory/facts.rst")
        .read_text()
        .endswith("Some detail.\n\n.. Ask before changing this.\n")
    )


@pytest.mark.slow
def test_each_branch_worktree_and_detached_head_has_files_of_its_own(workspace, repo, tmp_path):
    files = [workspace.get(add(workspace, "On main")).file]
    for switch in (["-c", "a/b"], ["-c", "a-b"], ["-c", "日本"], ["-c", "日本語"], ["--detach"]):
        git("switch", *switch)
        files.append(workspace.get(add(workspace, "New")).file)
    git("worktree", "add", "-b", "apart", tmp_path / "apart")
    with Workspace(tmp_path / "apart") as apart:
        files.append(apart.get(add(apart, "New")).file)
    assert files[0] == "memory/facts.rst"
    assert files[-1].startswith("memory/facts--apart-")
    assert len(set(files)) == 7


def test_before_the_first_commit_memories_go_to_the_numbered_files(workspace):
    git("init", "-b", "anything")
    assert workspace.get(add(workspace, "Port")).file == "memory/facts.rst"


@pytest.mark.slow
def test_twins_are_not_edited_by_guesswork(workspace, root):
    add(workspace, "Port")
    (root / "memory/copy.rst").write_bytes((root / "memory/facts.rst").read_bytes())
    with pytest.raises(InvalidInputError, match="memory rename"):
        workspace.update("FACT_port", status="review")


def entry(name, tags="topic:a", body="Text."):
    return f"\n.. fact:: {name}\n   :id: {name}\n   :tags: {tags}\n\n   {body}\n"


A, B, C, D = map(entry, "ABCD")
HEAD, REMARK = "Facts\n=====\n", "\n.. A remark.\n"


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (A, A + B, A + C, A + B + C),
        (A + B, B, A + B + C, B + C),
        (A + B, A + REMARK + B + D, A + B + C, A + REMARK + B + D + C),
        (A + B, A + C + B, A + B + REMARK, A + C + B + REMARK),
        (A, A + B, A + REMARK + C, A + B + REMARK + C),
        (
            entry("A", "topic:a, topic:b"),
            entry("A", "topic:b, topic:c"),
            entry("A", "topic:a, topic:b, topic:d"),
            entry("A", "topic:b, topic:c, topic:d"),
        ),
        (
            A,
            entry("A", body="New **text**."),
            entry("A", "topic:z"),
            entry("A", "topic:z", "New **text**."),
        ),
        (
            A,
            entry("A", "topic:z"),
            entry("A", body="New **text**."),
            entry("A", "topic:z", "New **text**."),
        ),
        ("", A, entry("A", body="Other."), A + entry("A", body="Other.")),
        (A + B, B, entry("A", body="Changed.") + B, None),
        (A, entry("A", body="Mine."), entry("A", body="Yours."), None),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_driver_merges_by_memory_and_by_field(base, ours, theirs, merged, newline):
    def saved(text):
        return (HEAD + text).replace("\n", newline).encode()

    result = merge(saved(base), saved(ours), saved(theirs), BUILT_IN)
    assert result.has_conflict == (merged is None)
    assert result.data == saved(merged) if merged else b"<<<<<<< ours" in result.data


@pytest.mark.slow
def test_bodies_stored_in_different_forms_merge_as_text(workspace, repo):
    memory("git", "install")
    base = "one *args\n2\n3\n4\n5"
    port = add(workspace, "Port", body=base)
    on_two_branches(
        lambda: workspace.update(port, body=base.replace("2", "\t2")),
        lambda: workspace.update(port, body=base + "\nD:\\tools\\new"),
    )
    assert workspace.get(port).body == "one *args\n\t2\n3\n4\n5\nD:\\tools\\new"


@pytest.mark.slow
def test_quotes_merge_as_a_set_even_if_they_hold_commas(workspace, repo):
    (repo / "app.py").write_text("a = f(1, 2)\nb = g(3, 4)\n")
    port = add(workspace, "Port", cite=["app.py"])
    workspace.install_merge_driver()
    on_two_branches(*(partial(workspace.update, port, quote=[q]) for q in ("f(1, 2)", "g(3, 4)")))
    assert workspace.get(port).field("quotes") == "`f(1, 2)`, `g(3, 4)`"
    assert git("status", "--porcelain") == ""


@pytest.mark.slow
def test_tidy_waits_for_twins_and_drops_copies(workspace, root, repo):
    on_two_branches(*(partial(add, workspace, "Cache", body=body) for body in ("One.", "Two.")))
    assert "memory rename" in memory("tidy", code=1).stderr
    first, second = sorted(root.glob("memory/facts--*"))
    second.write_bytes(second.read_bytes().replace(b"Two.", b"One."))
    memory("tidy")
    assert [each.file for each in workspace.list()] == ["memory/facts.rst"]
    assert not first.exists()

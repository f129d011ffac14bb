"""A memory stays itself through renames, squashes and conflicts that a person settles."""

import re
import shutil

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from support import DATA, add, commit, git, recalled, run

FACTS = ".memories/memory/facts.rst"


@pytest.fixture(params=[3, 2, 1], ids="format-{}".format)
def any_format(request, project):
    """A committed workspace of each format."""
    if request.param == 3:
        Workspace.init(project / ".memories").close()
    else:
        shutil.copytree(DATA / f"format-{request.param}", project / ".memories")
    git("init")
    commit()
    with Workspace(project) as workspace:
        yield workspace


def merge(*options):
    return run("git", "merge", "--no-edit", *options, "work", code=None).returncode


def diverge(theirs, ours):
    commit()
    git("switch", "-c", "work")
    theirs()
    commit("Theirs", env={"GIT_AUTHOR_NAME": "Them"})
    git("switch", "main")
    ours()
    commit("Ours")
    return merge()


def obstacles(workspace, **choice):
    return [each.obstacle for each in workspace.resolve_conflicts(**choice) if each.obstacle]


def bodies(workspace):
    return [(memory.id, memory.body) for memory in workspace.list(all=True)]


@pytest.mark.slow
def test_a_rename_and_an_edit_are_both_kept_and_the_history_is_whole(any_format):
    workspace = any_format
    port = add(workspace, "Port", body="8080")

    def rename():
        workspace.update(port, title="API port")
        workspace.rename(port, "FACT_api_port")

    diverge(rename, lambda: workspace.update(port, body="9090"))
    assert obstacles(workspace) == []
    commit("Merge")
    renamed = workspace.get("FACT_api_port")
    assert (renamed.title, renamed.body, port in workspace.ids()) == ("API port", "9090", False)
    assert [problem for problem in workspace.check() if problem.kind == "wrong_merge"] == []
    for name in (port, "FACT_api_port"):
        added, *changed = workspace.history(name)
        assert (added.action, added.author) == ("added", "Tester")
        assert {event.subject: event.changes for event in changed} == {
            "Theirs": {"id": (port, "FACT_api_port"), "title": ("Port", "API port")},
            "Ours": {"body": ("8080", "9090")},
        }


@pytest.mark.slow
def test_a_link_that_another_branch_made_to_the_old_id_follows_the_rename(any_format):
    workspace = any_format
    port = add(workspace, "Port")
    diverge(
        lambda: add(workspace, "Gateway", "dec", links={"supersedes": port}),
        lambda: workspace.rename(port, "FACT_api_port"),
    )
    assert obstacles(workspace) == []
    assert workspace.get("DEC_gateway").links == {"supersedes": ("FACT_api_port",)}
    assert [problem for problem in workspace.check() if problem.kind == "broken_link"] == []


@pytest.mark.slow
def test_the_old_id_and_links_to_it_count_before_any_file_is_fixed(workspace, repo):
    port = add(workspace, "Port")
    mine = add(workspace, "Mine", personal=True, links={"relates": port})
    diverge(
        lambda: add(workspace, "Gateway", "dec", links={"supersedes": port}),
        lambda: workspace.rename(port, "FACT_api_port"),
    )
    assert workspace.get(port).id == "FACT_api_port"
    assert workspace.get(port).backlinks == {"supersedes": ("DEC_gateway",), "relates": (mine,)}
    assert "FACT_api_port" not in recalled(workspace)
    workspace.rename("FACT_api_port", port)
    assert workspace.get(port).field("former_ids") == "FACT_api_port"


@pytest.mark.slow
def test_two_renames_need_a_choice_and_every_name_still_leads_to_the_memory(workspace, repo):
    port = add(workspace, "Port")
    diverge(lambda: workspace.rename(port, "FACT_a"), lambda: workspace.rename(port, "FACT_b"))
    assert "--ours or --theirs" in obstacles(workspace)[0]
    assert obstacles(workspace, theirs=True) == []
    assert workspace.get("FACT_a").field("former_ids") == f"{port}, FACT_b"


@pytest.mark.slow
def test_a_memory_added_in_place_of_a_pruned_one_is_not_taken_for_a_rename(any_format):
    workspace = any_format
    workspace.install_merge_driver()
    port = add(workspace, "Port")

    def replace():
        workspace.deprecate(port)
        workspace.prune([port])
        add(workspace, "Host")

    diverge(lambda: workspace.update(port, fields={"owner": "ops"}), replace)
    assert obstacles(workspace)
    assert obstacles(workspace, theirs=True) == []
    assert [workspace.get(name).field("owner") for name in (port, "FACT_host")] == ["ops", ""]


@pytest.mark.slow
def test_an_edit_follows_a_memory_that_was_tidied_and_renamed(workspace, repo):
    git("switch", "-c", "work")
    port = add(workspace, "Port")
    commit()
    git("switch", "main")
    merge()
    workspace.tidy()
    workspace.rename(port, "FACT_api_port")
    commit()
    git("switch", "work")
    workspace.update(port, body="9090")
    commit()
    git("switch", "main")
    merge()
    assert obstacles(workspace) == []
    assert bodies(workspace) == [("FACT_api_port", "9090")]


@pytest.mark.slow
@pytest.mark.parametrize("fate", ["renamed", "pruned"])
def test_of_two_that_shared_an_id_each_has_its_own_history(workspace, repo, fate):
    diverge(lambda: add(workspace, "Port", body="A."), lambda: add(workspace, "Port", body="B."))
    (shard,) = repo.glob(".memories/memory/facts--*")
    if fate == "renamed":
        workspace.rename("FACT_port", "FACT_other", at=f"memory/{shard.name}")
    else:
        shard.unlink()
    commit()
    assert [(e.action, e.subject) for e in workspace.history("FACT_port")] == [("added", "Ours")]
    if fate == "renamed":
        assert [e.author for e in workspace.history("FACT_other")] == ["Them", "Tester"]


def squash_once(workspace, *, tidy=False):
    """Squash a branch that adds a memory, let main give it an owner, and go back to the branch."""
    git("switch", "-c", "work")
    port = add(workspace, "Port", body="80")
    commit()
    workspace.update(port, body="8080")
    commit()
    git("switch", "main")
    merge("--squash")
    commit()
    workspace.update(port, fields={"owner": "ops"})
    commit()
    if tidy:
        workspace.tidy()
        commit()
    git("switch", "work")
    return port


def squash_again():
    commit()
    git("switch", "main")
    merge("--squash")


@pytest.mark.slow
@pytest.mark.parametrize("tidy", [False, True])
@pytest.mark.parametrize("new_id", ["FACT_port", "FACT_api_port"])
def test_a_second_squash_leaves_one_memory_with_both_sides_changes(workspace, repo, tidy, new_id):
    port = squash_once(workspace, tidy=tidy)
    workspace.update(port, body="9090")
    workspace.rename(port, new_id)
    squash_again()
    assert obstacles(workspace) == []
    assert bodies(workspace) == [(new_id, "9090")]
    assert workspace.get(new_id).field("owner") == "ops"
    commit()
    assert {event.action for event in workspace.history(new_id)[1:]} == {"changed"}


@pytest.mark.slow
def test_the_driver_knows_a_second_squash_too(workspace, repo):
    workspace.install_merge_driver()
    commit()
    workspace.update(squash_once(workspace), body="9090")
    squash_again()
    assert bodies(workspace) == [("FACT_port", "9090")]
    assert git("ls-files", "--unmerged") == ""


@pytest.mark.slow
def test_tidy_joins_a_memory_squashed_twice_after_its_branch_is_gone(workspace, repo):
    workspace.update(squash_once(workspace, tidy=True), body="9090")
    squash_again()
    commit()
    git("branch", "-D", "work")
    workspace.tidy()
    assert bodies(workspace) == [("FACT_port", "9090")]
    assert workspace.get("FACT_port").field("owner") == "ops"


@pytest.mark.slow
def test_a_memory_squashed_twice_needs_a_choice_where_both_changed_one_value(workspace, repo):
    workspace.update(squash_once(workspace, tidy=True), fields={"owner": "dev"})
    squash_again()
    commit()
    with pytest.raises(InvalidInputError, match="merged twice"):
        workspace.tidy()
    assert obstacles(workspace)
    assert obstacles(workspace, theirs=True) == []
    assert [memory.field("owner") for memory in workspace.list()] == ["dev"]


@pytest.mark.slow
def test_rebasing_a_squashed_branch_does_not_double_its_memory(workspace, repo):
    squash_once(workspace)
    done = run("git", "rebase", "main", code=None)
    while done.returncode:
        assert obstacles(workspace) == []
        done = run("git", "-c", "core.editor=true", "rebase", "--continue", code=None)
        assert done.returncode == 0 or "CONFLICT" in done.stdout
    assert bodies(workspace) == [("FACT_port", "8080")]


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["ort", "recursive"])
@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_choice_made_by_deleting_lines_is_left_alone(workspace, repo, strategy, style):
    names = [add(workspace, title) for title in ("Alpha", "Beta", "Gamma", "Delta")]
    git("config", "merge.conflictStyle", style)
    git("config", "pull.twohead", strategy)

    def edit(word):
        return lambda: [workspace.update(name, body=f"{name} {word}") for name in names[::3]]

    diverge(edit("theirs"), edit("ours"))
    conflicted = (repo / FACTS).read_text()
    first, rest = conflicted.split(".. fact:: Beta")
    first = re.sub(r"(?ms)^<{7} .*?^={7}\n(.*?)^>{7} .*?\n", r"\1", first)
    (repo / FACTS).write_text(by_hand := f"{first}.. fact:: Beta{rest}")
    assert "left for you" in obstacles(workspace, ours=True)[0]
    assert (repo / FACTS).read_text() == by_hand
    assert git("ls-files", "--unmerged")
    git("checkout", "--merge", FACTS)
    assert obstacles(workspace, ours=True) == []


@pytest.mark.slow
def test_a_branch_file_deleted_by_hand_during_a_conflict_stays_deleted(workspace, repo):
    git("switch", "-c", "work")
    port = add(workspace, "Port")
    commit()
    git("switch", "main")
    merge()
    workspace.tidy()
    commit()
    git("switch", "work")
    workspace.update(port, body="Unwanted.")
    commit()
    git("switch", "main")
    merge()
    next(repo.glob(".memories/memory/facts--*")).unlink()
    assert "git rm" in obstacles(workspace)[0]
    assert bodies(workspace) == [(port, "Some detail.")]


@pytest.mark.slow
def test_get_and_check_name_the_new_id_and_tidy_fixes_the_link(any_format):
    workspace = any_format
    port = add(workspace, "Port")
    diverge(
        lambda: add(workspace, "Gateway", "dec", links={"relates": port}),
        lambda: workspace.rename(port, "FACT_api_port"),
    )
    assert workspace.get(port).id == "FACT_api_port"
    (broken,) = [problem for problem in workspace.check() if problem.kind == "broken_link"]
    assert broken.remedy.endswith("--link relates=FACT_api_port")
    workspace.tidy()
    assert workspace.get("DEC_gateway").links == {"relates": ("FACT_api_port",)}


def test_a_new_memory_does_not_take_over_a_former_id(workspace):
    workspace.rename(add(workspace, "Port"), "FACT_api_port")
    assert add(workspace, "Port") == "FACT_port_2"


@pytest.mark.slow
def test_check_finds_a_memory_squashed_twice_under_two_ids(workspace, repo):
    workspace.rename(squash_once(workspace, tidy=True), "FACT_api_port")
    squash_again()
    assert [problem.kind for problem in workspace.check()] == ["merged_twice"]


@pytest.mark.slow
def test_the_new_id_finds_the_memory_as_it_was_before_the_rename(workspace, repo):
    port = add(workspace, "Port")
    commit()
    workspace.rename(port, "FACT_api_port")
    assert workspace.get("FACT_api_port", as_of="HEAD").id == port


def test_the_shared_version_is_the_latest_by_descent_whatever_the_clocks_say(
    workspace, repo, monkeypatch
):
    git("switch", "-c", "work")
    port = add(workspace, "Port", body="80")
    with monkeypatch.context() as later:
        later.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
        commit()
        workspace.update(port, body="8080")
        commit()
    git("switch", "main")
    merge("--squash")
    commit()
    workspace.tidy()
    commit()
    git("switch", "work")
    workspace.update(port, body="9090")
    squash_again()
    assert obstacles(workspace) == []
    assert bodies(workspace) == [(port, "9090")]

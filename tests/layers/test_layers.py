"""Personal, included and enclosing workspaces, read together and kept apart."""

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from support import (
    add,
    call,
    commit,
    git,
    mcp_client,
    memory,
    memory_json,
    recalled,
    snapshot,
    sphinx_build,
)


def origins(workspace, query=""):
    return {hit.memory.id: hit.memory.origin for hit in workspace.recall(query, expand=0).hits}


def include(workspace, *paths):
    with open(f"{workspace.root}/conf.py", "a") as conf:
        conf.write(f"memory_includes = {list(paths)!r}\n")


@pytest.fixture
def conventions(workspace, project):
    """A sibling clone that this project includes."""
    with Workspace.init(project.parent / "conventions/.memories") as other:
        git("init", cwd=project.parent / "conventions")
        include(workspace, "../conventions/.memories")
        yield other


@pytest.mark.slow
def test_nothing_personal_reaches_any_shared_output(workspace, root, repo):
    (repo / "app.py").write_text("port = 8080\n")
    team = add(workspace, "Use tabs", "pref")
    commit()
    options = ("--tags", "topic:quokka", "--body", "Quokka.", "--personal")
    memory("add", "pref", "Quokka here", *options, "--supersedes", team, "--cite", "app.py:1")
    memory("add", "pref", "Quokka always", *options, "--everywhere")
    assert origins(workspace) == {
        "PREF_quokka_here": "personal",
        "PREF_quokka_always": "personal, everywhere",
    }
    assert "Quokka here" in memory("prime").stdout
    assert "personal" in memory("recall", "quokka", "-f", "brief").stdout
    assert len(memory_json("list", "--personal")) == 2
    assert git("status", "--porcelain") == ""
    for command in ("export", "diff HEAD~", "check", "list --all", "stats", "rebuild --html"):
        assert "quokka" not in memory(*command.split()).stdout.lower()
    memory("export", "out", "--format", "markdown")
    files = [path for path in repo.rglob("*") if path.is_file()]
    assert [path for path in files if b"quokka" in path.read_bytes().lower()] == []
    assert workspace.list()[0].backlinks == {}


@pytest.mark.slow
def test_a_committed_memory_cannot_link_to_a_personal_one(workspace, root):
    mine, team = add(workspace, "Mine", personal=True), add(workspace, "Team")
    before = snapshot(root)
    with pytest.raises(InvalidInputError, match="cannot link"):
        add(workspace, "New", links={"relates": mine})
    with pytest.raises(InvalidInputError, match="cannot link"):
        workspace.deprecate(mine, by=team)
    for name in ("layer_links", "Layer_Links"):
        refused = memory("update", team, "--field", f"{name}=relates:{mine}", code=1)
        assert "cannot be set directly" in refused.stderr
    with pytest.raises(InvalidInputError, match="cannot be set directly"):
        add(workspace, "New", fields={"layer_links": f"relates:{mine}"})
    entry = workspace.source(team)
    linked = entry.replace(":scope: global", f":layer_links: relates:{mine}")
    with pytest.raises(InvalidInputError, match="cannot be set directly"):
        workspace.replace_source(team, before=entry, after=linked)
    workspace.deprecate(team, by=mine)
    assert recalled(workspace) == [mine]
    assert snapshot(root) == before


@pytest.mark.slow
def test_a_personal_memory_is_changed_in_its_own_layer_and_flagged_by_the_projects_code(
    workspace, root, project
):
    (project / "app.py").write_text("port = 8080\n")
    mine, before = add(workspace, "Port", cite="app.py:1", personal=True), snapshot(root)
    (project / "app.py").write_text("port = 9090\n")
    assert workspace.recall("port").hits[0].drifted == ("app.py",)
    assert "(personal)" in memory("update", mine, "--uncite", "app.py", "--owner", "me").stdout
    assert workspace.get(mine).field("owner") == "me"
    workspace.deprecate(mine)
    assert recalled(workspace) == []
    assert snapshot(root) == before


@pytest.mark.slow
def test_personal_memories_follow_worktrees_and_moves_but_not_other_projects(workspace, repo):
    here, always = add(workspace, "Here", personal=True), add(workspace, "Always", everywhere=True)
    git("worktree", "add", "../tree")
    with (
        Workspace(repo.parent / "tree") as tree,
        Workspace.init(repo.parent / "other/.memories") as other,
    ):
        assert sorted(recalled(tree)) == [always, here]
        assert recalled(other) == [always]
    with Workspace(repo.rename(repo.parent / "moved")) as moved:
        assert here in recalled(moved)


@pytest.mark.slow
def test_a_dry_run_creates_no_personal_workspace(workspace, project):
    add(workspace, "Mine", personal=True, dry_run=True)
    assert not (project.parent / "home").exists()


@pytest.mark.slow
@pytest.mark.anyio
async def test_an_agent_can_keep_a_memory_personal(workspace, root):
    async with mcp_client(root) as client:
        new = {"type": "pref", "title": "Be brief", "tags": "topic:style", "body": "Why."}
        await call(client, "memory_add", personal=True, **new)
        assert "PREF_be_brief" in await call(client, "memory_recall", query="brief")
    assert workspace.list() == []


@pytest.mark.slow
def test_an_included_workspace_is_read_but_never_run_or_written(workspace, conventions, project):
    rule = add(conventions, "Use uv")
    with open(f"{conventions.root}/conf.py", "a") as conf:
        conf.write(f"open({str(project / 'ran')!r}, 'w')\n")
    conventions.close()
    folder = project.parent / "conventions"
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    assert origins(workspace, "uv") == {rule: "conventions"}
    with pytest.raises(InvalidInputError, match="read-only here"):
        workspace.update(rule, title="Use pip")
    assert f"memory history {rule} --dir " in memory("history", rule, code=1).stderr
    assert workspace.rebuild(html=True) == []
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before
    assert not (project / "ran").exists()


@pytest.mark.slow
def test_an_included_citation_is_judged_against_its_own_repository(workspace, conventions, project):
    (theirs := project.parent / "conventions/app.py").write_text("port = 8080\n")
    (project / "app.py").write_text("something = 'else'\n")
    add(conventions, "Port", cite="app.py:1")
    assert workspace.recall("port").hits[0].drifted == ()
    theirs.write_text("port = 9090\n")
    assert workspace.recall("port").hits[0].drifted == ("app.py",)


@pytest.mark.slow
def test_the_nearer_layer_wins_an_id_until_it_gives_it_up(workspace, conventions):
    old = add(conventions, "Use pip")
    new = add(conventions, "Use uv", links={"supersedes": old})
    assert origins(workspace) == {new: "conventions"}
    written = workspace.add("fact", "Use pip", tags="topic:x", body="Here we do.")
    assert [problem.kind for problem in written.warnings] == ["layer_notice"]
    assert str(written.warnings[0]) == (
        "FACT_use_pip: this ID is used in more than one layer. "
        "Recall shows the memory from the project, and hides the one from conventions"
    )
    assert origins(workspace) == {old: "", new: "conventions"}
    workspace.deprecate(old)
    workspace.prune()
    assert (origins(workspace), workspace.get(old).origin) == ({new: "conventions"}, "conventions")


@pytest.mark.slow
def test_superseding_an_included_memory_passes_the_build_without_it(
    workspace, conventions, root, project
):
    old = add(conventions, "Use uv")
    new = add(workspace, "Take poetry", links={"supersedes": old})
    assert recalled(workspace, "uv") == [new]
    assert workspace.get(new).links == {"supersedes": (old,)}
    conventions.close()
    (project.parent / "conventions").rename(project.parent / "away")
    assert "there is no workspace at ../conventions/.memories" in memory("recall", "poetry").stderr
    memory("check")
    sphinx_build(root)
    workspace.update(new, remove_links={"supersedes": old})
    assert "layer_links" not in workspace.get(new).fields


@pytest.mark.slow
def test_a_cycle_and_a_broken_include_do_no_harm(workspace, conventions):
    ours, theirs = add(workspace, "Ours"), add(conventions, "Theirs")
    include(conventions, "../project", ".")
    assert origins(workspace) == {ours: "", theirs: "conventions"}
    with open(f"{conventions.root}/conf.py", "a") as conf:
        conf.write("def broken(:\n")
    found = workspace.recall()
    assert [hit.memory.id for hit in found.hits] == [ours]
    assert "conventions/.memories/conf.py" in str(found.warnings[0])


@pytest.mark.slow
def test_a_nested_workspace_includes_those_above_and_scope_limits_the_briefing(workspace, repo):
    (repo / "api").mkdir()
    with Workspace.init(repo / "web/.memories") as web:
        add(web, "Use pnpm", "pref")
        add(workspace, "Use uv", "pref", fields={"scope": "api"})
        add(workspace, "Sign commits", "pref")
        assert origins(web)["PREF_sign_commits"] == "project"
    assert "PREF_use_pnpm" not in recalled(workspace)
    in_web, in_api = (memory("prime", cwd=repo / folder).stdout for folder in ("web", "api"))
    assert [title in in_web for title in ("Use pnpm", "Sign commits", "Use uv")] == [
        True,
        True,
        False,
    ]
    assert "api" in next(line for line in in_api.splitlines() if "Use uv" in line)


@pytest.mark.slow
@pytest.mark.anyio
async def test_deprecating_across_layers_says_that_the_old_memory_is_unchanged(
    workspace, conventions, root
):
    theirs, ours = add(conventions, "Use tabs", "pref"), add(workspace, "Local", "pref")
    first, second = memory("deprecate", theirs, "--by", ours).stdout.splitlines()
    assert first.startswith("PREF_local now supersedes PREF_use_tabs here")
    assert second == "PREF_use_tabs is unchanged where it lives (conventions)."
    mine = add(workspace, "Mine", "pref", personal=True)
    async with mcp_client(root) as client:
        reply = await call(client, "memory_deprecate", id=ours, by=mine)
    assert reply.startswith("PREF_mine now supersedes PREF_local here")
    assert "PREF_local is unchanged in the project's workspace, so the team still has it" in reply
    assert [memory.status for memory in (*workspace.list(), *conventions.list())] == ["active"] * 2


@pytest.mark.slow
def test_the_doctor_writes_whole_sentences_with_no_codes(workspace):
    include(workspace, "../missing")
    lines = memory("doctor", code=None).stdout.splitlines()
    assert any("conf.py: there is no workspace at ../missing" in line for line in lines)
    assert [line for line in lines if "_notice" in line] == []
    assert {line.partition(" Remedy: ")[0][-1] for line in lines if " Remedy: " in line} == {"."}

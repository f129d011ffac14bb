"""Scoping a memory to a folder."""

import pytest

from support import add, commit, git, memory, memory_json

NEW = ("add", "pref", "Use here", "--tags", "topic:t", "--body", "Why.")


@pytest.fixture
def web(repo):
    (repo / "packages/web/src").mkdir(parents=True)
    (repo / "packages/web/src/main.ts").write_text("export {}\n")
    return repo / "packages/web"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (".", "packages/web"),
        ("src", "packages/web/src"),
        ("{web}", "packages/web"),
        ("packages/web", "packages/web"),
        ("packages/", "packages/"),
        ("../..", "global"),
        ("global", "global"),
        ("repo:acme/backend", "repo:acme/backend"),
        ("backend", "backend"),
    ],
)
def test_a_folder_is_stored_from_the_top_and_free_text_as_typed(given, stored, web, workspace):
    assert memory(*NEW, "--scope", given.format(web=web), cwd=web).stderr == ""
    assert workspace.get("PREF_use_here").field("scope") == stored
    assert workspace.check() == []


@pytest.mark.slow
def test_an_update_resolves_the_folder_too(web, workspace):
    memory("update", add(workspace, "Use here", "pref"), "--scope", ".", cwd=web)
    assert "Use here (in packages/web/)" in memory("prime", cwd=web).stdout
    assert "Use here" not in memory("prime").stdout


@pytest.mark.slow
@pytest.mark.parametrize("scope", ["packages/wbe", "../../..", "src/main.ts"])
def test_a_path_that_is_no_folder_gets_a_notice_when_written(scope, web):
    for command in ((*NEW, "--dry-run"), NEW, ("update", "PREF_use_here")):
        assert memory(*command, "--scope", scope, cwd=web).stderr.count("is no folder") == 1


@pytest.mark.slow
def test_a_moved_folder_is_a_notice_in_check_and_the_briefing_shows_the_scope(web, workspace):
    add(workspace, "Use pnpm", "pref", fields={"scope": "packages/web"})
    add(workspace, "Use uv", "pref", fields={"scope": "repo:backend"})
    commit()
    git("mv", "packages/web", "packages/site")
    assert [(p["kind"], p["id"]) for p in memory_json("check")] == [
        ("scope_notice", "PREF_use_pnpm")
    ]
    briefing = memory("prime").stdout
    assert "Use pnpm (scope: packages/web)" in briefing
    assert "Use uv (scope: repo:backend)" in briefing

import re
import shutil

import pytest

from ai_memory_protocol import Workspace
from support import DATA, git, memory, snapshot, sphinx_build

RULES = "## Tools\n\n- Install packages with npm\n- Format the code with glaze before a commit\n"


@pytest.fixture
def bring(project, workspace):
    def bring(text, name="AGENTS.md"):
        (project / name).write_text(text, "utf-8")
        return workspace.import_from(name)

    return bring


def current(workspace):
    return sorted(each.title for each in workspace.list())


def flagged(workspace):
    return [hit.memory.id for hit in workspace.stale()]


@pytest.mark.slow
def test_a_changed_rule_is_flagged_and_then_superseded(project, workspace, bring):
    old, kept = bring(RULES).added
    (project / "AGENTS.md").write_text("Intro.\n\n" + RULES.replace("npm", "pnpm"))
    assert flagged(workspace) == [old.id]
    assert f"supersedes {old.id}" in memory("import", "AGENTS.md").stdout
    assert current(workspace) == ["Intro.", kept.title, "Tools: Install packages with pnpm"]
    assert flagged(workspace) == []
    sphinx_build(workspace.root)


@pytest.mark.slow
def test_a_rule_that_is_changed_back_holds_again_and_only_once(workspace, root, bring):
    for tool in ("npm", "pnpm", "npm", "pnpm", "npm"):
        assert bring(RULES.replace("npm", tool)).added
        assert current(workspace)[1:] == [f"Tools: Install packages with {tool}"]
    before = snapshot(root)
    assert bring(RULES).added == []
    assert snapshot(root) == before


def test_a_rule_that_moves_under_a_ban_is_another_rule(workspace, bring):
    bring("## Allowed\n- Force-push\n")
    bring("## Forbidden\n- Force-push\n")
    assert current(workspace) == ["Forbidden: Force-push"]


def test_a_changed_ban_flags_the_rules_under_it(project, workspace, bring):
    (rule,) = bring("## Forbidden\n- Force-push\n").added
    (project / "AGENTS.md").write_text("## Allowed\n- Force-push\n")
    assert flagged(workspace) == [rule.id]


def test_a_removed_rule_stays_flagged_and_is_reported(workspace, bring):
    gone, _ = bring(RULES).added
    skipped = bring(RULES.replace("- Install packages with npm\n", "") + "- Sign tags\n").skipped
    assert any(f"no longer has {gone.id}" in why for _, why in skipped)
    assert flagged(workspace) == [gone.id]


def test_a_rewrapped_rule_is_cited_anew(workspace, bring):
    bring(RULES)
    assert bring(RULES.replace("glaze before", "glaze\n  before")).added == []
    assert flagged(workspace) == []


def test_a_retired_rule_does_not_come_back_and_a_copy_adds_nothing(workspace, bring):
    first, _ = bring(RULES).added
    workspace.deprecate(first.id)
    assert bring(RULES).added == bring(RULES, "CLAUDE.md").added == []


def test_files_of_other_projects_do_not_supersede_each_other(tmp_path, workspace):
    for tool in ("npm", "yarn"):
        (tmp_path / tool).mkdir()
        (tmp_path / tool / "AGENTS.md").write_text(f"- Install packages with {tool}\n")
        (added,) = workspace.import_from(tmp_path / tool / "AGENTS.md").added
        assert added.field("source") == f".../{tool}/AGENTS.md:1"
    assert len(current(workspace)) == 2


@pytest.mark.parametrize("layout", ["format-1", "older"])
def test_an_older_workspace_takes_scoped_rules_and_changes(project, layout):
    shutil.copytree(DATA / layout, project / "old")
    with Workspace("old") as old:
        for tool in ("npm", "pnpm"):
            (project / "a.mdc").write_text(f"---\nglobs: *.js\n---\n- Install with {tool}\n")
            (added,) = old.import_from("a.mdc").added
        assert (added.title, len(added.links["supersedes"])) == ("In *.js: Install with pnpm", 1)
        assert ("cites" in added.fields) == (layout == "format-1")
        assert "*" not in added.field("cites")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "## Git\n- Never push to the main branch.",
            "## Git\n- Add fixtures to the main conftest.",
        ),
        ("- Never push to the main branch", "- Never delete the main branch"),
        ("- Use pnpm.", "- Use pytest."),
        ("- Sign commits", "- Sign tags"),
        ("- Run the tests before a commit", "- Run the linter before a commit"),
        ("## Web\n- Format code with glaze", "## API\n- Format code with kiln"),
        ("- 金額は整数で持つ", "- 画像は圧縮して持つ"),
        (
            "Before you ask for a review of any change to the billing service:\n"
            "- have the ledger checked by a second person\n- write down what the refund costs us",
            "Before you ask for a review of any change to the billing service:\n"
            "- put a screenshot of the invoice in it\n- write down what the refund costs us",
        ),
    ],
)
def test_an_unrelated_rule_supersedes_nothing(workspace, bring, before, after):
    old = bring(before).added[0]
    (new,), skipped = bring(after)
    assert new.links == {}
    assert flagged(workspace) == [old.id]
    assert any(f"no longer has {old.id}" in why for _, why in skipped)


@pytest.mark.slow
@pytest.mark.parametrize(
    "after",
    [
        "- Never push to the main branch, even for a typo in the documentation",
        "- Do not push to the main branch.",
        "## Git\n- Never ever push to the `main` branch",
    ],
)
def test_the_same_rule_reworded_supersedes_the_old_one(bring, after):
    (old,) = bring("- Never push to the main branch").added
    assert [new.links for new in bring(after).added] == [{"supersedes": (old.id,)}]


@pytest.mark.slow
def test_ids_are_short_and_readable_and_no_tag_is_used_once(bring):
    added = bring(
        "## Incident records for vendor feeds\n- Never push to the main branch on any Friday\n"
        "## Money\n- Keep prices in cents\n- Round down\n## Mail\n- Send plain text\n"
    ).added
    assert re.fullmatch(r"PREF_never_push_main_branch_\w{4}", added[0].id)
    topics = [each.tags[0].removeprefix("topic:") for each in added]
    assert topics == ["rules", "money", "money", "rules"]


@pytest.mark.slow
def test_a_renamed_and_reworded_rule_is_not_imported_again(workspace, bring):
    first, _ = bring(RULES).added
    workspace.rename(first.id, "PREF_npm")
    workspace.update("PREF_npm", title="Packages", body="With npm.")
    assert bring(RULES).added == []


@pytest.mark.slow
def test_a_rule_with_the_long_id_of_an_earlier_release_is_found(workspace, bring):
    released = {
        "id": "PREF_install_packages_with_npm_a36efc24",
        "fields": {"source": "AGENTS.md:3"},
    }
    workspace.add("pref", "Packages", tags="topic:tools", body="Reworded since.", **released)
    assert [each.body[:6] for each in bring(RULES).added] == ["Format"]


@pytest.mark.slow
def test_a_file_that_git_ignores_is_not_cited(repo, bring):
    (repo / ".gitignore").write_text("CLAUDE.local.md\n")
    (added,) = bring("- Sign tags\n", "CLAUDE.local.md").added
    assert git("check-ignore", "CLAUDE.local.md")
    assert "cites" not in added.fields


def test_rules_as_the_first_release_cut_them_up_are_found(workspace, bring):
    for line, body in enumerate(("Tag it", "Delete the branch"), 2):
        released = {"id": f"PREF_step_0a1b2c3{line}", "fields": {"source": f"AGENTS.md:{line}"}}
        workspace.add("pref", f"Release: {body}", tags="topic:release", body=body, **released)
    added, skipped = bring("## Release\n1. Tag it\n2. Delete the branch\n")
    assert (added, len(skipped)) == ([], 1)
    assert len(bring("## Release\n1. Tag it\n2. Delete the branch\n3. Rest\n").added) == 1


@pytest.mark.slow
def test_an_import_and_a_note_say_when_git_ignores_what_they_write(repo, workspace):
    (repo / ".gitignore").write_text("memory/\n")
    git("rm", "-r", "--cached", ".memories/memory")
    (repo / "AGENTS.md").write_text(RULES)
    assert "ignore" in memory("import", "AGENTS.md").stderr
    assert "ignore" in str(workspace.notes.write("Kiln", "Hot.").warnings[0])

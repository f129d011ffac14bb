import json
import re

import pytest

from ai_memory_protocol import InvalidInputError, NotFoundError, Workspace
from support import add, call, commit, git, mcp_client, memory, snapshot, sphinx_build

RULES = """\
# Shop

- Never edit `schema.sql` by hand, because the next migration overwrites it
- Always run `make fixtures` before the tests that touch prices
- Be nice
"""
REASON = (
    "Retry uploads only once (#12)\n\n"
    "The gateway does not support resuming, so we must send the whole file again. More\n"
    "retries are left out on purpose, because each one is billed.\n\n"
    "Signed-off-by: Tester <tester@example.com>"
)
SERVICES = "auth billing cart desk export feed graph hooks import jobs keys logs".split()
OLD = "def upload(file):\n    return gateway.send(file, retries=5)\n"
NEW = "def upload(file):\n    return gateway.send(file, retries=1, resume=False)\n"


@pytest.fixture
def shop(repo):
    (repo / "AGENTS.md").write_text(RULES)
    (repo / "upload.py").write_text(OLD)
    commit("Begin")
    (repo / "upload.py").write_text(NEW)
    commit(REASON)
    return repo


def listed(workspace, kind=""):
    found = workspace.suggestions.list(limit=0).suggestions
    return [each for each in found if kind in ("", each.kind)]


def test_each_suggestion_has_a_type_words_a_source_and_a_citation(shop, workspace):
    before = snapshot(shop)
    head = git("rev-parse", "HEAD")[:10]
    assert [(s.type, s.title[:18], s.source, s.cites) for s in listed(workspace)] == [
        ("dec", "The gateway does n", f"commit {head}", ("upload.py:2-2",)),
        ("pref", "Never edit schema.", "AGENTS.md:3", ("AGENTS.md:3-3",)),
        ("pref", "Always run make fi", "AGENTS.md:4", ("AGENTS.md:4-4",)),
    ]
    assert listed(workspace, "commit")[0].body.split("\n\n") == [
        "Retry uploads only once",
        REASON.split("\n\n")[1],
    ]
    assert snapshot(shop) == before


@pytest.mark.slow
def test_pages_hold_every_suggestion_once(shop, workspace):
    pages = [workspace.suggestions.list(page=n, limit=2) for n in (1, 2, 3)]
    assert [each for page in pages for each in page.suggestions] == listed(workspace)
    assert (pages[0].pages, pages[0].total) == (2, 3)
    assert "--page 2" in memory("suggest", "--limit", 2).stdout
    assert "The last one is 1" in memory("suggest", "--page", 9).stdout
    assert json.loads(memory("suggest", "-f", "json", "--commits", 0).stdout)["total"] == 2
    memory("suggest", "--page", 0, code=1)


@pytest.mark.slow
def test_an_accepted_suggestion_is_stored_reworded_cited_and_not_offered_again(shop, workspace):
    (offered,) = listed(workspace, "commit")
    memory("suggest", "--accept", offered.id.lower(), "--type", "risk", "--title", "Billing")
    (stored,) = workspace.list()
    assert (stored.type, stored.title, stored.body) == ("risk", "Billing", offered.body)
    assert (stored.id[:5], stored.field("source")) == ("RISK_", offered.source)
    assert listed(workspace, "commit") == []
    assert stored.id in memory("suggest", "--accept", offered.id, code=1).stderr
    sphinx_build(workspace.root)
    (shop / "upload.py").write_text(OLD)
    assert [hit.memory.id for hit in workspace.stale()] == [stored.id]


@pytest.mark.slow
def test_accepting_and_importing_know_of_each_other(shop, workspace):
    first = listed(workspace, "rule")[0]
    workspace.suggestions.accept(first.id, type="fact", title="Generated", body="It is generated.")
    assert len(workspace.import_from("AGENTS.md").added) == 2
    assert listed(workspace, "rule") == []
    (shop / "AGENTS.md").write_text(RULES.replace("make fixtures", "just fixtures"))
    (changed,) = listed(workspace, "rule")
    (written,) = workspace.suggestions.accept(changed.id)
    assert "make fixtures" in workspace.get(written.memory.links["supersedes"][0]).title


def test_what_a_memory_already_says_is_not_offered(shop, workspace):
    add(workspace, "Run make fixtures before tests that touch prices", "pref")
    (shop / "CLAUDE.md").write_text(RULES)
    assert [each.source for each in listed(workspace, "rule")] == ["AGENTS.md:3"]


@pytest.mark.slow
def test_declines_of_two_branches_merge_and_hold_in_a_clone(shop, workspace, tmp_path):
    first, second, kept = listed(workspace)
    git("switch", "-c", "side")
    memory("suggest", "--decline", first.id)
    commit()
    git("switch", "main")
    workspace.suggestions.decline([second.id])
    commit()
    git("merge", "side")
    git("clone", shop, tmp_path / "clone")
    with Workspace(tmp_path / "clone/.memories") as clone:
        assert (listed(clone), clone.list()) == ([kept], [])


@pytest.mark.slow
@pytest.mark.parametrize("unknown", ["SUG_00000000", "HEAD", "SUG_--all", "FACT_x"])
def test_one_unknown_id_stops_them_all(shop, workspace, unknown):
    before, good = snapshot(shop), listed(workspace)[0].id
    for decide in (workspace.suggestions.accept, workspace.suggestions.decline):
        with pytest.raises(NotFoundError, match="memory suggest"):
            decide([good, unknown])
    with pytest.raises(InvalidInputError, match="one suggestion"):
        workspace.suggestions.accept([each.id for each in listed(workspace)], title="One")
    assert snapshot(shop) == before


@pytest.mark.slow
def test_a_reason_is_offered_only_while_its_code_stands(shop, workspace):
    (shop / "upload.py").write_text(f"import gateway\n\n{NEW}")
    assert listed(workspace, "commit")[0].cites == ("upload.py:4-4",)
    (shop / "net").mkdir()
    git("mv", "upload.py", "net")
    assert listed(workspace, "commit")[0].cites == ("net/upload.py:4-4",)
    (shop / "net/upload.py").write_text(OLD)
    assert listed(workspace, "commit") == []


@pytest.mark.slow
def test_a_revert_is_offered_if_it_says_why_and_was_not_undone(shop, workspace):
    (shop / "upload.py").write_text(OLD)
    commit(f'Revert "Retry uploads only once"\n\nThis reverts commit {"a" * 40}.')
    assert listed(workspace, "revert") == []
    why = "A single retry broke large uploads, because the gateway drops every first attempt."
    git("commit", "--amend", "-m", f"{git('log', '-1', '--format=%B')}\n\n{why}")
    assert [each.body for each in listed(workspace, "revert")] == [why]
    (shop / "upload.py").write_text(NEW)
    assert listed(workspace, "revert") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "secret",
    ["postgres://app:hunter2@db/app", "ghp_" + "aB3dE" * 7 + "x", "the password is hunter22"],
)
def test_a_secret_is_never_suggested_even_by_id(shop, workspace, secret):
    git("commit", "--amend", "-m", f"{REASON}\nTested-by: {secret}")
    (shop / "AGENTS.md").write_text(f"- Always log in to `staging` with {secret} because it must\n")
    assert listed(workspace) == []
    memory("suggest", f"SUG_{git('rev-parse', 'HEAD')[:10]}", code=1)


def test_private_foreign_and_closed_documents_are_not_offered(repo, workspace, tmp_path):
    record = "# Use {0}\n## Status\n{1}\n## Context\nOrders.\n## Decision\n{0}.\n"
    files = {
        ".gitignore": "CLAUDE.md\n",
        "CLAUDE.md": RULES,
        "vendor/lib/AGENTS.md": RULES,
        "../outside.md": RULES,
        "adr/1-files.md": record.format("files", "Rejected"),
        "adr/2-sqlite.md": record.format("SQLite", "Accepted"),
    }
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    (repo / "AGENTS.md").symlink_to(tmp_path / "outside.md")
    (repo / "GEMINI.md").write_bytes(b"- caf\xe9\n")
    page = workspace.suggestions.list()
    assert [each.title for each in page.suggestions] == ["Use SQLite"]
    assert "GEMINI.md" in str(page.warnings[0])


@pytest.mark.slow
def test_init_ends_with_what_it_found_also_outside_git(project):
    (project / "AGENTS.md").write_text(RULES)
    assert re.match("Found 2 rules .* memory suggest", memory("init").stdout.splitlines()[-1])


@pytest.mark.slow
def test_review_accepts_rewords_and_declines(shop, workspace):
    first, _, _ = listed(workspace)
    memory("review", "-i", stdin="accept\nreword\nRetries are billed\n\ndecline\n")
    assert {each.title for each in workspace.list()} == {first.title, "Retries are billed"}
    assert "Nothing to suggest" in memory("suggest").stdout


@pytest.mark.slow
@pytest.mark.anyio
async def test_an_agent_lists_rewords_and_declines(shop, workspace, root):
    (reason,), (one_rule, other_rule) = listed(workspace, "commit"), listed(workspace, "rule")
    async with mcp_client(root) as client:
        assert other_rule.id in await call(client, "memory_stale", suggest=1)
        assert "is billed" in await call(client, "memory_get", id=reason.id)
        wording = {"type": "dec", "title": "Retries are billed", "tags": "topic:uploads"}
        await call(client, "memory_add", accept=reason.id, **wording)
        await call(client, "memory_deprecate", ids=f"{one_rule.id},{other_rule.id}")
        assert "Nothing to suggest" in await call(client, "memory_stale", suggest=1)
    assert [(m.title, m.field("source")) for m in workspace.list()] == [
        ("Retries are billed", reason.source)
    ]


def test_the_story_of_a_fix_is_not_offered(shop, workspace):
    story = "The loop ran once too often, because the counter began at one. Now it starts at zero."
    git("commit", "--amend", "-m", f"Fix the retry count\n\n{story}")
    assert listed(workspace, "commit") == []


def test_plain_rules_and_reasons_fill_a_short_list_and_the_next_come_up(repo, workspace):
    plain = [f"- The {name} service stores region{n} times\n" for n, name in enumerate(SERVICES)]
    (repo / "AGENTS.md").write_text("- Use pnpm, never npm.\n")
    (repo / "pool.py").write_text("POOL_SIZE = 5\nPOOL_TIMEOUT = 30\n")
    commit("Limit the pool to 5\n\nFour workers share the database, so each gets a quarter.")
    assert {each.title for each in listed(workspace)} == {
        "Use pnpm, never npm.",
        "Limit the pool to 5",
    }
    (repo / "AGENTS.md").write_text("".join(plain))
    first = listed(workspace, "rule")
    workspace.suggestions.decline([each.id for each in first])
    assert (len(first), len(listed(workspace, "rule"))) == (10, len(SERVICES) - 10)


def test_a_repeat_is_not_offered(shop, workspace):
    (shop / "GEMINI.md").write_text(
        "- Do not edit `schema.sql`, because the next migration overwrites it\n"
    )
    assert [each.source for each in listed(workspace, "rule")] == ["AGENTS.md:3", "AGENTS.md:4"]


@pytest.mark.parametrize(
    ("message", "title"),
    [
        (
            "Fix uploads from old phones\n\nUploads stalled at times. Android does not support "
            "resuming a request, so we send the whole file. That costs more.",
            "Android does not support resuming a request, so we send the whole file.",
        ),
        (
            "net: never resume an upload\n\nAndroid does not support resuming a request, so we "
            "send the whole file.",
            "net: never resume an upload",
        ),
        (
            "Use one attempt for uploads\n\nResuming looks cheaper. However, Android does not "
            "support it, because the kernel drops the socket and the upload fails.",
            "Use one attempt for uploads",
        ),
    ],
    ids=["a constraint", "a subject that is a rule", "a sentence that leans on another"],
)
def test_a_commit_is_titled_with_what_still_holds(shop, workspace, message, title):
    (shop / "upload.py").write_text(
        f"{NEW}# Android does not support resuming, because the kernel drops the upload's socket.\n"
    )
    git("commit", "--amend", "-am", message)
    assert [each.title for each in listed(workspace, "commit")] == [title]


def test_a_long_message_keeps_the_paragraphs_around_its_constraint(shop, workspace):
    subject, reason, _ = REASON.split("\n\n")
    story = "The upload goes through many steps. " * 30
    git("commit", "--amend", "-m", f"{subject}\n\n{story}\n\n{reason}\n\nSend it once.")
    (found,) = listed(workspace, "commit")
    assert found.body.split("\n\n") == ["Retry uploads only once", "[…]", reason, "Send it once."]


def test_what_an_agent_would_not_otherwise_have_comes_first(shop, workspace):
    record = "# {}\n## Status\nAccepted{}\n## Context\nOrders.\n## Decision\n{}.\n"
    (shop / "adr").mkdir()
    (shop / "adr/1-files.md").write_text(record.format("Use files", "", "Flat"))
    (shop / "adr/2-db.md").write_text(record.format("Use SQLite", "\n\nSupersedes ADR-1", "One"))
    assert [(each.kind, each.is_loaded) for each in listed(workspace)] == [
        ("decision record", False),
        ("commit", False),
        ("rule", True),
        ("rule", True),
    ]
    assert listed(workspace)[0].title == "Use SQLite"


def test_accepting_supersedes_only_the_same_rule_and_says_so(shop, workspace):
    fixtures = workspace.import_from("AGENTS.md").added[1]
    reworded = RULES.replace("make fixtures", "just fixtures")
    unrelated = "Never edit the price list by hand, because the till overwrites it"
    (shop / "AGENTS.md").write_text(re.sub("Never.*", unrelated, reworded))
    written = workspace.suggestions.accept([each.id for each in listed(workspace, "rule")])
    assert {each.memory.links.get("supersedes") for each in written} == {None, (fixtures.id,)}
    said = [problem.message for each in written for problem in each.warnings]
    assert [f"supersedes {fixtures.id}" in message for message in said] == [True]


def test_an_accepted_commit_that_names_a_file_deleted_since_is_not_flagged(shop, workspace):
    (shop / "resume.py").write_text("x = 1\n")
    git("add", "-A")
    git("commit", "--amend", "--date", "2020-01-01T12:00", "-m", f"{REASON}\n\nSo resume.py idles.")
    git("rm", "resume.py")
    commit()
    (offered,) = listed(workspace, "commit")
    (written,) = workspace.suggestions.accept(offered.id, when="Changing how uploads are retried")
    assert written.memory.when == "Changing how uploads are retried"
    assert workspace.stale() == []

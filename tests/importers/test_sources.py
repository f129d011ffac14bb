import shutil

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from support import DATA, memory, recalled, snapshot, sphinx_build


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def record(title, status):
    return (
        f"# {title}\n\nDate: 2021-03-04\n\n## Status\n\n{status}\n\n"
        "## Context\n\nOrders.\n\n## Decision\n\nAs the title says.\n"
    )


MADR = """\
---
status: {}
date: 2022-05-06
---
# Where orders are kept

## Considered Options

* A spreadsheet
* Postgres

## Decision Outcome

Chosen option: "Postgres", since orders need transactions.
"""


@pytest.mark.slow
def test_decision_records_keep_title_date_status_and_supersessions(project, workspace):
    files = {
        "0001-files.md": record("1. Use files", "Superseded by [2. Use SQLite](0002-sqlite.md)"),
        "0002-sqlite.md": record("2. Use SQLite", "Accepted\n\nSupersedes [1](0001-files.md)"),
        "0003-wal.md": record("ADR-3: Use WAL", "Proposed\n\nAmends [2](0002-sqlite.md)"),
        "0004-mongo.md": record("4. Use Mongo", "Rejected"),
        "0005-orders.md": MADR.format("superseded by ADR-0002"),
        "0006-parts.md": record("2024 prices", "Partly superseded by [2](0002-sqlite.md)"),
        "README.md": "# Index",
        "template.md": record("TITLE", "STATUS"),
    }
    workspace.import_from(write(project / "docs/adr", files))
    found = {each.title: each for each in workspace.list(all=True)}
    assert {title: (each.type, each.status) for title, each in found.items()} == {
        "Use files": ("dec", "deprecated"),
        "Use SQLite": ("dec", "active"),
        "Use WAL": ("dec", "draft"),
        "Use Mongo": ("dec", "resolved"),
        "Where orders are kept": ("dec", "deprecated"),
        "2024 prices": ("dec", "active"),
    }
    orders, sqlite = found["Where orders are kept"], found["Use SQLite"]
    assert set(sqlite.links["supersedes"]) == {found["Use files"].id, orders.id}
    assert found["Use WAL"].links == {"relates": (sqlite.id,)}
    assert (sqlite.field("created_at"), orders.field("created_at")) == ("2021-03-04", "2022-05-06")
    before = snapshot(workspace.root)
    assert workspace.import_from("docs/adr").added == []
    assert snapshot(workspace.root) == before
    sphinx_build(workspace.root)


@pytest.mark.slow
def test_one_record_is_one_decision_whose_status_follows_its_file(project, workspace):
    states = []
    for status in ("proposed", "accepted", "deprecated"):
        (project / "orders.md").write_text(MADR.format(status))
        workspace.import_from("orders.md")
        (only,) = workspace.list(all=True)
        states.append((only.type, only.status))
    assert states == [("dec", "draft"), ("dec", "active"), ("dec", "resolved")]


def test_records_that_supersede_each_other_leave_one_standing(project, workspace):
    files = {f"{a}.md": record(f"Way {a}", f"Superseded by [x]({b}.md)") for a, b in ("12", "21")}
    workspace.import_from(write(project / "adr", files))
    assert sum("supersedes" in each.links for each in workspace.list(all=True)) == 1


def test_a_rejected_record_is_not_current_in_format_1(project):
    shutil.copytree(DATA / "format-1", project / "old")
    (project / "4.md").write_text(record("Use Mongo", "Rejected"))
    with Workspace("old") as old:
        (added,) = old.import_from("4.md").added
        assert added.id not in [each.id for each in old.list()]


@pytest.mark.slow
def test_cline_and_serena_get_fitting_types(project, workspace):
    files = {
        "memory-bank/techContext.md": "```markdown\n# Tech\n## Database\nPostgres 16.\n```\n",
        "memory-bank/progress.md": "# P\n## Works\n- Cart\n- Pay\n## Known issues\nTax is off.\n",
        "memory-bank/activeContext.md": "## Next steps\n1. Ship\n2. Rest\n## Decisions\nCents.\n",
        ".serena/memories/code_style.md": "Use tabs.\n",
        ".serena/memories/suggested_commands.md": "# Commands\n`make`\n",
    }
    write(project, files)
    added = workspace.import_from("memory-bank").added + workspace.import_from(".serena").added
    assert {each.title: each.type for each in added} == {
        "Next steps: Ship; Rest": "goal",
        "Decisions: Cents.": "dec",
        "Works: Cart; Pay": "mem",
        "Known issues: Tax is off.": "risk",
        "Database: Postgres 16.": "fact",
        "Code style: Use tabs.": "pref",
        "Commands: make": "fact",
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["CHANGES.rst", "README.md", "CHANGELOG.md", "logo.png"])
def test_a_file_of_an_unknown_kind_is_refused_by_name(project, workspace, name):
    (project / name).write_text("# Shop\n\n- Donate\n")
    message = memory("import", name, code=1).stderr
    assert all(word in message for word in (name, ".jsonl", "AGENTS.md", "MADR", "Obsidian"))
    assert workspace.list() == []


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "has no files"),
        ({"a.txt": "Text"}, "a.txt: it is not a Markdown file"),
        ({"a.mdc": "---\nglobs:\n---\n# Rules\n"}, "a.mdc:1: it is front matter"),
    ],
)
def test_a_folder_that_yields_nothing_says_why(project, workspace, files, reason):
    (project / "in").mkdir()
    with pytest.raises(InvalidInputError, match=reason):
        workspace.import_from(write(project / "in", files))


def test_a_vault_imports_with_its_templates_and_its_own_instructions(project, workspace):
    files = {
        ".obsidian/templates.json": '{"folder": "Stencils/"}',
        "Stencils/Firing.md": "---\nfired: {{date}}\n---\nNotes.\n",
        "Stray.md": "---\nfired: {{date}}\n---\nStray.\n",
        "CLAUDE.md": "- Be brief\n",
        "Celadon.md": "Needs a reducing kiln.",
    }
    added, skipped = workspace.import_from(write(project / "vault", files))
    assert {each.title: each.type for each in added} == dict.fromkeys(
        ("CLAUDE", "Celadon", "Stray"), "note"
    )
    assert added[2].body == files["Stray.md"]
    assert "templates" in dict(skipped)["Stencils"]
    assert recalled(workspace, "reducing kiln") == ["NOTE_celadon"]


def test_a_note_with_cr_line_ends_keeps_its_front_matter(project, workspace):
    text = "---\rtitle: Glaze\rtags: [kiln]\rpermalink: g\rtype: note\r---\rOne\rTwo\r"
    (note,) = workspace.import_from(write(project / "vault", {"a.md": text})).added
    assert (note.title, note.body) == ("Glaze", "One\rTwo\r")
    workspace.export("out", format="markdown")
    assert (project / "out/a.md").read_bytes() == text.encode()

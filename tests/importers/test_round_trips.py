"""What an export holds, and what an import makes of it."""

import json
import shutil
from pathlib import Path

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from support import DATA, add, recalled, snapshot

HIDDEN = "\U000e0072\U000e006d\u200b"
RECORD = {"type": "fact", "title": "Tills", "tags": ["topic:x"], "content": "Text."}


def lines(*records):
    Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))
    return "in.jsonl"


@pytest.mark.slow
@pytest.mark.parametrize("format", ["jsonl", "markdown"])
def test_the_when_line_triggers_and_standing_come_back(workspace, format):
    rule = {"when": "Installing a package", "on_command": r"^npm i\b", "enforce": True}
    old = add(workspace, "Use npm")
    add(workspace, "Use pnpm", "pref", links={"supersedes": old}, **rule)
    workspace.notes.write("Kiln", "Hot.")
    workspace.update("NOTE_kiln", when="Firing a pot")
    workspace.export(f"out.{format}", format=format)
    with Workspace.init("other") as other:
        other.import_from(f"out.{format}")
        found = {each.title: each for each in other.list() if each.standing("") == "current"}
        assert {title: each.when for title, each in found.items()} == {
            "Use pnpm": "Installing a package",
            "Kiln": "Firing a pot",
        }
        assert found["Use pnpm"].field("on_command") == rule["on_command"]
        assert found["Use pnpm"].field("enforce") == "yes"
        assert other.import_from(f"out.{format}").added == []
        assert other.check() == []


def test_a_markdown_export_shows_each_standing(workspace):
    workspace.notes.write("Old", "---\nstatus: blocked\n---\nText.")
    add(workspace, "New", links={"supersedes": "NOTE_old"})
    add(workspace, "Offer", fields={"expires_at": "2020-01-01"})
    workspace.export("out", format="markdown")
    files = {Path(name).stem.lower(): text.decode() for name, text in snapshot("out").items()}
    assert "status: blocked\nstanding: superseded\nsuperseded_by:\n- FACT_new\n" in files["old"]
    assert "standing: expired" in files["fact_offer"]
    assert "standing" not in files["fact_new"]


@pytest.mark.parametrize("layout", ["format-1", "older"])
def test_a_when_line_is_kept_once_in_an_older_workspace(project, layout):
    shutil.copytree(DATA / layout, project / "old")
    source = lines({**RECORD, "when": "Counting the  takings"})
    with Workspace("old") as old:
        (added,) = old.import_from(source).added
        assert added.when == "Counting the takings"
        assert recalled(old, "takings")[0] == added.id
        assert old.import_from(source).added == []


def test_a_faulty_pattern_is_refused_with_its_place(project, workspace):
    with pytest.raises(InvalidInputError, match=r"in\.jsonl:1: .*on_code"):
        workspace.import_from(lines({**RECORD, "on_code": "eval("}))
    (project / "vault").mkdir()
    (project / "vault/a.md").write_text("---\npermalink: a\non_code: eval(\n---\nText")
    with pytest.raises(InvalidInputError, match=r"a\.md: .*on_code"):
        workspace.import_from("vault")


@pytest.mark.slow
def test_nothing_personal_gets_into_the_project(workspace, root):
    personal = add(workspace, "Salary talk", "pref", personal=True)
    before = snapshot(root)
    with pytest.raises(InvalidInputError, match="personal"):
        workspace.import_from(lines({**RECORD, "layer_links": f"relates:{personal}"}))
    added, skipped = workspace.import_from(lines({**RECORD, "origin": "personal"}))
    assert (added, "personal" in skipped[0][1]) == ([], True)
    assert snapshot(root) == before


def test_a_bare_line_passes_the_gates_and_is_added_once(workspace):
    source = lines({"type": "fact", "title": "Tills shut", "tags": "repo:shop"})
    assert len(workspace.import_from(source).added) == 1
    assert workspace.check() == []
    assert workspace.import_from(source).added == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "in.jsonl",
            json.dumps({**RECORD, "title": f"Tills{HIDDEN}", "tags": [f"topic:{HIDDEN}x"]}),
        ),
        (
            "memory.jsonl",
            json.dumps({"type": "entity", "name": "Tills", "observations": [HIDDEN + "A"]}),
        ),
        ("AGENTS.md", f"- Tills{HIDDEN} shut\n"),
        ("adr/1.md", f"# Tills\nStatus: Acc{HIDDEN}epted\n## Decision\nShut{HIDDEN}.\n"),
        ("vault/a.md", f"---\ntitle: Tills{HIDDEN}\n---\nShut{HIDDEN}.\n"),
        ("vault/a.md", '---\ntitle: "Tills\\U000e0072"\n---\nShut.\n'),
        (f"vault/a{HIDDEN}.md", "Shut.\n"),
    ],
)
def test_invisible_text_is_left_out_and_reported(project, workspace, name, text):
    (project / name).parent.mkdir(exist_ok=True)
    (project / name).write_bytes(text.encode())
    source = name.partition("/")[0]
    (added,), skipped = workspace.import_from(source)
    assert not set(HIDDEN) & set(str(added.title) + added.body + "".join(added.fields.values()))
    assert "invisible" in skipped[0][1]
    assert workspace.check(drift=True) == []
    assert workspace.import_from(source).added == []

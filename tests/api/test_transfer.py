import codecs
import json

import pytest

from ai_memory_protocol import Workspace
from support import add, memory, snapshot

GOOD = json.dumps({"type": "fact", "title": "Fine", "tags": ["topic:x"], "content": "Text."})


@pytest.mark.slow
def test_export_then_import_gives_the_same_memories_once(workspace, project):
    old = add(
        workspace, "Old \u2028 日本語", body="def f(*args):\n\treturn 1\n", fields={"scope": ""}
    )
    workspace.deprecate(old, by=add(workspace, "New", "dec", fields={"owner": "ops"}))
    memory("export", "all.jsonl")
    assert (project / "all.jsonl").read_bytes().decode() == memory("export").stdout
    with Workspace.init("other") as other:
        assert (
            "Would import 2" in memory("--dir", "other", "import", "all.jsonl", "--dry-run").stdout
        )
        assert other.list(all=True) == []
        memory("--dir", "other", "import", "all.jsonl")
        assert other.list(all=True) == workspace.list(all=True)
    assert (
        "Imported 0 memories; skipped 2" in memory("--dir", "other", "import", "all.jsonl").stdout
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + f"{GOOD}\r\n\r\n".encode(),
        GOOD.encode("utf-16"),
        f"{GOOD}\n{GOOD}".encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(workspace, project, data):
    (project / "in.jsonl").write_bytes(data)
    memory("import", "in.jsonl")
    assert [each.id for each in workspace.list()] == ["FACT_fine"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not valid JSON"),
        ("[1]", "not a JSON object"),
        (
            '{"type": "fact", "title": "T", "tags": "topic:x", "relates": ["NOPE"]}',
            "No memory has the ID",
        ),
        (
            '{"type": "fact", "title": "T", "tags": "topic:x", "colour": "red"}',
            "Unknown field 'colour'",
        ),
        ('{"id": "FACT_fine", "title": "Other", "tags": "topic:x"}', "in use"),
        ('{"type": "fact", "title": ["T"], "tags": "topic:x"}', "title is a list"),
    ],
)
def test_one_bad_line_stops_the_whole_import(workspace, root, project, line, cause):
    add(workspace, "Fine")
    (project / "in.jsonl").write_text(f"{GOOD}\n{line}\n")
    before = snapshot(root)
    message = memory("import", "in.jsonl", code=1).stderr
    assert "in.jsonl:2" in message
    assert cause in message
    assert snapshot(root) == before


@pytest.mark.slow
def test_records_that_differ_only_in_their_fields_are_both_kept(workspace, project):
    records = [json.loads(GOOD) | {"tags": f"topic:x,repo:{name}"} for name in "ab"]
    assert len(workspace.import_records(records)) == 2
    assert workspace.import_records(records) == []
    (project / "in.jsonl").write_text(
        json.dumps(records[0] | {"id": "FACT_fine", "status": "draft"})
    )
    assert "keeps its own status" in memory("import", "in.jsonl").stdout


@pytest.mark.slow
def test_an_export_overwrites_nothing_unasked_and_never_the_store(workspace, root, project):
    add(workspace, "Port")
    (project / "README.md").write_text("Precious")
    before = snapshot(project)
    assert "--force" in memory("export", "README.md", code=1).stderr
    memory("export", root / "memory/facts.rst", "--force", code=1)
    assert snapshot(project) == before
    memory("export", "README.md", "--force")
    assert "FACT_port" in (project / "README.md").read_text()

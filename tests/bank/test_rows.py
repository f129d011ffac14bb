import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_protocol import Memory, MemoryProtocolError
from ai_memory_protocol.bank import tables as model
from support import commit, git, memory, memory_json, recalled, snapshot

CELLS = (
    st.none()
    | st.text()
    | st.lists(
        st.sampled_from(["\n", "\n\n", "Details:", "No details recorded.", "x" * 201, " "])
    ).map("".join)
)


@pytest.mark.slow
@given(st.sampled_from(list(model.SECTIONS.values())), CELLS, CELLS)
def test_any_row_comes_back_from_its_memory(section, first, second):
    row = model.Row(
        section.name, 1, None, dict(zip(section.columns, (first, second), strict=False))
    )
    draft = model.to_draft(row, "ID")
    assert draft.title.strip()
    assert draft.body
    assert model.to_row(Memory("ID", "", draft.title, draft.body, "", (), draft.fields, {})) == row


def test_a_row_is_an_ordinary_memory(bank, workspace):
    added = bank.add("decisions", {"outcome": "Use SQLite", "reason": "It needs no server"})
    assert recalled(workspace, "server") == [added.memory.id]
    assert added.memory[1:4] == ("dec", "Use SQLite", "It needs no server")
    assert "SQLite" not in added.memory.field("bank_row")
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", added.row.timestamp)
    assert workspace.check() == []


@pytest.mark.parametrize(
    ("entry", "change", "expected"),
    [
        ({"outcome": "A", "reason": "B"}, {"title": "C", "body": "D"}, ("D", "C")),
        ({"outcome": "A"}, {"body": "D"}, ("D", "A")),
        ({"reason": "B"}, {"body": "D"}, ("D", None)),
        ({"reason": "B"}, {"title": "C"}, ("B", "C")),
        ({"outcome": "A\nA"}, {"body": "C\nC\n\nReason:\nD"}, ("D", "C\nC")),
    ],
)
def test_an_update_of_the_memory_shows_in_the_row(entry, change, expected, bank, workspace):
    added = bank.add("decisions", entry)
    workspace.update(added.memory.id, **change)
    (row,) = bank.contents().page("decisions")
    assert (row.id, tuple(row.columns.values())) == (added.row.id, expected)


def test_a_hand_edit_shows_and_a_spoilt_row_is_reported(bank, root):
    path = root / bank.add("focus", {"area": "Checkout", "details": 5}).memory.file
    path.write_text(path.read_text().replace("Checkout", "Search"))
    assert bank.contents().page("focus")[0].columns == {"area": "Search", "details": "5"}
    path.write_text(path.read_text().replace('"section"', "section"))
    assert bank.contents().page("focus") == []
    assert "memory/goals.rst:4" in bank.contents().warnings[0]


def test_a_pruned_id_is_not_given_again(bank, workspace):
    first = bank.add("focus", {"area": "Checkout"})
    workspace.deprecate(first.memory.id)
    assert bank.contents().page("focus") == []
    workspace.prune()
    assert first.row.id < bank.add("focus", {"area": "Checkout"}).row.id < 2**53


@pytest.mark.slow
def test_concurrent_writers_get_distinct_ids_even_in_a_new_project():
    with ThreadPoolExecutor(4) as pool:
        said = pool.map(lambda _: memory("bank", "add", "focus", "area=Same").stdout, range(4))
        given = {int(line.split()[2]) for line in said}
    assert len(given) == 4
    assert {row["id"] for row in memory_json("bank", "read", "focus")} == given


@pytest.mark.slow
def test_ids_stay_distinct_and_stable_after_a_merge(bank, repo, workspace):
    git("switch", "-c", "side")
    theirs = bank.add("focus", {"area": "Same"}).row
    commit()
    git("switch", "main")
    ours = bank.add("focus", {"area": "Same"}).row
    commit()
    git("merge", "side")
    assert bank.contents().page("focus") == [ours, theirs]
    assert workspace.check() == []


@pytest.mark.parametrize(
    ("section", "entry", "cause"),
    [
        ("ideas", {"area": "x"}, "Use one of: product_context"),
        ("focus", {"details": "x"}, "required column area"),
        ("focus", {"area": None}, "required column area"),
        ("focus", {"area": "x", "id": 3}, "Unknown column 'id'"),
        ("focus", {"area": ["x"]}, "Give it as text"),
        ("decisions", {}, "entry is empty"),
        ("focus", {"area": "postgres://app:hunter2@db/app"}, "secret"),
    ],
)
def test_a_bad_entry_is_refused_and_creates_nothing(section, entry, cause, bank, project):
    with pytest.raises(MemoryProtocolError, match=cause):
        bank.add(section, entry)
    assert os.listdir(project) == []


def test_a_workspace_that_does_not_declare_the_field_is_not_written_to(bank, root):
    conf = root / "conf.py"
    conf.write_text(conf.read_text().replace('"bank_row": TEXT,', ""))
    before = snapshot(root)
    with pytest.raises(MemoryProtocolError, match="memory upgrade"):
        bank.add("focus", {"area": "Checkout"})
    assert snapshot(root) == before


@pytest.mark.slow
def test_the_commands_set_up_write_and_read(project):
    assert memory_json("bank", "status")["exists"] is False
    assert "no memory workspace" in memory("--dir", "nowhere", "bank", "init", code=1).stderr
    assert os.listdir(project) == []
    assert ".memories" in memory("bank", "init").stdout
    memory("bank", "add", "progress", "update_summary=a=b\nc", "--project", project)
    assert "COLUMN=TEXT" in memory("bank", "add", "progress", "words", code=1).stderr
    assert memory("bank", "read", "progress").stdout.endswith("  update_summary: a=b\n    c\n")
    assert memory_json("bank", "status")["rows"]["progress"] == 1

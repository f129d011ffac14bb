import sqlite3
from contextlib import closing

import pytest

from ai_memory_protocol import MemoryProtocolError
from support import commit, git, memory, memory_json, recalled, snapshot


def execute(database, *statements):
    with closing(sqlite3.connect(database)) as db, db:
        for statement in statements:
            db.execute(statement)


def test_every_row_reads_back_before_and_after_it_comes_over(old_rows, database, bank, records):
    before = snapshot(database.parent.parent)
    assert records() == old_rows
    assert snapshot(database.parent.parent) == before
    assert len(bank.initialize().added) == 11
    assert bank.initialize().added == []
    assert snapshot(database.parent) == {"memory.db": before["memory-bank/memory.db"]}
    database.unlink()
    assert records() == old_rows


@pytest.mark.slow
def test_the_import_command_has_a_dry_run_and_adds_nothing_twice(old_rows, database, workspace):
    elsewhere = database.rename("old.db")
    before = snapshot(workspace.root)
    assert "Would import 11 memories" in memory("import", elsewhere, "--dry-run").stdout
    assert snapshot(workspace.root) == before
    memory("import", elsewhere)
    assert "Imported 0 memories; skipped 11" in memory("import", elsewhere).stdout
    assert memory_json("bank", "read", "decisions") == old_rows["decisions"]
    assert len(recalled(workspace, "配送")) == 1


@pytest.mark.slow
def test_rows_still_in_the_log_come_over_and_no_file_changes(old_rows, database, bank, records):
    execute(database, "PRAGMA journal_mode = WAL")
    closed = snapshot(database.parent)
    assert records() == old_rows
    assert snapshot(database.parent) == closed
    with closing(sqlite3.connect(database, isolation_level=None)) as running:
        running.execute("INSERT INTO focus VALUES (7, '2025-05-01 00:00:00', 'Logged', NULL)")
        before = snapshot(database.parent)
        assert before["memory.db-wal"]
        bank.initialize()
        assert snapshot(database.parent) == before
    database.unlink()
    assert records()["focus"][0]["area"] == "Logged"


@pytest.mark.slow
def test_a_pruned_row_does_not_come_back(old_rows, bank, workspace, records):
    bank.initialize()
    workspace.deprecate(recalled(workspace, "SQLite"))
    workspace.prune()
    assert bank.initialize().added == []
    assert records()["decisions"] == old_rows["decisions"][1:]


@pytest.mark.slow
def test_two_branches_that_both_bring_the_rows_over_merge(old_rows, bank, repo, workspace, records):
    for start in (("switch", "-c", "side"), ("switch", "main")):
        git(*start)
        assert len(bank.add("focus", {"area": start[-1]}).imported.added) == 11
        commit()
    git("merge", "side")
    assert workspace.check() == []
    assert records()["focus"][2:] == old_rows["focus"]


@pytest.mark.slow
def test_other_rows_with_the_same_id_get_their_own(old_rows, database, bank, repo, records):
    for start in (("switch", "-c", "side"), ("switch", "main")):
        git(*start)
        execute(database, f"UPDATE focus SET area = '{start[-1]}' WHERE id = 3")
        execute(database, *(f"DELETE FROM {name}" for name in old_rows if name != "focus"))
        execute(database, "DELETE FROM focus WHERE id != 3")
        bank.initialize()
        git("add", ".memories")
        git("commit", "-m", "Bring rows over")
        git("checkout", "memory-bank")
    git("merge", "side")
    execute(database, f"INSERT INTO focus VALUES ({2**60}, NULL, 'Too large', NULL)")
    waiting = records()["focus"]
    bank.initialize()
    assert records()["focus"] == waiting
    assert len({row["id"] for row in waiting if row["id"] < 2**53}) == 5


@pytest.mark.slow
def test_what_cannot_come_over_is_reported(old_rows, database, workspace, bank):
    execute(
        database,
        "CREATE TABLE extra (x)",
        "ALTER TABLE focus ADD owner TEXT",
        "INSERT INTO product_context VALUES (7, NULL, CAST(x'ff' AS TEXT))",
        "INSERT INTO product_context VALUES (8, NULL, 'postgres://app:hunter2@db/app')",
    )
    added, skipped = workspace.import_from(str(database))
    places = ["table extra", "column focus.owner", "product_context row 7", "product_context row 8"]
    assert (len(added), [where for where, _ in skipped]) == (11, places)
    assert "secret" in skipped[-1][1]
    assert bank.add("focus", {"area": "x"}, allow_secrets=True).imported.added == []
    assert len(workspace.import_from(str(database), allow_secrets=True).added) == 1


def test_a_file_that_is_no_bank_is_refused(database, workspace):
    before = snapshot(workspace.root)
    for cause, prepare in {
        "There is no file": lambda: None,
        "none of the tables": lambda: execute(database, "CREATE TABLE other (x)"),
        "not a database": lambda: database.write_text("Some text"),
    }.items():
        prepare()
        with pytest.raises(MemoryProtocolError, match=cause):
            workspace.import_from(str(database))
    assert snapshot(workspace.root) == before

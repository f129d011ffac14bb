"""The rows that a workspace holds, answered from the index, and adding one."""

import sqlite3
from collections.abc import Sequence

from ..model.errors import StorageError
from ..model.memory import Memory
from ..search.projections import Projection
from ..search.sql import AMONG, array
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from . import tables
from .tables import Row


def _fill(db: sqlite3.Connection, memories: Sequence[tuple[int, Memory]]) -> None:
    for number, memory in memories:
        if not memory.field(tables.FIELD):
            continue
        row = tables.to_row(memory)
        if row is None:
            db.execute("INSERT INTO bank (row, section) VALUES (?, '')", (number,))
            continue
        # An id too large to keep is given anew, just as one that two rows share.
        is_usable = abs(row.id) <= tables.MAX_ID
        row_id = row.id if is_usable else 0
        sql = "SELECT row FROM bank WHERE section = ? AND id = ?"
        clashing = [other for (other,) in db.execute(sql, (row.section, row_id))]
        db.execute(f"UPDATE bank SET clashes = true WHERE row {AMONG}", (array(clashing),))
        is_text, stamp_number, stamp_text, _ = tables.age(row)
        columns = (number, row.section, is_text, stamp_number, stamp_text, row_id)
        db.execute(
            "INSERT INTO bank VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*columns, bool(clashing) or not is_usable),
        )


#: Each row's section and age. The section is empty where the memory's field is corrupt.
_ROWS = Projection(
    "bank",
    {
        "bank": (
            "CREATE TABLE bank (row INTEGER PRIMARY KEY, section TEXT, is_text INT, number REAL,"
            " stamp TEXT, id INT, clashes INT)",
            "CREATE INDEX bank_age ON bank (section, is_text, number, stamp, id)",
            "CREATE INDEX bank_id ON bank (section, id)",
            "CREATE INDEX bank_clashes ON bank (section) WHERE clashes",
        )
    },
    _fill,
)


class StoredSection:
    """One section's rows. ``id in section`` tells whether any row, current or not, has an id."""

    def __init__(self, transaction: Transaction, name: str) -> None:
        self._catalog, self._name = transaction.catalog, name
        self._db = self._catalog.projected(_ROWS)
        retired = self._catalog.retired(transaction.today)
        sql = "SELECT row FROM bank INDEXED BY bank_clashes WHERE section = ? AND clashes"
        clashing = [number for (number,) in self._db.execute(sql, (name,))]
        self._skipped = array({*retired, *clashing})
        self._renumbered = [
            row for number, row in self._renumber(clashing).items() if number not in retired
        ]

    def __contains__(self, row_id: object) -> bool:
        sql = "SELECT 1 FROM bank WHERE section = ? AND id = ?"
        is_possible = isinstance(row_id, int) and abs(row_id) <= tables.MAX_ID
        return is_possible and bool(self._db.execute(sql, (self._name, row_id)).fetchone())

    def count(self) -> int:
        """Return how many rows are current."""
        sql = "SELECT count(*) FROM bank WHERE section = ?"
        total = self._db.execute(sql, (self._name,)).fetchone()[0]
        sql = f"SELECT count(*) FROM bank WHERE +section = ? AND row {AMONG}"
        skipped = self._db.execute(sql, (self._name, self._skipped)).fetchone()[0]
        return int(total - skipped) + len(self._renumbered)

    def newest(self, most: int) -> list[Row]:
        """Return current rows, among them the newest ``most``; all of them for 0."""
        sql = (
            f"SELECT row FROM bank WHERE section = ? AND +row NOT {AMONG} "
            "ORDER BY is_text DESC, number DESC, stamp DESC, id DESC LIMIT ?"
        )
        limit = min(most, self._catalog.count) or -1
        found = [number for (number,) in self._db.execute(sql, (self._name, self._skipped, limit))]
        return [*filter(None, map(tables.to_row, self._catalog.load(found))), *self._renumbered]

    def _renumber(self, numbers: list[int]) -> dict[int, Row]:
        """Where a merge or a copied entry gave two rows one id, the older keeps it."""
        entries = [
            (str(row.timestamp), memory.id, number, row)
            for number, memory in zip(numbers, self._catalog.load(numbers), strict=True)
            if (row := tables.to_row(memory))
        ]
        by_id: dict[int, Row] = {}
        renumbered = {}
        for _, memory_id, number, row in sorted(entries, key=lambda entry: entry[:3]):
            if by_id.get(row.id) != row:
                distinct = tables.with_free_id(row, by_id.__contains__, memory_id)
                by_id[distinct.id] = renumbered[number] = distinct
        return renumbered


def corrupt(transaction: Transaction) -> list[Memory]:
    """Return the memories whose ``bank_row`` field is not as we write it."""
    found = transaction.catalog.projected(_ROWS).execute("SELECT row FROM bank WHERE section = ''")
    return transaction.catalog.load([number for (number,) in found])


def add_row(edit: Edit, row: Row, memory_id: str, *, shard: str = "", day: str = "") -> Memory:
    """Add a row's memory. It is dated ``day``, or else by the row's timestamp."""
    if tables.FIELD not in edit.schema.declared:
        raise StorageError(
            f"conf.py in {edit.root} does not declare the field {tables.FIELD}. "
            "Run memory upgrade, or add the field to needs_fields."
        )
    return edit.add(tables.to_draft(row, memory_id, day), shard)

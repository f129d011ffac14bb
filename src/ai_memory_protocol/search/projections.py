"""Further tables in the index, filled only once something asks for them.

Notes and the bank need look-ups that would slow the indexing of every workspace. Each describes its
tables here. From their first use on, they follow the memories row by row.
"""

import sqlite3
from collections.abc import Callable, Sequence
from itertools import chain

from ..model.memory import Memory
from . import tables
from .sql import AMONG, array

_BATCH = 2_000


class Projection:
    """Tables that are derived from the memories."""

    def __init__(
        self,
        name: str,
        tables: dict[str, Sequence[str]],
        fill: Callable[[sqlite3.Connection, Sequence[tuple[int, Memory]]], None],
    ) -> None:
        self.name = name
        #: Each table's name, and the statements that create it. Each has an indexed column ``row``.
        self.tables = tables
        #: Inserts what these memories contribute.
        self.fill = fill


class OutOfDateError(Exception):
    """Tells the index to update a projection, and to run the read again."""

    def __init__(self, projection: Projection) -> None:
        self.projection = projection


def require(db: sqlite3.Connection, projection: Projection) -> None:
    """Raise :class:`OutOfDateError` unless the projection exists and covers every row."""
    pending = db.execute("SELECT 1 FROM pending WHERE name = ?", (projection.name,)).fetchone()
    if pending or not _exists(db, projection):
        raise OutOfDateError(projection)


def update(db: sqlite3.Connection, projection: Projection) -> None:
    """Bring a projection up to date. The caller holds a write transaction."""
    name = (projection.name,)
    if not _exists(db, projection):
        for statement in chain(*projection.tables.values()):
            db.execute(statement)
        db.execute("INSERT INTO projections VALUES (?)", name)
        db.execute("INSERT INTO pending SELECT ?, row FROM memories", name)
    rows = [row for (row,) in db.execute("SELECT row FROM pending WHERE name = ?", name)]
    for start in range(0, len(rows), _BATCH):
        batch = (array(rows[start : start + _BATCH]),)
        for table in projection.tables:
            db.execute(f"DELETE FROM {table} WHERE row {AMONG}", batch)
        found = db.execute(f"{tables.SELECT_MEMORIES} WHERE row {AMONG}", batch).fetchall()
        projection.fill(db, [(columns[0], tables.to_memory(columns)) for columns in found])
    db.execute("DELETE FROM pending WHERE name = ?", name)


def _exists(db: sqlite3.Connection, projection: Projection) -> bool:
    sql = "SELECT 1 FROM projections WHERE name = ?"
    return bool(db.execute(sql, (projection.name,)).fetchone())

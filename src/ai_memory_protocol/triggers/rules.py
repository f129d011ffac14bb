"""Finding the memories that have a trigger."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from ..model import patterns
from ..model.errors import InvalidInputError, StorageError
from ..model.memory import Memory
from ..search.catalog import Filter
from ..search.projections import Projection
from ..transaction.reading import Transaction


class Rule(NamedTuple):
    """A current memory, and one of its two patterns."""

    memory: Memory
    pattern: str

    @property
    def is_enforced(self) -> bool:
        """Whether breaking it is refused, and not only pointed out."""
        return patterns.is_enforced(self.memory.field("enforce"))


def find(transaction: Transaction, field: str, *, text: str | None = None) -> list[Rule]:
    """Return the rules of ``on_command`` or ``on_code``; given a text, those that may match in it.

    A faulty pattern is left out. ``check`` reports it.
    """
    rows = rows_with(transaction, field, text=text)
    if not rows:
        return []
    memories = transaction.catalog.select(Filter(rows=rows, current_on=transaction.today))
    origins = {memory.origin for memory in memories}
    origins = {origin for origin in origins if _has_format_3(transaction, origin)}
    return [Rule(memory, memory.field(field)) for memory in memories if memory.origin in origins]


def rows_with(transaction: Transaction, field: str, *, text: str | None = None) -> list[int]:
    """Like :func:`find`, but without loading the memories, and whatever their standing."""
    if transaction.schema.version < 3 and not transaction.layers:
        return []
    db = transaction.catalog.projected(_PROJECTION)
    found = db.execute("SELECT row, literal FROM triggers WHERE field = ?", (field,))
    folded = None if text is None else text.casefold()
    return sorted({row for row, literal in found if folded is None or literal in folded})


def _has_format_3(transaction: Transaction, origin: str) -> bool:
    """In an older workspace, a field with a trigger's name is the team's own."""
    if not origin:
        return transaction.schema.version >= 3
    from ..store.settings import read_schema

    try:
        root = next(layer.root for layer in transaction.layers if layer.origin == origin)
        return read_schema(root).version >= 3
    except StorageError:
        return False


def _fill(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    from .literals import required_literals

    for row, memory in rows:
        for field in filter(memory.field, patterns.TRIGGER_FIELDS):
            try:
                patterns.checked(memory.field(field), field)
            except InvalidInputError:
                continue
            for literal in required_literals(memory.field(field)):
                db.execute("INSERT INTO triggers VALUES (?, ?, ?)", (row, field, literal))


_PROJECTION = Projection(
    name="triggers",
    tables={
        "triggers": (
            "CREATE TABLE triggers (row INT, field TEXT, literal TEXT)",
            "CREATE INDEX triggers_row ON triggers (row)",
        )
    },
    fill=_fill,
)

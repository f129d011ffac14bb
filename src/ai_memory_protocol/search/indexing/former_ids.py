"""The IDs that memories had before a rename, so that an old name or link still finds them.

Another branch, or another layer, may link to an ID that has been renamed since. Such a link gets a
second row in the index, which points to the present ID.
"""

import sqlite3
from collections.abc import Sequence

from ...model import ids, values
from ...model.memory import Memory

_FORWARD = (
    "DELETE FROM links WHERE (row, kind, target) IN (SELECT row, kind, target FROM forwarded)",
    "DELETE FROM forwarded",
    """
    INSERT INTO forwarded
    SELECT DISTINCT l.row, l.kind, m.key
    FROM former f CROSS JOIN links l ON l.target = f.key CROSS JOIN memories m ON m.row = f.row
    WHERE l.row != m.row
        AND NOT EXISTS (SELECT 1 FROM memories WHERE key = f.key)
        AND NOT EXISTS (SELECT 1 FROM links WHERE (row, kind, target) = (l.row, l.kind, m.key))
    """,
    "INSERT INTO links SELECT row, kind, target FROM forwarded",
)


def insert(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Record the former IDs of these memories."""
    names = [
        (row, ids.key(name))
        for row, memory in rows
        if "former_ids" in memory.fields
        for name in values.items(memory.fields["former_ids"])
    ]
    db.executemany("INSERT OR IGNORE INTO former VALUES (?, ?)", names)


def forward_links(db: sqlite3.Connection) -> None:
    """Bring the second rows up to date. An ID that is in use again means its new owner."""
    for statement in _FORWARD:
        db.execute(statement)

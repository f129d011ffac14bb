"""Putting memories into the index's tables, and taking them out."""

import json
import sqlite3
from collections.abc import Sequence

from ...model import ids
from ...model.citation import references
from ...model.memory import Memory
from ...model.schema import CONFIDENCES
from .. import memory_text
from ..fulltext import COLUMNS, WEIGHTS, FullText
from ..sql import AMONG, array
from ..tables import SEPARATOR, successors
from . import former_ids

# Room for the rows of a file of the largest size that holds nothing but the shortest entries.
SLOT_BITS = 23
_RANKS = {name: rank for rank, name in enumerate(CONFIDENCES)}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_PRIME = 2**61 - 1
_VALUES = ", ".join("?" for _ in WEIGHTS)


def numbered(slot: int, memories: Sequence[Memory]) -> list[tuple[int, Memory]]:
    """Give the memories of one file consecutive rows, within the range of that file's slot."""
    return list(enumerate(memories, (slot << SLOT_BITS) + 1))


def insert(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Add memories."""
    _insert_text(db, rows)
    former_ids.insert(db, rows)
    _mark_pending(db, rows)
    many = db.executemany
    many(f"INSERT INTO memories VALUES (?{', ?' * 14})", [_columns(*pair) for pair in rows])
    many(
        "INSERT INTO contents VALUES (?, ?)",
        [(row, _encode([m.title, m.body, m.tags, m.fields, m.links])) for row, m in rows],
    )
    many("INSERT OR IGNORE INTO tags VALUES (?, ?)", _tags(rows))
    many(
        "INSERT OR IGNORE INTO links VALUES (?, ?, ?)",
        [
            (row, kind, ids.key(target))
            for row, memory in rows
            for kind, targets in memory.links.items()
            for target in targets
        ],
    )
    many(
        "INSERT OR IGNORE INTO cites VALUES (?, ?, ?)",
        [(row, path, packed) for row, memory in rows for path, packed in references(memory)],
    )


def delete(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Remove memories."""
    _delete_text(db, rows)
    _mark_pending(db, rows)
    db.executemany("DELETE FROM tags WHERE tag = ? AND row = ?", _tags(rows))
    for table in ("memories", "contents", "links", "cites", "former", "forwarded"):
        db.execute(f"DELETE FROM {table} WHERE row {AMONG}", (array(row for row, _ in rows),))


def find_cycles(db: sqlite3.Connection) -> None:
    """Record the rows whose chain of successors has no end, so that they are not all hidden."""
    endless = successors(db)
    older: dict[int, list[int]] = {}
    for old, newer in endless.items():
        for new in newer:
            older.setdefault(new, []).append(old)
    reached = [row for row in older if row not in endless]
    while reached:
        for old in older.get(reached.pop(), ()):
            if old in endless:
                del endless[old]
                reached.append(old)
    db.execute("DELETE FROM cycles")
    db.execute("INSERT INTO cycles SELECT value FROM json_each(?)", (array(endless),))


def _mark_pending(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Note the rows for each projection, which takes them in when it is next used."""
    sql = "INSERT OR IGNORE INTO pending SELECT name, value FROM projections, json_each(?)"
    db.execute(sql, (array(row for row, _ in rows),))


def _tags(rows: Sequence[tuple[int, Memory]]) -> list[tuple[str, int]]:
    return [(ids.key(tag), row) for row, memory in rows for tag in memory.tags]


def _columns(row: int, memory: Memory) -> tuple[object, ...]:
    field, created = memory.field, memory.field("created_at")
    scope = field("scope").strip().replace("\\", "/").removeprefix("./").rstrip("/")
    return (
        row,
        ids.key(memory.id),
        memory.id,
        memory.type,
        memory.status,
        f"{memory.origin}{SEPARATOR}{memory.file}" if memory.origin else memory.file,
        memory.line,
        _RANKS.get(field("confidence"), 1),
        created,
        field("updated_at") or created,
        field("review_after")[:10] or None,
        field("expires_at")[:10] or None,
        memory_text.digest(memory),
        None if scope in ("", "global") else scope,
        bool(memory.when),
    )


def _insert_text(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Add the text of memories."""
    texts, words = [], set()
    for row, memory in rows:
        text, found = memory_text.searchable(memory)
        texts.append((row, *text))
        words.update(found)
    db.executemany(f"INSERT INTO text (rowid, {COLUMNS}) VALUES (?, {_VALUES})", texts)
    db.execute(
        "INSERT OR IGNORE INTO words SELECT value FROM json_each(?)",
        (array(sorted(word for word in words if 3 < len(word) < 30 and word.isalpha())),),
    )
    _toggle_in_checksum(db, rows)


def _delete_text(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Remove the text of memories. Their words stay: one that matches nothing does no harm."""
    db.executemany(
        f"INSERT INTO text (text, rowid, {COLUMNS}) VALUES ('delete', ?, {_VALUES})",
        [(row, *memory_text.searchable(memory)[0]) for row, memory in rows],
    )
    _toggle_in_checksum(db, rows)


def _toggle_in_checksum(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Add memories to the checksum or, if they are in it, take them out."""
    checksum = FullText(db).checksum()
    for row, memory in rows:
        checksum ^= (row + 1) * (memory_text.digest(memory) + 1) % _PRIME
    db.execute("UPDATE checksum SET value = ?", (checksum,))

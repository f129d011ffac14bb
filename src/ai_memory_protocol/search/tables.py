"""The index's tables, and putting memories into them and taking them out."""

import json
import sqlite3
import unicodedata
from collections.abc import Sequence
from typing import Any

from ..model import ids
from ..model.citation import references
from ..model.memory import Memory
from ..model.schema import CLOSED_STATUSES, CONFIDENCES
from ..version import __version__
from . import former_ids, fulltext, tokens
from .sql import AMONG, array

# An index with another signature is discarded. Raise the first number whenever these tables, those
# of a projection or the reader change.
SIGNATURE = f"6 {fulltext.VERSION} {__version__} {unicodedata.unidata_version}"
MAY_RETIRE = f"status IN {CLOSED_STATUSES} OR expires IS NOT NULL"
_TABLES = f"""
    CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
    CREATE TABLE files (name TEXT PRIMARY KEY, stamp TEXT, digest TEXT, built INT) WITHOUT ROWID;
    CREATE TABLE problems (file TEXT, problem TEXT);
    CREATE TABLE memories (
        row INTEGER PRIMARY KEY, key TEXT, id TEXT, type TEXT, status TEXT, file TEXT, line INT,
        confidence INT, created TEXT, updated TEXT, review TEXT, expires TEXT, digest INT,
        scope TEXT
    );
    CREATE INDEX memories_scope ON memories (scope) WHERE scope NOTNULL;
    CREATE INDEX memories_key ON memories (key);
    CREATE INDEX memories_type ON memories (type, updated, line);
    CREATE INDEX memories_file ON memories (file);
    CREATE INDEX memories_retiring ON memories (status, expires) WHERE {MAY_RETIRE};
    CREATE TABLE contents (row INTEGER PRIMARY KEY, data TEXT);
    CREATE TABLE tags (tag TEXT, row INT, PRIMARY KEY (tag, row)) WITHOUT ROWID;
    CREATE TABLE links (row INT, kind TEXT, target TEXT, PRIMARY KEY (row, kind, target))
        WITHOUT ROWID;
    CREATE INDEX links_target ON links (target);
    CREATE INDEX links_supersedes ON links (target) WHERE kind = 'supersedes';
    CREATE TABLE cites (row INT, path TEXT, citation TEXT, PRIMARY KEY (row, path, citation))
        WITHOUT ROWID;
    CREATE INDEX cites_path ON cites (path);
    CREATE TABLE projections (name TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE pending (name TEXT, row INT, PRIMARY KEY (name, row)) WITHOUT ROWID;
    CREATE TABLE claims (key TEXT, layer INT, file TEXT, is_link INT);
    CREATE INDEX claims_key ON claims (key);
    CREATE INDEX claims_file ON claims (file);
    CREATE TABLE cycles (row INTEGER PRIMARY KEY);
    {former_ids.TABLES}
    {fulltext.TABLES}
"""
#: Stands between a layer's name and a file's path. No path has it.
SEPARATOR = "//"
SELECT_MEMORIES = (
    "SELECT row, id, type, status, file, line, data FROM memories JOIN contents USING (row)"
)
# Room for the rows of a file of the largest size that holds nothing but the shortest entries.
SLOT_BITS = 23
_RANKS = {name: rank for rank, name in enumerate(CONFIDENCES)}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def create(db: sqlite3.Connection) -> None:
    """Create the tables in an empty database."""
    for statement in _TABLES.split(";"):
        db.execute(statement)
    set_meta(db, signature=SIGNATURE)


def set_meta(db: sqlite3.Connection, **values: str) -> None:
    """Store facts about the index as a whole."""
    db.executemany("REPLACE INTO meta VALUES (?, ?)", values.items())


def to_memory(found: Sequence[Any]) -> Memory:
    """Decode one result of :data:`SELECT_MEMORIES`."""
    _, memory_id, kind, status, file, line, data = found
    try:
        title, body, tags, fields, links = json.loads(data)
        links = {name: tuple(targets) for name, targets in links.items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise sqlite3.DatabaseError("a row of the index is damaged") from error
    origin, _, file = file.rpartition(SEPARATOR)
    return Memory(
        memory_id, kind, title, body, status, tuple(tags), fields, links, file, line, origin=origin
    )


def numbered(slot: int, memories: Sequence[Memory]) -> list[tuple[int, Memory]]:
    """Give the memories of one file consecutive rows, within the range of that file's slot."""
    return list(enumerate(memories, (slot << SLOT_BITS) + 1))


def insert(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Add memories."""
    fulltext.insert(db, rows)
    former_ids.insert(db, rows)
    _mark_pending(db, rows)
    many = db.executemany
    many(f"INSERT INTO memories VALUES (?{', ?' * 13})", [_columns(*pair) for pair in rows])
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
    fulltext.delete(db, rows)
    _mark_pending(db, rows)
    db.executemany("DELETE FROM tags WHERE tag = ? AND row = ?", _tags(rows))
    for table in ("memories", "contents", "links", "cites", "former", "forwarded"):
        db.execute(f"DELETE FROM {table} WHERE row {AMONG}", (array(row for row, _ in rows),))


def successors(db: sqlite3.Connection) -> dict[int, list[int]]:
    """Return, for each row that a ``supersedes`` link points to, the rows that have that link."""
    found: dict[int, list[int]] = {}
    for old, new in db.execute(
        "SELECT t.row, l.row FROM links l INDEXED BY links_supersedes "
        "CROSS JOIN memories t ON t.key = l.target WHERE l.kind = 'supersedes'"
    ):
        found.setdefault(old, []).append(new)
    return found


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
        tokens.digest(memory),
        None if scope in ("", "global") else scope,
    )

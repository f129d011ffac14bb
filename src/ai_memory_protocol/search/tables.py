"""The index's tables, and reading a memory from them. ``indexing/rows.py`` fills them."""

import json
import sqlite3
import sys
from collections.abc import Sequence
from typing import Any

from ..model.memory import Memory
from ..model.schema import CLOSED_STATUSES
from ..version import __version__
from . import fulltext

# An index with another signature is discarded. Raise the first number whenever these tables, those
# of a projection or the reader change. Python's version stands for that of its Unicode tables.
SIGNATURE = f"7 {fulltext.VERSION} {__version__} {sys.version_info[:2]}"
MAY_RETIRE = f"status IN {CLOSED_STATUSES} OR expires IS NOT NULL"
_TABLES = f"""
    CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
    CREATE TABLE files (name TEXT PRIMARY KEY, stamp TEXT, digest TEXT, built INT) WITHOUT ROWID;
    CREATE TABLE problems (file TEXT, problem TEXT);
    CREATE TABLE memories (
        row INTEGER PRIMARY KEY, key TEXT, id TEXT, type TEXT, status TEXT, file TEXT, line INT,
        confidence INT, created TEXT, updated TEXT, review TEXT, expires TEXT, digest INT,
        scope TEXT, has_when INT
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
    CREATE TABLE former (row INT, key TEXT, PRIMARY KEY (row, key)) WITHOUT ROWID;
    CREATE TABLE forwarded (row INT, kind TEXT, target TEXT);
    {fulltext.TABLES}
"""
#: Stands between a layer's name and a file's path. No path has it.
SEPARATOR = "//"
SELECT_MEMORIES = (
    "SELECT row, id, type, status, file, line, data FROM memories JOIN contents USING (row)"
)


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


def successors(db: sqlite3.Connection) -> dict[int, list[int]]:
    """Return, for each row that a ``supersedes`` link points to, the rows that have that link."""
    found: dict[int, list[int]] = {}
    for old, new in db.execute(
        "SELECT t.row, l.row FROM links l INDEXED BY links_supersedes "
        "CROSS JOIN memories t ON t.key = l.target WHERE l.kind = 'supersedes'"
    ):
        found.setdefault(old, []).append(new)
    return found

"""The full-text tables: filling them, and the queries on them."""

import sqlite3
from collections.abc import Iterable, Sequence

from ..model.memory import Memory
from . import tokens
from .sql import AMONG, array

#: Raise this when the tables or the tokens change: FTS5 deletes a row only by its exact text.
VERSION = 5
#: What a word in each column counts, where one in the body counts 1.
WEIGHTS = dict.fromkeys(tokens.Searchable._fields, 1.0) | {"title": 4.0, "situations": 1.5}
_PRIME = 2**61 - 1
_COLUMNS = ", ".join(tokens.Searchable._fields)
_VALUES = ", ".join("?" for _ in tokens.Searchable._fields)
TABLES = f"""
    CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE checksum AS SELECT 0 AS value;
    CREATE VIRTUAL TABLE text USING fts5 (
        {_COLUMNS}, content = '', tokenize = "{tokens.TOKENIZER}"
    )
"""


def insert(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Add the text of memories."""
    texts, words = [], set()
    for row, memory in rows:
        text, found = tokens.searchable(memory)
        texts.append((row, *text))
        words.update(found)
    db.executemany(f"INSERT INTO text (rowid, {_COLUMNS}) VALUES (?, {_VALUES})", texts)
    db.execute(
        "INSERT OR IGNORE INTO words SELECT value FROM json_each(?)",
        (array(sorted(word for word in words if 3 < len(word) < 30 and word.isalpha())),),
    )
    _toggle_in_checksum(db, rows)


def delete(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Remove the text of memories. Their words stay: one that matches nothing does no harm."""
    db.executemany(
        f"INSERT INTO text (text, rowid, {_COLUMNS}) VALUES ('delete', ?, {_VALUES})",
        [(row, *tokens.searchable(memory)[0]) for row, memory in rows],
    )
    _toggle_in_checksum(db, rows)


def _toggle_in_checksum(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Add memories to the checksum or, if they are in it, take them out."""
    checksum = FullText(db).checksum()
    for row, memory in rows:
        checksum ^= (row + 1) * (tokens.digest(memory) + 1) % _PRIME
    db.execute("UPDATE checksum SET value = ?", (checksum,))


class FullText:
    """Queries on the text of the memories. :class:`Catalog` has one, as ``text``."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._frequencies: dict[str, int] = {}

    def frequency(self, phrase: str) -> int:
        """Return how many memories match an FTS5 phrase."""
        if phrase not in self._frequencies:
            sql = "SELECT count(*) FROM text WHERE text MATCH ?"
            (self._frequencies[phrase],) = self._db.execute(sql, (phrase,)).fetchone()
        return self._frequencies[phrase]

    def rows(self, expression: str) -> list[int]:
        """Return the rows that match an FTS5 expression."""
        sql = "SELECT rowid FROM text WHERE text MATCH ?"
        return [row for (row,) in self._db.execute(sql, (expression,))]

    def bm25(self, phrase: str, among: Iterable[int] | None = None) -> list[tuple[int, float]]:
        """Return FTS5's score, which is negative, for each row that matches a phrase."""
        weights = ", ".join(map(str, WEIGHTS.values()))
        sql = f"SELECT rowid, bm25(text, {weights}) FROM text WHERE text MATCH ?"
        if among is None:
            return self._db.execute(sql, (phrase,)).fetchall()
        # The plus makes SQLite filter one pass, where it would start a search for each row.
        return self._db.execute(f"{sql} AND +rowid {AMONG}", (phrase, array(among))).fetchall()

    def known_words(self, words: Iterable[str]) -> list[str]:
        """Return those of the words that stand, spelled just so, in some memory."""
        sql = "SELECT word FROM json_each(?) CROSS JOIN words ON word = value"
        return [word for (word,) in self._db.execute(sql, (array(words),))]

    def words_from(self, prefix: str, most: int) -> list[str]:
        """Return the shortest words that begin with a prefix and go on."""
        sql = "SELECT word FROM words WHERE word > ? AND word < ? ORDER BY length(word) LIMIT ?"
        return [word for (word,) in self._db.execute(sql, (prefix, prefix + "\uffff", most))]

    def best_rows(self, expression: str, most: int) -> list[int]:
        """Return the rows that FTS5 ranks highest for an expression."""
        sql = "SELECT rowid FROM text WHERE text MATCH ? ORDER BY rank LIMIT ?"
        return [row for (row,) in self._db.execute(sql, (expression, most))]

    def checksum(self) -> int:
        """Return a number that changes when any memory's text or row does."""
        return int(self._db.execute("SELECT max(value) FROM checksum").fetchone()[0] or 0)

"""The full-text tables: filling them, and the queries on them."""

import sqlite3
from collections.abc import Iterable, Sequence

from ..model.memory import Memory
from . import tokens
from .sql import AMONG, array

#: Raise this when the tables or the tokens change: FTS5 deletes a row only by its exact text.
VERSION = 1
TABLES = f"""
    CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE VIRTUAL TABLE text USING fts5 (
        title, body, tags, id, dates, content = '', tokenize = "{tokens.TOKENIZER}"
    )
"""


def insert(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Add the text of memories."""
    texts, words = [], set()
    for row, memory in rows:
        text, found = tokens.searchable(memory)
        texts.append((row, *text))
        words.update(found)
    db.executemany(
        "INSERT INTO text (rowid, title, body, tags, id, dates) VALUES (?, ?, ?, ?, ?, ?)", texts
    )
    db.execute(
        "INSERT OR IGNORE INTO words SELECT value FROM json_each(?)",
        (array(sorted(word for word in words if 3 < len(word) < 30 and word.isalpha())),),
    )


def delete(db: sqlite3.Connection, rows: Sequence[tuple[int, Memory]]) -> None:
    """Remove the text of memories. Their words stay: one that matches nothing does no harm."""
    db.executemany(
        "INSERT INTO text (text, rowid, title, body, tags, id, dates) "
        "VALUES ('delete', ?, ?, ?, ?, ?, ?)",
        [(row, *tokens.searchable(memory)[0]) for row, memory in rows],
    )


class FullText:
    """Queries on the text of the memories. :class:`Catalog` has one, as ``text``."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def frequency(self, phrase: str) -> int:
        """Return how many memories match an FTS5 phrase."""
        sql = "SELECT count(*) FROM text WHERE text MATCH ?"
        return int(self._db.execute(sql, (phrase,)).fetchone()[0])

    def bm25(self, phrase: str, among: Iterable[int] | None = None) -> list[tuple[int, float]]:
        """Return FTS5's score, which is negative, for each row that matches a phrase."""
        sql = "SELECT rowid, bm25(text) FROM text WHERE text MATCH ?"
        if among is None:
            return self._db.execute(sql, (phrase,)).fetchall()
        # The plus makes SQLite filter one pass, where it would start a search for each row.
        return self._db.execute(f"{sql} AND +rowid {AMONG}", (phrase, array(among))).fetchall()

    def known_words(self, words: Iterable[str]) -> list[str]:
        """Return those of the words that stand, spelled just so, in some memory."""
        sql = f"SELECT word FROM words WHERE word {AMONG}"
        return [word for (word,) in self._db.execute(sql, (array(words),))]

    def words_from(self, prefix: str, most: int) -> list[str]:
        """Return the shortest words that begin with a prefix and go on."""
        sql = "SELECT word FROM words WHERE word > ? AND word < ? ORDER BY length(word) LIMIT ?"
        return [word for (word,) in self._db.execute(sql, (prefix, prefix + "\uffff", most))]

    def best_rows(self, expression: str, most: int) -> list[int]:
        """Return the rows that FTS5 ranks highest for an expression."""
        sql = "SELECT rowid FROM text WHERE text MATCH ? ORDER BY rank LIMIT ?"
        return [row for (row,) in self._db.execute(sql, (expression, most))]

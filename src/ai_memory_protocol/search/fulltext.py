"""The full-text tables: their columns, and the queries on them."""

import sqlite3
from collections.abc import Iterable, Mapping

from .sql import AMONG, array

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
#: Raise this when the tables or the tokens change: FTS5 deletes a row only by its exact text.
VERSION = 5
#: The columns, each with what a word in it counts.
WEIGHTS = {
    "title": 4.0,
    "body": 1.0,
    "tags": 1.0,
    "id": 1.0,
    "dates": 1.0,
    # The symbols that a memory cites, and the values in a note's front matter.
    "properties": 1.0,
    # Its ``when`` line. SQL reserves that word.
    "situations": 1.5,
}
COLUMNS = ", ".join(WEIGHTS)
TABLES = f"""
    CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE checksum AS SELECT 0 AS value;
    CREATE VIRTUAL TABLE text USING fts5 (
        {COLUMNS}, content = '', tokenize = "{TOKENIZER}"
    )
"""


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

    def rows_dated(self, tokens: Mapping[str, float]) -> dict[int, float]:
        """Return the rows that were created on, or name, one of some days and months.

        These are given as the ``tokens`` of a ``periods.Span``. Each row gets its best one's worth.
        """
        rows: dict[int, float] = {}
        for worth in sorted(set(tokens.values())):
            names = " OR ".join(token for token, its in tokens.items() if its == worth)
            rows |= dict.fromkeys(self.rows(f"dates: ({names})"), worth)
        return rows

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

"""The vectors made on this machine, by the digest of their text.

Every workspace shares them, so a new clone or worktree has nothing to embed. They are only a cache:
what cannot be read counts as missing, and a corrupt file is deleted. Since the file outlives the
memories and serves all projects, it holds no text: words too are stored by their digest.
"""

import os
import sqlite3
import zlib
from array import array as numbers
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

from ...model.errors import StorageError
from ..sql import AMONG, array
from . import vectors
from .installed import Model

FILE = "vectors.sqlite3"
_TABLES = """
    CREATE TABLE IF NOT EXISTS vectors (digest INTEGER PRIMARY KEY, vector BLOB);
    CREATE TABLE IF NOT EXISTS signs (digest INTEGER PRIMARY KEY, signs BLOB);
    CREATE TABLE IF NOT EXISTS word_vectors (digest INTEGER PRIMARY KEY, length REAL, vector BLOB);
    CREATE TABLE IF NOT EXISTS sketches (
        owner BLOB PRIMARY KEY, checksum INT, rows BLOB, digests BLOB, signs BLOB
    );
"""
#: SQL that passes over a word whose entry is corrupt.
IS_SOUND_WORD = f"typeof(length) = 'real' AND length(vector) = {vectors.DIMENSIONS}"
_READER_WAITS_SECONDS, _WRITER_WAITS_SECONDS = 1, 60


class Sketch(NamedTuple):
    """The embedded memories of one workspace, in three parallel sequences ordered by row."""

    rows: Sequence[int]
    digests: Sequence[int]
    #: The :func:`vectors.signs` of each, end to end.
    signs: bytes

    def digest_of(self, row: int) -> int | None:
        """Return the digest of a row's text, if it is embedded."""
        at = bisect_left(self.rows, row)
        return self.digests[at] if at < len(self.rows) and self.rows[at] == row else None


class Store:
    """One model's vectors."""

    def __init__(self, model: Model) -> None:
        self._path = model.path(FILE)
        self._db: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def vectors(self, digests: Iterable[int]) -> dict[int, bytes]:
        """Return the packed vectors of those texts that have one."""
        sql = f"SELECT digest, vector FROM vectors WHERE digest {AMONG} AND length(vector) = ?"
        return dict(self._read(sql, array(digests), vectors.DIMENSIONS))

    def words(self, words: Iterable[str]) -> list[tuple[str, float, bytes]]:
        """Return the length and packed vector of those words that have been embedded."""
        by_digest = {_word_digest(word): word for word in words}
        sql = f"SELECT * FROM word_vectors WHERE digest {AMONG} AND {IS_SOUND_WORD}"
        found = self._read(sql, array(by_digest))
        return [(by_digest[digest], length, vector) for digest, length, vector in found]

    def sketch(self, digests: dict[int, int]) -> Sketch:
        """Return the sketch of those rows that are embedded, given each row's digest."""
        sql = f"SELECT digest, signs FROM signs WHERE digest {AMONG} AND length(signs) = ?"
        signs = dict(self._read(sql, array(digests.values()), vectors.SIGN_BYTES))
        found = {row: digest for row, digest in sorted(digests.items()) if digest in signs}
        joined = b"".join([signs[digest] for digest in found.values()])
        return Sketch(list(found), list(found.values()), joined)

    def saved_sketch(self, owner: str, checksum: int) -> Sketch | None:
        """Return a whole sketch in one read, if it was saved for this very content."""
        sql = (
            "SELECT rows, digests, signs FROM sketches WHERE owner = ? AND checksum = ? "
            "AND length(rows) = length(digests) AND length(rows) * ? = length(signs) * 8"
        )
        for rows, digests, signs in self._read(
            sql, _owner_key(owner), checksum, vectors.SIGN_BYTES
        ):
            return Sketch(numbers("q", rows), numbers("q", digests), signs)
        return None

    def save_sketch(self, owner: str, checksum: int, sketch: Sketch) -> None:
        """Save the sketch of the index or workspace at a path. Forget those of paths now gone."""
        owners = self._read("SELECT owner FROM sketches")
        gone = [(path,) for (path,) in owners if not os.path.exists(path)]
        rows, digests = numbers("q", sketch.rows).tobytes(), numbers("q", sketch.digests).tobytes()
        self._write(
            {
                "DELETE FROM sketches WHERE owner = ?": gone,
                "REPLACE INTO sketches VALUES (?, ?, ?, ?, ?)": [
                    (_owner_key(owner), checksum, rows, digests, sketch.signs)
                ],
            }
        )

    def add(self, packed: dict[int, bytes], words: list[tuple[str, float, bytes]]) -> None:
        """Store the vectors of texts, by digest, and of words."""
        signs = [(digest, vectors.signs(vector)) for digest, vector in packed.items()]
        word_rows = [(_word_digest(word), length, vector) for word, length, vector in words]
        self._write(
            {
                "REPLACE INTO vectors VALUES (?, ?)": list(packed.items()),
                "REPLACE INTO signs VALUES (?, ?)": signs,
                "REPLACE INTO word_vectors VALUES (?, ?, ?)": word_rows,
            }
        )

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        try:
            if self._db is None:
                if not os.path.exists(self._path):
                    return []
                self._db = sqlite3.connect(self._path, timeout=_READER_WAITS_SECONDS)
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.OperationalError:
            return []  # Busy, unreadable, or still without its tables.
        except sqlite3.DatabaseError:
            self._discard()
            return []

    def _write(self, statements: dict[str, Sequence[Sequence[object]]]) -> None:
        self._close()
        try:
            self._db = sqlite3.connect(self._path, timeout=_WRITER_WAITS_SECONDS)
            self._db.executescript(f"PRAGMA synchronous = OFF; {_TABLES}")
            with self._db:
                _replace_plain_words(self._db)
                for sql, rows in statements.items():
                    self._db.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):
                self._discard()
            raise StorageError(
                f"Cannot write {self._path}: {error}. Check the disk, then try again."
            ) from error

    def _discard(self) -> None:
        self._close()
        with suppress(OSError):
            os.remove(self._path)

    def _close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None


def _word_digest(word: str) -> int:
    data = word.encode()
    return zlib.crc32(data) << 31 ^ zlib.adler32(data)


def _replace_plain_words(db: sqlite3.Connection) -> None:
    """Convert the table in which an earlier version kept the words themselves, and erase it."""
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'words'").fetchone():
        db.create_function("digest_of", 1, _word_digest)
        db.execute("PRAGMA secure_delete = ON")
        db.execute("REPLACE INTO word_vectors SELECT digest_of(word), length, vector FROM words")
        db.execute("DROP TABLE words")


def _owner_key(path: str) -> bytes:
    # On Windows, one process may spell the path with slashes and another with backslashes.
    return os.fsencode(os.path.normpath(path))

"""Replacing the rows of files in the index."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...model import ids
from ...model.errors import StorageError
from ...model.memory import Memory
from ...model.results import SPHINX_ONLY, Problem
from ...model.schema import Schema
from ...store import reader, scan
from ...store.location import CONF, Layer
from ...textfile import read_bytes
from .. import tables
from ..sql import AMONG, array
from ..tables import SEPARATOR
from . import former_ids
from . import rows as index_rows
from .shadowing import Shadowing

_BATCH = 2_000
_BATCH_BYTES = 4 * 2**20
# files.built: the file's rows are our reader's, are partly from needs.json, or the file has a
# directive that changes needs in a way that only Sphinx can evaluate.
READ, FROM_BUILD, STEERS_BUILD = 0, 1, 2
_UNREADABLE = {
    scan.OUTSIDE: (
        "this symlink leads outside the workspace, and is not followed",
        "put the real files here",
    ),
    scan.BAD_NAME: ("this name is not valid UTF-8, so it is not read", "rename it"),
}


class IndexedFile(NamedTuple):
    """What the index knows of a file."""

    stamp: str
    digest: str
    built: int


class Writer:
    """Replaces the rows of files, in batches that keep memory flat."""

    def __init__(
        self, db: sqlite3.Connection, layers: Sequence[Layer], duplicates: Iterable[str]
    ) -> None:
        self._db = db
        self._now = time.time_ns()
        self._shadowing = Shadowing(db, layers) if len(layers) > 1 else None
        self._pending: list[tuple[int, Memory]] = []
        last = db.execute("SELECT coalesce(max(row), 0) FROM memories").fetchone()[0]
        self._last_slot: int = last >> index_rows.SLOT_BITS
        self._pending_bytes = 0
        self._inserted = 0
        self._duplicates = set(duplicates)

    def files_of(self, layer: Layer) -> dict[str, IndexedFile]:
        """Return a layer's indexed files, by their path in it."""
        files = {}
        for full_name, *known in self._db.execute("SELECT name, stamp, digest, built FROM files"):
            origin, _, name = full_name.rpartition(SEPARATOR)
            if origin == layer.origin:
                files[name] = IndexedFile(*known)
        return files

    def files_shadowed_anew(self, layer: Layer) -> set[str]:
        """Return a layer's files that name an ID which a nearer layer has just gained or lost."""
        return self._shadowing.affected_files(layer) if self._shadowing else set()

    def reread(
        self, layer: Layer, schema: Schema, name: str, stamp: str | None, before: IndexedFile | None
    ) -> bool:
        """Index a file as it is now, and return whether its content differs from ``before``."""
        full_name = f"{layer.origin}{SEPARATOR}{name}" if layer.origin else name
        data, problems = _content(layer, schema, name, stamp)
        digest = f"{len(data)} {zlib.crc32(data)} {problems}"
        differs = before is None or digest != before.digest
        built = before.built if before else READ
        if differs:
            memories, faults = reader.read(name, data, schema) if data else ([], [])
            if self._shadowing:
                memories = self._shadowing.visible(layer, full_name, memories)
            self.replace(full_name, memories)
            self._pending_bytes += len(data)
            self._replace_problems(layer, full_name, [*problems, *faults])
            built = STEERS_BUILD if b"needextend::" in data else READ
        if stamp is None:
            self._db.execute("DELETE FROM files WHERE name = ?", (full_name,))
        else:
            kept = stamp if scan.is_settled(stamp, self._now) else ""
            self._db.execute(
                "REPLACE INTO files VALUES (?, ?, ?, ?)", (full_name, kept, digest, built)
            )
        return differs

    def _replace_problems(self, layer: Layer, full_name: str, problems: list[Problem]) -> None:
        if layer.origin:
            # The rest is for that workspace's own check to report.
            hiding = (p for p in problems if p.kind in ("unreadable", "syntax", reader.CONFLICT))
            problems = [p._replace(file=f"{layer.root}/{p.file}") for p in hiding]
        self._db.execute("DELETE FROM problems WHERE file = ?", (full_name,))
        self._db.executemany(
            "INSERT INTO problems VALUES (?, ?)", [(full_name, json.dumps(p)) for p in problems]
        )

    def rows_of(self, name: str) -> list[tuple[int, Memory]]:
        """Return a file's rows in order."""
        found = self._db.execute(f"{tables.SELECT_MEMORIES} WHERE file = ? ORDER BY row", (name,))
        return [(row[0], tables.to_memory(row)) for row in found]

    def replace(self, name: str, memories: list[Memory]) -> None:
        """Make these the memories of a file."""
        old = self.rows_of(name)
        if old:
            first_row, _ = old[0]
            slot = first_row >> index_rows.SLOT_BITS
        else:
            if memories:
                self._last_slot += 1
            slot = self._last_slot
        new = index_rows.numbered(slot, memories)
        # Most writes append, and then the rows above need no work.
        same = 0
        while same < min(len(old), len(new)) and old[same] == new[same]:
            same += 1
        if old[same:]:
            index_rows.delete(self._db, old[same:])
        self._pending += new[same:]
        if len(self._pending) >= _BATCH or self._pending_bytes > _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        """Insert the memories that wait."""
        if self._pending:
            index_rows.insert(self._db, self._pending)
            self._inserted += len(self._pending)
            self._duplicates |= self._repeated(ids.key(m.id) for _, m in self._pending)
        self._pending, self._pending_bytes = [], 0

    def finish(self) -> None:
        """Insert what waits, and record the totals."""
        self.flush()
        if self._inserted > _BATCH:
            # FTS5 keeps each batch apart, and would look every word up in each of them.
            self._db.execute("INSERT INTO text (text) VALUES ('optimize')")
        self.summarise()
        tables.set_meta(self._db, duplicates=array(sorted(self._repeated(self._duplicates))))

    def summarise(self) -> None:
        """Record what depends on all the memories: their number, and cycles of successors."""
        former_ids.forward_links(self._db)
        index_rows.find_cycles(self._db)
        total = self._db.execute("SELECT count(*) FROM memories").fetchone()[0]
        tables.set_meta(self._db, count=str(total))

    def _repeated(self, keys: Iterable[str]) -> set[str]:
        sql = f"SELECT key FROM memories WHERE key {AMONG} GROUP BY key HAVING count(*) > 1"
        return {key for (key,) in self._db.execute(sql, (array(keys),))}


def _content(
    layer: Layer, schema: Schema, name: str, stamp: str | None
) -> tuple[bytes, list[Problem]]:
    if stamp in _UNREADABLE:
        message, remedy = _UNREADABLE[stamp]
        return b"", [Problem("unreadable", message, name, remedy=remedy)]
    if name == CONF:
        return b"", [_unread_setting(line, what) for line, what in schema.unread]
    if stamp is None or not scan.is_source(name, schema.excluded):
        return b"", []
    try:
        return read_bytes(layer.root, name) or b"", []
    except StorageError as error:
        return b"", [Problem("unreadable", str(error).rstrip("."), name)]


def _unread_setting(line: int, what: str) -> Problem:
    if not line:  # None of the settings could be read, and this is why.
        return Problem("unreadable", what, CONF)
    message = f"only Sphinx can work out {what} here"
    return Problem(SPHINX_ONLY, message, CONF, line, remedy="write it as plain values")

"""Bringing the index in line with the files, and with what a Sphinx build found."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence

from ..model import ids
from ..model.errors import StorageError
from ..model.memory import Memory
from ..model.results import SPHINX_ONLY, Problem
from ..model.schema import Schema
from ..store import reader, scan
from ..store.location import CONF
from ..textfile import read_bytes
from . import tables
from .sql import AMONG, array

_BATCH = 2_000
_BATCH_BYTES = 4 * 2**20
# files.built: the file's rows are our reader's, are partly from needs.json, or the file has a
# directive that changes or adds needs in a way that only Sphinx can work out.
_READ, _FROM_BUILD, _STEERS_BUILD = 0, 1, 2


def sync(
    db: sqlite3.Connection, root: str, stamps: Mapping[str, str], meta: Mapping[str, str]
) -> None:
    """Read again each file whose stamp is not the recorded one. The caller holds a transaction."""
    now = time.time_ns()
    known = {row[0]: row[1:] for row in db.execute("SELECT name, stamp, digest, built FROM files")}
    changed = [name for name in sorted(stamps) if known.get(name, ("",))[0] != stamps[name]]
    changed += [name for name in known if name not in stamps]
    schema, is_new = _schema(root, meta, any(not name.endswith(".rst") for name in changed))
    writer = _Writer(db, root, schema, json.loads(meta.get("duplicates", "[]")))
    steered = False
    for name in sorted({*stamps, *known}) if is_new else changed:
        _, digest, built = known.get(name, ("", "", _READ))
        stamp = stamps.get(name)
        if writer.reread(name, stamp, now, "" if is_new else digest, built):
            steered |= built == _STEERS_BUILD
    if steered:
        writer.flush()
        for (name,) in db.execute("SELECT name FROM files WHERE built").fetchall():
            writer.reread(name, stamps.get(name), now, "", _READ)
    writer.finish()
    settled = all(scan.is_settled(stamps[name], now) for name in changed if name in stamps)
    tables.set_meta(
        db, schema=json.dumps(schema.pack()), state=scan.summary(stamps) if settled else ""
    )


def overlay(db: sqlite3.Connection, root: str, schema: Schema, built: Sequence[Memory]) -> None:
    """Put memories as a build saw them in place of our reading, until their file changes."""
    writer = _Writer(db, root, schema, [])
    by_file: dict[str, dict[str, Memory]] = {}
    for memory in built:
        by_file.setdefault(memory.file, {})[memory.id] = memory
    mark = "UPDATE files SET built = max(built, ?) WHERE name = ?"
    for name, memories in by_file.items():
        if db.execute(mark, (_FROM_BUILD, name)).rowcount:
            ours = {memory.id: memory for _, memory in writer.rows_of(name)}
            writer.replace(name, list((ours | memories).values()))
    writer.flush()
    writer.summarise()


def _schema(root: str, meta: Mapping[str, str], touched: bool) -> tuple[Schema, bool]:
    old = Schema.unpack(json.loads(meta["schema"])) if "schema" in meta else None
    if old and not touched:
        return old, False
    from ..store.settings import read_schema

    new = read_schema(root)
    return new, new != old


class _Writer:
    """Replaces the rows of files, in batches that keep memory flat."""

    def __init__(
        self, db: sqlite3.Connection, root: str, schema: Schema, duplicates: Iterable[str]
    ) -> None:
        self._db, self._root, self._schema = db, root, schema
        self._pending: list[tuple[int, Memory]] = []
        last = db.execute("SELECT coalesce(max(row), 0) FROM memories").fetchone()[0]
        self._last_slot: int = last >> tables.SLOT_BITS
        self._pending_bytes = 0
        self._duplicates = set(duplicates)

    def reread(self, name: str, stamp: str | None, now: int, old_digest: str, built: int) -> bool:
        """Index a file as it is now, and return whether its content differs from before."""
        data, problems = self._content(name, stamp)
        digest = f"{len(data)} {zlib.crc32(data)} {problems}"
        if differs := digest != old_digest:
            memories, faults = reader.read(name, data, self._schema) if data else ([], [])
            self.replace(name, memories)
            self._pending_bytes += len(data)
            self._db.execute("DELETE FROM problems WHERE file = ?", (name,))
            self._db.executemany(
                "INSERT INTO problems VALUES (?, ?)",
                [(name, json.dumps(problem)) for problem in (*problems, *faults)],
            )
            built = _STEERS_BUILD if b"needextend::" in data else _READ
        if stamp is None:
            self._db.execute("DELETE FROM files WHERE name = ?", (name,))
        else:
            kept = stamp if scan.is_settled(stamp, now) else ""
            self._db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (name, kept, digest, built))
        return differs

    def _content(self, name: str, stamp: str | None) -> tuple[bytes, list[Problem]]:
        if stamp == scan.OUTSIDE:
            message = "this symlink leads outside the workspace, and is not followed"
            return b"", [Problem("unreadable", message, name, remedy="put the real files here")]
        if name == CONF:
            remedy = "write it as plain values"
            return b"", [
                Problem(
                    SPHINX_ONLY, f"only Sphinx can work out {what} here", name, line, "", remedy
                )
                for line, what in self._schema.unread
            ]
        if stamp is None or not scan.is_source(name, self._schema.excluded):
            return b"", []
        try:
            return read_bytes(self._root, name) or b"", []
        except StorageError as error:
            return b"", [Problem("unreadable", str(error).rstrip("."), name)]

    def rows_of(self, name: str) -> list[tuple[int, Memory]]:
        """Return a file's rows in order."""
        found = self._db.execute(f"{tables.SELECT_MEMORIES} WHERE file = ? ORDER BY row", (name,))
        return [(row[0], tables.to_memory(row)) for row in found]

    def replace(self, name: str, memories: list[Memory]) -> None:
        """Make these the memories of a file."""
        old = self.rows_of(name)
        self._last_slot += bool(memories) and not old
        new = tables.numbered(old[0][0] >> tables.SLOT_BITS if old else self._last_slot, memories)
        # Most writes append, and then the rows above need no work.
        same = next((n for n, pair in enumerate(old) if new[n : n + 1] != [pair]), len(old))
        if old[same:]:
            tables.delete(self._db, old[same:])
        self._pending += new[same:]
        if len(self._pending) >= _BATCH or self._pending_bytes > _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        """Insert the memories that wait."""
        if self._pending:
            tables.insert(self._db, self._pending)
            self._duplicates |= self._repeated(ids.key(m.id) for _, m in self._pending)
        self._pending, self._pending_bytes = [], 0

    def finish(self) -> None:
        """Insert what waits, and record the totals."""
        self.flush()
        self.summarise()
        tables.set_meta(self._db, duplicates=array(sorted(self._repeated(self._duplicates))))

    def summarise(self) -> None:
        """Record what depends on all the memories: their number, and cycles of successors."""
        tables.find_cycles(self._db)
        total = self._db.execute("SELECT count(*) FROM memories").fetchone()[0]
        tables.set_meta(self._db, count=str(total))

    def _repeated(self, keys: Iterable[str]) -> set[str]:
        sql = f"SELECT key FROM memories WHERE key {AMONG} GROUP BY key HAVING count(*) > 1"
        return {key for (key,) in self._db.execute(sql, (array(keys),))}

"""Opening the index, checking it against the files on every use, and replacing a damaged one."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TypeVar

from ..model.errors import NotFoundError, StorageError
from ..model.memory import Memory
from ..store import location, scan
from ..store.location import Layer
from ..store.lock import PATIENCE_SECONDS, BusyError, is_pending, locked
from . import projections, tables
from .catalog import Catalog
from .projections import OutOfDateError, Projection

BUILD = "_build"
FILE = f"{BUILD}/index.sqlite3"
Result = TypeVar("Result")
#: The stamps of each layer's files.
_Stamps = list[dict[str, str]]
_WAIT_FOR_READERS_MS = 100
#: How long a caller in a hurry works on the index before a background process takes over.
_HURRIED_SECONDS = 3.0
#: A workspace up to this size is indexed at once even in a hurry, however slow the machine.
_SMALL_BYTES = 2**20


class StillBuildingError(StorageError):
    """A caller in a hurry found much to index. A background process is finishing that."""

    def __init__(self, root: str) -> None:
        super().__init__(f"The index of {root} is being built. Try again in a moment.")


class Index:
    """A cache of a workspace's files. Where it cannot be stored, it lives in memory."""

    def __init__(
        self,
        root: str,
        *,
        stored: bool = True,
        layers: Sequence[Layer] = (),
        path: str = "",
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        """With ``layers``, nearest first, it covers them all and is kept at ``path``.

        ``patience`` is how many seconds to wait for a lock. A caller with less than the usual, such
        as a hook, is in a hurry: a long update raises :class:`StillBuildingError` there.
        """
        self.root = root
        self.layers = tuple(layers) or (Layer("", root),)
        self._stored = stored
        self._path = path or os.path.join(root, FILE)
        self._patience = patience
        self._db: sqlite3.Connection | None = None
        self._inode = 0

    def read(self, ask: Callable[[Catalog], Result], *, holding_lock: bool = False) -> Result:
        """Run ``ask`` on one consistent view that includes every change made so far."""
        # After a database error, try these in turn.
        remedies = [self.discard, self._keep_in_memory]
        needed: list[Projection] = []
        while True:
            try:
                with self._view(needed, holding_lock) as catalog:
                    return ask(catalog)
            except OutOfDateError as error:
                needed.append(error.projection)
            except StillBuildingError:
                self._finish_in_background()
                raise
            except sqlite3.ProgrammingError:
                raise
            except sqlite3.DatabaseError as error:
                if _is_busy(error):
                    raise BusyError(self.root, self._patience) from error
                if not remedies:
                    raise StorageError(
                        f"The search index cannot be built: {error}. "
                        "It needs a Python whose SQLite has FTS5, and free memory."
                    ) from error
                remedies.pop(0)()

    def overlay(self, built: Sequence[Memory], summary: str) -> None:
        """Add what only a build can know, if the files are still those it was built from."""
        from .indexing.overlay import overlay

        with suppress(sqlite3.DatabaseError), ExitStack() as stack:
            self._lock(stack)
            schema = self.read(lambda catalog: catalog.schema, holding_lock=True)
            stamps = scan.scan(self.root)
            if scan.summary(stamps) == summary:
                with self._connect() as db:
                    db.execute("BEGIN IMMEDIATE")
                    overlay(db, self.layers, schema, stamps, built)

    def is_sound(self) -> bool:
        """Whether the stored index, if there is one, passes SQLite's own check."""
        try:
            return self._connect().execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        except sqlite3.DatabaseError:
            return False

    def discard(self) -> None:
        """Delete the index; the next read makes it again."""
        self.close()
        if self._stored and self._prepare_folder():
            with suppress(OSError):
                os.remove(f"{self._path}-journal")
            try:
                os.remove(self._path)
            except PermissionError:  # Windows deletes no file that another process has open.
                self._empty_in_place()
            except OSError:
                return

    def close(self) -> None:
        """Close the index file."""
        if self._db:
            self._db.close()
        self._db = None

    def _empty_in_place(self) -> None:
        def stop_if_busy(status: int, _remaining: int, _total: int) -> None:
            if status == sqlite3.SQLITE_BUSY:  # Otherwise a backup would try for ever.
                raise BusyError(self.root, self._patience)

        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(":memory:")) as empty:
            empty.backup(self._connect(), progress=stop_if_busy)
        self.close()

    def _finish_in_background(self) -> None:
        from . import detached

        with suppress(OSError):  # Then the next read goes on from the last finished step.
            layers = json.dumps(self.layers)
            detached.start(f"{__package__}.index_worker", self.root, self._path, layers)

    def _keep_in_memory(self) -> None:
        self.close()
        self._stored = False

    @contextmanager
    def _view(self, needed: Sequence[Projection], holding_lock: bool) -> Iterator[Catalog]:
        """Yield a catalog that is up to date. No lock of the workspace is taken for its use."""
        if not (needed or is_pending(self.root)):
            state = _state(self._scan())
            with self._connect() as db:
                db.execute("BEGIN")
                if (meta := _meta(db)).get("state") == state:
                    yield self._catalog(db, meta, holding_lock)
                    return
        with ExitStack() as reading:
            with ExitStack() as updating:
                if not holding_lock:
                    self._lock(updating)
                db = self._connection_for_update(reading)
                with db:
                    self._update(db, needed)
                # The read begins before the lock ends, so it sees just this update.
                reading.enter_context(db).execute("BEGIN")
                meta = _meta(db)
            yield self._catalog(db, meta, holding_lock)

    def _catalog(self, db: sqlite3.Connection, meta: dict[str, str], holding_lock: bool) -> Catalog:
        project = self._project_in_place if holding_lock else projections.require
        return Catalog(db, meta, self._path if self._stored else "", project)

    def _project_in_place(self, db: sqlite3.Connection, projection: Projection) -> None:
        """Update a projection during a read. The caller has the write lock, so no row changes."""
        try:
            projections.require(db, projection)
        except OutOfDateError:
            db.commit()
            if not self._begin_exclusive(db):
                raise
            with db:
                projections.update(db, projection)
            db.execute("BEGIN")

    def _begin_exclusive(self, db: sqlite3.Connection) -> bool:
        """Begin a write transaction, unless a slow reader is in the way."""
        db.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_MS}")
        try:
            db.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if not _is_busy(error):
                raise
        finally:
            db.execute(f"PRAGMA busy_timeout = {int(self._patience * 1000)}")
        return db.in_transaction

    def _lock(self, stack: ExitStack) -> None:
        """Take the write lock, under which no write that spans files is half done."""
        from ..git import journaling

        try:
            if self._stored or is_pending(self.root):
                stack.enter_context(locked(self.root, patience=self._patience))
                journaling.recover(self.root)
        except BusyError:
            raise
        except StorageError:
            return  # A read-only checkout has no lock to take, and no writer either.

    def _connection_for_update(self, stack: ExitStack) -> sqlite3.Connection:
        """Begin a write transaction. Rather than wait for a slow reader, work on a copy."""
        db = self._connect()
        if self._begin_exclusive(db):
            return db
        copy = stack.enter_context(closing(sqlite3.connect(":memory:", isolation_level=None)))
        with db:
            db.execute("BEGIN")
            _meta(db)  # Wait for a writer here, with a timeout. The backup would wait for ever.
            db.backup(copy)
        copy.execute("BEGIN")
        return copy

    def _update(self, db: sqlite3.Connection, needed: Sequence[Projection]) -> None:
        stamps = self._scan()
        if not (meta := _meta(db)):
            tables.create(db)
        try:
            if meta.get("state") != _state(stamps):
                self._sync(db, stamps)
        except json.JSONDecodeError as error:
            raise sqlite3.DatabaseError("the index is damaged") from error
        for projection in needed:
            projections.update(db, projection)

    def _sync(self, db: sqlite3.Connection, stamps: _Stamps) -> None:
        """Index what changed. In a hurry, commit in steps, so that being stopped loses only one."""
        from .indexing.sync import first_step, sync

        is_hurried = (
            self._patience < PATIENCE_SECONDS
            and self._stored
            and sum(scan.size(stamp) for files in stamps for stamp in files.values()) > _SMALL_BYTES
        )
        deadline = time.monotonic() + _HURRIED_SECONDS

        def check_deadline() -> None:
            if is_hurried and time.monotonic() > deadline:
                raise StillBuildingError(self.root)

        while is_hurried and (step := first_step(db, self.layers, stamps)) != stamps:
            sync(db, self.layers, step, _meta(db), check_deadline)
            tables.set_meta(db, state="")
            db.commit()
            db.execute("BEGIN EXCLUSIVE")
        is_settled = sync(db, self.layers, stamps, _meta(db), check_deadline)
        tables.set_meta(db, state=_state(stamps) if is_settled else "")

    def _scan(self) -> _Stamps:
        try:
            stamps = [scan.scan(layer.root) for layer in self.layers]
        except OSError as error:
            raise StorageError(
                f"Cannot read {error.filename}: {error.strerror}. Check the folder, then try again."
            ) from error
        for layer, files in zip(self.layers, stamps, strict=True):
            if location.CONF not in files:
                raise NotFoundError(f"{layer.root} has no conf.py any more. Restore it from git.")
        return stamps

    def _connect(self) -> sqlite3.Connection:
        if self._db and self._stored and self._inode != self._current_inode():
            self.close()
        if not self._db:
            self._stored = self._stored and self._prepare_folder()
            self._db = sqlite3.connect(
                self._path if self._stored else ":memory:",
                timeout=self._patience,
                isolation_level=None,
                check_same_thread=False,
            )
            # A power cut may damage the file, which is then rebuilt; a killed process cannot.
            self._db.execute("PRAGMA synchronous = OFF")
            self._inode = self._current_inode()
        return self._db

    def _prepare_folder(self) -> bool:
        """Make the index's folder. Return False if that fails, or if a symlink leads elsewhere."""
        folder, name = os.path.split(self._path)
        parent, folder_name = os.path.split(folder)
        try:
            location.private_folder(parent, folder_name)
            location.inside(parent, f"{folder_name}/{name}")
        except (OSError, StorageError):
            return False
        return True

    def _current_inode(self) -> int:
        try:
            return os.stat(self._path).st_ino
        except OSError:
            return 0


def _state(stamps: _Stamps) -> str:
    return " ".join(map(scan.summary, stamps))


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY


def _meta(db: sqlite3.Connection) -> dict[str, str]:
    if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        return {}
    meta = dict(db.execute("SELECT name, value FROM meta"))
    if meta.get("signature") != tables.SIGNATURE:
        raise sqlite3.DatabaseError("another version made the index")
    return meta

"""A project's memory bank: five sections of rows, each row a memory."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple, Self, TypeVar

from ..git import checkout
from ..model import limits
from ..model.errors import InvalidInputError, NotFoundError, shown
from ..model.memory import Memory
from ..model.outcomes import Imported
from ..operations.opening import open_storage
from ..sphinx import scaffold
from ..store import location
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from . import migration, tables
from .database import Database
from .stored import StoredSection, add_row, corrupt
from .tables import Row

Result = TypeVar("Result")
LIMIT = 10
_DATABASE = os.path.join("memory-bank", "memory.db")


class Contents(NamedTuple):
    """What a bank holds."""

    exists: bool
    #: The current rows of each section that was asked for, newest first.
    sections: dict[str, list[Row]]
    #: How many current rows each section has.
    counts: dict[str, int]
    #: How many of them are as yet only in ``memory.db``.
    waiting: int
    #: What could not be read.
    warnings: list[str]

    def page(self, section: str, limit: int = LIMIT, offset: int = 0) -> list[Row]:
        """Return some rows of a section. A limit of 0 is none."""
        rows = self.sections[tables.section_named(section).name]
        start = limits.within("The offset", offset)
        return rows[start:][: limits.within("The limit", limit) or None]


class Added(NamedTuple):
    """A new row, its memory, and what came over from ``memory.db`` with it."""

    row: Row
    memory: Memory
    imported: Imported


class Bank:
    """The bank of one project. Reading changes nothing; the first write sets it up."""

    #: The tables by name, each with its ``columns`` and the one that is ``required``.
    SECTIONS = tables.SECTIONS

    def __init__(self, project: str, root: str) -> None:
        #: Where the workspace is, or will be.
        self.root = root
        self._database = os.path.join(project, _DATABASE)

    @classmethod
    def at(cls, project_path: str, roots: Sequence[str] = (), usual: str = "") -> Self:
        """Return a project's bank, if all of it lies within one of ``roots``, where there are any.

        The workspace ``usual`` serves its own project, whatever its folder is called.
        """
        if not os.path.isabs(project_path) or "\0" in project_path:
            raise InvalidInputError(
                f"The project path {shown(project_path)} is not absolute. Give the full path."
            )
        project = os.path.realpath(project_path)
        _confine(project, roots)
        if not os.path.isdir(project):
            raise NotFoundError(
                f"The project path {shown(project_path)} is not an existing directory. Correct it."
            )
        if usual and project_of(usual) == project:
            found = cls(project, usual)
        else:
            root = location.workspace_at(project) or os.path.join(project, location.FOLDER)
            found = cls(project, root)
        for path in (found.root, found._database):
            _confine(path, roots)
        return found

    @staticmethod
    def real_roots(listed: str) -> list[str]:
        """Return the real paths of folders that commas or the system's path separator set apart."""
        names = [name.strip() for name in listed.replace(os.pathsep, ",").split(",")]
        roots = [os.path.realpath(os.path.expanduser(name)) for name in names if name]
        if (listed and not roots) or not all(map(os.path.isdir, roots)):
            raise InvalidInputError(
                f"The roots {shown(listed)} are not all existing directories. Correct them."
            )
        return roots

    def initialize(self, allow_secrets: bool = False) -> Imported:
        """Create the workspace if there is none, and bring over the rows of ``memory.db``."""
        database = self._read_database()
        return self._write(lambda edit: migration.migrate(edit, database), allow_secrets)

    def contents(self) -> Contents:
        """Return every current row, with those that have yet to come over."""
        return self._contents(list(tables.SECTIONS), slice(None))

    def status(self) -> Contents:
        """Like :meth:`contents`, with the counts and no rows."""
        return self._contents([], slice(0))

    def read(self, section: str, *, limit: int = LIMIT, offset: int = 0) -> Contents:
        """Like :meth:`contents`, with one page of one section. A limit of 0 is none."""
        start, name = limits.within("The offset", offset), tables.section_named(section).name
        end = start + limit if limits.within("The limit", limit) else None
        return self._contents([name], slice(start, end))

    def _contents(self, wanted: Sequence[str], page: slice) -> Contents:
        database = self._read_database()

        def gather(transaction: Transaction | None) -> Contents:
            waiting = list(migration.waiting(transaction, database).values())
            sections, counts = {}, {}
            for name in tables.SECTIONS:
                rows = [row for row in waiting if row.section == name]
                stored = StoredSection(transaction, name) if transaction else None
                counts[name] = len(rows) + (stored.count() if stored else 0)
                if name in wanted:
                    if stored:
                        rows += stored.newest(page.stop or 0)
                    sections[name] = sorted(rows, key=tables.age, reverse=True)[page]
            warnings = [
                f"{_DATABASE}: {where} is left out: {why}" for where, why in database.skipped
            ]
            warnings += [
                f"{m.place}: {m.id} is left out: its {tables.FIELD} is corrupt. Restore that line."
                for m in (corrupt(transaction) if transaction else ())
            ]
            exists = transaction is not None or os.path.isfile(self._database)
            return Contents(
                exists=exists,
                sections=sections,
                counts=counts,
                waiting=len(waiting),
                warnings=warnings,
            )

        if not location.is_workspace(self.root):
            return gather(None)
        with closing(open_storage(self.root)) as storage:
            return storage.read(gather)

    def add(self, section: str, entry: Mapping[str, object], allow_secrets: bool = False) -> Added:
        """Add a row. ``entry`` gives its columns by name."""
        table = tables.section_named(section)
        columns, database = tables.checked(table, entry), self._read_database()

        def work(edit: Edit) -> Added:
            # Secrets are allowed for this entry only, not for the file's rows.
            imported = Imported([], []) if allow_secrets else migration.migrate(edit, database)
            is_taken = StoredSection(edit, table.name).__contains__
            row = tables.with_free_id(tables.new_row(table, columns), is_taken, "")
            memory_id = tables.memory_id(row, edit.schema.id_pattern)
            memory = add_row(edit, row, memory_id, day=edit.today)
            return Added(row, memory, imported)

        if not location.is_workspace(self.root):
            # An entry that is refused must not leave a new workspace behind.
            with (
                tempfile.TemporaryDirectory() as folder,
                closing(open_storage(scaffold.create(folder))) as trial,
            ):
                trial.write(work, allow_secrets=allow_secrets, dry_run=True)
        return self._write(work, allow_secrets)

    def _read_database(self) -> Database:
        return migration.unmigrated(self.root, self._database)

    def _write(self, work: Callable[[Edit], Result], allow_secrets: bool) -> Result:
        root = self.root if location.is_workspace(self.root) else scaffold.create(self.root)
        with closing(open_storage(root)) as storage:
            return storage.write(work, allow_secrets=allow_secrets)


def _confine(path: str, roots: Sequence[str]) -> None:
    if roots and not any(location.contains(root, path) for root in roots):
        raise InvalidInputError(
            f"{shown(path)} leads outside the roots of this server: {', '.join(roots)}. "
            "Use a project in them, or start the server with other --roots."
        )


def project_of(root: str) -> str:
    """Return the project whose bank the workspace at ``root`` holds."""
    parent, name = os.path.split(root)
    return parent if name == location.FOLDER else checkout.project_top(root)

"""A project's memory bank: five sections of rows, each row a memory."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple, Self, TypeVar

from ..git import checkout
from ..model import dates, limits
from ..model.errors import InvalidInputError, NotFoundError, shown
from ..model.memory import Memory
from ..model.results import Imported
from ..operations.opening import open_storage
from ..search.catalog import Catalog
from ..sphinx import scaffold
from ..store import location
from ..transaction.edit import Edit
from . import migration, tables
from .database import Database
from .database import read as read_database
from .stored import add_row, stored_rows
from .tables import Row

Result = TypeVar("Result")
LIMIT = 10
_DATABASE = os.path.join("memory-bank", "memory.db")


class Contents(NamedTuple):
    """What a bank holds."""

    exists: bool
    #: The current rows of each section, newest first.
    sections: dict[str, list[Row]]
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
        database, today = self._read_database(), dates.today()

        def gather(catalog: Catalog | None) -> Contents:
            stored = stored_rows(catalog)
            waiting = migration.waiting(self.root, catalog, database)
            rows = [*waiting.values()] + [
                row
                for section in stored.sections.values()
                for row, memory in section.values()
                if memory.status != "deprecated" and not memory.is_expired(today)
            ]
            rows.sort(key=_age, reverse=True)
            warnings = [
                f"{_DATABASE}: {where} is left out: {why}" for where, why in database.skipped
            ]
            warnings += [
                f"{m.place}: {m.id} is left out: its {tables.FIELD} is corrupt. Restore it."
                for m in stored.corrupt
            ]
            sections = {name: [r for r in rows if r.section == name] for name in tables.SECTIONS}
            exists = catalog is not None or os.path.isfile(self._database)
            return Contents(exists, sections, len(waiting), warnings)

        if not location.is_workspace(self.root):
            return gather(None)
        with closing(open_storage(self.root)) as storage:
            return storage.read(lambda transaction: gather(transaction.catalog))

    def add(self, section: str, entry: Mapping[str, object], allow_secrets: bool = False) -> Added:
        """Add a row. ``entry`` gives its columns by name."""
        table = tables.section_named(section)
        columns, database = tables.checked(table, entry), self._read_database()

        def work(edit: Edit) -> Added:
            # Secrets are allowed for this entry only, not for the file's rows.
            imported = Imported([], []) if allow_secrets else migration.migrate(edit, database)
            taken = stored_rows(edit.catalog).sections[table.name]
            row = tables.with_free_id(tables.new_row(table, columns), taken, "")
            memory = add_row(edit, row, tables.memory_id(row, edit.schema.id_pattern))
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
        is_there = os.path.isfile(self._database)
        return read_database(self._database) if is_there else Database([], [])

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


def _age(row: Row) -> tuple[bool, float, str, int]:
    """Order as SQLite does: NULL, numbers, then text. Within a second, the id decides."""
    stamp = row.timestamp
    number = stamp if isinstance(stamp, int | float) else float("-inf")
    return isinstance(stamp, str), number, str(stamp), row.id

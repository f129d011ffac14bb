"""Running transactions on one workspace."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ..model.errors import StorageError
from ..model.memory import Memory
from ..model.results import Written
from ..search.catalog import Catalog
from ..search.index import Index
from ..store.lock import locked
from .reading import Transaction

if TYPE_CHECKING:
    from .edit import Edit

Result = TypeVar("Result")
Report = TypeVar("Report")
_ATTEMPTS = 50


class Storage:
    """A workspace's files and their index. One object can be shared by threads."""

    def __init__(
        self, root: str, *, before_commit: Callable[[Edit], None], working_directory: str | None
    ) -> None:
        """``before_commit`` ends every write, to keep what is derived from memories in step."""
        self.root = root
        self.working_directory = working_directory
        self.index = Index(root)
        #: Held while the index is in use.
        self.mutex = RLock()
        self._before_commit = before_commit

    def close(self) -> None:
        """Close the index file. A later transaction opens it again."""
        with self.mutex:
            self.index.close()

    def read(
        self, ask: Callable[[Transaction], Result], *, as_of: str = "", layered: bool = False
    ) -> Result:
        """Run ``ask`` on the files as they are now, or as git had them at a date or revision.

        ``layered`` adds the personal and included workspaces. Never use it for shared output.
        """

        def run(catalog: Catalog, past_day: str = "") -> Result:
            folder = self.working_directory
            return ask(Transaction(self.root, catalog, working_directory=folder, past_day=past_day))

        if as_of:
            from .past import read_as_of

            return read_as_of(self.root, as_of, run)
        with self.mutex:
            return self.index.read(run)

    def write(
        self, work: Callable[[Edit], Result], *, allow_secrets: bool = False, dry_run: bool = False
    ) -> Result:
        """Run ``work`` and store all that it did, or nothing. It may be run more than once."""
        if dry_run:
            with self.mutex:
                return self.index.read(lambda catalog: work(self._edit(catalog, allow_secrets)))
        return self.write_then(work, lambda result, _: result, allow_secrets=allow_secrets)

    def write_memories(
        self, work: Callable[[Edit], list[Memory]], *, allow_secrets: bool = False
    ) -> list[Written]:
        """Like :meth:`write`, and return the memories as stored, with the gates that they fail."""
        from .report import report

        def finish(done: tuple[list[Memory], Edit], catalog: Catalog) -> list[Written]:
            memories, edit = done
            return report(memories, catalog, notices=edit.notices, unchanged=edit.unchanged)

        return self.write_then(lambda edit: (work(edit), edit), finish, allow_secrets=allow_secrets)

    def write_then(
        self,
        work: Callable[[Edit], Result],
        finish: Callable[[Result, Catalog], Report],
        *,
        allow_secrets: bool = False,
    ) -> Report:
        """Like :meth:`write`. ``finish`` sees the stored result before another write can begin."""
        from ..store import journal

        def attempt(catalog: Catalog) -> tuple[Result, Edit]:
            edit = self._edit(catalog, allow_secrets)
            result = work(edit)
            self._before_commit(edit)
            return result, edit

        with self.mutex, locked(self.root):
            journal.recover(self.root)
            for _ in range(_ATTEMPTS):
                result, edit = self.index.read(attempt, holding_lock=True)
                try:
                    journal.commit(self.root, edit.files.replacements())
                except journal.ChangedMeanwhileError:
                    continue
                break
            else:
                raise StorageError(
                    "Another program keeps changing the file. Wait for it, then try again."
                )
            return self.index.read(lambda catalog: finish(result, catalog), holding_lock=True)

    def _edit(self, catalog: Catalog, allow_secrets: bool) -> Edit:
        from .edit import Edit

        return Edit(
            self.root,
            catalog,
            working_directory=self.working_directory,
            allow_secrets=allow_secrets,
        )

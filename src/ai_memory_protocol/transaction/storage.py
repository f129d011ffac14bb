"""Running transactions on one workspace."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, TypeVar

from ..model.errors import StorageError
from ..model.memory import Memory
from ..model.results import Problem
from ..search.catalog import Catalog
from ..search.index import Index
from ..store.location import Layer
from ..store.lock import PATIENCE_SECONDS, locked
from . import layers
from .reading import Transaction

if TYPE_CHECKING:
    from ..model.outcomes import Written
    from .edit import Edit

Result = TypeVar("Result")
Report = TypeVar("Report")
_ATTEMPTS = 50


class Storage:
    """A workspace's files and their index. One object can be shared by threads."""

    def __init__(
        self,
        root: str,
        *,
        before_commit: Callable[[Edit], None],
        refuse_leaks: Callable[[Storage, Edit], None],
        working_directory: str | None,
        patience: float = PATIENCE_SECONDS,
        project_root: str = "",
    ) -> None:
        """``before_commit`` ends every write, to keep what is derived from memories in step.

        ``refuse_leaks`` sees every write, and every dry run, before anything is stored.
        ``patience`` is how many seconds to wait for a lock. ``project_root`` is the project's own
        workspace, where ``root`` is a personal one.
        """
        self.root = root
        self.working_directory = working_directory
        self.project_root = project_root
        self.index = Index(root, patience=patience)
        self._layered_index: Index | None = None
        self._patience = patience
        self._mutex = allocate_lock()
        self._before_commit = before_commit
        self._refuse_leaks = refuse_leaks

    def close(self) -> None:
        """Close the index files. A later transaction opens them again."""
        with self._mutex:
            self.index.close()
            if self._layered_index:
                self._layered_index.close()

    def read(
        self, ask: Callable[[Transaction], Result], *, as_of: str = "", layered: bool = False
    ) -> Result:
        """Run ``ask`` on the files as they are now, or as git had them at a date or revision.

        ``layered`` adds the personal and included workspaces. Never use it for shared output.
        """
        found = self.find_layers() if layered and not as_of else layers.Layers((), ())

        def run(catalog: Catalog, past_day: str = "") -> Result:
            transaction = Transaction(
                self.root,
                catalog,
                working_directory=self.working_directory,
                past_day=past_day,
                layers=found.layers,
                project_root=self.project_root,
            )
            transaction.notices += found.notices
            return ask(transaction)

        if as_of:
            from .past import read_as_of

            return read_as_of(self.root, as_of, run)
        with self._borrow_index(found.layers) as index:
            return index.read(run)

    def find_layers(self) -> layers.Layers:
        """Return the workspaces that a layered read covers; none if there is only this one."""
        return layers.Layers((), ()) if self.project_root else layers.find(self.root)

    def overlay(self, built: Sequence[Memory], summary: str) -> None:
        """Give the index what a build found, if the files still have this summary."""
        for found in dict.fromkeys(((), self.find_layers().layers)):
            with self._borrow_index(found) as index:
                index.overlay(built, summary)

    def write(
        self, work: Callable[[Edit], Result], *, allow_secrets: bool = False, dry_run: bool = False
    ) -> Result:
        """Run ``work`` and store all that it did, or nothing. It may be run more than once."""

        def rehearse(catalog: Catalog) -> Result:
            edit = self._edit(catalog, allow_secrets)
            result = work(edit)
            self._refuse_leaks(self, edit)
            return result

        if dry_run:
            self._refuse_partial_checkout()
            with self._borrow_index() as index:
                return index.read(rehearse)
        return self.write_then(work, lambda result, _: result, allow_secrets=allow_secrets)

    def write_memories(
        self, work: Callable[[Edit], list[Memory]], *, allow_secrets: bool = False
    ) -> list[Written]:
        """Like :meth:`write`, and return the memories as stored, with the gates that they fail."""
        from .report import report

        def finish(done: tuple[list[Memory], Edit], catalog: Catalog) -> list[Written]:
            memories, edit = done
            notices = [*edit.notices, *self.start_ignore_check(memories)()]
            return report(memories, catalog, notices=notices, unchanged=edit.unchanged)

        return self.write_then(lambda edit: (work(edit), edit), finish, allow_secrets=allow_secrets)

    def write_then(
        self,
        work: Callable[[Edit], Result],
        finish: Callable[[Result, Catalog], Report],
        *,
        allow_secrets: bool = False,
    ) -> Report:
        """Like :meth:`write`. ``finish`` sees the stored result before another write can begin."""
        from ..git import journaling
        from ..store.journal import ChangedMeanwhileError

        def attempt(catalog: Catalog) -> tuple[Result, Edit]:
            edit = self._edit(catalog, allow_secrets)
            result = work(edit)
            self._before_commit(edit)
            self._refuse_leaks(self, edit)
            return result, edit

        self._refuse_partial_checkout()
        with self._borrow_index() as index, locked(self.root, patience=self._patience):
            journaling.recover(self.root)
            for _ in range(_ATTEMPTS):
                result, edit = index.read(attempt, holding_lock=True)
                try:
                    journaling.commit(self.root, edit.files.replacements())
                except ChangedMeanwhileError:
                    continue
                break
            else:
                raise StorageError(
                    "Another program keeps changing the file. Wait for it, then try again."
                )
            report = index.read(lambda catalog: finish(result, catalog), holding_lock=True)
        _embed_in_background(self.root)
        return report

    def start_ignore_check(self, memories: Sequence[Memory]) -> Callable[[], list[Problem]]:
        """Start git, and return what waits for a notice on each of their files that it ignores."""
        from ..git import tracking

        if self.project_root:
            return list  # Personal memories are meant to stay out of git.
        first_in_file = {memory.file: memory.id for memory in reversed(memories)}
        ignored = tracking.start_ignored(self.root, first_in_file)
        return lambda: [each.problem(first_in_file[each.path]) for each in ignored()]

    def _refuse_partial_checkout(self) -> None:
        """A write must see every file: IDs, links and the settings may be in any of them."""
        from ..git import tracking

        if not self.project_root:
            tracking.refuse_left_out(self.root)

    @contextmanager
    def _borrow_index(self, found: tuple[Layer, ...] = ()) -> Iterator[Index]:
        """Yield the open index; while another thread uses that, a second connection to it."""
        if not self._mutex.acquire(blocking=False):
            with closing(self._new_index(found)) as index:
                yield index
            return
        try:
            if found and not (self._layered_index and self._layered_index.layers == found):
                self._layered_index = self._new_index(found)
            yield self._layered_index if found and self._layered_index else self.index
        finally:
            self._mutex.release()

    def _new_index(self, found: tuple[Layer, ...]) -> Index:
        if not found:
            return Index(self.root, patience=self._patience)
        from .layer_indexes import path_for

        path = path_for(self.root, found)
        return Index(self.root, layers=found, path=path, patience=self._patience)

    def _edit(self, catalog: Catalog, allow_secrets: bool) -> Edit:
        from .edit import Edit

        return Edit(
            self.root,
            catalog,
            working_directory=self.working_directory,
            allow_secrets=allow_secrets,
            project_root=self.project_root,
        )


def _embed_in_background(root: str) -> None:
    from ..search.semantic import choice

    if choice.is_chosen():
        from ..search.semantic import background

        background.start(root)

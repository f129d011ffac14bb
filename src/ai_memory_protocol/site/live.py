"""Serving a workspace's site, and building it again whenever a file changes."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, Self

from ..citations.checker import Checker
from ..git import checkout
from ..model import citation, dates
from ..model.errors import MemoryProtocolError
from ..model.results import Problem
from ..search.catalog import Filter
from ..sphinx import needs_json
from ..sphinx.build import OUTPUT
from ..sphinx.rebuild import rebuild
from ..store import location, scan
from ..transaction.reading import Transaction
from ..transaction.storage import Storage
from .server import SiteServer

_POLL_SECONDS = 0.25
# A build that starts while its folder is being deleted makes the deletion fail.
_DELETION_SECONDS = 2


class Build(NamedTuple):
    """How one build of the site went."""

    problems: list[Problem]
    #: Why it stopped, if it did. The pages of the build before are still served.
    failure: str = ""


class LiveSite:
    """A workspace's site on 127.0.0.1, served for the length of a ``with`` block."""

    def __init__(self, storage: Storage, port: int) -> None:
        """Take the port, or any free one for 0."""
        self._storage = storage
        self._server = SiteServer(location.inside(storage.root, OUTPUT), port)
        self._built_from: tuple[object, ...] | None = None
        self._watched: list[str] = []
        #: Whether the last build found the site's files or left them. If they go, it is built anew.
        self._had_output = False
        self.url = self._server.url

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def build(self) -> Build:
        """Build the site, which runs ``conf.py``, and refresh the pages that are open."""
        with suppress(MemoryProtocolError):  # The build reports it.
            self._watched = self._storage.read(_files_outside)
        self._built_from = self._sources()
        had_output = self._has_output()
        try:
            problems = rebuild(self._storage, html=True, fresh=False)
            # Sphinx takes some broken entries for comments, and says nothing.
            unread = self._storage.read(lambda transaction: transaction.warnings)
            places = {(problem.file, problem.line) for problem in problems}
            build = Build(problems + [p for p in unread if (p.file, p.line) not in places])
        except (MemoryProtocolError, OSError) as error:
            build = Build([], str(error))
        self._had_output = had_output or self._has_output()
        self._server.announce(build.failure, [str(p) for p in build.problems if p.is_fault])
        return build

    def rebuilds(self) -> Iterator[Build]:
        """Wait for a change, build, and yield how it went, without end."""
        seen = None
        while True:
            time.sleep(_POLL_SECONDS)
            before, seen = seen, self._sources()
            # A checkout or an import changes many files, so wait until they hold still.
            is_still = seen and seen == before
            is_deleted = self._had_output and not self._has_output()
            if is_deleted:
                time.sleep(_DELETION_SECONDS)
            if is_still and (seen != self._built_from or is_deleted):
                yield self.build()

    def _has_output(self) -> bool:
        return os.path.exists(os.path.join(self._storage.root, needs_json.FILE))

    def _sources(self) -> tuple[object, ...] | None:
        """Return what a build depends on. The date decides what is due for review."""
        try:
            memories = scan.summary(scan.scan(self._storage.root))
        except OSError:
            return None  # A checkout has taken a folder away for a moment.
        return memories, dates.today(), *map(_stamp, self._watched)


def _files_outside(transaction: Transaction) -> list[str]:
    """Return the cited files, and the log that git adds to with each commit and checkout."""
    cited = set(transaction.catalog.cited_paths())
    # Code that has moved is shown from the file that it is in now.
    citing = list(filter(citation.has_references, transaction.catalog.select(Filter())))
    for statuses in Checker(transaction, thorough=True).statuses(citing):
        cited.update(status.now.path for status in statuses)
    paths = [os.path.join(transaction.top, path) for path in sorted(cited)]
    if found := checkout.find(transaction.top):
        paths.append(os.path.join(found.git_dir, "logs", "HEAD"))
    # A build writes below the workspace, which changes the folders above it.
    return [path for path in paths if not os.path.isdir(path)]


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size

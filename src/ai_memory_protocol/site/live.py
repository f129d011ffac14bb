"""Serving a workspace's site, and building it again whenever a file changes."""

import threading
import time
from collections.abc import Iterator
from typing import NamedTuple, Self

from ..model import dates
from ..model.errors import MemoryProtocolError
from ..model.results import Problem
from ..sphinx.build import OUTPUT
from ..sphinx.rebuild import rebuild
from ..store import location, scan
from ..transaction.storage import Storage
from .server import SiteServer

_POLL_SECONDS = 0.25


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
        self._built_from: tuple[str, str] | None = None
        self.url = self._server.url

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def build(self) -> Build:
        """Build the site, which runs ``conf.py``, and refresh the pages that are open."""
        self._built_from = self._sources()
        try:
            build = Build(rebuild(self._storage, html=True, fresh=False))
        except (MemoryProtocolError, OSError) as error:
            build = Build([], str(error))
        self._server.announce(build.failure)
        return build

    def rebuilds(self) -> Iterator[Build]:
        """Wait for a change, build, and yield how it went, without end."""
        seen = None
        while True:
            time.sleep(_POLL_SECONDS)
            before, seen = seen, self._sources()
            # A checkout or an import changes many files, so wait until they hold still.
            if seen and seen == before and seen != self._built_from:
                yield self.build()

    def _sources(self) -> tuple[str, str] | None:
        """Return what a build depends on. The date decides what is due for review."""
        try:
            return scan.summary(scan.scan(self._storage.root)), dates.today()
        except OSError:
            return None  # A checkout has taken a folder away for a moment.

"""The background process that embeds the new memories of every workspace that asks, and exits.

It writes nothing in a workspace, and stops if the model is removed or another is chosen.
"""

import os
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from ...model.errors import MemoryProtocolError
from ..catalog import Catalog
from ..index import Index
from ..tables import SIGNATURE
from . import background, backlog, installed
from .background import Request
from .installed import Model

Result = TypeVar("Result")
_LOW_PRIORITY = 10


class _UnreadableWorkspaceError(Exception):
    """The workspace was removed, or another version made its index."""


def run(model: Model) -> None:
    """Embed until no request is left. The caller has made the claim.

    If the model or the disk fails, the claim stays, which spaces out further attempts.
    """
    claim = background.claim_file(model)

    def renew_claim(_done: int, _total: int) -> None:
        if installed.active() != model:
            os.remove(claim)
            sys.exit()
        os.utime(claim)

    while True:
        for name in background.waiting(model):
            if request := background.take(model, name):
                with suppress(_UnreadableWorkspaceError):
                    read = _reader(request)
                    backlog.embed(model, request.root, read, renew_claim, in_background=True)
        os.remove(claim)
        # Whoever asked during the work found the claim taken, and left the request to us.
        if not (background.waiting(model) and background.claim(model)):
            return


def _reader(request: Request) -> backlog.Reader:
    path = Path(request.index_file)
    # A read-only checkout has no stored index.
    in_memory = None if os.access(path, os.W_OK) else Index(request.root, stored=False)

    def read(ask: Callable[[Catalog], Result]) -> Result:
        try:
            return in_memory.read(ask) if in_memory else _read_stored(path, ask)
        except (sqlite3.Error, MemoryProtocolError) as error:
            raise _UnreadableWorkspaceError from error

    return read


def _read_stored(path: Path, ask: Callable[[Catalog], Result]) -> Result:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=30)) as db:
        db.execute("BEGIN")
        meta = dict(db.execute("SELECT name, value FROM meta"))
        if meta.get("signature") != SIGNATURE:
            raise sqlite3.DatabaseError("another version made the index")
        return ask(Catalog(db, meta, str(path)))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(_LOW_PRIORITY)
    preset, folder = sys.argv[1:]
    run(Model(preset, folder))

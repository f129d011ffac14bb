"""The background process that embeds one workspace's new memories, and then exits.

It writes nothing in the workspace, and stops if the workspace or the model is removed.
"""

import os
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from ..catalog import Catalog
from ..index import Index
from ..tables import SIGNATURE
from . import background, backlog, installed
from .installed import Model

Result = TypeVar("Result")
_LOW_PRIORITY = 10


def run(model: Model, root: str, index: str) -> None:
    """Embed until nothing is missing. The caller has claimed the index."""
    claim = background.claim_file(model, index)
    read = _reader(root, index)

    def renew_claim(_done: int, _total: int) -> None:
        if installed.active() != model:
            os.remove(claim)
            sys.exit()
        os.utime(claim)

    while True:
        checksum = backlog.embed(model, root, read, renew_claim, in_background=True)
        # After a failure the claim stays, which spaces out further attempts.
        os.remove(claim)
        # A write during the work found the claim taken, and left its memories to this process.
        has_changed = read(lambda catalog: catalog.text.checksum()) != checksum
        if not (has_changed and background.claim(model, index)):
            return


def _reader(root: str, index: str) -> backlog.Reader:
    path = Path(index)

    def read_stored(ask: Callable[[Catalog], Result]) -> Result:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=30)) as db:
            db.execute("BEGIN")
            meta = dict(db.execute("SELECT name, value FROM meta"))
            if meta["signature"] != SIGNATURE:
                raise sqlite3.DatabaseError("another version made the index")
            return ask(Catalog(db, meta, index))

    # A read-only checkout has no stored index.
    return read_stored if os.access(path, os.W_OK) else Index(root, stored=False).read


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(_LOW_PRIORITY)
    name, folder, workspace, index_file = sys.argv[1:]
    run(Model(name, folder), workspace, index_file)

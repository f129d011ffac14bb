"""Reading a workspace as git had it at an earlier point."""

import os
import tempfile
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from ..git import revisions
from ..model.errors import NotFoundError
from ..search.catalog import Catalog
from ..search.index import Index
from ..store.location import CONF

Result = TypeVar("Result")


def read_as_of(root: str, when: str, ask: Callable[[Catalog, str], Result]) -> Result:
    """Run ``ask`` on the workspace as it was committed at a date or revision, and on that day."""
    commit, day = revisions.resolve(root, when, "--as-of")
    files = revisions.files_at(root, commit)
    if CONF not in files:
        raise NotFoundError(
            f"No workspace was committed at this path at {when}. Give a later point."
        )
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            os.makedirs(os.path.dirname(path := os.path.join(folder, name)), exist_ok=True)
            with open(path, "wb") as file:
                file.write(data)
        with closing(Index(os.path.realpath(folder), stored=False)) as index:
            return index.read(lambda catalog: ask(catalog, day))

"""Merging a file by memory and by field, as git's merge driver."""

import os

from ...git import merge
from ...model.errors import StorageError
from ...store import settings
from ...store.location import is_workspace
from ...textfile import read_bytes


def merge_files(base: str, ours: str, theirs: str, path: str) -> bool:
    """Merge three versions of the file at ``path`` into ``ours``. Return whether it was clean."""
    root = os.path.abspath(path)
    while not is_workspace(root) and root != os.path.dirname(root):
        root = os.path.dirname(root)
    try:
        schema = settings.read_schema(root)
    except StorageError:
        schema = settings.BUILT_IN  # conf.py may have a conflict of its own just now.
    old, mine, yours = (read_bytes("", name) or b"" for name in (base, ours, theirs))
    data, has_conflict = merge.merge(old, mine, yours, schema)
    with open(ours, "wb") as file:
        file.write(data)
    return not has_conflict

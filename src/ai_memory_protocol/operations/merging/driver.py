"""Merging a file by memory and by field, as git's merge driver."""

import os
import tempfile

from ...git import command, merge, squashes
from ...model.errors import StorageError
from ...model.schema import Schema
from ...store import settings
from ...store.location import CONF, is_workspace, with_parents
from ...textfile import read_bytes


def merge_files(base: str, ours: str, theirs: str, path: str) -> bool:
    """Merge three versions of the file at ``path`` into ``ours``. Return whether it was clean."""
    try:
        schema = _schema_for(path)
    except (StorageError, command.GitError):
        schema = settings.BUILT_IN  # conf.py may have a conflict of its own just now.
    old, mine, yours = (read_bytes("", name) or b"" for name in (base, ours, theirs))
    old = squashes.better_base(os.getcwd(), path, old, yours, schema)
    data, has_conflict = merge.merge(old, mine, yours, schema)
    with open(ours, "wb") as file:
        file.write(data)
    return not has_conflict


def _schema_for(path: str) -> Schema:
    """Return the settings of the workspace around a file; in a sparse checkout, from git."""
    folders = with_parents(os.path.dirname(os.path.abspath(path)))
    if root := next(filter(is_workspace, folders), None):
        return settings.read_schema(root)
    inside = [folder for folder in folders if len(folder) >= len(os.getcwd())]
    names = [os.path.relpath(os.path.join(folder, CONF)).replace(os.sep, "/") for folder in inside]
    source = next(filter(None, command.blobs(os.curdir, [f":./{name}" for name in names])), None)
    if source is None:
        return settings.BUILT_IN
    with tempfile.TemporaryDirectory() as scratch:
        with open(os.path.join(scratch, CONF), "wb") as file:
            file.write(source)
        return settings.read_schema(scratch)

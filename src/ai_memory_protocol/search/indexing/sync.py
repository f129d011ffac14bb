"""Bringing the index in line with the files."""

import json
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence

from ...model.errors import StorageError
from ...model.schema import Schema
from ...store import scan
from ...store.location import Layer
from .. import tables
from .writer import READ, STEERS_BUILD, Writer

#: About a tenth of a second of indexing.
STEP_BYTES = 128 * 2**10


def first_step(
    db: sqlite3.Connection, layers: Sequence[Layer], stamps: Sequence[Mapping[str, str]]
) -> list[dict[str, str]]:
    """Return the stamps without the new files that are too much for one step.

    A :func:`sync` with these leaves the correct index of a smaller workspace, to be built on.
    """
    writer = Writer(db, layers, [])
    step, new_bytes = [], 0
    for layer, files in zip(layers, stamps, strict=True):
        known = writer.files_of(layer)
        taken = dict(files)
        for name in sorted(name for name in files.keys() - known.keys() if name.endswith(".rst")):
            if new_bytes > STEP_BYTES:
                del taken[name]
            new_bytes += scan.size(files[name])
        step.append(taken)
    return step


def sync(
    db: sqlite3.Connection,
    layers: Sequence[Layer],
    stamps: Sequence[Mapping[str, str]],
    meta: Mapping[str, str],
    before_file: Callable[[], None],
) -> bool:
    """Read again each file whose stamp is not the recorded one. The caller holds a transaction.

    Return whether a further change to any of those files is sure to give it another stamp.
    ``before_file`` is called before each is read, and may raise to stop the work.
    """
    now, is_settled = time.time_ns(), True
    writer = Writer(db, layers, json.loads(meta.get("duplicates", "[]")))
    schemas = []
    for number, (layer, files) in enumerate(zip(layers, stamps, strict=True)):
        known = writer.files_of(layer)
        changed = [name for name in files if name not in known or known[name].stamp != files[name]]
        changed += [name for name in known if name not in files]
        settings_changed = any(not name.endswith(".rst") for name in changed)
        stored = meta.get(f"schema {number}")
        old_schema = Schema.unpack(json.loads(stored)) if stored else None
        schema = old_schema if old_schema and not settings_changed else _read_schema(layer)
        schemas.append(schema)
        # These files must be parsed again even if their bytes are the same.
        forced = {*files, *known} if schema != old_schema else writer.files_shadowed_anew(layer)
        needextend_changed = False
        for name in sorted({*changed, *forced}):
            before_file()
            before = None if name in forced else known.get(name)
            differs = writer.reread(layer, schema, name, files.get(name), before)
            if differs and name in known and known[name].built == STEERS_BUILD:
                needextend_changed = True
        if needextend_changed:
            # What the last Sphinx build added to any file may be wrong now.
            writer.flush()
            for name, file in writer.files_of(layer).items():
                if file.built != READ:
                    writer.reread(layer, schema, name, files.get(name), None)
        if not all(scan.is_settled(files[name], now) for name in changed if name in files):
            is_settled = False
    writer.finish()
    packed = {f"schema {n}": json.dumps(schema.pack()) for n, schema in enumerate(schemas)}
    tables.set_meta(db, schema=json.dumps(_combined(layers, schemas).pack()), **packed)
    return is_settled


def _read_schema(layer: Layer) -> Schema:
    from ...store.settings import BUILT_IN, read_schema

    try:
        return read_schema(layer.root)
    except StorageError as error:
        if not layer.origin:
            raise
        # Another workspace's settings must not stop this one from being read.
        return BUILT_IN._replace(excluded=("**",), unread=((0, str(error).rstrip(".")),))


def _combined(layers: Sequence[Layer], schemas: Sequence[Schema]) -> Schema:
    """Return the workspace's own schema, with the types that only other layers have."""
    own = next(schema for layer, schema in zip(layers, schemas, strict=True) if not layer.origin)
    all_types = {name: kind for schema in schemas for name, kind in schema.types.items()}
    others = {name: kind for name, kind in all_types.items() if name not in own.types}
    return own._replace(types=own.types | others)

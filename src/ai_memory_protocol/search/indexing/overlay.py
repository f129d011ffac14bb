"""Adding to the index what only a Sphinx build knows.

Our reader and Sphinx agree on what an entry says. They differ on values set by ``needextend``, and
on needs that ``include``, ``needimport`` or an extension brings in.
"""

import sqlite3
from collections.abc import Mapping, Sequence

from ...model import ids
from ...model.memory import Memory, with_layer_links
from ...model.schema import Schema
from ...store.location import Layer
from .. import tables
from .writer import FROM_BUILD, READ, Writer


def overlay(
    db: sqlite3.Connection,
    layers: Sequence[Layer],
    schema: Schema,
    stamps: Mapping[str, str],
    built: Sequence[Memory],
) -> None:
    """Put memories as a build saw them in place of our reading, until their file changes."""
    own, writer = next(layer for layer in layers if not layer.origin), Writer(db, layers, [])
    # What an earlier build added may have been changed or withdrawn at its source.
    for name, file in writer.files_of(own).items():
        if file.built != READ:
            writer.reread(own, schema, name, stamps.get(name), None)
    writer.flush()
    read = [tables.to_memory(columns) for columns in db.execute(tables.SELECT_MEMORIES)]
    if len(layers) > 1:
        built = [with_layer_links(memory) for memory in built]
    by_file: dict[str, dict[str, Memory]] = {}
    for memory in _differences(built, read):
        by_file.setdefault(memory.file, {})[memory.id] = memory
    mark = "UPDATE files SET built = max(built, ?) WHERE name = ?"
    for name, memories in by_file.items():
        if db.execute(mark, (FROM_BUILD, name)).rowcount:
            ours = {memory.id: memory for _, memory in writer.rows_of(name)}
            writer.replace(name, list((ours | memories).values()))
    writer.flush()
    writer.summarise()


def _differences(built: Sequence[Memory], ours: Sequence[Memory]) -> list[Memory]:
    """Return the built memories that say something our reading does not."""
    by_place = {(memory.file, memory.line): memory for memory in ours if not memory.origin}
    by_id = {ids.key(memory.id): memory for memory in ours}
    found = []
    for memory in built:
        if mine := by_id.get(ids.key(memory.id)):
            merged = mine._replace(
                status=memory.status,
                tags=mine.tags if set(mine.tags) == set(memory.tags) else memory.tags,
                fields={**mine.fields, **memory.fields},
                links=mine.links if _sets(mine.links) == _sets(memory.links) else memory.links,
            )
            if merged != mine and (mine.origin, mine.file) == ("", memory.file):
                found.append(merged._replace(backlinks={}))
        # An entry with no ID has one from Sphinx and another from us, and is still one memory.
        elif (memory.file, memory.line) not in by_place:
            found.append(memory)
    return found


def _sets(links: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    return {name: set(targets) for name, targets in links.items()}

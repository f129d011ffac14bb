"""Which layer an ID belongs to, when several have it: the nearest."""

import sqlite3
from collections.abc import Sequence

from ...model import ids
from ...model.memory import Memory, with_layer_links
from ...store.location import Layer
from ..sql import AMONG, array
from ..tables import SEPARATOR

#: A farther layer's link of these types would discredit a nearer memory that it never meant.
_JUDGING = ("supersedes", "contradicts")


class Shadowing:
    """Filters each layer's memories by the IDs of nearer layers, which are read first."""

    def __init__(self, db: sqlite3.Connection, layers: Sequence[Layer]) -> None:
        self._db, self._layers = db, layers
        #: The IDs that a file has gained or lost in this update.
        self._moved: set[str] = set()

    def affected_files(self, layer: Layer) -> set[str]:
        """Return the layer's files that have, or link to, an ID that was gained or lost."""
        sql = f"SELECT file FROM claims WHERE key {AMONG} AND layer = ?"
        found = self._db.execute(sql, (array(self._moved), self._layers.index(layer)))
        return {file.rpartition(SEPARATOR)[2] for (file,) in found}

    def visible(self, layer: Layer, file: str, memories: list[Memory]) -> list[Memory]:
        """Record the IDs in a file, and return those of its memories that no nearer layer hides."""
        db, number = self._db, self._layers.index(layer)
        memories = [with_layer_links(memory)._replace(origin=layer.origin) for memory in memories]
        own = {ids.key(memory.id) for memory in memories}
        judged = {
            ids.key(to) for m in memories for kind in _JUDGING for to in m.links.get(kind, ())
        }
        before = db.execute("SELECT key FROM claims WHERE file = ? AND NOT is_link", (file,))
        self._moved |= own ^ {key for (key,) in before}
        db.execute("DELETE FROM claims WHERE file = ?", (file,))
        claims = [(key, number, file, key not in own) for key in own | judged]
        db.executemany("INSERT INTO claims VALUES (?, ?, ?, ?)", claims)
        sql = f"SELECT key FROM claims WHERE key {AMONG} AND layer < ? AND NOT is_link"
        taken = {key for (key,) in db.execute(sql, (array(own | judged), number))}
        if not taken:
            return memories
        return [_without_judging(m, taken) for m in memories if ids.key(m.id) not in taken]


def _without_judging(memory: Memory, taken: set[str]) -> Memory:
    links = {
        kind: tuple(to for to in targets if kind not in _JUDGING or ids.key(to) not in taken)
        for kind, targets in memory.links.items()
    }
    return memory._replace(links={kind: targets for kind, targets in links.items() if targets})

"""The files that one write touches, changed in memory."""

import os
import time
from collections.abc import Callable

from ..model.errors import StorageError
from ..model.memory import Memory
from ..model.schema import MemoryType, Schema
from ..textfile import read_bytes
from . import placement
from .document import Document
from .journal import Replacement
from .location import inside
from .scan import is_source


def _is_new(path: str) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(path)) < 1
    except OSError:
        return True  # It was replaced just now.


class _Tail:
    """The last file of a series, and how full it is."""

    def __init__(self, document: Document, number: int) -> None:
        self.document = document
        self.number = number
        self.count = len(document.entries)
        self.size = sum(map(len, document.lines))

    @property
    def has_room(self) -> bool:
        is_full = self.count >= placement.MEMORIES_PER_FILE or self.size >= placement.BYTES_PER_FILE
        return not is_full and not self.document.obstacle


class Changeset:
    """Open documents, and the bytes that each had when it was read."""

    def __init__(self, root: str, schema: Schema, listing: Callable[[str], list[str]]) -> None:
        self._root, self._schema, self._listing = root, schema, listing
        self._before: dict[str, bytes | None] = {}
        self._documents: dict[str, Document] = {}
        self._replaced: dict[str, bytes | None] = {}
        self._tails: dict[tuple[str, str], _Tail] = {}

    def read(self, name: str) -> bytes | None:
        """Return a file as this write first saw it. The write fails if it changes meanwhile."""
        if name not in self._before:
            path = inside(self._root, name)
            # An editor empties a file before it writes, so one that is empty just now is not.
            while (data := read_bytes(self._root, name)) == b"" and _is_new(path):
                time.sleep(0.02)
            self._before[name] = data
        return self._before[name]

    def open(self, name: str, heading: bytes = b"") -> Document:
        """Return a file to edit; a new one starts with the heading."""
        if name not in self._documents:
            self._documents[name] = Document(name, self.read(name) or heading, self._schema)
        return self._documents[name]

    def put(self, name: str, data: bytes | None) -> None:
        """Replace a whole file, or delete it."""
        self.read(name)
        self._replaced[name] = data

    def add(self, memory: Memory, shard: str) -> Memory:
        """Append a new memory to its type's last file, and return it with its place."""
        tail = self._tail(self._schema.types[memory.type], shard)
        block = tail.document.render(memory)
        self._append(tail, block, 1)
        line = len(tail.document.lines) - len(block) + 1
        return memory._replace(file=tail.document.name, line=line)

    def adopt(self, kind: MemoryType, block: list[str], count: int) -> str:
        """Append lines that hold ``count`` memories to a type's numbered files; return which."""
        tail = self._tail(kind, "")
        self._append(tail, block, count)
        return tail.document.name

    def replacements(self) -> dict[str, Replacement]:
        """Return the files that differ. Deletions come last, so a memory is never in no file."""
        edited = {name: doc.to_bytes() for name, doc in self._documents.items() if doc.is_changed}
        after = sorted((edited | self._replaced).items(), key=lambda pair: pair[1] is None)
        return {
            name: Replacement(self._before[name], data)
            for name, data in after
            if data != self._before[name]
        }

    @staticmethod
    def _append(tail: _Tail, block: list[str], count: int) -> None:
        tail.document.append(block)
        tail.count += count
        tail.size += sum(len(line.encode()) for line in block)

    def _tail(self, kind: MemoryType, shard: str) -> _Tail:
        tail = self._tails.get((kind.name, shard))
        if tail:
            number = tail.number
        else:
            names = self._listing(placement.series(kind, shard))
            number = max([1, *(placement.number_in(name, kind, shard) for name in names)]) - 1
        while not (tail and tail.has_room):
            number += 1
            name = placement.file_name(kind, shard, number)
            if not is_source(name, self._schema.excluded):
                raise StorageError(
                    f"exclude_patterns in conf.py hides {name}, where this memory belongs. "
                    "Remove that pattern."
                )
            tail = _Tail(self.open(name, placement.heading(kind, shard, number)), number)
        self._tails[kind.name, shard] = tail
        return tail

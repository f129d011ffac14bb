"""Telling which memory became which between two states, through renames and shared IDs."""

from collections.abc import Callable, Hashable, Sequence

from ..model import ids, values
from ..model.memory import Memory, own_values
from ..model.schema import Schema

#: A memory before and after. ``None`` stands for one that was added or removed.
Pair = tuple[Memory | None, Memory | None]


def former_ids(memory: Memory, schema: Schema) -> tuple[str, ...]:
    """Return the IDs that a memory had before. Only format 3 and later record them."""
    return () if schema.is_team_field("former_ids") else values.items(memory.field("former_ids"))


def version_of(memory: Memory) -> Hashable:
    """Return a value that is equal for two entries that say the same, wherever they stand."""
    return memory.id, frozenset(own_values(memory).items())


def renamed(before: Sequence[Memory], after: Sequence[Memory], schema: Schema) -> dict[str, str]:
    """Return the key of the new ID for the key of each old one."""
    pairs = ((old, new) for old, new in match(before, after, schema) if old and new)
    keys = {ids.key(old.id): ids.key(new.id) for old, new in pairs}
    return {old: new for old, new in keys.items() if old != new}


def match(before: Sequence[Memory], after: Sequence[Memory], schema: Schema) -> list[Pair]:
    """Pair each memory with its later version. Every memory given is in exactly one pair.

    A rename by hand, or in a format without ``former_ids``, is known by what it left unchanged.
    """
    matcher = _Matcher(before, after)
    matcher.pair_by(version_of)
    matcher.pair_by_former_ids(schema)
    matcher.pair_by(lambda memory: (ids.key(memory.id), memory.title, memory.body))
    matcher.pair_by(lambda memory: (ids.key(memory.id), memory.file))
    matcher.pair_by(lambda memory: ids.key(memory.id))
    matcher.pair_unique(lambda memory: (memory.title, memory.body))
    if schema.version < 3:
        # A memory that was merely added in place of a pruned one has not been updated.
        matcher.pair_unique(lambda memory: memory.title, if_updated=True)
        matcher.pair_unique(lambda memory: memory.body, if_updated=True)
    removed = [(memory, None) for memory in matcher.old.values()]
    added = [(None, memory) for memory in matcher.new.values()]
    return [*matcher.pairs, *removed, *added]


class _Matcher:
    """The pairs found so far, and the memories that are left, by their position."""

    def __init__(self, before: Sequence[Memory], after: Sequence[Memory]) -> None:
        self.old, self.new = dict(enumerate(before)), dict(enumerate(after))
        self.pairs: list[Pair] = []

    def pair_by(self, signature: Callable[[Memory], Hashable]) -> None:
        """Pair those with the same signature, in file order."""
        if self.old and self.new:
            candidates = _grouped(self.old, signature)
            for position, memory in list(self.new.items()):
                if found := candidates.get(signature(memory)):
                    self._pair(found.pop(0), position)

    def pair_by_former_ids(self, schema: Schema) -> None:
        candidates = _grouped(self.old, lambda memory: ids.key(memory.id))
        for position, memory in list(self.new.items()):
            if ids.key(memory.id) in candidates:
                continue
            for former in reversed(former_ids(memory, schema)):
                if found := candidates.get(ids.key(former)):
                    self._pair(found.pop(0), position)
                    break

    def pair_unique(self, text: Callable[[Memory], Hashable], *, if_updated: bool = False) -> None:
        """Pair two of one type and creation date, if no others that are left share their text."""

        def signature(memory: Memory) -> Hashable:
            return memory.type, memory.field("created_at"), text(memory)

        candidates = _grouped(self.old, signature)
        for shared, (position, *rivals) in _grouped(self.new, signature).items():
            memory, found = self.new[position], candidates.get(shared, [])
            if if_updated and not memory.field("updated_at"):
                continue
            if len(found) == 1 and not rivals and text(memory):
                self._pair(found[0], position)

    def _pair(self, old: int, new: int) -> None:
        self.pairs.append((self.old.pop(old), self.new.pop(new)))


def _grouped(
    memories: dict[int, Memory], signature: Callable[[Memory], Hashable]
) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for position, memory in memories.items():
        groups.setdefault(signature(memory), []).append(position)
    return groups

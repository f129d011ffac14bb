"""The entries of a file that is being edited. An edit costs one entry's parse, not the file's."""

from ..model import ids
from ..model.schema import Schema
from . import directives, reader
from .directives import Directive, Option


class Entries:
    """Each entry as it was parsed, and how many lines each has grown by since."""

    def __init__(self, lines: list[str], schema: Schema) -> None:
        self._lines, self._schema = lines, schema
        self._parsed: list[Directive | None] = [*directives.parse(lines, schema.types)[0]]
        self._growth = [0] * len(self._parsed)
        self._by_key: dict[str, list[int]] = {}
        for number, entry in enumerate(self._parsed):
            if entry:
                self._by_key.setdefault(self._key(entry), []).append(number)

    def all(self) -> list[Directive]:
        """Return the entries in file order."""
        found, shift = [], 0
        for entry, growth in zip(self._parsed, self._growth, strict=True):
            if entry:
                found.append(_shifted(entry, shift))
            shift += growth
        return found

    def with_id(self, memory_id: str) -> list[Directive]:
        """Return the entries that have an ID, in any letter case."""
        return [*filter(None, map(self._at, self._by_key.get(ids.key(memory_id), ())))]

    def first_nested(self, entry: Directive) -> Directive | None:
        """Return the first entry inside this one's body, if there is one."""
        later = range(self._number(entry) + 1, len(self._parsed))
        following = (
            next(filter(None, map(self._at, later)), None) if ".. " in entry.content else None
        )
        return following if following and following.start < entry.end else None

    def is_simple(self, entry: Directive) -> bool:
        """Whether an entry is inside nothing and holds no other, so that it can be parsed alone."""
        return self._lines[entry.start].startswith("..") and not self.first_nested(entry)

    def update(self, entry: Directive, growth: int, *, is_removed: bool = False) -> bool:
        """Follow a change to a simple entry's lines. Return False if it no longer is one entry."""
        number, now = self._number(entry), None
        if not is_removed:
            lines = self._lines[entry.start : entry.end + growth]
            found = directives.parse(lines, self._schema.types)[0]
            if len(found) != 1 or self._key(found[0]) != self._key(entry):
                return False
            now = _shifted(found[0], entry.start - sum(self._growth[:number]))
        self._parsed[number] = now
        self._growth[number] += growth
        return True

    def _key(self, entry: Directive) -> str:
        return ids.key(reader.id_of(entry, self._schema))

    def _at(self, number: int) -> Directive | None:
        entry = self._parsed[number]
        return entry and _shifted(entry, sum(self._growth[:number]))

    def _number(self, entry: Directive) -> int:
        starts = {now.start: n for n in self._by_key[self._key(entry)] if (now := self._at(n))}
        return starts[entry.start]


def _shifted(entry: Directive, lines: int) -> Directive:
    if not lines:
        return entry
    return entry._replace(
        options={
            name: Option(value, start + lines, end + lines)
            for name, (value, start, end) in entry.options.items()
        },
        start=entry.start + lines,
        argument_end=entry.argument_end + lines,
        head_end=entry.head_end + lines,
        end=entry.end + lines,
    )

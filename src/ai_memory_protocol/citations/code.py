"""Pinning a citation to code, and finding that code again."""

import os
import zlib
from functools import cached_property
from typing import Literal, NamedTuple

from ..model.citation import Citation, split_span
from ..model.errors import InvalidInputError, StorageError, shown
from ..store.location import contains
from ..textfile import read_bytes

_ANCHOR_BITS = 0xFFFF
_CONTEXT_LINES = 3
_TWIN = "t"
# Text shorter than this turns up in unrelated files by chance.
_DISTINCTIVE = 40
_MOST_FILES_SEARCHED = 2_000


class Sighting(NamedTuple):
    """What became of cited code."""

    citation: Citation
    state: Literal["intact", "changed", "gone"]
    #: Where the code is now. For changed code, only the path is up to date.
    now: Citation


class Source:
    """A file's lines, without the differences that editors and platforms make unasked."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @cached_property
    def blob(self) -> str:
        """The start of the name that git gives this content."""
        import hashlib  # Loading it would add a tenth to a recall, which needs only the CRCs.

        header = b"blob %d\0" % len(self.data)
        return hashlib.sha1(header + self.data, usedforsecurity=False).hexdigest()[:10]

    @cached_property
    def lines(self) -> list[bytes]:
        """The lines, without their endings or trailing space."""
        return [*map(bytes.rstrip, self.data.removeprefix(b"\xef\xbb\xbf").splitlines())]

    def digest(self, start: int, end: int) -> str:
        """Return the digest of lines counted from 1, or of the whole file for 0."""
        return _digest(self.lines[start - 1 : end] if start else self.lines)

    def pin(self, path: str, start: int, end: int) -> Citation:
        """Return the citation of these lines as they are now."""
        citation = Citation(path, start, end, self.digest(start, end), self.blob)
        if not start:
            return citation
        anchor = zlib.crc32(self.lines[start - 1]) & _ANCHOR_BITS
        citation = citation._replace(anchor=f"{anchor:04x}")
        is_twin = len(self._places(citation)) > 1
        return citation._replace(context="".join(self._context(start, end)) + _TWIN * is_twin)

    def locate(self, citation: Citation) -> Citation | None:
        """Return the citation with the lines its text now stands on, if it stands anywhere."""
        start, length = citation.start, citation.end - citation.start
        if not citation.digest:
            return citation if citation.end <= len(self.lines) else None
        is_twin = citation.context.endswith(_TWIN)
        if not is_twin and self.digest(start, citation.end) == citation.digest:
            return citation
        places = self._places(citation) if start else []
        if places and (is_twin or not self.is_distinctive(places[0], places[0] + length)):
            # The same text may be other code. A twin must have both of its neighbours, or not have
            # moved; for text that was alone in its file, either neighbour will do.
            enough = all if is_twin else any
            was = (citation.context[:4], citation.context[4:8])
            same = [p for p in places if enough(map(str.__eq__, was, self._context(p, p + length)))]
            places = same or [place for place in places if place == start]
        found = min(places, key=lambda place: abs(place - start), default=0)
        return citation._replace(start=found, end=found + length) if found else None

    def is_distinctive(self, start: int, end: int) -> bool:
        """Whether these lines, or the whole file for 0, are too long to turn up by chance."""
        lines = self.lines[start - 1 : end] if start else self.lines
        return sum(len(line.strip()) for line in lines) >= _DISTINCTIVE

    def _context(self, start: int, end: int) -> tuple[str, str]:
        before = self.lines[max(0, start - 1 - _CONTEXT_LINES) : start - 1]
        return _digest(before)[:4], _digest(self.lines[end : end + _CONTEXT_LINES])[:4]

    def _places(self, citation: Citation) -> list[int]:
        length = citation.end - citation.start
        try:
            anchor = int(citation.anchor, 16)
        except ValueError:
            return []
        return [
            line
            for line, check in enumerate(map(zlib.crc32, self.lines), 1)
            if check & _ANCHOR_BITS == anchor
            and self.digest(line, line + length) == citation.digest
        ]


def _digest(lines: list[bytes]) -> str:
    return zlib.crc32(b"\n".join(lines)).to_bytes(4).hex()


class Code:
    """The project's files as they are now. Each is read once, so make one for each command."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._sources: dict[str, Source | None] = {}
        self._renames: dict[str, list[str]] = {}

    def relative(self, path: str, base: str | None = None) -> str:
        """Return a path from the top. It is tried from ``base`` first, then from the top."""
        if "\0" in path:
            raise InvalidInputError(f"{shown(path)} is not a path. Remove the null character.")
        options = [os.path.join(folder, path) for folder in (base, self.top) if folder]
        inside = [option for option in options if contains(self.top, option)]
        if not inside:
            raise InvalidInputError(
                f"{shown(path)} is outside the repository at {self.top}. Give a path inside it."
            )
        chosen = next(filter(os.path.exists, inside), inside[0])
        return os.path.relpath(os.path.realpath(chosen), self.top).replace(os.sep, "/")

    def cite(self, text: str, base: str | None = None) -> Citation:
        """Pin ``path`` or ``path:start-end`` to the code that is there now."""
        given, start, end = split_span(text)
        path = self.relative(given, base)
        source = self.source(path)
        if source is None:
            raise InvalidInputError(
                f"Cannot cite {shown(given)}: it is not a readable file in {self.top}. "
                "Give PATH or PATH:START-END."
            )
        if given != text and not 1 <= start <= end <= len(source.lines):
            raise InvalidInputError(
                f"Cannot cite {shown(text)}: the file has lines 1 to {len(source.lines)}. "
                "Give START-END within them."
            )
        return source.pin(path, start, end)

    def source(self, path: str) -> Source | None:
        """Return a file of the project; never one outside it, whatever a citation says."""
        if path not in self._sources:
            full, data = os.path.join(self.top, path), None
            if ".git" not in path.split("/") and os.path.isfile(full) and contains(self.top, full):
                try:
                    data = read_bytes(self.top, path)
                except StorageError:
                    data = None
            self._sources[path] = None if data is None else Source(data)
        return self._sources[path]

    def find(self, citation: Citation) -> Sighting:
        """Look for cited code where it was, and then where its file may have gone."""
        path = self.current_path(citation.path)
        if source := self.source(path):
            here = citation._replace(path=path)
            found = source.locate(here)
            return Sighting(citation, "intact" if found else "changed", found or here)
        found = self._search(citation) if citation.digest else None
        return Sighting(citation, "intact" if found else "gone", found or citation)

    def current_path(self, path: str) -> str:
        """Return the name that git knows a file by now."""
        if os.path.lexists(os.path.join(self.top, path)):
            return path
        if path not in self._renames:
            from ..git.revisions import renames

            self._renames[path] = renames(self.top, path)
        return next(filter(self.source, self._renames[path]), path)

    def _search(self, citation: Citation) -> Citation | None:
        """Find a moved file by content, as an unstaged move or a shallow clone requires."""
        name, extension = os.path.basename(citation.path), os.path.splitext(citation.path)[1]
        alike = [path for path in self._paths if os.path.splitext(path)[1] == extension]
        shared = os.path.commonprefix
        alike.sort(key=lambda p: (os.path.basename(p) != name, -len(shared([p, citation.path]))))
        for path in alike[:_MOST_FILES_SEARCHED]:
            found = source.locate(citation) if (source := self.source(path)) else None
            if (
                source
                and found
                and (source.is_distinctive(*found[1:3]) or source.blob == citation.blob)
            ):
                return found._replace(path=path)
        return None

    @cached_property
    def _paths(self) -> list[str]:
        from ..git.command import attempt

        listing = attempt(self.top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return listing.split("\0")[:-1]

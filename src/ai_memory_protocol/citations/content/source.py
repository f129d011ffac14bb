"""One version of a file, and finding cited text in it exactly as it was."""

from __future__ import annotations

import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import TYPE_CHECKING

from ...model.citation import Citation

if TYPE_CHECKING:
    from ..syntax.outline import Outline

_ANCHOR_BITS = 0xFFFF
_CONTEXT_LINES = 3
#: The two halves of a citation's context.
_ABOVE, _BELOW = slice(0, 4), slice(4, 8)
#: Ends the context of text that stood in its file more than once.
DUPLICATE = "t"
# Text shorter than this turns up in unrelated files by chance.
_DISTINCTIVE = 40
# Bounds the search for a long citation among very many equal lines. The nearest are tried first.
_MOST_BYTES_COMPARED = 200 * 2**20


class Source:
    """A file's lines, without line endings, trailing spaces or a byte-order mark."""

    def __init__(self, data: bytes, path: str = "") -> None:
        self.data = data
        self.path = path

    @cached_property
    def blob(self) -> str:
        """The start of the name that git gives this content."""
        import hashlib

        header = b"blob %d\0" % len(self.data)
        return hashlib.sha1(header + self.data, usedforsecurity=False).hexdigest()[:10]

    @cached_property
    def lines(self) -> list[bytes]:
        """The lines, without their endings or trailing space."""
        return [*map(bytes.rstrip, self.data.removeprefix(b"\xef\xbb\xbf").splitlines())]

    @cached_property
    def decoded(self) -> str:
        """The lines as one text, with accents composed."""
        return unicodedata.normalize("NFC", b"\n".join(self.lines).decode("utf-8", "replace"))

    @cached_property
    def squeezed(self) -> str:
        """The text without any white space, in which a quote is quick to rule out."""
        return "".join(self.decoded.split())

    @cached_property
    def anchors(self) -> dict[int, list[int]]:
        """The numbers of the lines, by a short digest of their text."""
        anchors: dict[int, list[int]] = {}
        for line, check in enumerate(map(zlib.crc32, self.lines), 1):
            anchors.setdefault(check & _ANCHOR_BITS, []).append(line)
        return anchors

    @cached_property
    def outline(self) -> Outline | None:
        """The parsed file, if it is in a known language."""
        from ..syntax import outline_of

        return outline_of(self.path, self.lines)

    def text(self, start: int, end: int) -> list[bytes]:
        """Return lines counted from 1, or the whole file for 0."""
        return self.lines[start - 1 : end] if start else self.lines

    def digest(self, start: int, end: int) -> str:
        """Return the digest of lines counted from 1, or of the whole file for 0."""
        return _digest(self.text(start, end))

    def pin(self, start: int, end: int) -> Citation:
        """Return the citation of this text as it is now, as format 1 has it."""
        cited = Citation(self.path, start, end, digest=self.digest(start, end), blob=self.blob)
        if not start:
            return cited
        cited = cited._replace(anchor=f"{zlib.crc32(self.lines[start - 1]) & _ANCHOR_BITS:04x}")
        places = list(islice(self._with_text(cited, self._candidates(cited)), 2))
        mark = DUPLICATE if len(places) > 1 else ""
        return cited._replace(context=self.context(start, end) + mark)

    def locate(self, cited: Citation, within: Sequence[range] = ()) -> Citation | None:
        """Return the citation with the lines its text now stands on, if it stands anywhere."""
        start, length = cited.start, cited.end - cited.start
        if not cited.digest:
            return cited if cited.end <= len(self.lines) else None
        is_duplicate = cited.context.endswith(DUPLICATE)
        if not is_duplicate and self.digest(start, cited.end) == cited.digest:
            return cited
        candidates = self._candidates(cited) if start else []
        if within:
            candidates = [
                line
                for line in candidates
                if any(line < lines.stop and line + length >= lines.start for lines in within)
            ]
        found = 0 if is_duplicate else self._first_with_text(cited, candidates)
        if is_duplicate or (found and not self.is_distinctive(found, found + length)):
            # The same text may be other code. A duplicate must have both of its neighbours, or not
            # have moved; for text that was alone in its file, either neighbour will do.
            needed = 2 if is_duplicate else 1
            alike = [c for c in candidates if self._same_neighbours(cited, c) >= needed]
            unmoved = [start] if start in candidates else []
            found = self._first_with_text(cited, alike) or self._first_with_text(cited, unmoved)
        return cited._replace(start=found, end=found + length) if found else None

    def is_distinctive(self, start: int, end: int) -> bool:
        """Whether these lines, or the whole file for 0, are too long to turn up by chance."""
        return sum(len(line.strip()) for line in self.text(start, end)) >= _DISTINCTIVE

    def context(self, start: int, end: int) -> str:
        """Return short digests of the lines above and of the lines below."""
        above = self.lines[max(0, start - 1 - _CONTEXT_LINES) : start - 1]
        return _digest(above)[:4] + _digest(self.lines[end : end + _CONTEXT_LINES])[:4]

    def _same_neighbours(self, cited: Citation, start: int) -> int:
        """Count on how many sides, of above and below, text has the neighbours that it had."""
        now = self.context(start, start + cited.end - cited.start)
        return sum(now[side] == cited.context[side] for side in (_ABOVE, _BELOW))

    def _candidates(self, cited: Citation) -> list[int]:
        """Return the lines on which the text could begin, the nearest to its old place first."""
        anchor, last = anchor_of(cited), len(self.lines) - (cited.end - cited.start)
        lines = [line for line in self.anchors.get(anchor, ()) if line <= last]
        return sorted(lines, key=lambda line: abs(line - cited.start))

    def _first_with_text(self, cited: Citation, candidates: Iterable[int]) -> int:
        return next(self._with_text(cited, candidates), 0)

    def _with_text(self, cited: Citation, candidates: Iterable[int]) -> Iterator[int]:
        joined, offsets = self._joined
        compared = 0
        for line in candidates:
            text = joined[offsets[line - 1] : offsets[line + cited.end - cited.start] - 1]
            if f"{zlib.crc32(text):08x}" == cited.digest:
                yield line
            compared += len(text)
            if compared > _MOST_BYTES_COMPARED:
                return

    @cached_property
    def _joined(self) -> tuple[memoryview, list[int]]:
        offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]
        return memoryview(b"\n".join(self.lines)), offsets


def anchor_of(cited: Citation) -> int:
    """Return the digest of a citation's first line; one that no line has if it is damaged."""
    try:
        return int(cited.anchor, 16) if cited.start <= cited.end else -1
    except ValueError:
        return -1


def _digest(lines: list[bytes]) -> str:
    return zlib.crc32(b"\n".join(lines)).to_bytes(4).hex()

"""Fingerprints of runs of tokens, which can be searched for in one pass."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from ..syntax.outline import DEDENT, INDENT, MARKERS, Token

_PRIME = 2**40 - 87
_BASE = 0x9E3779B97F
_OPENERS, _CLOSERS = (INDENT, b"{"), (DEDENT, b"}")
_BOUNDARIES = (*MARKERS, b"{", b"}", b";")


class Run(NamedTuple):
    """The tokens of some cited lines."""

    digest: str
    length: int
    #: How many times they stood in the file on lines of their own.
    copies: int
    #: Whether type annotations are among them.
    typed: bool
    #: Their position relative to the last block opened above them. See :func:`nesting`.
    nesting: str = ""

    def pack(self) -> str:
        """Return the run as a mark of a citation."""
        packed = f"{self.digest}-{self.length}-{self.copies}{'t' if self.typed else ''}"
        return f"{packed}-{self.nesting}" if self.nesting else packed

    @classmethod
    def unpack(cls, mark: str) -> "Run | None":
        """Undo :meth:`pack`, unless the mark is empty or damaged."""
        found = re.fullmatch(r"([0-9a-f]+)-([1-9]\d{0,8})-(\d{1,9})(t?)(?:-(\w+-\d+))?", mark)
        if not found:
            return None
        digest, length, copies, typed, nesting = found.groups(default="")
        return cls(digest, int(length), int(copies), typed=bool(typed), nesting=nesting)


def digest(tokens: Sequence[Token]) -> str:
    """Return the fingerprint of some tokens; empty if there are none."""
    return f"{_prefix_hashes(tokens)[-1]:010x}" if tokens else ""


def trimmed(tokens: Sequence[Token]) -> Sequence[Token]:
    """Return tokens without the markers at either end, which tell of the code around them."""
    code = [at for at, token in enumerate(tokens) if token.text not in MARKERS]
    return tokens[code[0] : code[-1] + 1] if code else []


def on_lines(tokens: Sequence[Token], start: int, end: int) -> Sequence[Token]:
    """Return the tokens that reach into some lines, with the marker that ends the last one."""
    code = [
        at
        for at, token in enumerate(tokens)
        if token.start <= end and token.end >= start and token.text not in MARKERS
    ]
    if not code:
        return []
    after = code[-1] + 1
    is_ended = after < len(tokens) and tokens[after].text in MARKERS
    return tokens[code[0] : after + 1 if is_ended else after]


def places(tokens: Sequence[Token], run: Run) -> list[int]:
    """Return the index of each token at which a run begins."""
    hashes, wanted = _prefix_hashes(tokens), int(run.digest, 16)
    shift = pow(_BASE, run.length, _PRIME)
    pairs = enumerate(zip(hashes, hashes[run.length :], strict=False))
    return [at for at, (before, after) in pairs if (after - before * shift) % _PRIME == wanted]


def fills_its_lines(tokens: Sequence[Token], at: int, length: int) -> bool:
    """Whether a run has no other code on its first or last line, which could alter its sense."""
    first, last, after = tokens[at], tokens[at + length - 1], at + length
    begins = at == 0 or tokens[at - 1].end < first.start or tokens[at - 1].text in MARKERS
    return begins and (
        after == len(tokens) or tokens[after].start > last.end or last.text in MARKERS
    )


def nesting(tokens: Sequence[Token], at: int) -> str:
    """Return a digest of the last block head above a token, and how many blocks end in between."""
    opener = next((i for i in reversed(range(at)) if tokens[i].text in _OPENERS), None)
    if opener is None:
        return ""
    start = next((i + 1 for i in reversed(range(opener)) if tokens[i].text in _BOUNDARIES), 0)
    closed = sum(token.text in _CLOSERS for token in tokens[opener:at])
    return f"{digest(tokens[start : opener + 1])[-4:]}-{closed}"


def has_changed_block(tokens: Sequence[Token], at: int, run: Run) -> bool:
    """Whether a run is below the same block head as before, but has entered or left a block."""
    now = nesting(tokens, at)
    return now != run.nesting and now.partition("-")[0] == run.nesting.partition("-")[0]


def _prefix_hashes(tokens: Sequence[Token]) -> list[int]:
    hashes, value = [0], 0
    for token in tokens:
        value = (value * _BASE + zlib.crc32(token.text) + 1) % _PRIME
        hashes.append(value)
    return hashes

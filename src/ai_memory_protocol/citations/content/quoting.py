"""Finding a quote in one version of a file."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from ...model.citation import Citation
from ...model.quotes import squeezed
from .source import Source

_PIECE = r"\w+|\S"
#: What begins a comment in most of the languages that we have no parser for.
_COMMENT = r"(?:^\s*(?:#|//|--\s|;|/\*|<!--)|\s(?:#|//)\s)"
# Bounds the work in a generated file, where one quote can stand on every line.
_MOST_OCCURRENCES = 200
_PLACES_COMPARED = 8
_ALIKE = 0.6


class Occurrence(NamedTuple):
    """One place where a quote stands."""

    start: int
    end: int
    #: What stands before it on its first line.
    before: str = ""

    def overlaps(self, start: int, end: int) -> bool:
        """Whether it reaches into these lines."""
        return self.start <= end and start <= self.end


def occurrences(source: Source, quote: str) -> list[Occurrence]:
    """Return where a quote stands, whatever the white space."""
    text, wanted = source.decoded, squeezed(quote)
    if not wanted or wanted not in source.squeezed:
        return []
    found: list[Occurrence] = []
    line, counted_to = 1, 0
    for match in re.finditer(_pattern(wanted), text):
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        found.append(Occurrence(line, line + match[0].count("\n"), before))
        if len(found) == _MOST_OCCURRENCES:
            break
    return found


def occurrences_of(source: Source, quoted: Citation) -> list[Occurrence]:
    """Return where a citation's quote stands. For one that was code, comments do not count."""
    found, pin = occurrences(source, quoted.quote), quoted.quote_pin
    if pin and pin.is_code:
        return [each for each in found if is_code(source, quoted.quote, each)]
    return found


def is_code(source: Source, quote: str, occurrence: Occurrence) -> bool:
    """Whether an occurrence is code from end to end, with no part in a comment."""
    outline = source.outline
    if outline is None or not outline.is_sound(occurrence.start, occurrence.end):
        return not re.search(_COMMENT, occurrence.before)
    tokens = outline.tokens(typed=True)
    first = bisect_left(tokens, occurrence.start, key=lambda token: token.end)
    last = bisect_right(tokens, occurrence.end, key=lambda token: token.start)
    code = b"".join(token.text for token in tokens[first:last]).decode("utf-8", "replace")
    # Tokens are spelled plainly, without optional punctuation, so only the words are compared.
    return re.sub(r"\W", "", squeezed(quote)) in re.sub(r"\W", "", squeezed(code))


def nearest(source: Source, quote: str, *, not_in: Source | None = None) -> str:
    """Return the text that is most like a quote without being it; empty if none is much like it.

    ``not_in`` is an earlier version of the file, whose text cannot be what the quote turned into.
    """
    text = source.decoded
    pieces = list(re.finditer(_PIECE, text))
    wanted = re.findall(_PIECE, unicodedata.normalize("NFC", quote))
    best, best_ratio = "", _ALIKE
    for start in _likely_starts(wanted, [piece[0] for piece in pieces]):
        near = pieces[max(0, start - len(wanted) // 2) : start + 2 * len(wanted)]
        first, last = _aligned(wanted, [piece[0] for piece in near])
        candidate = " ".join(text[near[first].start() : near[last].end()].split())
        ratio = SequenceMatcher(None, squeezed(quote), squeezed(candidate), autojunk=False).ratio()
        if best_ratio <= ratio < 1 and not (not_in and occurrences(not_in, candidate)):
            best, best_ratio = candidate, ratio
    return best


def _pattern(wanted: str) -> str:
    """Match the characters with any white space between, but not as part of a longer word.

    So ``PORT = 80`` is not found in ``PORT = 8080``, nor ``wait = 1`` in ``wait = 1.5``.
    """
    pattern = r"\s*".join(map(re.escape, wanted))
    if re.match(r"\w", wanted[0], re.ASCII):
        pattern = rf"(?<![A-Za-z0-9_]){pattern}"
    if re.match(r"\w", wanted[-1], re.ASCII):
        pattern += r"(?![A-Za-z0-9_])"
    if wanted[-1].isdigit():
        pattern += r"(?!\.\d)"
    return pattern


def _likely_starts(wanted: list[str], pieces: list[str]) -> list[int]:
    """Let each word of a quote that the file has vote for where the quote would begin."""
    offsets: dict[str, list[int]] = {}
    for offset, piece in enumerate(wanted):
        offsets.setdefault(piece, []).append(offset)
    votes: Counter[int] = Counter()
    for at, piece in enumerate(pieces):
        for offset in offsets.get(piece, ()):
            votes[max(0, at - offset)] += len(piece)
    return [start for start, _ in votes.most_common(_PLACES_COMPARED)]


def _aligned(wanted: list[str], near: list[str]) -> tuple[int, int]:
    """Return the first and last of some pieces that line up with a quote's."""
    blocks = SequenceMatcher(None, wanted, near, autojunk=False).get_matching_blocks()[:-1]
    # A lone bracket or comma matches by chance.
    kept = [b for b in blocks if b.size > 1 or len(wanted[b.a]) > 1] or blocks
    head, tail = kept[0], kept[-1]
    # Assume that an edit at either end kept the number of pieces.
    return max(0, head.b - head.a), min(len(near), tail.b + len(wanted) - tail.a) - 1

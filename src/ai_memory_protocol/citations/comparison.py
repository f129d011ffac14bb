"""Comparing cited code with what now stands in its place."""

import difflib
from collections import Counter

from ..model.citation import Citation
from .code import Code
from .content import matching, quoting, symbols
from .content.source import Source
from .files import CitedVersion
from .moves import is_alike, likeness
from .status import CitationStatus
from .syntax.outline import Symbol

_LINES_SHOWN = 40
_LINE_LENGTH = 200
_LINES_AROUND = 2
_SHORTEST_DISTINCTIVE_LINE = 10
_RELATED = 0.3
UNKNOWN_VERSION = "The cited version is not in this clone's history."


def successor(code: Code, status: CitationStatus) -> Citation | None:
    """Return what now stands in the place of flagged code, if that can be told."""
    cited = status.citation
    if cited.is_named:
        return _renamed(code, status.now.path)
    current = None if cited.is_pattern else code.source(status.now.path)
    if current is None:
        return None
    if not cited.quote:
        return _successor(status, code.files.as_cited(cited), current)
    found = quoting.occurrences(current, requoted(code, status))
    return Citation(current.path, found[0].start, found[0].end) if found else None


def requoted(code: Code, gone: CitationStatus) -> str:
    """Return the new text that a quote was edited into; empty if that cannot be told."""
    current, old = code.source(gone.now.path), code.files.as_cited(gone.citation)
    if current is None:
        return ""
    return quoting.nearest(current, gone.citation.quote, not_in=old.source if old else None)


def changes(code: Code, status: CitationStatus, now: Citation | None) -> str:
    """Return how flagged code differs from its :func:`successor`."""
    cited = status.citation
    if cited.is_named or cited.is_pattern:
        return ""
    old, current = code.files.as_cited(cited), code.source(status.now.path)
    new = current.text(now.start, now.end) if current and now else []
    if not cited.quote:
        return diff(old.text, new) if old else UNKNOWN_VERSION
    found = quoting.occurrences_of(old.source, cited) if old else []
    if not (old and found):
        return diff([cited.quote.encode()], new)
    quoted = min(found, key=lambda each: not each.overlaps(old.place.start, old.place.end))
    start, end = quoted.start, quoted.end
    if current and not now:
        start, end = max(1, start - _LINES_AROUND), end + _LINES_AROUND
        first, last = lines_in_place(old.source, current, start, end)
        new = current.text(first, last) if first else []
    return diff(old.source.text(start, end), new)


def lines_in_place(old: Source, new: Source, start: int, end: int) -> tuple[int, int]:
    """Return the first and last line that a diff puts in the place of old ones; or zeros."""
    first, last, _ = _follow(old.lines, new.lines, start - 1, end)
    return (first + 1, last) if last > first else (0, 0)


def between(code: Code, before: Citation | None, after: Citation | None) -> str:
    """Return how the code differs that two citations were pinned to."""
    old, new = (_as_pinned(code, cited) if cited else None for cited in (before, after))
    if (before and not old) or (after and not new):
        return UNKNOWN_VERSION
    if old and new and before and matching.match(new.source, code.with_fingerprints(before)):
        # The cited code stood, so what was verified is the change around it.
        return diff(_surroundings(old), _surroundings(new))
    return diff(old.text if old else [], new.text if new else [])


def diff(old: list[bytes], new: list[bytes]) -> str:
    """Return the changes with two lines around each, cut to what a reader will take in."""
    lines = list(difflib.unified_diff(_decoded(old), _decoded(new), n=2, lineterm=""))[3:]
    return _cut(["…" if line.startswith("@@") else line for line in lines])


def excerpt(lines: list[bytes]) -> str:
    """Return the start of some code."""
    return _cut(_decoded(lines))


def _decoded(lines: list[bytes]) -> list[str]:
    return [line.decode("utf-8", "replace") for line in lines]


def _cut(lines: list[str]) -> str:
    shown = [line[:_LINE_LENGTH] for line in lines[:_LINES_SHOWN]]
    if len(lines) > _LINES_SHOWN:
        shown.append(f"… {len(lines) - _LINES_SHOWN} more lines")
    return "\n".join(shown)


def _as_pinned(code: Code, cited: Citation) -> CitedVersion | None:
    current = code.files.source(cited.path)
    if current and current.blob == cited.blob:
        return CitedVersion(current, cited)
    return code.files.as_cited(cited)


def _renamed(code: Code, path: str) -> Citation | None:
    later = code.files.current_path(path)
    return Citation(later) if later != path else None


def _successor(
    status: CitationStatus, old: CitedVersion | None, current: Source
) -> Citation | None:
    now = status.now
    if not now.start or (now.follows_symbol and symbols.called(current, now.symbol)):
        return now if status.state == "changed" else None
    if old is None:
        return None
    start, end, is_exact = _follow(
        old.source.lines, current.lines, old.place.start - 1, old.place.end
    )
    if not now.follows_symbol:
        in_place = current.lines[start:end]
        if not is_alike(old.text, in_place):
            if moved := _most_alike(old.text, current.lines):
                start, end = moved
            elif not is_exact and likeness(old.text, in_place) < _RELATED:
                # In a larger rewrite, a diff pairs the lines with whatever happens to be there.
                return None
        return now._replace(start=start + 1, end=end) if end > start else None
    if end <= start:
        return None
    # A new symbol in the old one's place, with much the same code, is the old one renamed.
    for symbol in current.outline.symbols if current.outline else ():
        is_in_place = symbol.start <= end and symbol.end > start
        is_new = is_in_place and not symbols.called(old.source, symbol.name)
        if is_new and is_alike(old.text, current.text(symbol.start, symbol.end)):
            return matching.placed(now, current, symbol)
    return None


def _follow(old: list[bytes], new: list[bytes], start: int, end: int) -> tuple[int, int, bool]:
    """Map a range of old lines to the new lines in their place.

    The third value says whether the changes to the range stop at its ends.
    """
    touched, is_exact = [], True
    for tag, old_from, old_to, new_from, new_to in _opcodes(old, new):
        if old_from < end and old_to > start:
            shift = new_from - old_from
            kept = (max(old_from, start) + shift, min(old_to, end) + shift)
            touched.append(kept if tag == "equal" else (new_from, new_to))
            if tag != "equal" and (old_from < start or old_to > end):
                is_exact = False
    if not touched:
        return 0, 0, False
    new_start, _ = touched[0]
    _, new_end = touched[-1]
    return new_start, new_end, is_exact


def _most_alike(text: list[bytes], lines: list[bytes]) -> tuple[int, int] | None:
    """Return the range to which some text was moved and then edited, if one place stands out."""
    offsets: dict[bytes, list[int]] = {}
    for offset, line in enumerate(map(bytes.strip, text)):
        if len(line) >= _SHORTEST_DISTINCTIVE_LINE:
            offsets.setdefault(line, []).append(offset)
    # Each line that survived votes for where the text would begin.
    votes = Counter(
        at - offsets[line][0] for at, line in enumerate(map(bytes.strip, lines)) if line in offsets
    ).most_common(2)
    if not votes or (len(votes) > 1 and votes[0][1] == votes[1][1]):
        return None
    likeliest_start, _ = votes[0]
    first = max(0, likeliest_start - len(text))
    near = lines[first : likeliest_start + 2 * len(text)]
    kept = [opcode[1:] for opcode in _opcodes(text, near) if opcode[0] == "equal"]
    if not kept:
        return None
    # Assume that an edit at either end kept the number of lines.
    (old_from, _, new_from, _), (_, old_to, _, new_to) = kept[0], kept[-1]
    start = max(0, first + new_from - old_from)
    end = min(len(lines), first + new_to + len(text) - old_to)
    return (start, end) if is_alike(text, lines[start:end]) else None


def _opcodes(old: list[bytes], new: list[bytes]) -> list[tuple[str, int, int, int, int]]:
    # With the indentation gone, a block that was wrapped or unwrapped still lines up.
    before, after = ([line.strip() for line in side] for side in (old, new))
    return list(difflib.SequenceMatcher(None, before, after).get_opcodes())


def _symbol_around(source: Source, name: str, place: Citation) -> Symbol | None:
    namesakes = symbols.called(source, name)
    return next((s for s in namesakes if s.start <= place.end and place.start <= s.end), None)


def _surroundings(cited: CitedVersion) -> list[bytes]:
    source, place = cited
    named = _symbol_around(source, place.symbol, place)
    if enclosing := named or symbols.around(source, place.start, place.end):
        return source.text(enclosing.start, enclosing.end)
    return source.text(max(1, place.start - 3), place.end + 3) if place.start else source.lines

"""Setting cited code beside what stands in its place."""

import difflib
from collections import Counter
from typing import NamedTuple

from ..model.citation import Citation
from .code import Code
from .content import matching, symbols
from .content.source import Source
from .files import Cited
from .moves import is_alike, likeness
from .sighting import Sighting
from .syntax.outline import Symbol

_LINES_SHOWN = 40
_LINE_LENGTH = 200
_TELLING_LINE = 10
_RELATED = 0.3
UNKNOWN_VERSION = "The cited version is not in this clone's history."


class Comparison(NamedTuple):
    """What a change did to cited code, or to the code around it."""

    #: What now stands in the place of changed code, if that can be told.
    successor: Citation | None = None
    diff: str = ""
    #: For code that is intact, what changed around it.
    notice: str = ""


def compare(code: Code, seen: Sighting) -> Comparison:
    """Compare flagged code with what is there now, or look around code that is intact."""
    cited = seen.citation
    if cited.is_named:
        return Comparison(_renamed(code, seen.now.path))
    if cited.is_pattern or seen.state == "not_checked_out":
        return Comparison()
    current = code.files.source(seen.now.path)
    if not seen.is_flagged:
        return _look_around(code, seen, current) if current else Comparison()
    old = code.files.as_cited(cited)
    successor = _successor(seen, old, current) if current else None
    if old is None:
        return Comparison(successor, UNKNOWN_VERSION)
    new = current.text(successor.start, successor.end) if current and successor else []
    return Comparison(successor, diff(old.text, new))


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
    changes = list(difflib.unified_diff(_decoded(old), _decoded(new), n=2, lineterm=""))[3:]
    return _cut(["…" if line.startswith("@@") else line for line in changes])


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


def _as_pinned(code: Code, cited: Citation) -> Cited | None:
    current = code.files.source(cited.path)
    if current and current.blob == cited.blob:
        return Cited(current, cited)
    return code.files.as_cited(cited)


def _renamed(code: Code, path: str) -> Citation | None:
    later = code.files.current_path(path)
    return Citation(later) if later != path else None


def _successor(seen: Sighting, old: Cited | None, current: Source) -> Citation | None:
    now = seen.now
    if not now.start or (now.follows_symbol and symbols.called(current, now.symbol)):
        return now if seen.state == "changed" else None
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
            is_exact &= tag == "equal" or (start <= old_from and old_to <= end)
    return (touched[0][0], touched[-1][1], is_exact) if touched else (0, 0, False)


def _most_alike(text: list[bytes], lines: list[bytes]) -> tuple[int, int] | None:
    """Return the range to which some text was moved and then edited, if one place stands out."""
    offsets: dict[bytes, list[int]] = {}
    for offset, line in enumerate(map(bytes.strip, text)):
        if len(line) >= _TELLING_LINE:
            offsets.setdefault(line, []).append(offset)
    # Each line that survived votes for where the text would begin.
    votes = Counter(
        at - offsets[line][0] for at, line in enumerate(map(bytes.strip, lines)) if line in offsets
    ).most_common(2)
    if not votes or (len(votes) > 1 and votes[0][1] == votes[1][1]):
        return None
    first = max(0, votes[0][0] - len(text))
    near = lines[first : votes[0][0] + 2 * len(text)]
    kept = [opcode[1:] for opcode in _opcodes(text, near) if opcode[0] == "equal"]
    if not kept:
        return None
    # Lines at either end that were edited count as many as they were.
    (old_from, _, new_from, _), (_, old_to, _, new_to) = kept[0], kept[-1]
    start = max(0, first + new_from - old_from)
    end = min(len(lines), first + new_to + len(text) - old_to)
    return (start, end) if is_alike(text, lines[start:end]) else None


def _opcodes(old: list[bytes], new: list[bytes]) -> list[tuple[str, int, int, int, int]]:
    # With the indentation gone, a block that was wrapped or unwrapped still lines up.
    before, after = ([line.strip() for line in side] for side in (old, new))
    return list(difflib.SequenceMatcher(None, before, after).get_opcodes())


def _look_around(code: Code, seen: Sighting, current: Source) -> Comparison:
    cited, now = seen.citation, seen.now
    if not (cited.start and cited.digest) or cited.blob == current.blob:
        return Comparison()
    if seen.extent and (old := code.files.as_cited(cited)):
        changes = diff(old.text, current.text(now.start, now.end))
        return Comparison(None, changes, "it changed in a part that the memory does not mention")
    if cited.follows_symbol:
        is_renamed = now.symbol != cited.symbol
        return Comparison(notice=f"{cited.symbol} is now {now.symbol}" if is_renamed else "")
    old = code.files.exactly_as_cited(cited)
    notice = _notice(code.with_fingerprints(cited) if old else cited, now, current)
    if not (notice and old):
        return Comparison(notice=notice)
    return Comparison(None, diff(_surroundings(old), _surroundings(Cited(current, now))), notice)


def _notice(cited: Citation, now: Citation, current: Source) -> str:
    if not cited.symbol:
        is_beside = current.context(now.start, now.end) != cited.context[:8]
        is_cosmetic = cited.enclosing and matching.fingerprint_of(current, None) == cited.enclosing
        return (
            "the lines beside it changed" if cited.context and is_beside and not is_cosmetic else ""
        )
    if current.outline is None or not current.outline.is_sound(now.start, now.end):
        return ""
    home = _home(current, cited.symbol, now)
    if home is None:
        return f"it is no longer in {cited.symbol}"
    is_same = matching.fingerprint_of(current, home) in ("", cited.enclosing)
    return "" if is_same or not cited.enclosing else f"{cited.symbol} changed elsewhere"


def _home(source: Source, name: str, place: Citation) -> Symbol | None:
    namesakes = symbols.called(source, name)
    return next((s for s in namesakes if s.start <= place.end and place.start <= s.end), None)


def _surroundings(cited: Cited) -> list[bytes]:
    source, place = cited
    if home := _home(source, place.symbol, place) or symbols.around(source, place.start, place.end):
        return source.text(home.start, home.end)
    return source.text(max(1, place.start - 3), place.end + 3) if place.start else source.lines

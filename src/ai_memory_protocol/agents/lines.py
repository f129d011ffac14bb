"""How a memory is shown to an agent that has not asked for it."""

import re
import unicodedata
from collections.abc import Iterable

from ..model.results import Hit
from ..render.formats import marks
from ..render.text import one_line

START, END = "<recorded-memories>", "</recorded-memories>"
_CLOSING_TAG = r"<\s*[/\u2044\u2215]"


def line(name: str, hit: Hit, *, scope: str = "", is_due: bool = False, longest: int = 0) -> str:
    """Return a memory's name and title, where it applies and comes from, and any doubts."""
    memory = hit.memory
    notes = [scope] if scope else []
    if memory.origin:
        notes.append(f"from {memory.origin}")
    parts = [f"[{name}]", clipped(memory.title, longest) if longest else memory.title]
    if notes:
        parts.append(f"({', '.join(notes)})")
    doubts = [*marks(hit), "review due"] if is_due else marks(hit)
    parts += [f"!{clipped(doubt, longest) if longest else doubt}" for doubt in doubts]
    return as_data(" ".join(parts))


def as_data(text: str) -> str:
    """Return a user's text on one line, unable to close the block that marks it as data."""
    text = one_line(text)
    if not text.isascii():
        # A full-width or small form of these signs reads as the sign itself.
        folded = unicodedata.normalize("NFKC", text)
        if re.search(_CLOSING_TAG, folded):
            text = folded
    return re.sub(_CLOSING_TAG, r"<\\/", text) if "<" in text else text


def block(opening: str, lines: Iterable[str], closing: str = "") -> str:
    """Return lines between the marks of recorded data, with our own words around them."""
    return "\n".join(filter(None, (opening, START, *lines, END, closing)))


def size(text: str) -> int:
    """Return the bytes that a text and a line ending take."""
    return len(text.encode("utf-8", "replace")) + 1


def clipped(text: str, size: int) -> str:
    """Return a text cut to so many bytes, after a whole word where there is one."""
    data = text.encode("utf-8", "replace")
    if len(data) <= size:
        return text
    kept = data[: size - len("...")].decode("utf-8", "ignore")
    words = kept.rpartition(" ")[0]
    return f"{words if len(words) > len(kept) // 2 else kept}..."

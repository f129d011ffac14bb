"""Making a user's text safe to show."""

import re

from ..model.schema import plural
from ..model.visible import visible


def inert(text: str) -> str:
    """Spell out the characters that are invisible, or that a terminal would act on.

    Tabs and line ends stay.
    """
    if "\r" in text:
        text = re.sub(r"\r(?!\n)", r"\\r", text)
    return visible(text)


def one_line(text: str) -> str:
    """Spell out line breaks too, so that a value cannot pass for a further entry."""
    if text.isprintable():
        return visible(text)
    return re.sub(r"[\r\n\u2028\u2029]", lambda found: ascii(found[0])[1:-1], inert(text))


def indented(text: str, margin: str = "  ") -> str:
    """Set text off below the line it belongs to."""
    return "\n".join(margin + line if line else "" for line in inert(text).splitlines())


def counted(count: int, noun: str = "memory") -> str:
    """Return "1 memory" or "2 memories"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"

"""The ``quotes`` field: short pieces of the cited code that make a memory true.

Each quote stands between backticks, as code does in Markdown: `PORT = 8080`, `retries=3`.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from .memory import Memory

_CODE_SPAN = r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)"


class QuotePin(NamedTuple):
    """How a quote stood in its file when it was given. It is kept on the quote's citation."""

    #: The quote's :func:`digest`.
    digest: str
    #: Whether it was code. If so, a copy in a comment does not stand in for it.
    is_code: bool = False
    #: For a quote within the cited lines or symbol, how many times the whole file had it; else 0.
    copies: int = 0

    def pack(self) -> str:
        """Return the pin as text: ``1a2b3c``, or ``1a2b3ck2`` for code with two copies."""
        return f"{self.digest}{'k' if self.is_code else ''}{self.copies or ''}"


def unpack_pins(packed: str) -> list[QuotePin]:
    """Read the pins of one citation. A damaged one is skipped."""
    found = re.findall(r"\b([0-9a-f]{6})(k?)(\d{0,9})\b", packed) if packed else []
    return [QuotePin(name, bool(is_code), int(copies or 0)) for name, is_code, copies in found]


def pack_pins(pins: Iterable[QuotePin]) -> str:
    """Write the pins of one citation."""
    return "-".join(pin.pack() for pin in pins)


def quotes_of(memory: Memory) -> list[str]:
    """Return a memory's quotes. Before format 3, a field of this name is the team's own."""
    return unpack(memory.fields["quotes"]) if "quotes" in memory.fields else []


def unpack(field: str) -> list[str]:
    """Read the value of a ``quotes`` field. One that is not in backticks is a single quote."""
    field = " ".join(field.split())
    if re.sub(_CODE_SPAN, "", field).strip(",; "):
        return [field]
    return distinct(text for _, text in re.findall(_CODE_SPAN, field))


def distinct(quotes: Iterable[str]) -> list[str]:
    """Return the quotes that are not empty, each on one line and each once."""
    by_text = {squeezed(quote): " ".join(quote.split()) for quote in quotes}
    return [quote for quote in by_text.values() if quote]


def pack(quotes: Iterable[str]) -> str:
    """Write the value of a ``quotes`` field."""
    return ", ".join(map(in_backticks, quotes))


def in_backticks(quote: str) -> str:
    """Return a quote on one line, between more backticks than it holds in a row."""
    quote = " ".join(quote.split())
    if "`" not in quote:
        return f"`{quote}`"
    fence = max(re.findall("`+", quote)) + "`"
    return f"{fence} {quote} {fence}"


def squeezed(text: str) -> str:
    """Return text as quotes are compared: without white space, and with accents composed."""
    return "".join(unicodedata.normalize("NFC", text).split())


def digest(quote: str) -> str:
    """Return six hexadecimal digits that stand for a quote."""
    return f"{zlib.crc32(squeezed(quote).encode('utf-8', 'replace')):08x}"[:6]

"""Normalising the indentation and list markers of pasted Markdown."""

import re

from ..textfile import markdown_lines

#: Indentation, and the marks of lists, quotations and headings, or a key of the front matter.
_MARGIN = re.compile(r"^\s*(?:(?:[-*+•>]|#{1,6}|\d{1,9}[.)])\s+)*(?:[\w-]+:\s+|---\s+$)?")


def plain_lines(text: str) -> list[str]:
    """Return a text's lines, with ordinary spaces and bullets wherever they give it its structure.

    Pasted text has no-break spaces there. Markdown would take such a list for one paragraph.
    """
    lines = [line.rstrip("\r\n") for line in markdown_lines(text)]
    return [line if line.isascii() else _MARGIN.sub(_plain_margin, line) for line in lines]


def _plain_margin(margin: re.Match[str]) -> str:
    return re.sub(r"[^\S\t]", " ", margin[0]).replace("•", "-")

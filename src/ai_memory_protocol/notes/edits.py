"""The edits that change part of a note's text and leave the rest as it was."""

import re
from typing import NamedTuple

from ..model import limits
from ..model.errors import InvalidInputError, NotFoundError, shown
from ..textfile import markdown_lines
from .markdown import Heading, outline

#: The operations that need nothing to be there yet, and so can start a note.
ADDING = ("append", "prepend")
NAMES = (
    *ADDING,
    "find_replace",
    "replace_section",
    "insert_before_section",
    "insert_after_section",
)
_UNDERLINE = re.compile(r" {0,3}(?:-+|=+)[ \t]*(?:[\r\n]|$)")
_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) ")


class Operation(NamedTuple):
    """One edit. Its name is one of :meth:`names`."""

    name: str
    content: str
    section: str = ""
    find_text: str = ""
    expected_replacements: int = 1
    replace_subsections: bool = True

    @staticmethod
    def names() -> tuple[str, ...]:
        """Return the names that an operation can have."""
        return NAMES


def apply(operation: Operation, body: str) -> str:
    """Return a body with the edit made."""
    content, newline = operation.content, "\r\n" if "\r\n" in body else "\n"
    if operation.name == "find_replace":
        return _replaced(operation, body)
    if operation.name == "append":
        return _join_lines(newline, body, content)
    if operation.name == "prepend":
        text = body.lstrip("\r\n")
        return _join_lines(newline, body.removesuffix(text), content, text)
    headings = outline(body).headings
    heading = _heading(operation, headings)
    lines = markdown_lines(body)
    if operation.name == "replace_section":
        deepest = heading.level if operation.replace_subsections else 6
        later = (h.start for h in headings if h.start > heading.start and h.level <= deepest)
        first, _, rest = content.lstrip("\r\n").partition("\n")
        content = rest if first.strip() == _as_markdown(heading) else content
        below = "".join(lines[next(later, len(lines)) :])
        gap = newline if below and content.endswith("\n") and not _ends_blank(content) else ""
        return _join_lines(newline, "".join(lines[: heading.end]), content, gap, below)
    at = heading.start if operation.name == "insert_before_section" else heading.end
    above, below = "".join(lines[:at]), "".join(lines[at:])
    text = below.lstrip("\r\n")
    if at == heading.end and _ITEM.match(content) and _ITEM.match(text):
        # New items join the list that opens the section.
        return _join_lines(newline, above, below.removesuffix(text), content.rstrip("\r\n"), text)
    before = newline if at == heading.start and at and lines[at - 1].strip() else ""
    after = newline if at < len(lines) and lines[at].strip() else ""
    return _join_lines(newline, above, before, content.rstrip("\r\n"), after, below)


def _join_lines(newline: str, *parts: str) -> str:
    """Join texts so that each starts on a line of its own."""
    text = ""
    for part in filter(None, parts):
        if text and not text.endswith(("\n", "\r")):
            text += newline
        # Directly below text, a line of dashes or equals signs would make a heading of it.
        if _UNDERLINE.match(part) and text and markdown_lines(text)[-1].strip():
            text += newline
        text += part
    return text


def _ends_blank(text: str) -> bool:
    return text.endswith(("\n\n", "\n\r\n"))


def _replaced(operation: Operation, text: str) -> str:
    wanted, expected = operation.find_text, operation.expected_replacements
    if not wanted:
        raise InvalidInputError("find_replace has nothing to find. Give find_text.")
    if not (count := text.count(wanted)):
        raise NotFoundError(
            f"The text {shown(wanted)} is not in the note. Read the note, and copy it exactly."
        )
    if count != expected:
        raise InvalidInputError(
            f"The text {shown(wanted)} is in the note {count} times, not {expected}. "
            f"Give more of its surroundings, or set expected_replacements to {count}."
        )
    size = len(text) + count * (len(operation.content) - len(wanted))
    limits.at_most("The body", size, limits.BODY)
    return text.replace(wanted, operation.content)


def _heading(operation: Operation, headings: tuple[Heading, ...]) -> Heading:
    if not (wanted := operation.section.strip()):
        raise InvalidInputError(f"{operation.name} needs a section. Give one such as '## Notes'.")
    found = [h for h in headings if _as_markdown(h) in (wanted, f"## {wanted}")]
    found = found or [h for h in headings if h.text == wanted]
    if len(found) > 1:
        raise InvalidInputError(
            f"The note has {len(found)} sections {shown(wanted)}. Use find_replace instead."
        )
    if not found:
        known = ", ".join(shown(_as_markdown(h)) for h in headings[:20])
        hint = f"It has: {known}." if known else "It has no headings; use append."
        raise NotFoundError(f"The note has no section {shown(wanted)}. {hint}")
    return found[0]


def _as_markdown(heading: Heading) -> str:
    return f"{'#' * heading.level} {heading.text}"

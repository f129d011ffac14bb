"""The regular expressions of triggers.

They are data from a repository, so they are matched with RE2, which no pattern can make hang.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from .errors import InvalidInputError, shown

TRIGGER_FIELDS = ("on_command", "on_code")
_MEMORY_FOR_MANY = 256 * 2**20
_YES, _NO = ("yes", "true"), ("no", "false", "")


class Found(Protocol):
    """One match of a pattern."""

    def span(self) -> tuple[int, int]:
        """Return where it starts and ends."""


class Pattern(Protocol):
    """A compiled pattern."""

    def search(self, text: str, pos: int = 0) -> Found | None:
        """Return the first match that starts at a position or later."""

    def finditer(self, text: bytes) -> Iterable[Found]:
        """Yield every match in UTF-8. That is much faster than in a string."""


def compiled(pattern: str, field: str = "pattern") -> Pattern:
    """Compile a pattern, or refuse it with the position of its fault."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        result: Pattern = re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0]
        text = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
        raise InvalidInputError(_fault(pattern, field, text)) from None
    return result


def checked(pattern: str, field: str) -> Pattern:
    """Compile a trigger's pattern. Refuse one that would match everywhere, too."""
    result = compiled(pattern, field)
    if result.search("") and result.search("x"):
        raise InvalidInputError(
            f"The {field} pattern {shown(pattern)} matches anything, even an empty line. "
            "Look for a stray '|', '*' or '?'."
        )
    return result


def matcher_of_any(patterns: Sequence[str]) -> Callable[[str], list[int]]:
    """Return a function that tells, in one pass over a text, which of the patterns match in it."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.max_mem = _MEMORY_FOR_MANY
    together = re2.Set.SearchSet(options)
    try:
        for pattern in patterns:
            together.Add(pattern)
        together.Compile()
    except re2.error:  # They are too large to be compiled as one.
        each = [compiled(pattern) for pattern in patterns]
        return lambda text: [number for number, one in enumerate(each) if one.search(text)]
    return lambda text: sorted(together.Match(text) or ())


def is_enforced(value: str) -> bool:
    """Whether the value of an ``enforce`` field switches it on."""
    return value.strip().lower() in _YES


def enforces_nothing(fields: Mapping[str, str]) -> bool:
    """Whether a memory's fields switch ``enforce`` on and hold no pattern."""
    return is_enforced(fields.get("enforce", "")) and not any(map(fields.get, TRIGGER_FIELDS))


def enforce_value(value: str) -> str:
    """Return the value of an ``enforce`` field as it is stored, or refuse it."""
    if value.strip().lower() not in (*_YES, *_NO):
        raise InvalidInputError(f"The field enforce is {shown(value)}. Write yes or no.")
    return "yes" if is_enforced(value) else ""


def _fault(pattern: str, field: str, error: str) -> str:
    cause, _, fragment = error.partition(": ")
    position = max(pattern.find(fragment), 0)
    if fragment == pattern:
        # For an unbalanced bracket RE2 quotes the whole pattern, and Python's parser has the place.
        try:
            re.compile(pattern)
        except re.error as located:
            position = located.pos or 0
        except (OverflowError, RecursionError):
            pass
    advice = "Put a backslash before a character that is meant literally."
    if re.match(r"\(\?<?[=!]|\(\?<$|\\[1-9]", fragment):
        advice = "Patterns are in RE2 syntax, which has no lookaround and no backreferences."
    return (
        f"The {field} pattern {shown(pattern)} is faulty at position {position + 1} "
        f"({cause}). {advice}"
    )

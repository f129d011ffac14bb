"""Errors that a user can cause. Each message names the cause and the way out."""

from collections.abc import Iterable


class MemoryProtocolError(Exception):
    """The base of every error this package raises on purpose."""


class InvalidInputError(MemoryProtocolError):
    """A value was refused. Nothing was changed."""


class NotFoundError(MemoryProtocolError):
    """A workspace, memory or revision does not exist. Nothing was changed."""


class StorageError(MemoryProtocolError):
    """The files could not be read or written as asked. Nothing was changed."""


class BuildError(MemoryProtocolError):
    """Sphinx could not run, or stopped before it had finished."""


def shown(value: str) -> str:
    """Quote a user's value for a message: short, on one line, with controls escaped."""
    return repr(value if len(value) <= 80 else value[:77] + "...")


def one_of(what: str, value: str, choices: Iterable[str]) -> str:
    """Return the choice that ``value`` names in any letter case, or refuse it."""
    known = list(choices)
    if value in known:
        return value
    for choice in known:
        if choice.lower() == value.strip().lower():
            return choice
    raise InvalidInputError(f"Unknown {what} {shown(value)}. Use one of: {', '.join(known)}.")

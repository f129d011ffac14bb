"""What every command shares: the workspace, and the two output streams."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .. import Problem
from ..model.errors import one_of
from ..render.text import counted, inert, one_line

if TYPE_CHECKING:
    from .. import Workspace

_NOTICES = 3
_directory: list[str | None] = [None]


def use(directory: str | None) -> None:
    """Remember what ``--dir`` said."""
    _directory[0] = directory


def named_directory() -> str | None:
    """Return what ``--dir`` said, if it was given."""
    return _directory[0]


def is_named() -> bool:
    """Whether ``--dir`` or ``MEMORY_DIR`` names the workspace."""
    return bool(_directory[0] or os.environ.get("MEMORY_DIR"))


def wants_personal() -> bool:
    """Whether the upkeep covers the user's own memories. In CI it does not: the log is shared."""
    return not any(os.environ.get(name) for name in ("CI", "GITHUB_ACTIONS"))


def workspace() -> "Workspace":
    """Open the workspace. Paths to code are taken from the current directory first."""
    from .. import Workspace  # Imported late to keep hooks fast.

    return Workspace(_directory[0], working_directory=os.getcwd())


def show_warnings(problems: Sequence[Problem]) -> None:
    """Print the first few warnings of a result, after the result itself."""
    sys.stdout.flush()
    for problem in problems[:_NOTICES]:
        warn(one_line(f"warning: {problem}"))
    if len(problems) > _NOTICES:
        warn(f"warning: {counted(len(problems) - _NOTICES, 'more problem')}; see memory check")


def say(text: str) -> None:
    """Print a result."""
    print(inert(text))


def warn(text: str) -> None:
    """Print a remark that a script reading the result should not see."""
    print(inert(text), file=sys.stderr)


def wants_json(format: str) -> bool:
    """Whether a ``--format`` that is either text or JSON asks for JSON."""
    return one_of("format", format, ("text", "json")) == "json"


@contextmanager
def status(message: str) -> Iterator[None]:
    """Show a status line on a terminal while something slow runs."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(message):
        yield

"""What the benchmark needs to know about a client."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from .model import Call

WITHIN_A_TURN, BETWEEN_TURNS = "within a turn", "between turns"
#: Gives a prompt to a new conversation, and returns when the agent has stopped.
Converse = Callable[[str], None]


class Place(NamedTuple):
    """What one run has to itself."""

    home: Path
    project: Path
    model_url: str
    #: All that a client gets of an environment: ``HOME`` and ``PATH``.
    environment: dict[str, str]
    #: The file for what the client prints.
    output: Path


class Tools(NamedTuple):
    """A client's own tools, as the calls that a model would make."""

    read: Callable[[Path], Call]
    #: Takes a file, one of its lines, and that line's replacement.
    edit: Callable[[Path, str, str], Call]
    #: Takes a new file and its only line.
    create: Callable[[Path, str], Call]
    run: Callable[[str], Call]


class Driver(NamedTuple):
    """One client."""

    #: Its name in ``memory setup``.
    setup: str
    #: The program, as a pattern from the folder of installed clients.
    program: str
    #: Writes the user's own settings, which trust the project, and starts the program if it stays.
    start: Callable[[Path, Place], AbstractContextManager[Converse]]
    tools: Tools
    #: Whether ``memory_add`` runs only because the driver approves it, as a user would once.
    approves_add: bool = False
    #: How often it shows the model the reason of one blocked stop; 0 if a hook cannot block one.
    reminder_copies: int = 1
    #: Whether it sends the next request without waiting for the hook that follows a tool.
    notice_may_be_late: bool = False
    #: When the scripted model can make it compact its context, if at all.
    compacts: str = ""
    enter_worktree: Call | None = None


def write(path: Path, content: object) -> None:
    """Write a text as it is, or any other value as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))

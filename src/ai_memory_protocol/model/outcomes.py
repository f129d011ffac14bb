"""What the API hands back after a change. Read these by attribute: later versions may add some."""

from typing import NamedTuple

from .memory import Memory
from .results import Problem

#: The levels of a :class:`Finding`.
OK, ADVICE, FAULT, FIXED = "ok", "advice", "fault", "fixed"


class PatternTrial(NamedTuple):
    """What a trigger's pattern matched in the project when it was saved."""

    #: ``on_command`` or ``on_code``.
    field: str
    matches: int
    #: How many files had a match, and how many the pattern applies to.
    files: int
    files_searched: int
    #: The first few matches, each as ``path:line: text``.
    samples: tuple[str, ...]


class Written(NamedTuple):
    """The outcome of writing one memory."""

    memory: Memory
    #: The gates that the memory now fails.
    warnings: tuple[Problem, ...] = ()
    #: For a new memory, existing ones that say nearly the same.
    similar: tuple[Memory, ...] = ()
    #: The entry as it stands in the file.
    rst: str = ""
    #: False when the memory already was as asked, and nothing was written.
    changed: bool = True
    #: After ``deprecate``, the memories of other layers that this one hides. They are unchanged.
    overrules: tuple[Memory, ...] = ()
    #: What each pattern that this write saved matches in the project.
    trials: tuple[PatternTrial, ...] = ()
    #: For a new memory, the other current ones nearest to its subject. It may reverse one of them.
    nearest: tuple[Memory, ...] = ()


class Imported(NamedTuple):
    """The outcome of an import."""

    added: list[Memory]
    #: Where each item that was left out stands in the source, and why it was left out.
    skipped: list[tuple[str, str]]


class Exported(NamedTuple):
    """The outcome of an export. Paths start at the folder that was exported to."""

    written: list[str]
    #: The files that already had the same content.
    unchanged: list[str]
    memories: int = 0
    warnings: tuple[Problem, ...] = ()


class Finding(NamedTuple):
    """One thing that the doctor examined. The level is ok, advice, fault or fixed."""

    area: str
    level: str
    message: str
    remedy: str = ""

"""What the API hands back after a read. Read these by attribute: later versions may add some."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from .memory import Memory

Item = TypeVar("Item")
#: Called during long work with the number of steps that are done, and the number there are in all.
Progress = Callable[[int, int], None]

SPHINX_ONLY = "sphinx_only"
#: The kinds of problem that inform, and fail nothing. Each ends in ``_notice`` or is named here.
_NOTICES = (SPHINX_ONLY,)


class Problem(NamedTuple):
    """Something wrong in the workspace, with the place and the way to fix it."""

    #: A gate's name, or a short word for another kind of fault.
    kind: str
    message: str
    file: str = ""
    line: int = 0
    id: str = ""
    remedy: str = ""

    @classmethod
    def at(cls, memory: Memory, kind: str, message: str, remedy: str = "") -> "Problem":
        """Return a problem that points to a memory's entry."""
        return cls(kind, message, memory.file, memory.line, memory.id, remedy)

    @property
    def is_fault(self) -> bool:
        """False for a notice, such as that only Sphinx can evaluate a gate."""
        return self.kind not in _NOTICES and not self.kind.endswith("_notice")

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        # A notice's kind is a code for programs; a fault's may be a gate that people look up.
        kind = "" if self.kind.endswith("_notice") else self.kind
        parts = (place, kind, self.id, self.message)
        text = ": ".join(part for part in parts if part)
        return f"{text}. Fix: {self.remedy}" if self.remedy else text


class Hit(NamedTuple):
    """A recalled memory and how it was reached."""

    memory: Memory
    score: float = 0.0
    #: What made up the score, one phrase each.
    reasons: tuple[str, ...] = ()
    #: For a memory reached over a link, the ID it was reached from.
    via: str = ""
    #: The part of a long body that matched.
    passage: str = ""
    #: The cited paths whose code has changed or is gone.
    drifted: tuple[str, ...] = ()
    #: True when this is only the nearest memory, and may not answer the question.
    weak: bool = False
    #: The current memories that this one contradicts, or that contradict it.
    contradicts: tuple[str, ...] = ()


class Recall(NamedTuple):
    """The answer to a question: direct hits, best first, and then their neighbours."""

    hits: tuple[Hit, ...]
    #: How many further direct hits a limit kept out.
    omitted: int = 0
    #: False when there may be more than that: among thousands, the weakest are not counted.
    omitted_is_exact: bool = True
    #: What could not be read as meant, and anything else that the caller should know.
    warnings: tuple[Problem, ...] = ()
    #: The workspace's heading for each type of memory.
    labels: Mapping[str, str] = {}


class Listing(list[Item]):
    """A list that also carries the warnings of the read that produced it."""

    def __init__(self, items: Iterable[Item] = (), warnings: tuple[Problem, ...] = ()) -> None:
        super().__init__(items)
        self.warnings = warnings


class Counts(dict[str, int]):
    """Numbers by name, with the warnings of the read that produced them."""

    def __init__(self, counts: Mapping[str, int], warnings: tuple[Problem, ...] = ()) -> None:
        super().__init__(counts)
        self.warnings = warnings


def no_progress(_done: int, _total: int) -> None:
    """The default :data:`Progress`, for a caller who shows none."""

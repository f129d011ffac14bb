"""One consistent view of a workspace, which every operation reads from."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..model import dates
from ..model.errors import shown
from ..model.memory import Memory
from ..model.results import Problem
from ..search.catalog import Catalog
from ..store.location import Layer

if TYPE_CHECKING:
    from ..store.external_needs import ExternalNeeds


class Transaction:
    """The memories as they were at one moment, and the day on which they are judged."""

    def __init__(
        self,
        root: str,
        catalog: Catalog,
        *,
        working_directory: str | None = None,
        past_day: str = "",
        layers: Sequence[Layer] = (),
        project_root: str = "",
    ) -> None:
        """``project_root`` is the project's own workspace, where ``root`` is a personal one."""
        #: The workspaces that the catalog covers, nearest first; empty if only this one.
        self.layers = layers
        self._project_root = project_root or root
        self._tops: dict[str, str] = {}
        self.root = root
        self.catalog = catalog
        self.schema = catalog.schema
        #: Where a relative path to code is tried before the top of the project.
        self.working_directory = working_directory
        #: Whether the memories come from an earlier revision, and so do not describe today's code.
        self.is_past = bool(past_day)
        self.today = past_day or dates.today()
        #: What was passed to :meth:`warn`.
        self.notices: list[Problem] = []
        #: What one step has worked out and keeps for the next, under a key of its own.
        self.learnt: dict[object, Any] = {}

    @cached_property
    def top(self) -> str:
        """The folder that this workspace's citations start from."""
        from ..git.checkout import project_top

        return project_top(self._project_root)

    @cached_property
    def external_needs(self) -> "ExternalNeeds":
        """The needs of the team's own projects, which memories may link to."""
        from ..store.external_needs import load

        return load(self._project_root)

    def top_of(self, memory: Memory) -> str:
        """Return the folder that a memory's citations start from: its own repository's top."""
        if memory.origin not in self._tops:
            from ..git.checkout import project_top

            included = (layer for layer in self.layers if layer.origin and not layer.is_personal)
            root = next((layer.root for layer in included if layer.origin == memory.origin), None)
            self._tops[memory.origin] = project_top(root) if root else self.top
        return self._tops[memory.origin]

    def scope_folder(self, memory: Memory) -> str:
        """Return the folder that a memory's scope names; empty if it names none."""
        scope = memory.field("scope").strip()
        if scope in ("", "global"):
            return ""
        folder = os.path.normpath(scope.replace("\\", "/")).replace(os.sep, "/")
        if folder == "." or folder.split("/")[0] in ("", ".."):
            return ""
        return folder if os.path.isdir(os.path.join(self.top_of(memory), folder)) else ""

    def warn(self, problem: Problem) -> None:
        """Add a warning to the result of this transaction."""
        if problem not in self.notices:
            self.notices.append(problem)

    def warn_of_no_match(self, what: str, given: str, known: Sequence[str]) -> None:
        """Warn that a filter's value is on no memory, and name the nearest that are in use."""
        from ..search.nearest import nearest_ids

        message = f"no memory has the {what} {shown(given)}"
        if nearest := nearest_ids(given, known):
            message += f"; the nearest: {', '.join(nearest)}"
        elif known:
            message += f"; some in use: {', '.join(known[:5])}"
        self.warn(Problem("filter_notice", message))

    @property
    def warnings(self) -> tuple[Problem, ...]:
        """What was passed to :meth:`warn`, and then what could not be read as meant."""
        faults = [problem for problem in self.catalog.problems() if problem.is_fault]
        return (*self.notices, *faults)

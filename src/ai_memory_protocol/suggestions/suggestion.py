"""What ``memory suggest`` lists. Read these by attribute: later versions may add attributes."""

from collections.abc import Mapping
from typing import NamedTuple

from ..model.results import Problem

PREFIX = "SUG_"
#: How many of the latest commits are read, unless the caller gives another number.
COMMITS = 5_000


class Suggestion(NamedTuple):
    """A memory that is not stored yet, in its author's words."""

    #: The same in every clone, for as long as the words stay the same.
    id: str
    #: What it is in its source, such as "rule", "decision record" or "commit".
    kind: str
    type: str
    title: str
    body: str
    tags: tuple[str, ...]
    #: A file and line, or a commit.
    source: str
    #: What its memory would cite.
    cites: tuple[str, ...]
    #: The situations in which it is needed, if its source says.
    when: str = ""
    #: Whether it is about the user, so that accepting it stores it in the personal layer.
    is_personal: bool = False
    #: Whether it stands in an instruction file, which agents' clients load by themselves.
    is_loaded: bool = False


class SuggestionPage(NamedTuple):
    """Some of the suggestions, best first."""

    suggestions: tuple[Suggestion, ...]
    #: This page's number, from 1, and how many pages there are.
    page: int
    pages: int
    #: How many suggestions of each kind all the pages hold.
    counts: Mapping[str, int]
    warnings: tuple[Problem, ...] = ()

    @property
    def total(self) -> int:
        """How many suggestions all the pages hold."""
        return sum(self.counts.values())

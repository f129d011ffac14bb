"""The size of a recall's answer, for the command and the MCP tool alike."""

from typing import NamedTuple

from ..model.results import Recall
from . import budget as budgets
from .formats import Style


class Layout(NamedTuple):
    """How an answer is shown. Ask recall for :attr:`depth` hits, and then call :meth:`fit`."""

    style: Style
    limit: int
    #: In tokens; 0 for no bound.
    budget: int
    #: The bound for a weak answer if there is no other. Very many memories share a stray word.
    weak_budget: int = 0

    @property
    def depth(self) -> int:
        """How many hits are worth loading; 0 for all."""
        return budgets.depth(self.limit, self.budget, self.style)

    def fit(self, found: Recall) -> budgets.Fitted:
        """Return as many of the hits as the budget holds."""
        longest_body = self.budget // 2 * budgets.BYTES_PER_TOKEN
        style = self.style._replace(labels=found.labels, longest_body=longest_body)
        is_weak = any(hit.weak for hit in found.hits)
        budget = self.budget or (self.weak_budget if is_weak else 0)
        return budgets.fit(found, style, budget, self.limit)


def layout_for(
    query: str, style: Style, *, limit: int, budget: int | None, ceiling: int = 0
) -> Layout:
    """Return a request's layout. With no budget, ``ceiling`` bounds all but an open question."""
    if budget is not None:
        return Layout(style, limit, budget)
    budget = _default_budget(style, is_open_question=bool(query and not limit), ceiling=ceiling)
    return Layout(style, limit, budget, weak_budget=0 if limit else budgets.FOR_REPLIES)


def _default_budget(style: Style, *, is_open_question: bool, ceiling: int) -> int:
    if style.format == "json":
        return 0
    if not is_open_question:
        return ceiling
    return budgets.FOR_REPLIES if style.body else budgets.FOR_QUESTIONS

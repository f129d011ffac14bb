"""The size of a recall's answer, for the command and the MCP tool alike."""

from ..model.results import Recall
from . import budget as budgets
from .formats import Style


class Layout:
    """How an answer is shown. Ask recall for :attr:`depth` hits, and then call :meth:`fit`."""

    def __init__(
        self, query: str, style: Style, *, limit: int, budget: int | None, ceiling: int = 0
    ) -> None:
        """Sizes are in tokens, and 0 is no bound.

        With no budget, a question without a limit gets a default one, and any other request gets
        ``ceiling``.
        """
        self._style, self._limit = style, limit
        # Very many memories share a stray word, so a weak answer has a bound if it has no other.
        self._weak_budget = budgets.FOR_REPLIES if budget is None and not limit else 0
        if budget is None:
            is_open_question = bool(query and not limit)
            budget = _default_budget(style, is_open_question=is_open_question, ceiling=ceiling)
        self._budget = budget
        #: How many hits are worth loading; 0 for all.
        self.depth = budgets.depth(limit, budget, style)

    def fit(self, found: Recall) -> budgets.Fitted:
        """Return as many of the hits as the budget holds."""
        longest_body = self._budget // 2 * budgets.BYTES_PER_TOKEN
        style = self._style._replace(labels=found.labels, longest_body=longest_body)
        is_weak = any(hit.weak for hit in found.hits)
        budget = self._budget or (self._weak_budget if is_weak else 0)
        return budgets.fit(found, style, budget, self._limit)


def _default_budget(style: Style, *, is_open_question: bool, ceiling: int) -> int:
    if style.format == "json":
        return 0
    if not is_open_question:
        return ceiling
    return budgets.FOR_REPLIES if style.body else budgets.FOR_QUESTIONS

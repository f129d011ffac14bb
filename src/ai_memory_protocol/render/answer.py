"""A recall as both faces show it: asked only as deep as its budget reaches."""

from collections.abc import Callable
from typing import Any

from ..model.results import Problem, Recall
from . import budget as budgets
from .formats import Style


def answer(
    recall: Callable[..., Recall],
    query: str,
    style: Style,
    *,
    limit: int,
    budget: int | None,
    ceiling: int = 0,
    **filters: Any,
) -> tuple[budgets.Fitted, tuple[Problem, ...]]:
    """Call :meth:`Workspace.recall`, and return the text that fits and the warnings.

    With no budget given, ``ceiling`` bounds whatever is not an open question.
    """
    if budget is None:
        budget = _default_budget(style, is_open_question=bool(query and not limit), ceiling=ceiling)
    found = recall(query, limit=budgets.depth(limit, budget, style), **filters)
    style = style._replace(labels=found.labels, longest_body=budget // 2 * budgets.BYTES_PER_TOKEN)
    return budgets.fit(found, style, budget, limit), found.warnings


def _default_budget(style: Style, *, is_open_question: bool, ceiling: int) -> int:
    if style.format == "json":
        return 0
    if not is_open_question:
        return ceiling
    return budgets.FOR_REPLIES if style.body else budgets.FOR_QUESTIONS

"""``memory prime``."""

from typing import Annotated

from ...model import limits
from ...model.records import to_json
from ...render import formats
from .. import options as opt
from .. import session
from ..parser import Option
from ..session import say, show_warnings, wants_json


def prime(
    budget: Annotated[int, Option(metavar="TOKENS", help="The size; 0 for all.")] = limits.BRIEFING,
    format: opt.TextOrJson = "text",
    hook: Annotated[
        str, Option(metavar="CLIENT", help="The same as: memory hook CLIENT start.")
    ] = "",
) -> None:
    """Print the briefing for the start of a task.

    Examples:
    memory prime --budget 500
    """
    if hook:
        from .hook import hook as answer_hook

        answer_hook(hook, "start", budget)
        return
    briefing = session.workspace().briefing(budget=budget)
    if wants_json(format):
        say(to_json({part.heading: formats.records(part.hits) for part in briefing.sections}))
    else:
        say(briefing.text)
    show_warnings(briefing.warnings)

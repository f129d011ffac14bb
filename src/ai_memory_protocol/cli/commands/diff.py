"""``memory diff``."""

from typing import Annotated

from ...model.errors import one_of
from ...model.records import to_json
from ...render import changes
from ..parser import Argument, Option
from ..session import say, show_warnings, workspace


def diff(
    base: Annotated[str, Argument(help="A branch, tag, commit or date.")],
    format: Annotated[str, Option("--format", "-f", help="text, markdown or json.")] = "text",
) -> None:
    """List how the memories changed since BASE, the rules broken, and whose code changed.

    Examples:
    memory diff main
    memory diff origin/main --format markdown
    """
    format = one_of("format", format, ("text", "markdown", "json"))
    found = workspace().diff(base)
    if format == "json":
        say(to_json(changes.diff_records(found)))
    else:
        say(changes.diff_text(found, markdown=format == "markdown"))
    show_warnings(found.warnings)

"""``suggest``."""

from typing import Annotated

from ... import MemoryProtocolError, Workspace
from ...model.errors import InvalidInputError
from ...model.records import to_json
from ...render import suggestions as text
from .. import options as opt
from .. import session
from ..parser import Argument, Option
from ..session import say, show_warnings, wants_json
from ..writes import acknowledge, text_from

#: ``init`` reads fewer commits than ``suggest``, so that it stays quick.
_COMMITS_AT_INIT = 300
_WORDING = "With --accept"


def suggest(
    id: Annotated[str, Argument(metavar="[ID]", help="A suggestion to show whole.")] = "",
    page: Annotated[int, Option(help="Which page to show.")] = 1,
    limit: Annotated[int, Option("--limit", "-l", help="The size of a page; 0 for all.")] = 10,
    commits: Annotated[int, Option(help="How many of the latest commits to read.")] = 5_000,
    accept: Annotated[str, Option(metavar="IDS", help="Store these as memories.")] = "",
    decline: Annotated[str, Option(metavar="IDS", help="Never suggest these again.")] = "",
    type: Annotated[str, Option(help="Another type.", panel=_WORDING)] = "",
    title: Annotated[str, Option(help="Another title.", panel=_WORDING)] = "",
    body: Annotated[str, Option(help="Another text; - reads standard input.", panel=_WORDING)] = "",
    tags: Annotated[str, Option(help="Other tags, comma-separated.", panel=_WORDING)] = "",
    when: Annotated[str, Option(help="When it is needed.", panel=_WORDING)] = "",
    format: opt.TextOrJson = "text",
) -> None:
    """List what the project and your agents have written down. Nothing is stored until accepted.

    Examples:
    memory suggest
    memory suggest --accept SUG_1a2b3c4d --title "Prices are whole cents"
    memory suggest --decline SUG_1a2b3c4d,SUG_5e6f7a8b
    """
    as_json, workspace = wants_json(format), session.workspace()
    suggestions = workspace.suggestions
    if (type or title or body or tags or when) and not accept:
        raise InvalidInputError("--type, --title, --body, --tags and --when need: --accept ID")
    if bool(id) + bool(accept) + bool(decline) > 1:
        raise InvalidInputError("Give only one of an ID, --accept and --decline at a time.")
    if accept:
        body = text_from(body, "") or ""
        written = suggestions.accept(
            accept, type=type, title=title, body=body, tags=tags, when=when
        )
        if as_json:
            say(to_json([each.memory.to_record() for each in written]))
        else:
            acknowledge("Added", written, workspace)
    elif decline:
        gone = suggestions.decline(decline)
        say(to_json([each._asdict() for each in gone]) if as_json else text.declined(gone))
    elif id:
        found = suggestions.get(id)
        say(to_json(found._asdict()) if as_json else text.whole(found))
    else:
        with session.status("Reading the repository"):
            listed = suggestions.list(page=page, limit=limit, commits=commits)
        records = [each._asdict() for each in listed.suggestions]
        position = {"page": listed.page, "pages": listed.pages, "total": listed.total}
        say(to_json({**position, "suggestions": records}) if as_json else text.listing(listed))
        show_warnings(listed.warnings)


def first_findings(workspace: Workspace) -> str:
    """Return the line with which ``init`` says what there is to suggest, if there is anything."""
    try:
        found = workspace.suggestions.list(commits=_COMMITS_AT_INIT)
    except MemoryProtocolError:
        return ""  # The workspace is made, and that must not look like a failure.
    if not found.total:
        return ""
    return f"Found {text.kinds(found.counts)} that may be worth keeping. See: memory suggest"

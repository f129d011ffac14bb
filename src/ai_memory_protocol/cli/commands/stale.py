"""The commands that keep memories true."""

from typing import Annotated

from ... import Hit
from ...model import limits
from ...model.records import to_json
from ...render import formats
from ...render import stale as text
from ...render.text import counted
from .. import options as opt
from .. import session
from ..display import table
from ..parser import Option
from ..session import say, show_warnings, wants_json, wants_personal
from ..writes import acknowledge


def stale(
    body: opt.ShowBody = False,
    renew: Annotated[
        int | None, Option(metavar="DAYS", help="Move each review date that has come so far ahead.")
    ] = None,
    format: opt.TextOrJson = "text",
    offset: Annotated[int, Option(help="Skip this many, to read on where a page ended.")] = 0,
    budget: Annotated[int, Option(help="The most tokens of text to show; 0 for all.")] = 0,
) -> None:
    """List what has expired, cites code that changed, or is due: the likeliest to be false first.

    Examples:
    memory stale
    memory stale --budget 2000 --offset 10
    memory stale --renew 90
    """
    as_json = wants_json(format)
    workspace = session.workspace()
    if renew is not None:
        renewed = workspace.renew(renew, with_personal=wants_personal())
        if not as_json:
            say(f"Renewed {counted(len(renewed))}.")
    hits = workspace.stale(with_personal=wants_personal())
    rest = hits[limits.within("The offset", offset) :]
    if as_json:
        say(to_json(text.records(rest, workspace.drifts(rest))))
    else:
        page = text.page(
            hits, workspace.drifts, body=body, offset=offset, budget=budget, option="--offset "
        )
        rows = [(h.memory.id, text.title(h.memory), "; ".join(formats.staleness(h))) for h in rest]
        # A diff or a body does not fit in a cell.
        is_plain = body or budget or any(hit.drifted for hit in rest)
        table(("ID", "Title", "Why"), () if is_plain else rows, page)
    show_warnings(hits.warnings)


def review(
    interactive: Annotated[
        bool, Option("--interactive", "-i", help="Step through them, then duplicates and tags.")
    ] = False,
    format: opt.TextOrJson = "text",
) -> None:
    """List the memories that are due for review, and those that cite a symbol by an old name.

    Examples:
    memory review
    memory review --interactive
    """
    workspace = session.workspace()
    if interactive:
        from ..review import review_each

        review_each(workspace)
        return
    due = workspace.review(with_personal=wants_personal())
    hits, noticed = [*map(Hit, due)], workspace.notices(with_personal=wants_personal())
    if wants_json(format):
        say(to_json(formats.records(hits) | text.inspection_records(noticed)))
    else:
        rows = [(h.memory.id, text.title(h.memory), h.memory.field("review_after")) for h in hits]
        plain = text.stale(hits, {}, body=False) if hits else "Nothing is due for review."
        table(("ID", "Title", "Due since"), rows, plain)
        if noticed:
            say("\n" + text.noticed(noticed))
    show_warnings(due.warnings)


def verify(ids: opt.Ids, quote: opt.Quotes = None) -> None:
    """Record that memories still hold: their citations are pinned anew, their review put off.

    Examples:
    memory verify DEC_use_jwt --quote 'algorithm="RS256"'
    memory verify DEC_use_jwt FACT_api_runs_on_port_8080
    """
    workspace = session.workspace()
    acknowledge("Verified", workspace.verify(ids, quote=quote or ()), workspace)


def resolve(
    id: opt.Id, reason: Annotated[str, Option(help="What settled it. Required.")] = ""
) -> None:
    """Close a memory that is settled or wrong, with no successor. Recall and the briefing drop it.

    Examples:
    memory resolve RISK_token_replay --reason "Tokens carry a nonce since 2.1"
    """
    workspace = session.workspace()
    acknowledge("Resolved", [workspace.resolve(id, reason)], workspace)

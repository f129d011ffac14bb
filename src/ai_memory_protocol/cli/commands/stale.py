"""The commands that keep memories true."""

from typing import Annotated

from ... import Hit
from ...model.records import to_json
from ...render import formats
from ...render import stale as text
from ...render.formats import Style
from ...render.text import counted
from .. import options as opt
from .. import session
from ..display import table
from ..parser import Option
from ..session import say, show_warnings, wants_json
from ..writes import acknowledge


def stale(
    body: opt.ShowBody = False,
    renew: Annotated[
        int | None, Option(metavar="DAYS", help="Move each review date that has come so far ahead.")
    ] = None,
    format: opt.TextOrJson = "text",
) -> None:
    """List what has expired, is due for review, or cites code that changed.

    Examples:
    memory stale
    memory stale --renew 90
    """
    as_json = wants_json(format)
    workspace = session.workspace()
    if renew is not None:
        renewed = workspace.renew(renew)
        if not as_json:
            say(f"Renewed {counted(len(renewed))}.")
    hits = workspace.stale()
    drifts = workspace.drifts(hits)
    if as_json:
        records = formats.records(hits)
        for hit, record in zip(hits, records.values(), strict=True):
            record["stale"] = formats.staleness(hit)
            record["drift"] = [
                {
                    "citation": d.sighting.citation.label,
                    "state": d.sighting.state,
                    "diff": d.diff,
                }
                for d in drifts.get(hit.memory.id, ())
            ]
        say(to_json(records))
    else:
        rows = [(h.memory.id, h.memory.title, "; ".join(formats.staleness(h))) for h in hits]
        # A diff or a body does not fit in a cell.
        table(
            ("ID", "Title", "Why"),
            () if drifts or body else rows,
            text.stale(hits, drifts, body),
        )
    show_warnings(hits.warnings)


def review(
    interactive: Annotated[
        bool, Option("--interactive", "-i", help="Step through them, then duplicates and tags.")
    ] = False,
    format: opt.TextOrJson = "text",
) -> None:
    """List the memories that are due for review.

    Examples:
    memory review
    memory review --interactive
    """
    workspace = session.workspace()
    if interactive:
        from ..review import review_each

        review_each(workspace)
        return
    due = workspace.review()
    hits = [*map(Hit, due)]
    if wants_json(format):
        say(formats.render(hits, Style("json")))
    else:
        rows = [(h.memory.id, h.memory.title, h.memory.field("review_after")) for h in hits]
        plain = text.stale(hits, {}, body=False) if hits else "Nothing is due for review."
        table(("ID", "Title", "Due since"), rows, plain)
    show_warnings(due.warnings)


def verify(id: opt.Id) -> None:
    """Record that a memory still holds: its citations are pinned anew, its review put off.

    Examples:
    memory verify DEC_use_jwt
    """
    workspace = session.workspace()
    acknowledge("Verified", workspace.verify([id]), workspace)

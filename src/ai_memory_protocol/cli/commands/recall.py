"""``recall`` and ``get``."""

from typing import Annotated

from ...model.errors import one_of
from ...render import formats
from ...render.answer import Layout
from .. import options as opt
from .. import session
from ..parser import Argument, Option
from ..session import say, show_warnings, wants_json, warn

Format = Annotated[
    str,
    Option(
        "--format", "-f", help=f"{', '.join(formats.FORMATS)}.", complete=opt.among(formats.FORMATS)
    ),
]
Words = Annotated[list[str] | None, Argument(help="Keywords, or a whole question.")]
Expand = Annotated[int, Option("--expand", "-e", help="Link hops to follow from the hits.")]
Limit = Annotated[
    int, Option("--limit", "-l", help="The most memories to show; 0 for no count limit.")
]
Sort = Annotated[str, Option("--sort", "-s", help="newest, oldest, confidence or updated.")]
Stale = Annotated[bool, Option("--stale", help="Only what expired, is due, or cites changed code.")]
Budget = Annotated[
    int | None,
    Option(
        metavar="TOKENS", help="Whole entries up to this size; 0 for all. A question gets 1000."
    ),
]
Explain = Annotated[bool, Option("--explain", help="Show why each hit ranked where it did.")]
Files = Annotated[list[str] | None, Option(metavar="PATH", help="Only about this file or folder.")]
Changed = Annotated[bool, Option("--changed", help="Only about files changed in the working tree.")]
AsOf = Annotated[str, Option(metavar="WHEN", help="As committed at this date or revision.")]
KeywordsOnly = Annotated[bool, Option("--keywords-only", help="Do not use the semantic model.")]


def recall(
    words: Words = None,
    *,
    tag: opt.TagFilter = None,
    type: opt.TypeFilter = "",
    expand: Expand = 1,
    format: Format = "context",
    limit: Limit = 0,
    body: opt.ShowBody = False,
    sort: Sort = "",
    stale: Stale = False,
    budget: Budget = None,
    explain: Explain = False,
    file: Files = None,
    changed: Changed = False,
    as_of: AsOf = "",
    valid_at: opt.ValidAt = "",
    keywords_only: KeywordsOnly = False,
) -> None:
    """Find memories, best first. Those that are no longer current are hidden.

    Examples:
    memory recall which port does the gateway use
    memory recall --tag topic:api --format brief
    memory recall --file src/auth --body
    """
    style = formats.Style(one_of("format", format, formats.FORMATS), body, explain)
    query = " ".join(words or ())
    layout = Layout(query, style, limit=limit, budget=budget)
    found = session.workspace().recall(
        query,
        tags=tag or (),
        type=type,
        limit=layout.depth,
        expand=expand,
        sort=sort,
        stale=stale,
        files=file or (),
        changed=changed,
        as_of=as_of,
        valid_at=valid_at,
        semantic=not keywords_only,
    )
    fitted = layout.fit(found)
    say(fitted.text if style.format == "json" else str(fitted))
    if style.format == "json" and fitted.note:
        warn(fitted.note)
    show_warnings(found.warnings)


def get(id: opt.Id, *, format: opt.TextOrJson = "text", as_of: AsOf = "") -> None:
    """Show one memory whole.

    Examples:
    memory get FACT_api_runs_on_port_8080
    memory get FACT_api_runs_on_port_8080 --as-of 2026-03-01
    """
    from ...model.records import to_json
    from ...render import stale

    as_json, found = wants_json(format), session.workspace().inspect(id, as_of=as_of)
    say(to_json(stale.inspection_records([found])) if as_json else stale.inspection(found))
    show_warnings(found.warnings)

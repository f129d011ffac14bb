"""``recall`` and ``get``."""

from ...model.errors import one_of
from ...model.records import to_json
from ...render import formats
from ...render.answer import layout_for
from .. import options as opt
from .. import session
from ..session import say, show_warnings, wants_json, warn


def recall(
    words: opt.Words = None,
    *,
    tag: opt.TagFilter = None,
    type: opt.TypeFilter = "",
    expand: opt.Expand = 1,
    format: opt.Format = "context",
    limit: opt.Limit = 0,
    body: opt.ShowBody = False,
    sort: opt.Sort = "",
    stale: opt.Stale = False,
    budget: opt.Budget = None,
    explain: opt.Explain = False,
    file: opt.Files = None,
    changed: opt.Changed = False,
    as_of: opt.AsOf = "",
    valid_at: opt.ValidAt = "",
    keywords_only: opt.KeywordsOnly = False,
) -> None:
    """Find memories, best first. Those that are no longer current are hidden.

    Examples:
    memory recall which port does the gateway use
    memory recall --tag topic:api --format brief
    memory recall --file src/auth --body
    """
    style = formats.Style(one_of("format", format, formats.FORMATS), body, explain)
    query = " ".join(words or ())
    layout = layout_for(query, style, limit=limit, budget=budget)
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


def get(id: opt.Id, *, format: opt.TextOrJson = "text", as_of: opt.AsOf = "") -> None:
    """Show one memory whole.

    Examples:
    memory get FACT_api_runs_on_port_8080
    memory get FACT_api_runs_on_port_8080 --as-of 2026-03-01
    """
    from ...render import stale

    as_json, found = wants_json(format), session.workspace().inspect(id, as_of=as_of)
    say(to_json(stale.inspection_records([found])) if as_json else stale.inspection(found))
    show_warnings(found.warnings)

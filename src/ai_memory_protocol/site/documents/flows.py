"""``needflow`` drawn by the browser, so that it needs neither Graphviz nor PlantUML."""

from collections.abc import Sequence

from docutils import nodes
from sphinx.util import logging

from ...model import ids
from ..knowledge.entry import Entry
from ..knowledge.snapshot import Snapshot
from ..needs_internals import NeedflowPlantuml
from ..pages import scripts
from ..pages.listings import Listing
from ..pages.renderer import Renderer
from .cards import raw
from .filters import BrokenViewError

_ROWS = 30


def around_root(flow: nodes.Element, entries: Sequence[Entry], snapshot: Snapshot) -> list[Entry]:
    """Keep the entries that a flow's ``root_id`` reaches, if it has one."""
    if not flow["root_id"]:
        return list(entries)
    root = snapshot.find(flow["root_id"])
    if not root:
        message = f"No memory has the ID {flow['root_id']!r}, which is the root_id."
        logging.getLogger(__name__).warning(message, location=flow)
        raise BrokenViewError(message)
    reached, frontier, depth = {root.memory.id}, [root], 0
    while frontier and depth != flow["root_depth"]:
        neighbours = (snapshot.find(name) for entry in frontier for name in _next_to(entry, flow))
        new = {e.memory.id: e for e in neighbours if e and e.memory.id not in reached}
        reached |= new.keys()
        frontier = list(new.values())
        depth += 1
    return [entry for entry in entries if entry.memory.id in reached]


def _next_to(entry: Entry, flow: nodes.Element) -> list[str]:
    found: list[str] = []
    for kind in _link_types(flow):
        if flow["root_direction"] != "incoming":
            found += entry.memory.links.get(kind, ())
        if flow["root_direction"] != "outgoing":
            found += entry.memory.backlinks.get(kind, ())
    return found


def _link_types(flow: nodes.Element) -> list[str]:
    return [kind.lower() for kind in flow["link_types"]]


def figure(flow: nodes.Element, listing: Listing, renderer: Renderer, page: str) -> nodes.Element:
    """Return a graph, and beside it a list that says the same in words."""
    to = renderer.links(page)
    entries = listing.entries[: flow["max_items"] or None]
    # Of entries that share an ID, the list has each and the graph has one.
    drawn = {ids.key(entry.memory.id): entry for entry in entries}

    def links_of(entry: Entry) -> list[tuple[str, str]]:
        return [
            (renderer.link_label(kind), drawn[ids.key(target)].memory.id)
            for kind in _link_types(flow)
            for target in entry.memory.links.get(kind, ())
            if ids.key(target) in drawn
        ]

    data = [
        {
            "id": entry.memory.id,
            "title": entry.title,
            "standing": entry.standing,
            "colour": renderer.colour(entry.memory.type),
            "url": to.entry(entry),
            "links": links_of(entry),
        }
        for entry in drawn.values()
    ]
    rows: list[tuple[Entry, Sequence[tuple[str, str]]]]
    if listing.lists:
        rows = [(entry, ()) for entry in entries]
    else:
        rows = [(entry, links_of(entry)) for entry in entries]
        # A memory that links only lead to is named in the rows of their sources.
        targets = {target for _, links in rows for _, target in links}
        rows = [(entry, links) for entry, links in rows if links or entry.memory.id not in targets]
    html = renderer.render(
        "flow",
        page,
        data=scripts.to_json(data),
        listing=listing,
        rows=rows[:_ROWS],
        is_cut=len(rows) > _ROWS or len(entries) < len(listing.entries),
    )
    result = nodes.container("", raw(html))
    # The other engine has made a figure with a caption already.
    if isinstance(flow, NeedflowPlantuml) and flow["caption"]:
        result += nodes.paragraph("", flow["caption"], classes=["memory-caption"])
    return result

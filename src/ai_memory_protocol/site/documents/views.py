"""A page's views: ``needlist``, ``needtable``, ``needflow``, and the site's own summaries."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from ..knowledge.entry import Entry
from ..needs_internals import NeedflowGraphiz, NeedflowPlantuml, Needlist, Needtable
from ..pages.listings import Listing
from ..pages.renderer import Renderer
from . import flows, tables
from .cards import raw
from .filters import BrokenViewError, Filters
from .navigation import DASHBOARDS

_FLOWS = (NeedflowPlantuml, NeedflowGraphiz)
# How many rows a view shows where its author sets no limit. A link leads to the rest.
_ROWS = 50
_ROWS_OF_TABLE = 200
_ROWS_OF_LIST_WITH_TILE = 10
_STANDINGS = ("current", "superseded", "expired", "resolved", "deprecated", "any")


class Views:
    """The views of one build."""

    def __init__(self, app: Sphinx, renderer: Renderer, filters: Filters) -> None:
        self._app = app
        self._renderer = renderer
        self._filters = filters
        self._newest = {id(entry): at for at, entry in enumerate(renderer.snapshot.entries)}
        #: The full list of each view that shows only a part of it.
        self.overflow: list[Listing] = []
        #: The pages that draw a graph.
        self.with_graphs: set[str] = set()
        #: By a class that each table is given, its entries that share their ID with another.
        self.shared_ids_in_tables: dict[str, list[Entry]] = {}

    def prepare(self, doctree: nodes.document, page: str) -> None:
        """Replace the views that the site draws, and ready the others for Sphinx-Needs."""
        self._add_summaries(doctree, page)
        for number, view in enumerate(list(doctree.findall(_has_filter)), 1):
            assert isinstance(view, nodes.Element)
            lists = self._filters.fill_in(view)
            if not isinstance(view, (Needlist, Needtable, *_FLOWS)):
                continue
            try:
                self._prepare_view(view, page, number, lists)
            except BrokenViewError as error:
                place = f"{self._source(view, page)}:{view['lineno']}"
                html = self._renderer.render("broken_view", page, place=place, message=str(error))
                view.replace_self(nodes.container("", raw(html)))

    def _source(self, view: nodes.Element, page: str) -> str:
        path = Path(view.source or self._app.env.doc2path(page))
        if path.is_relative_to(self._app.srcdir):
            return path.relative_to(self._app.srcdir).as_posix()
        return path.name

    def _prepare_view(
        self, view: nodes.Element, page: str, number: int, lists: tuple[str, ...]
    ) -> None:
        snapshot = self._renderer.snapshot
        found = None if isinstance(view, Needtable) else self._filters.whole_list(view)
        if found is None:
            selected = self._filters.select(view)
            if isinstance(view, Needtable):
                selected.sort(key=lambda each: str(each.need.get(view["sort"]) or "").lower())
            found = [each.entry for each in selected if each.entry]
            if len(found) < len(selected) and not isinstance(view, _FLOWS):
                return  # Only Sphinx-Needs knows how to show parts of needs, and external ones.
        if isinstance(view, _FLOWS):
            found = flows.around_root(view, found, snapshot)
        if not found:
            text = view["filter_warning"] or "No memory matches."
            view.replace_self(nodes.paragraph("", text, classes=["needs_filter_warning"]))
            return
        name = self._renderer.addresses.page("view", f"{page.replace('/', '.')}-{number}")
        listing = Listing(name, _heading(view), self._ordered(view, found, lists), lists=lists)
        if isinstance(view, Needtable):
            self._prepare_table(view, listing, page)
        elif isinstance(view, Needlist):
            self._replace_list(view, listing, page)
        else:
            self.with_graphs.add(page)
            view.replace_self(flows.figure(view, self._in_full(listing), self._renderer, page))

    def _ordered(
        self, view: nodes.Element, entries: list[Entry], lists: Sequence[str]
    ) -> list[Entry]:
        if isinstance(view, Needtable):
            return entries[::-1] if _is_sorted_by_age(view) else entries
        if view["sort_by"]:
            return entries
        order = self._newest
        if len(lists) == 1:
            pressing = self._renderer.snapshot.lists[lists[0]]
            order = {id(entry): at for at, entry in enumerate(pressing)}
        return sorted(entries, key=lambda entry: order.get(id(entry), len(order)))

    def _in_full(self, listing: Listing) -> Listing:
        """Make sure that a listing has a page, and return it with that page's name."""
        renderer = self._renderer
        for kind in listing.lists:
            if listing.entries == renderer.snapshot.lists[kind]:
                return listing._replace(page=renderer.addresses.page("attention", kind))
        self.overflow.append(listing)
        return listing

    def _replace_list(self, view: nodes.Element, listing: Listing, page: str) -> None:
        limit = view["max_items"]
        if limit is None:
            limit = _ROWS_OF_LIST_WITH_TILE if listing.lists else _ROWS
        limit = limit or len(listing.entries)
        if len(listing.entries) > limit:
            listing = self._in_full(listing)
        html = self._renderer.render(
            "list", page, listing=listing, limit=limit, shows_tags=view["show_tags"]
        )
        view.replace_self(nodes.container("", raw(html)))

    def _prepare_table(self, view: nodes.Element, listing: Listing, page: str) -> None:
        snapshot = self._renderer.snapshot
        name = f"memory_table_{len(self.shared_ids_in_tables)}"
        view["classes"] = [*view["classes"], name]
        if _is_sorted_by_age(view):
            view["classes"].append(tables.NEWEST_FIRST)
        limit = _ROWS_OF_TABLE if view["max_items"] is None else view["max_items"]
        shown = listing.entries[: limit or None]
        is_cut = len(shown) < len(listing.entries)
        self.shared_ids_in_tables[name] = [e for e in shown if snapshot.is_shared(e.memory.id)]
        if is_cut or self.shared_ids_in_tables[name]:
            view["filter"] = self._filters.selecting(name, shown)
            view.attributes.update(status=[], tags=[], types=[], max_items=0)
            view.attributes.update(filter_code=None, filter_func=None)
        if is_cut:
            self.overflow.append(listing)
            html = self._renderer.render("rest", page, listing=listing, limit=len(shown))
            view.parent.insert(view.parent.index(view) + 1, raw(html))

    def _add_summaries(self, doctree: nodes.document, page: str) -> None:
        has_attention = False
        for container in list(doctree.findall(nodes.container)):
            if "memory-attention" in container["classes"]:
                has_attention = True
                container[:] = [raw(self._renderer.render("attention", page))]
            elif "memory-overview" in container["classes"]:
                container[:] = [raw(self._overview(page))]
        # Dashboards that a team edited before there was such a summary get it too.
        if page == DASHBOARDS and not has_attention and (top := doctree.next_node(nodes.section)):
            top.insert(1, raw(self._renderer.render("attention", page)))

    def _overview(self, page: str) -> str:
        # An empty type and a standing of "any" are what the front page's filters take for all.
        counts = Counter(
            (type, standing)
            for entry in self._renderer.snapshot.entries
            for type in (entry.memory.type, "")
            for standing in (*entry.standings, "any")
        )
        standings = [standing for standing in _STANDINGS if counts["", standing]]
        return self._renderer.render("overview", page, counts=counts, standings=standings)


def _has_filter(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Element) and "filter" in node.attributes


def _is_sorted_by_age(table: nodes.Element) -> bool:
    return table["sort"] in ("created_at", "updated_at")


def _heading(view: nodes.Element) -> str:
    section = view.parent
    while section and not isinstance(section, nodes.section):
        section = section.parent
    return section[0].astext() if section else "Memories"

"""Sphinx-Needs' tables and lists, with the build's date in their filters and their text decoded."""

from collections import Counter
from html import escape

from docutils import nodes
from sphinx_needs.directives.needlist import Needlist
from sphinx_needs.directives.needtable import NeedtableRow
from sphinx_needs.nodes import Need

from .cards import link, raw
from .catalog import Catalog, Memory, field_text


def prepare(doctree: nodes.document, catalog: Catalog, page: str) -> bool:
    """Ready a page's views for Sphinx-Needs, and return whether it has any."""
    views = list(doctree.findall(_is_view))
    for view in views:
        assert isinstance(view, nodes.Element)
        if view.get("filter"):
            view["filter"] = view["filter"].replace("{today}", catalog.today)
        if isinstance(view, Needlist):
            # The list that Sphinx-Needs makes carries no mark by which to find it.
            wrapper = nodes.container(classes=["memory-list"])
            view.parent.replace(view, wrapper)
            wrapper += view
        elif "memory-overview" in view.get("classes", ()):
            view[:] = [raw(_overview(catalog, page))]
    return bool(views)


def finish(doctree: nodes.document, catalog: Catalog, page: str) -> None:
    """Decode what Sphinx-Needs has put into the tables and lists, and make titles links."""
    for row in list(doctree.findall(NeedtableRow)):
        if memory := catalog.memories.get(row["html_attributes"]["data-need-id"]):
            for cell in row.findall(nodes.entry):
                _decode_cell(cell, memory, catalog, page)
    for wrapper in list(doctree.findall(nodes.container)):
        if "memory-list" in wrapper["classes"]:
            for line in list(wrapper.findall(nodes.line)):
                _decode_line(line, catalog, page)
    for notice in list(doctree.findall(nodes.paragraph)):
        if "needs_max_items_notice" in notice["classes"]:
            # Its advice is for the page's author, and the reader has the search.
            shown = notice.astext().partition(" needs")[0]
            notice[:] = [nodes.Text(f"{shown}. The search on the front page finds the rest.")]


def _is_view(node: nodes.Node) -> bool:
    if isinstance(node, nodes.container):
        # By now, a needextract has become the containers of what it copied.
        return bool({"memory-overview", "need_container"} & set(node["classes"]))
    return type(node).__module__.startswith("sphinx_needs.") and not isinstance(node, Need)


def _decode_cell(cell: nodes.entry, memory: Memory, catalog: Catalog, page: str) -> None:
    name = cell["classes"][0].removeprefix("needs_")
    if name == "title":
        cell[:] = [nodes.paragraph("", "", raw(link(memory, catalog, page)))]
    elif name == "content":
        cell[:] = [raw(f'<div class="memory-text">{escape(memory.body)}</div>')]
    elif name in memory.fields and not cell.next_node(nodes.reference):
        cell[:] = [nodes.paragraph("", field_text(name, catalog.needs[memory.id][name]))]


def _decode_line(line: nodes.line, catalog: Catalog, page: str) -> None:
    memory_id, _, text = line.astext().partition(": ")
    if memory := catalog.memories.get(memory_id):
        rest = text.removeprefix(catalog.needs[memory_id]["title"])
        line[:] = [raw(link(memory, catalog, page)), nodes.Text(rest)]


def _overview(catalog: Catalog, page: str) -> str:
    memories = catalog.memories.values()
    if not memories:
        return '<p class="needs_filter_warning">There are no memories yet.</p>'
    # An empty type or a status of "any" is what the front page's filters take for all.
    counts = Counter(
        (type, status) for m in memories for type in (m.type, "") for status in (m.status, "any")
    )
    statuses = sorted({m.status for m in memories} - {""}, key=lambda s: (s == "deprecated", s))

    def cell(type: str, status: str) -> str:
        url = escape(catalog.search_url(page, type=type, status=status))
        count = counts[type, status]
        return f'<td><a href="{url}">{count:,}</a></td>' if count else "<td></td>"

    def row(type: str, label: str) -> str:
        dot = type and f' class="memory-link" style="--type: {catalog.colour(type)}"'
        cells = "".join(cell(type, status) for status in (*statuses, "any"))
        return f'<tr><th scope="row"><span{dot}>{escape(label)}</span></th>{cells}</tr>'

    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in ("Type", *statuses, "All"))
    rows = (row(type, label) for type, label in catalog.type_labels.items() if counts[type, "any"])
    return (
        f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
        f"<tfoot>{row('', 'All')}</tfoot></table>"
    )

"""``needflow`` drawn by the browser, so that it needs neither Graphviz nor PlantUML."""

import json
from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_needs.config import NeedsSphinxConfig
from sphinx_needs.data import SphinxNeedsData
from sphinx_needs.directives.needflow import NeedflowGraphiz, NeedflowPlantuml
from sphinx_needs.directives.needflow._model import build_graph, resolve_link_types
from sphinx_needs.directives.utils import no_needs_found_paragraph

from .cards import raw
from .catalog import Catalog, Memory


def graph_node(memory: Memory, catalog: Catalog, page: str) -> dict[str, Any]:
    """Return a memory in the form that ``graph.js`` takes, as yet without links."""
    return {
        "id": memory.id,
        "title": memory.title,
        "status": memory.status,
        "colour": catalog.colour(memory.type),
        "url": catalog.url(memory, page),
        "links": [],
    }


def replace_flows(doctree: nodes.document, app: Sphinx, catalog: Catalog, page: str) -> bool:
    """Put the data of a graph in the place of each flow, and return whether there is any."""
    has_graph = False
    flows: list[nodes.Element] = [*doctree.findall(NeedflowPlantuml)]
    flows += doctree.findall(NeedflowGraphiz)
    for flow in flows:
        if not (drawn := _selected(flow, app, catalog, page)):
            flow.replace_self(no_needs_found_paragraph(flow.get("filter_warning")))
            continue
        has_graph = True
        data = escape(json.dumps(drawn, ensure_ascii=False))
        figure = nodes.container("", raw(f'<div class="memory-graph" data-flow="{data}"></div>'))
        # The other engine has made a figure with a caption already.
        if isinstance(flow, NeedflowPlantuml) and flow["caption"]:
            figure += nodes.paragraph("", flow["caption"], classes=["memory-caption"])
        flow.replace_self(figure)
    return has_graph


def _selected(flow: Any, app: Sphinx, catalog: Catalog, page: str) -> list[dict[str, Any]]:
    schema, config = SphinxNeedsData(app.env).get_schema(), NeedsSphinxConfig(app.config)
    link_types = resolve_link_types(flow.attributes, schema=schema, config=config, location=flow)
    graph = build_graph(app, flow.attributes, link_types, location=flow, variant_location=flow)
    memories = filter(None, map(catalog.memories.get, graph.nodes))
    newest_first = sorted(memories, key=lambda m: m.fields.get("created_at", ""), reverse=True)
    drawn = {memory.id: graph_node(memory, catalog, page) for memory in newest_first}
    for edge in graph.edges:
        if edge.source_id in drawn and edge.target_id in drawn:
            drawn[edge.source_id]["links"].append([edge.link_type.display.outgoing, edge.target_id])
    return list(drawn.values())

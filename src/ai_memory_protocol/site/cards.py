"""A memory as a card on the page of its file."""

import re
from collections.abc import Iterator
from html import escape

from docutils import nodes
from sphinx.environment import BuildEnvironment
from sphinx_needs.functions.functions import find_and_replace_node_content
from sphinx_needs.nodes import Need

from . import markdown
from .catalog import Catalog, Memory


def raw(html: str) -> nodes.raw:
    """Return a node for HTML in which all of a memory's text is escaped."""
    return nodes.raw("", html, format="html")


def link(memory: Memory, catalog: Catalog, page: str) -> str:
    """Return a link to a memory: its title, after a dot in the colour of its type."""
    classes = "memory-link" + " is-deprecated" * (memory.status == "deprecated")
    return (
        f'<a class="{classes}" style="--type: {catalog.colour(memory.type)}" '
        f'href="{escape(catalog.url(memory, page))}" title="{escape(memory.id)}">'
        f"{escape(memory.title)}</a>"
    )


def mentioned(memory: Memory, catalog: Catalog) -> Iterator[Memory]:
    """Yield the other memories that a card shows something of."""
    ids = (target for targets in memory.links.values() for target in targets)
    yield from filter(None, map(catalog.memories.get, ids))
    if memory.type == "note":
        names = (found[1] for found in markdown.WIKI_LINK.finditer(memory.body))
        yield from filter(None, map(catalog.named, names))


def replace_needs(
    doctree: nodes.document, env: BuildEnvironment, catalog: Catalog, page: str
) -> None:
    """Put a card in the place of each memory."""
    for node in list(doctree.findall(Need)):
        memory = catalog.memories.get(node["refid"])
        if not memory or memory.docname != page:
            continue
        body = nodes.container(classes=["memory-body"])
        if memory.is_verbatim or (memory.type == "note" and not node.next_node(Need)):
            body += raw(_text(memory, catalog, page))
        else:
            body += find_and_replace_node_content(node, env, catalog.needs[memory.id]).children
        head, foot = raw(_head(memory, catalog, page)), raw(_foot(memory, catalog, page))
        node.parent.replace(node, nodes.container("", head, body, foot, ids=node["ids"]))


def _text(memory: Memory, catalog: Catalog, page: str) -> str:
    def locate(name: str) -> str:
        target = catalog.named(name)
        return catalog.url(target, page) if target else ""

    if memory.type == "note":
        return f'<div class="memory-markdown">{markdown.render(memory.body, locate)}</div>'
    # Indentation and fences mean code, whose columns must line up.
    classes = "memory-text" + " is-code" * bool(re.search(r"(?m)^(?:[ \t]+\S|```)", memory.body))
    return f'<div class="{classes}">{escape(memory.body)}</div>'


def _head(memory: Memory, catalog: Catalog, page: str) -> str:
    label = catalog.type_labels.get(memory.type, memory.type)
    status = escape(memory.status)
    return (
        f'<article class="memory-card" style="--type: {catalog.colour(memory.type)}">'
        f'<div class="memory-meta"><span class="memory-type">{escape(label)}</span>'
        + (status and f'<span class="memory-status" data-status="{status}">{status}</span>')
        + f'<a class="memory-id" href="{escape(catalog.url(memory, page))}">{escape(memory.id)}</a>'
        f'</div><h2 class="memory-title">{escape(memory.title)}</h2>'
    )


def _foot(memory: Memory, catalog: Catalog, page: str) -> str:
    def target(memory_id: str) -> str:
        known = catalog.memories.get(memory_id)
        return link(known, catalog, page) if known else f"<span>{escape(memory_id)}</span>"

    links = "".join(
        f"<dt>{escape(catalog.link_labels[name])}</dt><dd>{''.join(map(target, ids))}</dd>"
        for name, ids in memory.links.items()
    )
    fields = "".join(
        f"<div><dt>{escape(name.removesuffix('_at').replace('_', ' '))}</dt> "
        f"<dd>{_value(text)}</dd></div>"
        for name, text in memory.fields.items()
        if (name, text) != ("scope", "global")
    )
    tags = "".join(
        f'<a class="memory-tag" href="{escape(catalog.search_url(page, tag=tag.lower()))}">'
        f"{escape(tag)}</a>"
        for tag in memory.tags
    )
    if links:
        url = escape(catalog.search_url(page, q=memory.id))
        tags += f'<a class="memory-in-graph" href="{url}">Show in graph</a>'
    return (
        (links and f'<dl class="memory-links">{links}</dl>')
        + (fields and f'<dl class="memory-fields">{fields}</dl>')
        + f'<div class="memory-tags">{tags}</div></article>'
    )


def _value(text: str) -> str:
    if re.fullmatch(r"https?://\S+", text):
        return f'<a href="{escape(text)}" rel="noreferrer">{escape(text)}</a>'
    return escape(text)

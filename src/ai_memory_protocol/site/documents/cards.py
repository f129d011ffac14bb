"""Memories in the workspace's own pages, and the bodies that only Sphinx can render."""

import re
from html import escape, unescape
from urllib.parse import unquote, urljoin, urlsplit

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_needs.api import get_needs_view

from ...model import ids
from ...model.memory import Memory
from ...store import verbatim
from ..knowledge.code import Identity, identity
from ..knowledge.entry import Entry
from ..needs_internals import Need, NeedItem, find_and_replace_node_content
from ..pages.renderer import Renderer


def raw(html: str) -> nodes.raw:
    """Return a node for HTML in which all of a memory's text is escaped."""
    return nodes.raw("", html, format="html")


def has_markup(need: NeedItem) -> bool:
    """Whether a body is RST that a person wrote, as opposed to plain text or a note's Markdown."""
    content = need["content"]
    if need["type"] == "note" or verbatim.decode_body(content) != content:
        return False
    return verbatim.encode_body(content) != content


class Cards:
    """Puts a card in the place of each entry, and keeps the HTML of bodies with markup."""

    def __init__(self, app: Sphinx, renderer: Renderer) -> None:
        self._app = app
        self._renderer = renderer
        self._pending: list[Memory] = []
        #: For each entry, with the addresses in it written for the memory's own page.
        self.markup: dict[Identity, str] = {}

    def replace(self, doctree: nodes.document, page: str, *, is_shown: bool) -> None:
        """Replace a document's entries. One that is not shown keeps only the bodies to render."""
        needs = get_needs_view(self._app)
        self._pending = []
        for node in list(doctree.findall(Need)):
            need = needs.get(node["refid"])
            if not need or need["docname"] != page or not (entry := self._entry_of(need)):
                continue
            body: list[nodes.Node]
            is_nested = (
                isinstance(node.parent, nodes.Element) and "memory-entry" in node.parent["classes"]
            )
            if has_markup(need) or node.next_node(Need):
                content = find_and_replace_node_content(node, self._app.env, need).children
                marker = raw(_marker(len(self._pending)))
                body = [marker, *content, marker.deepcopy()]
                self._pending.append(entry.memory)
            elif need["hide"] or not (is_shown or is_nested):
                node.parent.remove(node)
                continue
            else:
                body = [raw(self._renderer.body(entry, self._renderer.links(page)))]
            html = self._renderer.render("card", page, entry=entry)
            head, _, foot = html.partition("<!--body-->")
            card = nodes.container("", raw(head), *body, raw(foot), classes=["memory-entry"])
            card["ids"] = node["ids"]
            node.parent.replace(node, card)

    def _entry_of(self, need: NeedItem) -> Entry | None:
        same = self._renderer.snapshot.by_key.get(ids.key(need["id"]), [])
        place = f"{need['docname']}.rst:{need['lineno']}"
        in_that_place = [entry for entry in same if entry.memory.place == place]
        return next(iter(in_that_place or same), None)

    def collect(self, html: str, page: str) -> None:
        """Take the bodies out of the HTML of the document that was last given to ``replace``."""
        for number, memory in enumerate(self._pending):
            pieces = html.split(_marker(number))
            if len(pieces) == 3:
                self.markup[identity(memory)] = self._moved(pieces[1], page, memory.id)
        self._pending = []

    def _moved(self, html: str, page: str, memory_id: str) -> str:
        addresses = self._renderer.addresses
        top = self._renderer.links(addresses.memory(memory_id)).top

        def move(found: re.Match[str]) -> str:
            url = unescape(found[2])
            is_absolute = re.match(r"/|[A-Za-z][\w+.-]*:", url)
            if is_absolute or (url.startswith("#") and f'id="{found[2][1:]}"' in html):
                return found[0]
            return f'{found[1]}"{escape(top + urljoin(addresses.uri_of(page), url))}"'

        return re.sub(r'(<(?:a|img|object)\b[^<>]*? (?:href|src|data)=)"([^"]*)"', move, html)


def point_to_memory_pages(doctree: nodes.document, renderer: Renderer, page: str) -> None:
    """Send the references that Sphinx-Needs has made to the memories' own pages."""
    to = renderer.links(page)
    for reference in doctree.findall(nodes.reference):
        url = reference.get("refuri", "")
        if ":" in url.partition("#")[0]:
            continue
        name = reference.get("refid") or unquote(urlsplit(url).fragment)
        # A part of a memory is ID.part.
        memory_id = name.partition(".")[0]
        entry = renderer.snapshot.find(memory_id)
        if entry and entry.memory.id == memory_id:
            reference.attributes.pop("refid", None)
            reference["refuri"] = to.memory(memory_id)
            reference["internal"] = True
            # The :need: role prints a memory's title, with emphasis. Tables mark their own rows.
            if not entry.is_current and reference.next_node(nodes.emphasis):
                reference.append(nodes.Text(f" ({entry.standing})"))


def _marker(number: int) -> str:
    return f"<!--memory body {number}-->"

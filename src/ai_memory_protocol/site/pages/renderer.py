"""Filling in the templates. All text is escaped unless it is marked as HTML here."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...model.memory import with_layer_links
from ..knowledge import attention
from ..knowledge.snapshot import Entry, Snapshot
from . import colours, details, markdown, prose
from .addresses import Addresses, Links

_SUMMARY_LENGTH = 240


class Renderer:
    """Makes the HTML of memories, for any page of one build."""

    def __init__(
        self,
        snapshot: Snapshot,
        addresses: Addresses,
        *,
        types: Sequence[Mapping[str, Any]],
        link_labels: Mapping[str, tuple[str, str]],
    ) -> None:
        """``types`` is ``needs_types``. Each link type has an outgoing and an incoming label."""
        self.snapshot = snapshot
        self.addresses = addresses
        self.type_labels: dict[str, str] = {kind["directive"]: kind["title"] for kind in types}
        self._colours = colours.of_types(types)
        self._link_labels = link_labels
        self._templates = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=StrictUndefined,
        )
        self._templates.globals |= {
            "site": self,
            "snapshot": snapshot,
            "details": details,
            "concern_titles": attention.KINDS,
        }
        self._templates.filters |= {
            "linked": lambda text: Markup(prose.linked(text)),
            "number": "{:,}".format,
        }

    def links(self, page: str) -> Links:
        """Return the addresses of other pages, as written on this one."""
        return Links(self.addresses, page)

    def render(self, template: str, page: str, **values: object) -> str:
        """Return a template's HTML for a page."""
        return self._templates.get_template(f"{template}.html").render(values, to=self.links(page))

    def colour(self, type: str) -> str:
        """Return a type's colour, as ``#rgb`` or ``#rrggbb``."""
        return self._colours.get(type, colours.NEUTRAL)

    def link_label(self, kind: str, *, incoming: bool = False) -> str:
        """Return the words for a link, as read from its source or from its target."""
        outgoing, back = self._link_labels.get(kind, (kind, f"{kind} (from)"))
        return back if incoming else outgoing

    def links_of(self, entry: Entry) -> list[tuple[str, Sequence[str]]]:
        """Return a memory's links in both directions, as a label and IDs."""
        memory = with_layer_links(entry.memory)
        outgoing = [(self.link_label(kind), to) for kind, to in memory.links.items()]
        incoming = [
            (self.link_label(kind, incoming=True), to) for kind, to in memory.backlinks.items()
        ]
        return [(label, to) for label, to in (*outgoing, *incoming) if to]

    def body(self, entry: Entry, to: Links) -> Markup:
        """Return the HTML of a body that is not RST markup."""

        def locate(name: str) -> str:
            return to.memory(entry.link_targets[name]) if name in entry.link_targets else ""

        if entry.memory.type == "note":
            html = markdown.render(entry.body, locate)
            return Markup(f'<div class="memory-markdown">{html}</div>')
        return Markup(f'<div class="memory-text">{prose.render(entry.body)}</div>')

    def summary(self, entry: Entry) -> str:
        """Return the start of a body, as one line."""
        text = plain_text(entry, most=2 * _SUMMARY_LENGTH)
        return text if len(text) <= _SUMMARY_LENGTH else f"{text[:_SUMMARY_LENGTH]}…"

    def edit_url(self, entry: Entry) -> str:
        """Return the address at which the repository's host edits an entry, if it is known."""
        remote = self.snapshot.workspace_remote
        if not remote:
            return ""
        path = os.path.relpath(os.path.join(self.snapshot.root, entry.memory.file), remote.top)
        return remote.edit(path.replace(os.sep, "/"), entry.memory.line)


def plain_text(entry: Entry, *, most: int) -> str:
    """Return so many characters of a body on one line, without the marks of Markdown."""
    text = entry.body[:most]
    if entry.memory.type == "note":
        text = markdown.without_marks(text)
    return " ".join(text.split())

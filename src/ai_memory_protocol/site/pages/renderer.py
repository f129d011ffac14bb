"""Filling in the templates. All text is escaped unless it is marked as HTML here."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...model.memory import with_layer_links
from ...model.visible import visible
from ..knowledge.entry import Entry
from ..knowledge.snapshot import LISTS, Snapshot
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
        cache_folder: Path,
    ) -> None:
        """``types`` is ``needs_types``. Each link type has an outgoing and an incoming label."""
        self.snapshot = snapshot
        self.addresses = addresses
        self.type_labels: dict[str, str] = {kind["directive"]: kind["title"] for kind in types}
        self._colours = colours.of_types(types)
        self._link_labels = link_labels
        self._templates = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            bytecode_cache=FileSystemBytecodeCache(str(cache_folder)),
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
            "list_titles": LISTS,
        }
        self._templates.filters |= {
            "linked": lambda text: Markup(prose.linked(text)),
            "number": "{:,}".format,
        }

    @property
    def settings(self) -> object:
        """What the HTML of every memory depends on."""
        return self.type_labels, self._colours, self._link_labels

    def links(self, page: str) -> Links:
        """Return the addresses of other pages, as written on this one."""
        return Links(self.addresses, page)

    def render(self, template: str, page: str, **values: object) -> str:
        """Return a template's HTML for a page, with invisible characters spelt out."""
        html = self._templates.get_template(f"{template}.html").render(values, to=self.links(page))
        return visible(html)

    def row(self, entry: Entry, to: Links, lists: tuple[str, ...]) -> str:
        """Return a memory's row in a long list."""
        parts: Any = self._templates.get_template("parts.html").module
        return str(parts.row(entry, to, lists, summary=True))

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
        if entry.memory.type == "note":
            html = markdown.render(entry.body, partial(self._locate, entry, to))
            return Markup(f'<div class="memory-markdown">{html}</div>')
        return Markup(f'<div class="memory-text">{prose.render(entry.body)}</div>')

    def note_property(self, entry: Entry, value: object, to: Links) -> Markup:
        """Return the HTML of a value in a note's front matter."""
        text = details.property_text(value)
        return Markup(markdown.render_links(text, partial(self._locate, entry, to)))

    def _locate(self, note: Entry, to: Links, link: str) -> str:
        """Return the address for a link in a note, down to the heading; nothing if it is dead."""
        target: Entry | None = note
        if not link.startswith("#"):
            target = self.snapshot.find(note.link_targets.get(link, ""))
        if not target:
            return ""
        anchor = markdown.anchor_named_by(link, target.body) if target.memory.type == "note" else ""
        return f"{to.memory(target.memory.id)}#{anchor}" if anchor else to.entry(target)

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

"""The build's memories as a reader should see them."""

import os
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from sphinx.application import Sphinx
from sphinx_needs.data import SphinxNeedsData

from ..model import citation
from ..store import verbatim
from . import colours

# These hold data for the memory commands, in forms that mean nothing to a reader.
_PACKED = ("front_matter", "bank_row", "note_path", "edit_stamp")


class Memory(NamedTuple):
    """One memory, with all its text decoded."""

    id: str
    type: str
    title: str
    status: str
    tags: list[str]
    body: str
    #: Whether the body is plain text, as opposed to RST.
    is_verbatim: bool
    #: The fields that have a value.
    fields: dict[str, str]
    #: IDs by link type, and under ``type_back`` those that link here.
    links: dict[str, list[str]]
    docname: str


class Catalog:
    """Every memory that has a place on the site, and the words and colours to show it with."""

    def __init__(self, app: Sphinx) -> None:
        data = SphinxNeedsData(app.env)
        schema = data.get_schema()
        self._app = app
        self._fields = [f.name for f in schema.iter_extra_fields() if f.name not in _PACKED]
        self.today = _today()
        self.needs = data.get_needs_view()
        self.type_labels = {k["directive"]: k["title"] for k in app.config.needs_types}
        self._colours = colours.of_types(app.config.needs_types)
        self.link_labels: dict[str, str] = {}
        for link in schema.iter_link_fields():
            self.link_labels[link.name] = link.display.outgoing
            self.link_labels[f"{link.name}_back"] = link.display.incoming
        self.memories = {
            need["id"]: self._memory(need)
            for _, need in sorted(self.needs.items())
            if need["docname"] and not need["hide"] and not need["is_external"]
        }

    def colour(self, type: str) -> str:
        """Return a type's colour, as ``#rgb`` or ``#rrggbb``."""
        return self._colours.get(type, colours.NEUTRAL)

    def url(self, memory: Memory, page: str) -> str:
        """Return the address of a memory's card, relative to a page."""
        return f"{self._app.builder.get_relative_uri(page, memory.docname)}#{quote(memory.id)}"

    def search_url(self, page: str, **filters: str) -> str:
        """Return the address of the front page with some filters set, relative to a page."""
        front = self._app.builder.get_relative_uri(page, self._app.config.root_doc)
        return f"{front}?{urlencode(filters, errors='replace')}"

    def named(self, name: str) -> Memory | None:
        """Return the memory that has this ID, permalink or title, in any letter case."""
        return self._by_name.get(name.strip().casefold())

    @cached_property
    def _by_name(self) -> dict[str, Memory]:
        memories = self.memories.values()
        return {
            **{m.title.casefold(): m for m in memories},
            **{m.fields["permalink"].casefold(): m for m in memories if "permalink" in m.fields},
            **{m.id.casefold(): m for m in memories},
        }

    def _memory(self, need: Any) -> Memory:
        text = verbatim.decode_body(need["content"])
        return Memory(
            need["id"],
            need["type"],
            _decoded(need["title"]),
            need["status"] or "",
            [_decoded(tag) for tag in need["tags"]],
            text,
            text != need["content"],
            {name: shown for name in self._fields if (shown := field_text(name, need[name]))},
            {name: list(ids) for name in self.link_labels if (ids := need[name])},
            need["docname"],
        )


def field_text(name: str, value: object) -> str:
    """Return a field's value as text, which is empty if there is none."""
    if isinstance(value, list):
        return ", ".join(map(str, value))
    text = "" if value is None else _decoded(str(value))
    return ", ".join(cited.label for cited in citation.unpack(text)) if name == "cites" else text


def _decoded(raw: str) -> str:
    return verbatim.decode_value(verbatim.unwrap_value(raw))


def _today() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    return (datetime.fromtimestamp(int(epoch), UTC).date() if epoch else date.today()).isoformat()

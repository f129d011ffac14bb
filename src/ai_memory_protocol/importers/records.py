"""Memories as JSON records, one a line."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..model import quotes, values
from ..model.draft import Draft
from ..model.errors import InvalidInputError
from ..model.schema import Schema
from ..model.visible import without_hidden
from ..textfile import TextFile

_OWN = ("id", "type", "title", "status", "tags", "content", "body")
# What --format json and needs.json work out from the rest, and so what an import passes over.
_COMPUTED = frozenset(
    "docname lineno via drifted drift passage weak score explain stale type_name sections "
    "section_name external_css doctype notices contradicted edit_stamp origin".split()
)


class Incoming(NamedTuple):
    """A record to import, and the words that point a reader to it."""

    where: str
    record: Mapping[str, Any]
    had_invisible_text: bool = False


def incoming(where: str, record: object) -> Incoming:
    """Return a record to import. Refuse anything but a JSON object.

    One with an ID is a copy and stays exact, for ``check`` to examine. Any other loses its
    invisible text.
    """
    if not isinstance(record, Mapping):
        raise InvalidInputError(f"{where} is not a JSON object. Give one memory a line.")
    if record.get("id"):
        return Incoming(where, record, had_invisible_text=False)
    visible = {name: _visible(value) for name, value in record.items()}
    return Incoming(where, visible, had_invisible_text=visible != record)


def _visible(value: object) -> object:
    if isinstance(value, list):
        return [item if isinstance(item, list) else _visible(item) for item in value]
    return without_hidden(value) if isinstance(value, str) else value


def read_lines(name: str, file: TextFile) -> Iterator[Incoming]:
    """Yield the records of a JSON Lines file."""
    for number, line in enumerate(file.text.split(file.newline[-1]), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "it is nested too deeply")
                raise InvalidInputError(
                    f"{name}:{number} is not valid JSON ({cause}). Give one memory a line."
                ) from None
            yield incoming(f"{name}:{number}", record)


def to_draft(record: Mapping[str, Any], schema: Schema) -> Draft:
    """Return what a record asks to have added."""
    fields, links = {}, {}
    for name, value in record.items():
        if name in schema.links:
            links[name] = _list(name, value)
        elif name == "quotes" and isinstance(value, list):
            fields[name] = quotes.pack(_text(name, quote) for quote in value)
        elif name in schema.fields:
            fields[name] = _text(name, value)
        elif value and not (name in _OWN or name in _COMPUTED or name.endswith("_back")):
            fields[name] = _text(name, value)  # Refused later, with the names that are known.
    memory_id, kind, title, status = (
        _text(name, record.get(name)) for name in ("id", "type", "title", "status")
    )
    by_prefix = (t.name for t in schema.types.values() if memory_id.upper().startswith(t.prefix))
    body = _text("content", record.get("content", record.get("body")))
    tags = _list("tags", record.get("tags"))
    return Draft(
        type=kind or next(by_prefix, ""),
        title=title,
        tags=tags,
        body=body,
        id=memory_id,
        status=status,
        fields=fields,
        links=links,
    )


def _text(name: str, value: object) -> str:
    if isinstance(value, list | dict):
        raise InvalidInputError(f"{name} is a list or an object. Give it as text.")
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def _list(name: str, value: object) -> tuple[str, ...]:
    return values.items(
        [_text(name, item) for item in (value if isinstance(value, list) else [value])]
    )

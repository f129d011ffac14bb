"""A memory's fields and changes, in a reader's words."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import citation, secrets
from ...model.memory import Memory
from ...model.schema import Schema
from ...operations.history import Event

# These hold data for the memory commands, in forms that mean nothing to a reader.
_PACKED = ("front_matter", "bank_row", "note_path", "edit_stamp", "named_paths", "layer_links")
_LONGEST_VALUE = 200


class Change(NamedTuple):
    """What one commit did to one field. The values are empty where they are not shown."""

    name: str
    before: str
    after: str


def fields(memory: Memory, schema: Schema) -> dict[str, str]:
    """Return the fields to list beside a memory, by name, without those that have a section."""
    left_out = [*_PACKED, "cites", "when"]
    if schema.version >= 3:
        left_out += ["quotes", "on_command", "on_code", "enforce"]
    return {
        name: value
        for name, value in memory.fields.items()
        if name not in left_out and (name, value) != ("scope", "global")
    }


def property_text(value: object) -> str:
    """Return a value of a note's front matter on one line."""
    if isinstance(value, list):
        return ", ".join(map(property_text, value))
    if isinstance(value, dict):
        return "; ".join(f"{key}: {property_text(item)}" for key, item in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)


def label(name: str) -> str:
    """Return a field's name as words."""
    return name.removesuffix("_at").replace("_", " ")


def text_of(name: str, value: str) -> str:
    """Return a field's value as a person would write it."""
    if name == "cites":
        return ", ".join(cited.label for cited in citation.unpack(value))
    return value


def changes(event: Event) -> Iterator[Change]:
    """Yield what an event changed. Earlier bodies and quotes stay out of the site."""
    if event.action != "changed":
        return
    for name, values in event.changes.items():
        if name in _PACKED:
            continue
        before, after = (text_of(name, value) for value in values)
        is_long = max(len(before), len(after)) > _LONGEST_VALUE
        is_private = name in ("body", "quotes") or secrets.find(f"{before}\n{after}")
        if before == after or is_long or is_private:
            before = after = ""
        yield Change(label(name), before, after)

"""JSON as this package writes it."""

import json

from .memory import Memory
from .visible import replace_hidden


def to_json(value: object, indent: int | None = 2, *, compact: bool = False) -> str:
    """Return JSON that is readable, exact, and safe on a terminal. Nothing in it is invisible."""
    separators = (",", ":") if compact else None
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    return replace_hidden(text, lambda run: json.dumps(run)[1:-1].replace("\x7f", "\\u007f"))


def to_json_line(memory: Memory) -> str:
    """Return a memory as one line of a JSON Lines export."""
    return to_json(memory.to_record(), indent=None) + "\n"

"""JSON as this package writes it."""

import json
import re

from .memory import Memory


def to_json(value: object, indent: int | None = 2) -> str:
    """Return JSON that is readable, exact, and safe on a terminal."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return re.sub(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda c: f"\\u{ord(c[0]):04x}", text)


def to_json_line(memory: Memory) -> str:
    """Return a memory as one line of a JSON Lines export."""
    return to_json(memory.to_record(), indent=None) + "\n"

"""Data for the site's scripts."""

import json
import re
from typing import Any

from ...model.visible import first_hidden, visible


def to_json(data: object) -> str:
    """Return data as JSON, with the invisible characters in its texts spelt out."""
    text = _dumps(data)
    # JSON writes a control character as an escape, which the browser would undo.
    if first_hidden(text) or re.search(r"\\[bfu]", text):
        return _dumps(_with_visible_text(data))
    return text


def assignment(name: str, json_text: str) -> str:
    """Return JSON as a script, since a page opened from a file may not fetch it."""
    # Browsers parse JSON much faster than the same values as source code.
    quoted = json_text.replace("\\", "\\\\").replace("'", "\\'")
    return f"window.{name} = JSON.parse('{quoted}');\n"


def _dumps(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _with_visible_text(data: Any) -> Any:
    if isinstance(data, str):
        return visible(data)
    if isinstance(data, list | tuple):
        return [_with_visible_text(item) for item in data]
    if isinstance(data, dict):
        return {key: _with_visible_text(value) for key, value in data.items()}
    return data

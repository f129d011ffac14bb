"""The data behind the front page's results and behind every graph."""

import json
from typing import Any

from ...model import ids
from ...model.schema import CONFIDENCES, DATE_FIELDS
from ..knowledge.code import CitedCode
from ..knowledge.snapshot import Entry
from . import details
from .renderer import Renderer, plain_text

# A result shows the passage that matched, if it is within so many characters of the start.
_TEXT_LENGTH = 3_000
# Nearly every memory has these, so a word in them would find nearly every memory.
_UNSEARCHED = ("confidence", "permalink", "verified_at", *DATE_FIELDS)
_COLUMNS = (
    *("id", "type", "title", "status", "standing", "marks", "tags", "text", "date", "url"),
    *("links", "successors", "paths", "fields", "confidence", "file", "line"),
)


def script(name: str, data: object) -> str:
    """Return data as a script, since a page opened from a file may not fetch JSON."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    # Browsers parse JSON much faster than the same values as source code.
    quoted = text.replace("\\", "\\\\").replace("'", "\\'")
    return f"window.{name} = JSON.parse('{quoted}');\n"


def data(renderer: Renderer) -> dict[str, Any]:
    """Return the types, and a row for each memory in the order of the snapshot."""
    entries = renderer.snapshot.entries
    used = dict.fromkeys(entry.memory.type for entry in entries)
    numbers = {id(entry): number for number, entry in enumerate(entries)}
    by_key = {key: numbers[id(same[0])] for key, same in renderer.snapshot.by_key.items()}
    files = {file: n for n, file in enumerate(sorted({entry.memory.file for entry in entries}))}
    return {
        "types": [
            {
                "name": name,
                "label": renderer.type_labels.get(name, name),
                "colour": renderer.colour(name),
            }
            for name in dict.fromkeys((*renderer.type_labels, *used))
            if name in used
        ],
        "columns": _COLUMNS,
        "rows": [_row(entry, renderer, by_key, files) for entry in entries],
    }


def _paths(code: CitedCode) -> tuple[str, str]:
    return code.cited.path, code.now.path


def _row(
    entry: Entry, renderer: Renderer, numbers: dict[str, int], files: dict[str, int]
) -> list[Any]:
    memory, addresses = entry.memory, renderer.addresses
    fields = details.fields(memory)
    confidence = memory.confidence if memory.confidence in CONFIDENCES else "medium"
    values = {
        "id": memory.id,
        "type": memory.type,
        "title": memory.title,
        "status": memory.status,
        "standing": entry.standing,
        "marks": entry.marks,
        "tags": [ids.key(tag) for tag in entry.tags],
        "text": plain_text(entry, most=_TEXT_LENGTH),
        "date": entry.date,
        "url": addresses.uri_of(addresses.memory(memory.id)),
        "links": [
            [renderer.link_label(kind), numbers[ids.key(target)]]
            for kind, targets in memory.links.items()
            for target in targets
            if ids.key(target) in numbers
        ],
        "successors": [numbers[ids.key(successor)] for successor in entry.successors],
        "paths": list(dict.fromkeys(path for code in entry.code for path in _paths(code))),
        "fields": "\n".join(value for name, value in fields.items() if name not in _UNSEARCHED),
        "confidence": CONFIDENCES.index(confidence),
        "file": files[memory.file],
        "line": memory.line,
    }
    return [values[column] for column in _COLUMNS]

"""The front page's search, filters and graph: their markup and their data."""

import json
from pathlib import Path
from typing import Any

from docutils import nodes

from .cards import raw
from .catalog import Catalog, Memory
from .flows import graph_node

# Nearly every memory has these, so a word in them would find nearly every memory.
_UNSEARCHED = ("confidence", "scope", "created_at", "updated_at", "review_after")


def insert(doctree: nodes.document) -> None:
    """Add the explorer below the page's opening text."""
    parent = doctree.next_node(nodes.section) or doctree
    later = (
        at for at, child in enumerate(parent) if isinstance(child, nodes.section | nodes.compound)
    )
    markup = Path(__file__).with_name("explorer.html").read_text(encoding="utf-8")
    parent.insert(next(later, len(parent)), raw(markup))


def script(catalog: Catalog, page: str) -> bytes:
    """Return the data as a script, since a page opened from a file may not fetch JSON."""
    used = {memory.type for memory in catalog.memories.values()}
    data = {
        "types": [
            {"name": name, "label": label, "colour": catalog.colour(name)}
            for name, label in catalog.type_labels.items()
            if name in used
        ],
        "memories": [_record(memory, catalog, page) for memory in catalog.memories.values()],
    }
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return f"window.memoryData = {text};\n".encode(errors="backslashreplace")


def _record(memory: Memory, catalog: Catalog, page: str) -> dict[str, Any]:
    fields = memory.fields
    return graph_node(memory, catalog, page) | {
        "type": memory.type,
        "tags": memory.tags,
        "body": memory.body,
        "date": fields.get("updated_at") or fields.get("created_at", ""),
        "expired": "" < fields.get("expires_at", "")[:10] <= catalog.today,
        "fields": " ".join(text for name, text in fields.items() if name not in _UNSEARCHED),
        "links": [
            [catalog.link_labels[name], target]
            for name, targets in memory.links.items()
            if not name.endswith("_back")
            for target in targets
            if target in catalog.memories
        ],
    }

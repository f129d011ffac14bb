"""The data behind the front page's results and behind every graph."""

from typing import Any

from ...model import ids
from ...model.schema import DATE_FIELDS, Schema, plural
from ..knowledge.entry import Entry
from . import details
from .renderer import Renderer, plain_text

# A result shows the passage that matched, if it is within so many characters of the start.
_TEXT_LENGTH = 3_000
# Nearly every memory has these, so a word in them would find nearly every memory.
_UNSEARCHED = ("confidence", "permalink", "verified_at", *DATE_FIELDS)


def data(renderer: Renderer) -> dict[str, Any]:
    """Return the types, and a row for each memory in the order of the snapshot."""
    entries = renderer.snapshot.entries
    used = dict.fromkeys(entry.memory.type for entry in entries)
    numbers = {id(entry): number for number, entry in enumerate(entries)}
    by_key = {key: numbers[id(same[0])] for key, same in renderer.snapshot.by_key.items()}
    former_ids = renderer.snapshot.by_former_id
    by_key |= {ids.key(former): numbers[id(entry)] for former, entry in former_ids.items()}
    rows = [_row(entry, renderer, by_key) for entry in entries]
    return {
        "types": [
            {
                "name": name,
                "label": renderer.type_labels.get(name, name),
                "colour": renderer.colour(name),
                "otherNames": _other_names(name, renderer.snapshot.schema),
            }
            for name in dict.fromkeys((*renderer.type_labels, *used))
            if name in used
        ],
        "columns": list(rows[0]) if rows else [],
        "rows": [list(row.values()) for row in rows],
    }


def _other_names(type: str, schema: Schema) -> list[str]:
    """Return the further words that an address may give for a type, as ``--type`` takes them."""
    if not (kind := schema.types.get(type)):
        return []
    return [word.lower() for word in (kind.label, plural(kind.label), kind.stem, plural(type))]


def _row(entry: Entry, renderer: Renderer, numbers: dict[str, int]) -> dict[str, Any]:
    memory, addresses = entry.memory, renderer.addresses
    fields = details.fields(memory, renderer.snapshot.schema)
    return {
        "id": memory.id,
        "type": memory.type,
        "title": entry.title,
        "status": entry.status.lower(),
        "standing": entry.standing,
        "standings": entry.standings,
        "marks": entry.marks,
        "tags": [ids.key(tag) for tag in entry.tags],
        "text": plain_text(entry, most=_TEXT_LENGTH),
        "date": entry.date,
        "when": memory.when,
        "url": addresses.uri_of_entry(entry),
        "latestSuccessors": [numbers[ids.key(latest)] for latest in entry.latest_successors],
        "links": [
            [renderer.link_label(kind), numbers[ids.key(target)]]
            for kind, targets in memory.links.items()
            for target in targets
            if ids.key(target) in numbers
        ],
        "successors": [numbers[ids.key(successor)] for successor in entry.successors],
        "fields": "\n".join(value for name, value in fields.items() if name not in _UNSEARCHED),
    }

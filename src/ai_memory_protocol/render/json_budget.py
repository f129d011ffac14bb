"""Fitting one JSON record into a number of tokens."""

import json
from collections.abc import Iterator
from typing import Any

from ..model.records import to_json
from . import budget as budgets

Record = dict[str, Any]
# Shorter than this, a text is a name or the gist of an entry, and whole entries go first.
_SHORTEST_CUT = 200
#: How readily a part is cut.
_FIRST, _LATER = 1, 0


def fit_json(record: Record, budget: int | None, remedy: str) -> str:
    """Return JSON that fits and stays valid. Its ``truncated`` key says what was cut."""
    budget = budgets.for_reply(budget)
    cut: dict[str, None] = {}
    while True:
        text = to_json(record, indent=None, compact=True)
        excess = len(text.encode("utf-8", "replace")) - budget * budgets.BYTES_PER_TOKEN
        if not budget or excess <= 0 or not (parts := list(_cuttable(record))):
            return text
        _, holder, key = max(parts, key=lambda part: part[0])
        value = holder[key]
        size = len(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
        kept = min(len(value) - 1, max(len(value) // 2, len(value) * (size - excess) // size))
        holder[key] = dict([*value.items()][:kept]) if isinstance(value, dict) else value[:kept]
        cut[key] = None
        record["truncated"] = f"Cut short: {', '.join(cut)}. {remedy}"


def _cuttable(record: Record) -> Iterator[tuple[tuple[int, int], Record, str]]:
    """Yield what can be shortened, with how readily: long texts first, then the longest lists."""
    for key, value in record.items():
        if isinstance(value, str) and key == "content" and len(value) > _SHORTEST_CUT:
            yield (_FIRST, len(value)), record, key
        elif key == "frontmatter" and value:
            size = len(str(value))
            yield (_FIRST if size > 10 * _SHORTEST_CUT else _LATER, size), record, key
        elif isinstance(value, dict):
            yield from _cuttable(value)
        elif isinstance(value, list):
            least_kept = 1 if key == "results" else 0
            if len(value) > least_kept:
                yield (_LATER, len(value)), record, key
            yield from (
                part for item in value if isinstance(item, dict) for part in _cuttable(item)
            )

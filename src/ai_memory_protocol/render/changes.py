"""History and diffs, as text, Markdown and JSON."""

import re
from collections.abc import Sequence
from typing import Any

from ..model import citation
from ..model.memory import Memory
from ..operations.diff import Diff
from ..operations.history import Changes, Event
from .text import one_line

_SHOWN = 100
_HEADINGS = {
    "added": "Added",
    "changed": "Changed",
    "deprecated": "Deprecated",
    "removed": "Removed",
    "touched": "Cited code changed",
}


def history_text(events: Sequence[Event]) -> str:
    """Return one heading for each commit, and below it each field that it changed."""
    lines = []
    for event in events:
        who = (
            f"{event.date[:10]} {event.commit[:8]} {event.author}"
            if event.commit
            else "uncommitted"
        )
        lines.append(f"{who}: {event.action}" + (f" ({event.subject})" if event.subject else ""))
        if event.action == "changed":
            lines += [f"  {change}" for change in _described(event.changes)]
    return "\n".join(map(one_line, lines))


def history_records(events: Sequence[Event]) -> list[dict[str, Any]]:
    """Return the events as JSON values."""
    return [event._asdict() | {"changes": _change_records(event.changes)} for event in events]


def diff_records(diff: Diff) -> dict[str, list[dict[str, Any]]]:
    """Return the diff as JSON values."""
    return {
        "added": [memory.to_record() for memory in diff.added],
        "changed": [m.to_record() | {"changes": _change_records(c)} for m, c in diff.changed],
        "deprecated": [memory.to_record() for memory in diff.deprecated],
        "removed": [memory.to_record() for memory in diff.removed],
        "touched": [m.to_record() | {"citations": labels} for m, labels in diff.touched],
    }


def diff_text(diff: Diff, markdown: bool) -> str:
    """Return the diff under one heading for each kind of change."""
    details: dict[str, list[tuple[Memory, list[str]]]] = {
        "added": [(memory, []) for memory in diff.added],
        "changed": [(memory, _described(changes)) for memory, changes in diff.changed],
        "deprecated": [
            (memory, [f"superseded by {new}" for new in memory.backlinks.get("supersedes", ())])
            for memory in diff.deprecated
        ],
        "removed": [(memory, []) for memory in diff.removed],
        "touched": diff.touched,
    }
    lines = ["## Memory changes"] if markdown else []
    for kind, entries in details.items():
        if entries:
            heading = f"{_HEADINGS[kind]} ({len(entries)})"
            lines += ["", f"### {heading}", ""] if markdown else [f"{heading}:"]
        for memory, notes in entries:
            if markdown:
                lines.append(f"- **{_escaped(memory.id)}** {_escaped(memory.title)}")
                lines += [f"  - {_escaped(note)}" for note in notes]
            else:
                lines += [f"  [{memory.id}] {memory.title}", *(f"    {note}" for note in notes)]
    return "\n".join(
        map(one_line, lines if any(details.values()) else [*lines, "No memory changed."])
    )


def _escaped(text: str) -> str:
    """Keep text from being read as Markdown, HTML or a mention."""
    return re.sub(r"[\\`*\[\]<>&|~#@$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def _change_records(changes: Changes) -> dict[str, dict[str, str]]:
    return {name: {"before": before, "after": after} for name, (before, after) in changes.items()}


def _described(changes: Changes) -> list[str]:
    lines = []
    for name, pair in changes.items():
        before, after = pair
        if name == "cites":
            before, after = (", ".join(c.label for c in citation.unpack(side)) for side in pair)
        # Show a long value from just before the first difference.
        same = next(
            (n for n, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), None
        )
        start = max(0, (min(len(before), len(after)) if same is None else same) - _SHOWN // 2)
        lines.append(f"{name}: {_excerpt(before, start)} → {_excerpt(after, start)}")
    return lines


def _excerpt(value: str, start: int) -> str:
    part = value[start : start + _SHOWN]
    return "…" * (start > 0) + part + "…" * (len(value) > start + _SHOWN) if value else "(none)"

"""History and diffs, as text, Markdown and JSON."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..model import citation, patterns
from ..model.memory import Memory, layer_links
from ..operations.diff import Diff, Verification
from ..operations.history import Changes, Event
from .formats import ended
from .text import indented, one_line

_SHOWN = 100
_BODY_SHOWN = 2_000
_PLACES_SHOWN = 10
#: The fields of a new memory that a reviewer should judge.
_FOR_REVIEW = ("when", "quotes", "on_command", "on_code", "enforce", "resolved_reason")
_SET_BY_VERIFY = ("cites", "named_paths", "verified_at", "review_after", "updated_at")


class _Note(NamedTuple):
    """A line about a memory, and the text or code that goes below it."""

    line: str
    block: str = ""
    language: str = ""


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
    """Return the diff as JSON values. A successor's record says what it newly supersedes."""
    extras: dict[str, dict[str, list[Any]]] = {}
    for old, new in diff.superseded:
        extras.setdefault(new.id, {}).setdefault("newly_supersedes", []).append(old.id)
    for memory, verifications in diff.verified:
        extras.setdefault(memory.id, {})["verified"] = [*map(_verification_record, verifications)]

    def record(memory: Memory) -> dict[str, Any]:
        standing = {"standing": ended(memory)} if ended(memory) else {}
        return memory.to_record() | standing | extras.get(memory.id, {})

    return {
        "added": [*map(record, diff.added)],
        "changed": [record(m) | {"changes": _change_records(c)} for m, c in diff.changed],
        "deprecated": [*map(record, diff.deprecated)],
        "removed": [memory.to_record() for memory in diff.removed],
        "touched": [m.to_record() | {"citations": labels} for m, labels in diff.touched],
        "broken": [m.to_record() | {"matches": places} for m, places in diff.broken],
        "relevant": [m.to_record() | {"citations": labels} for m, labels in diff.relevant],
    }


def _verification_record(verification: Verification) -> dict[str, str]:
    before, after, diff = verification
    return {
        "before": before.label if before else "",
        "after": after.label if after else "",
        "diff": diff,
    }


def diff_text(diff: Diff, markdown: bool) -> str:
    """Return the diff under one heading for each kind of change."""
    sections = {heading: entries for heading, entries in _sections(diff).items() if entries}
    lines = ["## Memory changes"] if markdown else []
    for title, entries in sections.items():
        heading = f"{title} ({len(entries)})"
        lines += ["", f"### {heading}", ""] if markdown else [f"{heading}:"]
        for memory, notes in entries:
            lines += _markdown_entry(memory, notes) if markdown else _text_entry(memory, notes)
    return "\n".join(map(one_line, lines if sections else [*lines, "No memory changed."]))


def _sections(diff: Diff) -> dict[str, list[tuple[Memory, list[_Note]]]]:
    verified = {memory.id for memory, _ in diff.verified}
    deprecated = {memory.id for memory in diff.deprecated}
    changed = []
    for memory, changes in diff.changed:
        told_elsewhere = _SET_BY_VERIFY if memory.id in verified else ()
        if rest := {name: pair for name, pair in changes.items() if name not in told_elsewhere}:
            changed.append((memory, [*map(_Note, _described(rest))]))
    return {
        "Rules broken": [(memory, _violations(memory, places)) for memory, places in diff.broken],
        "Added": [(memory, _whole(memory)) for memory in diff.added],
        "Changed": changed,
        "Superseded": [
            (old, _succession(old, new)) for old, new in diff.superseded if old.id not in deprecated
        ],
        "Deprecated": [
            (memory, [*_successors(memory), *_body(memory, "said")]) for memory in diff.deprecated
        ],
        "Removed": [(memory, []) for memory in diff.removed],
        "Verified": [(memory, _evidence(memory, checks)) for memory, checks in diff.verified],
        "Cited code changed": [(memory, [*map(_Note, labels)]) for memory, labels in diff.touched],
        "Also about the changed code": [(m, [*map(_Note, labels)]) for m, labels in diff.relevant],
    }


def _whole(memory: Memory) -> list[_Note]:
    cited = [_Note(f"cites {each.label}") for each in citation.citations_of(memory)]
    outer = [_Note(f"{kind} {target}") for kind, target in layer_links(memory)]
    own = [_Note(f"{name}: {memory.field(name)}") for name in _FOR_REVIEW if memory.field(name)]
    return [*_body(memory), *cited, *own, *outer]


def _violations(memory: Memory, places: Sequence[str]) -> list[_Note]:
    notes = [*_body(memory), *map(_Note, places[:_PLACES_SHOWN])]
    if len(places) > _PLACES_SHOWN:
        notes.append(_Note(f"and {len(places) - _PLACES_SHOWN:,} more; see memory check --since"))
    if patterns.is_enforced(memory.field("enforce")):
        notes.append(_Note("enforced: this fails memory check --since"))
    return notes


def _title(memory: Memory) -> str:
    """Return the title, and beside it why the memory is no longer current."""
    return f"{memory.title} ({standing})" if (standing := ended(memory)) else memory.title


def _body(memory: Memory, lead: str = "says") -> list[_Note]:
    body = memory.body
    if len(body) > _BODY_SHOWN:
        body = f"{body[:_BODY_SHOWN]}… ({len(body) - _BODY_SHOWN:,} more characters)"
    return [_Note(f"{lead}:", body)] if body else []


def _succession(old: Memory, new: Memory) -> list[_Note]:
    return [_Note(f"superseded by {new.id}: {_title(new)}"), *_body(old, "said")]


def _successors(memory: Memory) -> list[_Note]:
    return [_Note(f"superseded by {new}") for new in memory.backlinks.get("supersedes", ())]


def _evidence(memory: Memory, verifications: Sequence[Verification]) -> list[_Note]:
    notes = _body(memory)
    for before, after, diff in verifications:
        place = " → ".join(dict.fromkeys(c.label if c else "(none)" for c in (before, after)))
        notes.append(_Note(f"{place}:", diff, "diff") if diff else _Note(f"{place}: same code"))
    return notes if verifications else [*notes, _Note("no cited code had changed")]


def _text_entry(memory: Memory, notes: Sequence[_Note]) -> list[str]:
    lines = [f"  [{memory.id}] {_title(memory)}"]
    for note in notes:
        lines += [f"    {note.line}", *indented(note.block, "      ").splitlines()]
    return lines


def _markdown_entry(memory: Memory, notes: Sequence[_Note]) -> list[str]:
    lines = [f"- **{_escaped(memory.id)}** {_escaped(_title(memory))}"]
    for note in notes:
        lines.append(f"  - {_escaped(note.line)}")
        if note.block and note.language:
            # A fence that is longer than any in the text cannot be closed by the text.
            fence = "`" * max([2, *map(len, re.findall("`+", note.block))]) + "`"
            block = f"{fence}{note.language}\n{note.block}\n{fence}"
            lines += indented(block, "    ").splitlines()
        elif note.block:
            lines += [f"    > {_quoted(line)}".rstrip() for line in note.block.splitlines()]
    return lines


def _quoted(line: str) -> str:
    """Keep a line of a body from underlining the one above it, or from starting a list."""
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", _escaped(line.strip()))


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
    if not value:
        return "(none)"
    opening = "…" if start else ""
    closing = "…" if len(value) > start + _SHOWN else ""
    return opening + value[start : start + _SHOWN] + closing

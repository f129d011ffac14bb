"""Stale memories, and what changed in the code that they cite."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..model import limits
from ..model.memory import Memory
from ..model.results import Hit
from . import budget as budgets
from . import formats
from .text import counted, indented, one_line

if TYPE_CHECKING:
    from ..citations.drift import Drift
    from ..operations.inspect import Inspection

    Drifts = Mapping[str, Sequence[Drift]]

_NOTHING = "Nothing is stale."
_INVITATION = (
    "Still true? {}: quote the code that makes it true, and only its loss will flag again."
)
_VERIFY_BY_COMMAND = "memory verify ID --quote TEXT"
_VERIFY_BY_TOOL = "memory_update with verify and quote"
# Finding a flag's commit takes time, so a page asks for no more than this many at once.
_ASKED_AT_ONCE = 10


def title(memory: Memory) -> str:
    """Return a memory's title, with its origin if it is another layer's."""
    return f"{memory.title} from={memory.origin}" if memory.origin else memory.title


def stale(hits: Sequence[Hit], drifts: Drifts, body: bool) -> str:
    """Return stale memories with the reason, and what changed in their code."""
    return "\n".join(_entry(hit, drifts, body) for hit in hits) or _NOTHING


def page(
    hits: Sequence[Hit],
    drifts_of: Callable[[Sequence[Hit]], Drifts],
    *,
    body: bool,
    offset: int,
    budget: int,
    option: str = "offset=",
) -> str:
    """Return the entries from an offset on that fit a budget, and how to get the next ones.

    A budget of 0 is no bound. There is always one entry, so that paging comes to an end.
    """
    rest = hits[limits.within("The offset", offset) :]
    if hits and not rest:
        return f"There is nothing after offset {offset}: the list has {counted(len(hits))}."
    closing = _invitation(rest, is_command=option.startswith("--"))
    if not limits.within("The budget", budget) or not rest:
        return "\n".join((stale(rest, drifts_of(rest), body), *closing))

    def note(shown: int) -> str:
        return f"[{len(rest) - shown:,} more of {len(hits):,}; go on with {option}{offset + shown}]"

    entries: list[str] = []
    room = budget - budgets.tokens("\n".join((*closing, f"{note(0)}{len(hits)}\n")))
    for at, hit in enumerate(rest):
        if at % _ASKED_AT_ONCE == 0:
            drifts = drifts_of(rest[at : at + _ASKED_AT_ONCE])
        entry = _entry(hit, drifts, body)
        if budgets.tokens(f"{entry}\n") > room:
            if entries:
                break
            entry = budgets.cut(entry, max(1, room - 1), f"Get {hit.memory.id} for the rest.")
        entries.append(entry)
        room -= budgets.tokens(f"{entry}\n")
    if len(entries) < len(rest):
        closing.append(note(len(entries)))
    return "\n".join((*entries, *closing))


def _invitation(hits: Sequence[Hit], *, is_command: bool) -> list[str]:
    """Return the line that asks for a quote, if a memory that cites code is flagged."""
    if not any(hit.drifted and "cites" in hit.memory.fields for hit in hits):
        return []
    return [_INVITATION.format(_VERIFY_BY_COMMAND if is_command else _VERIFY_BY_TOOL)]


def drift(found: Drift) -> str:
    """Return what became of one citation, and its diff."""
    return "\n".join(filter(None, (f"  {one_line(found.summary)}", indented(found.diff, "    "))))


def inspection(found: Inspection) -> str:
    """Return a memory whole, and below it what became of the code that it cites."""
    text = formats.full(found.hit.memory, found.hit.drifted)
    if drifts := (*found.drifts, *found.notices):
        return "\n".join((text, "", "## Cited code", *map(drift, drifts)))
    return text


def noticed(found: Sequence[Inspection]) -> str:
    """Return the memories that cite a symbol which is intact under another name."""
    lines = ["Cited under an earlier name (this fails nothing; memory verify clears it):"]
    for each in found:
        lines.append(one_line(f"[{each.hit.memory.id}] {title(each.hit.memory)}"))
        lines += map(drift, each.notices)
    return "\n".join(lines)


def records(hits: Sequence[Hit], drifts: Drifts) -> dict[str, dict[str, Any]]:
    """Return stale memories as JSON values, by ID."""
    keyed = formats.records(hits)
    for hit, record in zip(hits, keyed.values(), strict=True):
        record["stale"] = formats.staleness(hit)
        record["drift"] = [*map(_drift_record, drifts.get(hit.memory.id, ()))]
    return keyed


def inspection_records(found: Sequence[Inspection]) -> dict[str, dict[str, Any]]:
    """Return memories as JSON values by ID, with their flags and notices where they have any."""
    keyed = formats.records(each.hit for each in found)
    for each, record in zip(found, keyed.values(), strict=True):
        for name, drifts in (("drift", each.drifts), ("notices", each.notices)):
            if drifts:
                record[name] = [*map(_drift_record, drifts)]
    return keyed


def _entry(hit: Hit, drifts: Drifts, body: bool) -> str:
    memory = hit.memory
    lines = [one_line(f"[{memory.id}] {title(memory)} ({'; '.join(formats.staleness(hit))})")]
    if body and memory.body:
        lines.append(indented(memory.body))
    return "\n".join((*lines, *map(drift, drifts.get(memory.id, ()))))


def _drift_record(found: Drift) -> dict[str, str]:
    status, cause = found.status, found.cause
    optional = {
        "now": found.successor.label if found.successor else "",
        "quote": status.citation.quote,
        "notice": found.notice,
        "commit": cause.commit if cause else "",
        "subject": cause.subject if cause else "",
    }
    record = {"citation": status.citation.label, "state": status.state, "diff": found.diff}
    return record | {name: value for name, value in optional.items() if value}

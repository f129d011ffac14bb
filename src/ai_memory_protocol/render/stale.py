"""Stale memories, and what changed in the code that they cite."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..model.results import Hit
from .formats import staleness
from .text import indented, one_line

if TYPE_CHECKING:
    from ..citations.drift import Drift


def stale(hits: Sequence[Hit], drifts: Mapping[str, Sequence[Drift]], body: bool) -> str:
    """Return stale memories with the reason, and what changed in their code."""
    lines = []
    for hit in hits:
        memory = hit.memory
        lines.append(one_line(f"[{memory.id}] {memory.title} ({'; '.join(staleness(hit))})"))
        if body and memory.body:
            lines.append(indented(memory.body))
        lines += map(drift, drifts.get(memory.id, ()))
    return "\n".join(lines) or "Nothing is stale."


def drift(found: Drift) -> str:
    """Return one citation's fate and its diff."""
    cited = found.sighting.citation.label
    moved = found.successor and found.successor.label != cited
    where = f", now {found.successor.label}" if found.successor and moved else ""
    fate = "changed" if found.sighting.state == "changed" else "is gone"
    return f"  {one_line(f'{cited} {fate}{where}')}\n{indented(found.diff, '    ')}"

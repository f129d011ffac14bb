"""The whole story of a citation: its state, what changed, and in which commit."""

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..model.citation import Citation, pack_item, unpack_item
from ..model.memory import Memory
from ..model.results import Hit
from ..transaction.reading import Transaction
from . import causes, comparison
from .cache import Entry
from .drift_checks import Judge
from .pinning import way_to_recite
from .repository import Cause
from .sighting import Sighting
from .verdicts import Verdicts

_FATES = {
    "intact": "is intact",
    "changed": "changed",
    "gone": "is gone",
    "not_checked_out": "is not checked out",
}


class Drift(NamedTuple):
    """What became of one citation."""

    sighting: Sighting
    #: What now stands in the place of changed code or of a renamed path, if that can be told.
    successor: Citation | None
    diff: str
    #: The commit that made a flagged citation change or go, if history tells.
    cause: Cause | None = None
    #: For code that is intact, what changed around it. That fails nothing.
    notice: str = ""
    #: The start of the code as it is now.
    code: str = ""

    @property
    def summary(self) -> str:
        """One line on what happened, such as ``a.py:1-5 changed, now a.py:2-6 (1a2b3c4d Fix)``."""
        cited, successor, cause = self.sighting.citation, self.successor, self.cause
        if self.notice:
            return f"{cited.label}: {self.notice}"
        if cited.is_named:
            fate = f"was renamed to {successor.path}" if successor else "is gone"
            text = f"{cited.path}, which the text names, {fate}"
        elif cited.is_pattern and self.sighting.is_flagged:
            text = f"{cited.label} matches no file any more"
        else:
            text = f"{cited.label} {_FATES[self.sighting.state]}"
            if successor and successor.label != cited.label:
                text += f", now {successor.label}"
        if cause is None:
            return text
        commit = f"{cause.commit[:8]} {cause.subject[:100]}".strip()
        return f"{text} ({commit})"


def remedy(memory_id: str, drift: Drift) -> str:
    """Return how to clear a flag."""
    cited = drift.sighting.citation
    if cited.is_named:
        return f"correct the text, or memory verify {memory_id} if it is meant"
    clearing = f"memory verify {memory_id}" if drift.successor else way_to_recite(memory_id, cited)
    return f"{clearing} if it still holds; else supersede it"


def examine(transaction: Transaction, memories: Sequence[Memory]) -> dict[str, list[Drift]]:
    """Return by ID the story of every citation, and of each named path that is gone."""
    judge = Judge(transaction, thorough=True)
    found = explain(judge, memories, judge.sightings(memories))
    return {
        memory.id: [_with_code(judge.verdicts(memory), drift) for drift in own]
        for memory, own in zip(memories, found, strict=True)
    }


def drifts(transaction: Transaction, hits: Sequence[Hit]) -> dict[str, list[Drift]]:
    """Return by ID how the cited code of each drifted hit has changed."""
    judge, memories = Judge(transaction, thorough=True), [h.memory for h in hits if h.drifted]
    found = explain(judge, memories, judge.flags(memories))
    return {memory.id: own for memory, own in zip(memories, found, strict=True)}


def notices(judge: Judge, memories: Sequence[Memory]) -> list[list[Drift]]:
    """Return for each memory the cited code that is intact while the code around it changed."""
    intact = [
        [seen for seen in own if seen.state == "intact" and seen.citation.start]
        for own in judge.sightings(memories)
    ]
    return [[d for d in own if d.notice] for own in explain(judge, memories, intact)]


def explain(
    judge: Judge,
    memories: Sequence[Memory],
    sightings: Sequence[Sequence[Sighting]],
    *,
    with_causes: bool = True,
) -> list[list[Drift]]:
    """Return the story of the given sightings of each memory."""
    groups: dict[Verdicts, set[Sighting]] = {}
    for memory, own in zip(memories, sightings, strict=True):
        groups.setdefault(judge.verdicts(memory), set()).update(own)
    stories = {v: _explain(v, group, with_causes=with_causes) for v, group in groups.items()}
    return [
        [stories[judge.verdicts(memory)][seen] for seen in own]
        for memory, own in zip(memories, sightings, strict=True)
    ]


def _explain(
    verdicts: Verdicts, sightings: set[Sighting], *, with_causes: bool
) -> dict[Sighting, Drift]:
    def compare(seen: Sighting) -> list[str]:
        successor, diff, notice = comparison.compare(verdicts.code, seen)
        return [pack_item(successor) if successor else "", diff, notice]

    compared = _remembered(verdicts, "comparison", sightings, compare)
    flagged = [seen for seen in sightings if seen.is_flagged and with_causes]
    blamed = _remembered(verdicts, "cause", flagged, lambda s: causes.cause_of(verdicts.code, s))
    found = {}
    for seen, (successor, diff, notice) in compared.items():
        cause = Cause(*blamed[seen]) if blamed.get(seen) else None
        found[seen] = Drift(
            seen, unpack_item(successor) if successor else None, diff, cause, notice
        )
    return found


def _remembered(
    verdicts: Verdicts, kind: str, sightings: Iterable[Sighting], work: Callable[[Sighting], Any]
) -> dict[Sighting, Any]:
    """Return the result of ``work`` on each sighting, from the cache where it still holds."""
    keys = {
        seen: f"{kind} {seen.citation.is_named} {pack_item(seen.citation)} {_digest(seen.said)}"
        for seen in sorted(sightings)
    }
    entries, fresh, results = verdicts.cache.get(keys.values()), {}, {}
    for seen, key in keys.items():
        stamp = f"{seen.state} {pack_item(seen.now)} {verdicts.project.stamp(seen.now.path)}"
        if seen.is_flagged:
            stamp += f" {verdicts.project.git_stamp}"
        if key in entries and entries[key].stamp == stamp:
            results[seen] = json.loads(entries[key].value)
            continue
        results[seen] = work(seen)
        if verdicts.are_settled(seen.now.path):
            fresh[key] = Entry("", stamp, json.dumps(results[seen]))
    verdicts.cache.put(fresh)
    return results


def _digest(words: Sequence[str]) -> int:
    return zlib.crc32(" ".join(words).encode("utf-8", "replace"))


def _with_code(verdicts: Verdicts, drift: Drift) -> Drift:
    seen = drift.sighting
    place = seen.now if seen.state == "intact" else drift.successor
    if place is None or seen.citation.is_pattern or seen.citation.is_named:
        return drift
    source = verdicts.code.files.source(place.path)
    lines = source.text(place.start, place.end) if source else []
    return drift._replace(code=comparison.excerpt(lines))

"""Explaining a citation's status to a reader: what changed, and in which commit."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..model.citation import Citation, pack_item, unpack_item
from ..model.memory import Memory
from ..model.quotes import in_backticks
from ..model.results import Hit
from ..transaction.reading import Transaction
from . import causes, comparison
from .cache import Entry
from .checker import Checker
from .repository import Cause
from .status import CitationStatus
from .status_cache import StatusCache
from .writing.pinning import way_to_recite

_STATE_IN_WORDS = {
    "intact": "is intact",
    "changed": "changed",
    "gone": "is gone",
    "not_checked_out": "is not checked out",
}


class Drift(NamedTuple):
    """A citation's status, with the difference and the commit behind it."""

    #: The released name of :attr:`status`.
    sighting: CitationStatus
    #: What now stands in the place of changed code or of a renamed path, if that can be told.
    successor: Citation | None
    diff: str
    #: The commit that made a flagged citation change or go, if history tells.
    cause: Cause | None = None
    #: For a cited symbol that is intact under another name, both names. That fails nothing.
    notice: str = ""
    #: The start of the code as it is now.
    code: str = ""

    @property
    def status(self) -> CitationStatus:
        """What became of the citation."""
        return self.sighting

    @property
    def summary(self) -> str:
        """One line on what happened, such as ``a.py:1-5 changed, now a.py:2-6 (1a2b3c4d Fix)``."""
        cited, successor, cause = self.status.citation, self.successor, self.cause
        if self.notice:
            return f"{cited.label}: {self.notice}"
        if cited.quote:
            text = f"{cited.label} no longer has {in_backticks(cited.quote)}"
        elif cited.is_named:
            fate = f"was renamed to {successor.path}" if successor else "is gone"
            text = f"{cited.path}, which the text names, {fate}"
        elif cited.is_pattern and self.status.is_flagged:
            text = f"{cited.label} matches no file any more"
        else:
            text = f"{cited.label} {_STATE_IN_WORDS[self.status.state]}"
            if successor and successor.label != cited.label:
                text += f", now {successor.label}"
        if cause is None:
            return text
        commit = f"{cause.commit[:8]} {cause.subject[:100]}".strip()
        return f"{text} ({commit})"


def remedy(memory_id: str, drift: Drift) -> str:
    """Return how to clear a flag."""
    cited = drift.status.citation
    if cited.is_named:
        return f"correct the text, or memory verify {memory_id} if it is meant"
    if cited.quote:
        command = f"memory verify {memory_id} --quote TEXT"
    elif drift.successor:
        command = f"memory verify {memory_id}"
    else:
        command = way_to_recite(memory_id, cited)
    return f"{command} if it still holds; else supersede it"


def examine(transaction: Transaction, memories: Sequence[Memory]) -> dict[str, list[Drift]]:
    """Explain every citation, and each named path that is gone, with its present code; by ID."""
    checker = Checker(transaction, thorough=True)
    found = explain(checker, memories, checker.statuses(memories))
    return {
        memory.id: [_with_code(checker.cache(memory), drift) for drift in own]
        for memory, own in zip(memories, found, strict=True)
    }


def drifts(transaction: Transaction, hits: Sequence[Hit]) -> dict[str, list[Drift]]:
    """Return by ID how the cited code of each drifted hit has changed."""
    checker = Checker(transaction, thorough=True)
    memories = [hit.memory for hit in hits if hit.drifted]
    found = explain(checker, memories, checker.flags(memories))
    return {memory.id: own for memory, own in zip(memories, found, strict=True)}


def notices(checker: Checker, memories: Sequence[Memory]) -> list[list[Drift]]:
    """Return for each memory the cited symbols that are intact under another name."""
    renamed = [list(filter(_notice, own)) for own in checker.statuses(memories)]
    return explain(checker, memories, renamed)


def explain(
    checker: Checker,
    memories: Sequence[Memory],
    statuses: Sequence[Sequence[CitationStatus]],
    *,
    with_causes: bool = True,
) -> list[list[Drift]]:
    """Return a :class:`Drift` for each of the given statuses of each memory."""
    flagged: dict[StatusCache, set[CitationStatus]] = {}
    for memory, own in zip(memories, statuses, strict=True):
        flagged.setdefault(checker.cache(memory), set()).update(s for s in own if s.is_flagged)
    explained = {
        cache: _explain_flags(cache, flags, with_causes=with_causes)
        for cache, flags in flagged.items()
    }
    return [
        [
            explained[checker.cache(memory)].get(status)
            or Drift(status, successor=None, diff="", notice=_notice(status))
            for status in own
        ]
        for memory, own in zip(memories, statuses, strict=True)
    ]


def _notice(status: CitationStatus) -> str:
    cited, now = status.citation, status.now
    is_same_code = status.state == "intact" and not status.quotes_hold
    if is_same_code and cited.follows_symbol and cited.digest and now.symbol != cited.symbol:
        return f"{cited.symbol} is now {now.symbol}"
    return ""


def _explain_flags(
    cache: StatusCache, flags: set[CitationStatus], *, with_causes: bool
) -> dict[CitationStatus, Drift]:
    def compare(status: CitationStatus) -> list[str]:
        successor = comparison.successor(cache.code, status)
        diff = comparison.changes(cache.code, status, successor)
        return [pack_item(successor) if successor else "", diff]

    def blame(status: CitationStatus) -> Cause | None:
        return causes.cause_of(cache.code, status)

    blamed = _cached(cache, "cause", flags, blame) if with_causes else {}
    return {
        status: Drift(
            status,
            successor=unpack_item(successor) if successor else None,
            diff=diff,
            cause=Cause(*blamed[status]) if blamed.get(status) else None,
        )
        for status, (successor, diff) in _cached(cache, "comparison", flags, compare).items()
    }


def _cached(
    cache: StatusCache,
    kind: str,
    flags: Iterable[CitationStatus],
    work: Callable[[CitationStatus], Any],
) -> dict[CitationStatus, Any]:
    """Return the result of ``work`` on each flag, from the cache where that is still valid."""
    keys = {
        status: f"{kind} {status.citation.is_named} {pack_item(status.citation)}"
        for status in sorted(flags)
    }
    project = cache.project
    entries, fresh, results = cache.cache.get(keys.values()), {}, {}
    for status, key in keys.items():
        now = status.now
        stamp = f"{status.state} {pack_item(now)} {project.stamp(now.path)} {project.git_stamp}"
        if key in entries and entries[key].stamp == stamp:
            results[status] = json.loads(entries[key].value)
            continue
        results[status] = work(status)
        if cache.are_settled(now.path):
            fresh[key] = Entry(stamp=stamp, value=json.dumps(results[status]))
    cache.cache.put(fresh)
    return results


def _with_code(cache: StatusCache, drift: Drift) -> Drift:
    status = drift.status
    place = status.now if status.state == "intact" else drift.successor
    if place is None or status.citation.is_pattern or status.citation.is_named:
        return drift
    source = cache.code.source(place.path)
    lines = source.text(place.start, place.end) if source else []
    return drift._replace(code=comparison.excerpt(lines))

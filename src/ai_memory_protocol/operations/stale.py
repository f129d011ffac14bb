"""The memories that need attention: expired, due for review, or citing changed code."""

from collections.abc import Callable
from typing import TypeVar

from ..citations import drift, drift_checks
from ..citations.checker import Checker
from ..citations.drift import Drift
from ..model.memory import Memory
from ..model.results import Hit, Listing
from ..search import tokens
from ..search.catalog import Filter
from ..transaction.reading import Transaction
from ..transaction.storage import Storage
from .inspect import Inspection

Found = TypeVar("Found", Memory, Hit, Inspection)

# Expiry is the author's own word that a memory no longer holds, so it outranks any evidence.
_EXPIRED = 10.0
_GONE = 1.0


def stale(transaction: Transaction) -> Listing[Hit]:
    """Return what has expired, cites code that changed, or is due, the likeliest false first."""
    catalog, today = transaction.catalog, transaction.today
    checker = Checker(transaction, thorough=True)
    flagged = checker.flagged_rows()
    rows = catalog.rows(Filter(rows={*flagged, *catalog.rows(Filter(stale_on=today))}), "oldest")
    memories, flags = catalog.load(rows), [flagged.get(row, []) for row in rows]
    drifts = drift.explain(checker, memories, flags, with_causes=False)
    hits = []
    for memory, own_flags, own_drifts in zip(memories, flags, drifts, strict=True):
        doubt = max((_doubt(memory, each) for each in own_drifts), default=0.0)
        hit = Hit(memory, score=_EXPIRED if memory.is_expired(today) else doubt)
        hits.append(drift_checks.marked(hit, own_flags))
    hits.sort(key=_urgency)
    return Listing(hits, transaction.warnings)


def due(transaction: Transaction) -> Listing[Memory]:
    """Return what is due for review, the longest overdue first."""
    candidates = transaction.catalog.select(Filter(stale_on=transaction.today))
    memories = [memory for memory in candidates if memory.is_due(transaction.today)]
    memories.sort(key=_urgency)
    return Listing(memories, transaction.warnings)


def noticed(transaction: Transaction) -> Listing[Inspection]:
    """Return the current memories that cite a symbol which is intact under another name."""
    catalog = transaction.catalog
    citing = {row for row, _, item in catalog.references(current_on=transaction.today) if item}
    memories = catalog.select(Filter(rows=citing))
    notices = drift.notices(Checker(transaction), memories)
    found = [
        Inspection(Hit(memory), notices=tuple(own))
        for memory, own in zip(memories, notices, strict=True)
        if own
    ]
    return Listing(found, transaction.warnings)


def gather(
    project: Storage, ask: Callable[[Transaction], Listing[Found]], *, with_personal: bool
) -> Listing[Found]:
    """Return one of the lists above for the project, and if asked for the user's own layers too."""
    # The project's are read apart: one that a personal memory hides is still stale for the team.
    found = project.read(ask)
    if with_personal and any(layer.is_personal for layer in project.find_layers().layers):
        found += [each for each in project.read(ask, layered=True) if _memory(each).is_personal]
        found.sort(key=_urgency)
    return found


def _memory(found: Memory | Hit | Inspection) -> Memory:
    if isinstance(found, Inspection):
        return found.hit.memory
    return found.memory if isinstance(found, Hit) else found


def _urgency(found: Memory | Hit | Inspection) -> float | str:
    """Return what puts the highest score first or, where there is none, the longest overdue."""
    if isinstance(found, Memory):
        return found.field("review_after")
    return -(found.hit if isinstance(found, Inspection) else found).score


def _doubt(memory: Memory, found: Drift) -> float:
    """Return how much a change speaks against a memory; always more than 0.

    It counts how many of the memory's words the change took from the code or brought into it, and
    how much of the change is loss: added lines seldom make a statement false. This only orders
    the flags, and ``benchmarks.replay`` compares that order with the plain one.
    """
    lines = found.diff.splitlines()
    removed = [line for line in lines if line.startswith("-")]
    added = [line for line in lines if line.startswith("+")]
    said = tokens.stems(f"{memory.title} {memory.body}")
    before, after = tokens.stems(" ".join(removed)), tokens.stems(" ".join(added))
    lost, gained = len(said & (before - after)), len(said & (after - before))
    doubt = 0.1 + lost / (lost + 1) + 0.5 * gained / (gained + 1)
    doubt += 0.5 * len(removed) / max(1, len(lines))
    return doubt + _GONE if found.status.state == "gone" else doubt

"""One memory in full, with the state of the code that it cites."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ..model.results import Hit, Problem
from ..transaction.reading import Transaction
from . import lookup

if TYPE_CHECKING:
    from ..citations.drift import Drift


class Inspection(NamedTuple):
    """A memory, and what has become of its citations."""

    hit: Hit
    #: How each drifted citation changed; empty unless the diffs were asked for.
    drifts: tuple[Drift, ...] = ()
    warnings: tuple[Problem, ...] = ()


def inspect(transaction: Transaction, memory_id: str, *, diffs: bool) -> Inspection:
    """Return a memory, marked if its cited code has changed."""
    (hit,) = lookup.with_drift(transaction, [Hit(lookup.get(transaction, memory_id))])
    if not (diffs and hit.drifted):
        return Inspection(hit, warnings=transaction.warnings)
    from ..citations.verify import drifts

    return Inspection(hit, tuple(drifts(transaction, [hit])[hit.memory.id]), transaction.warnings)

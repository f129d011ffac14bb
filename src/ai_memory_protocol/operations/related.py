"""Following links from memories, in both directions."""

from collections.abc import Collection, Sequence

from ..model import ids, limits
from ..model.memory import Memory
from ..model.results import Hit, Listing
from ..search import graph
from ..search.catalog import Catalog, Filter
from ..transaction.reading import Transaction
from .lookup import external_need


def related(transaction: Transaction, memory_id: str, hops: int) -> Listing[Hit]:
    """Return a memory and then those linked to it in either direction, nearest first."""
    limits.within("The number of hops", hops, limits.HOPS)
    catalog = transaction.catalog
    if need := external_need(transaction, memory_id):
        return Listing([Hit(need), *_around_need(catalog, need, hops)], transaction.warnings)
    rows = catalog.require(memory_id)
    starts = dict(zip(rows, catalog.load(rows), strict=True))
    reached = _linked_hits(catalog, graph.walk(catalog, rows, hops), starts)
    hits = [*map(Hit, starts.values()), *reached]
    # The links of the memories at the last hop are not followed.
    inner = catalog.load([*rows, *(step.row for step in graph.walk(catalog, rows, hops - 1))])
    hits += _linked_needs(transaction, inner, known=hits) if hops else []
    return Listing(hits, transaction.warnings)


def neighbours(
    transaction: Transaction, starts: dict[int, Memory], *, hops: int, limit: int, valid_at: str
) -> list[Hit]:
    """Return what is linked to the hits of a recall, and is current or held on a date."""
    catalog = transaction.catalog
    superseded = catalog.successors.keys()

    def keep(near: Collection[int]) -> set[int]:
        if valid_at:
            from .validity import rows_valid_at

            return rows_valid_at(catalog, valid_at, near)
        return set(catalog.rows(Filter(rows=near, current_on=transaction.today))) - superseded

    steps = graph.walk(catalog, list(starts), hops, keep)[: limit or None]
    return _linked_hits(catalog, steps, starts)


def _around_need(catalog: Catalog, need: Memory, hops: int) -> list[Hit]:
    kinds = dict(catalog.links_naming(need.id)) if hops else {}
    starts = dict(zip(kinds, catalog.load(list(kinds)), strict=True))
    nearest = [
        Hit(memory, reasons=(f"{kinds[row]}_back of {need.id}",), via=need.id)
        for row, memory in starts.items()
    ]
    return nearest + _linked_hits(catalog, graph.walk(catalog, list(starts), hops - 1), starts)


def _linked_needs(
    transaction: Transaction, memories: Sequence[Memory], *, known: Sequence[Hit]
) -> list[Hit]:
    """Return the external needs that some memories link to."""
    seen, found = {ids.key(hit.memory.id) for hit in known}, []
    for memory in memories:
        for kind, targets in memory.links.items():
            for target in (target for target in targets if ids.key(target) not in seen):
                seen.add(ids.key(target))
                if need := transaction.external_needs.find(target):
                    found.append(Hit(need, reasons=(f"{kind} of {memory.id}",), via=memory.id))
    return found


def _linked_hits(catalog: Catalog, steps: list[graph.Step], starts: dict[int, Memory]) -> list[Hit]:
    """Return the memories that a walk reached, each with the link that led to it."""
    rows = [step.row for step in steps]
    known = starts | dict(zip(rows, catalog.load(rows), strict=True))
    return [
        Hit(known[row], reasons=(f"{link} of {known[origin].id}",), via=known[origin].id)
        for row, origin, link, _ in steps
    ]

"""Finding memories by ID, by link, or by type, status and tag."""

from collections.abc import Sequence

from ..model import ids, limits, values
from ..model.citation import has_references
from ..model.errors import one_of
from ..model.memory import Memory
from ..model.results import Counts, Hit, Listing
from ..search import graph
from ..search.catalog import Catalog, Filter
from ..transaction.reading import Transaction


def get(transaction: Transaction, memory_id: str) -> Memory:
    """Return one memory, whatever its status, or else the external need with that ID."""
    catalog = transaction.catalog
    if need := _external_need(transaction, memory_id):
        return need
    if not (catalog.rows_named(memory_id) or transaction.is_past):
        from .history import renamed_to

        memory_id = renamed_to(transaction, [memory_id]).get(ids.key(memory_id), memory_id)
    return catalog.load(catalog.require(memory_id))[0]


def related(transaction: Transaction, memory_id: str, hops: int) -> Listing[Hit]:
    """Return a memory and then those linked to it in either direction, nearest first."""
    limits.within("The number of hops", hops, limits.HOPS)
    catalog = transaction.catalog
    if need := _external_need(transaction, memory_id):
        return Listing([Hit(need), *_around_need(catalog, need, hops)], transaction.warnings)
    rows = catalog.require(memory_id)
    starts = dict(zip(rows, catalog.load(rows), strict=True))
    reached = linked_hits(catalog, graph.walk(catalog, rows, hops), starts)
    hits = [*map(Hit, starts.values()), *reached]
    # The links of the memories at the last hop are not followed.
    inner = catalog.load([*rows, *(step.row for step in graph.walk(catalog, rows, hops - 1))])
    hits += _linked_needs(transaction, inner, known=hits) if hops else []
    return Listing(hits, transaction.warnings)


def _external_need(transaction: Transaction, need_id: str) -> Memory | None:
    """Return a team's own need with the memories that link to it, unless a memory has its ID."""
    catalog = transaction.catalog
    if catalog.rows_named(need_id) or not (need := transaction.external_needs.find(need_id)):
        return None
    backlinks: dict[str, tuple[str, ...]] = {}
    for row, kind in catalog.links_naming(need.id):
        backlinks[kind] = (*backlinks.get(kind, ()), catalog.load([row])[0].id)
    return need._replace(backlinks=backlinks)


def _around_need(catalog: Catalog, need: Memory, hops: int) -> list[Hit]:
    kinds = dict(catalog.links_naming(need.id)) if hops else {}
    starts = dict(zip(kinds, catalog.load(list(kinds)), strict=True))
    nearest = [
        Hit(memory, reasons=(f"{kinds[row]}_back of {need.id}",), via=need.id)
        for row, memory in starts.items()
    ]
    return nearest + linked_hits(catalog, graph.walk(catalog, list(starts), hops - 1), starts)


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


def listed(
    transaction: Transaction, *, type: str, status: str, all: bool, personal: bool
) -> Listing[Memory]:
    """Return memories in file order; without ``all`` or ``status``, no closed or expired one."""
    where = filter_for(transaction, type=type, status=status)
    if not (all or status):
        where = where._replace(listed_on=transaction.today)
    memories = transaction.catalog.select(where)
    if personal:
        origins = {layer.origin for layer in transaction.layers if layer.is_personal}
        memories = [memory for memory in memories if memory.origin in origins]
    return Listing(memories, transaction.warnings)


def tag_counts(transaction: Transaction, prefix: str) -> Counts:
    """Return how many current memories carry each tag that has the prefix."""
    start = prefix.casefold().removesuffix(":") + ":" if prefix else ""
    counts = transaction.catalog.tag_counts(transaction.today)
    wanted = {tag: count for tag, count in counts.items() if tag.startswith(start)}
    if prefix and not wanted:
        prefixes = {tag.partition(":")[0] for tag in counts}
        transaction.warn_of_no_match("tag prefix", prefix, sorted(prefixes))
    return Counts(wanted, transaction.warnings)


def filter_for(
    transaction: Transaction, *, type: str = "", status: str = "", tags: Sequence[str] = ()
) -> Filter:
    """Return the filter that a caller's arguments mean, or refuse one that is not known."""
    schema = transaction.schema
    return Filter(
        type=schema.type_named(type).name if type else "",
        status=one_of("status", status, schema.statuses) if status else "",
        tags=tuple(_tag_meant(transaction, tag) for tag in tags),
    )


def _tag_meant(transaction: Transaction, tag: str) -> str:
    """Return a tag as the filter takes it, and warn if no memory has it."""
    catalog = transaction.catalog
    if catalog.has_tag(tag):
        return tag
    known = catalog.tags()
    if meant := values.tags_meant(tag, known):
        return ",".join(meant)
    transaction.warn_of_no_match("tag", tag, known)
    return tag


def with_drift(transaction: Transaction, hits: list[Hit]) -> list[Hit]:
    """Return the hits, marked where their cited code has changed or they are contradicted."""
    memories = (hit.memory for hit in hits)
    if not any(
        has_references(m) or "contradicts" in m.links or "contradicts" in m.backlinks
        for m in memories
    ):
        return hits
    from ..citations.drift_checks import mark_drift

    return mark_drift(transaction, hits)


def linked_hits(catalog: Catalog, steps: list[graph.Step], starts: dict[int, Memory]) -> list[Hit]:
    """Return the memories that a walk reached, each with the link that led to it."""
    rows = [step.row for step in steps]
    known = starts | dict(zip(rows, catalog.load(rows), strict=True))
    return [
        Hit(known[row], reasons=(f"{link} of {known[origin].id}",), via=known[origin].id)
        for row, origin, link, _ in steps
    ]

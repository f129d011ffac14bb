"""Finding memories by ID, or by type, status and tag."""

from collections.abc import Sequence

from ..model import ids, values
from ..model.errors import one_of
from ..model.memory import EXTERNAL, Memory
from ..model.results import Counts, Hit, Listing
from ..search.catalog import Filter
from ..transaction.reading import Transaction


def get(transaction: Transaction, memory_id: str) -> Memory:
    """Return one memory, whatever its status, or else the external need with that ID."""
    catalog = transaction.catalog
    if need := external_need(transaction, memory_id):
        return need
    if not (catalog.rows_named(memory_id) or transaction.is_past):
        from .history import renamed_to

        memory_id = renamed_to(transaction, [memory_id]).get(ids.key(memory_id), memory_id)
    return catalog.load(catalog.require(memory_id))[0]


def external_need(transaction: Transaction, need_id: str) -> Memory | None:
    """Return a team's own need with the memories that link to it, unless a memory has its ID."""
    catalog = transaction.catalog
    if catalog.rows_named(need_id) or not (need := transaction.external_needs.find(need_id)):
        return None
    backlinks: dict[str, tuple[str, ...]] = {}
    for row, kind in catalog.links_naming(need.id):
        backlinks[kind] = (*backlinks.get(kind, ()), catalog.load([row])[0].id)
    return need._replace(backlinks=backlinks)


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
    memories = [hit.memory for hit in hits]
    is_disputed = any("contradicts" in m.links or "contradicts" in m.backlinks for m in memories)
    # The index knows which memories refer to code, but external needs are not in it.
    has_external = any(m.origin == EXTERNAL for m in memories)
    may_drift = has_external or transaction.catalog.any_refers_to_code(m.id for m in memories)
    if not (is_disputed or may_drift):
        return hits
    from ..citations.drift_checks import mark_drift

    return mark_drift(transaction, hits)

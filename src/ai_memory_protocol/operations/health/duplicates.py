"""Finding pairs of memories that say nearly the same."""

from ...model.memory import Memory
from ...search.catalog import Filter
from ...search.duplicates import similar
from ...transaction.reading import Transaction


def likely_duplicates(transaction: Transaction) -> list[tuple[Memory, Memory]]:
    """Return pairs of current memories: the older, then the newer."""
    catalog, today = transaction.catalog, transaction.today
    memories = catalog.select(Filter(current_on=today), "oldest")
    age = {memory.id: place for place, memory in enumerate(memories)}
    pairs = {}
    for memory in memories:
        # If two memories are linked, someone knew of both and chose to keep them.
        targets = (*memory.links.values(), *memory.backlinks.values())
        linked = {memory_id for listed in targets for memory_id in listed}
        for other in similar(memory, catalog, today):
            if other.id not in linked:
                older, newer = sorted((memory, other), key=lambda m: age[m.id])
                pairs[older.id, newer.id] = (older, newer)
    return list(pairs.values())

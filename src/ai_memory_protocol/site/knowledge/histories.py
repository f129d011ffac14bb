"""Each memory's history, as far as this clone can tell it."""

from collections.abc import Sequence

from ...git import command
from ...model.memory import Memory, own_values
from ...operations import history
from ...transaction.reading import Transaction
from .cache import BuildCache, digest

# Beyond so many changed memories, one pass over all is quicker than a look-up for each.
_MOST_LOOK_UPS = 5


def by_id(
    transaction: Transaction, memories: Sequence[Memory], cache: BuildCache, *, is_shallow: bool
) -> dict[str, list[history.Event]]:
    """Return the events of each memory. They change only with the memory or with a commit."""
    root = transaction.root
    head = command.attempt(root, "rev-parse", "--verify", "HEAD")
    # The oldest commits of a shallow clone seem to have added everything that they hold.
    cut_off = []
    if is_shallow:
        cut_off = command.attempt(root, "rev-list", "--max-parents=0", "HEAD").split()
    state = digest(head, cut_off, transaction.schema.pack())
    keys: dict[str, str] = {}
    for memory in memories:
        # Entries that share an ID share a key.
        keys[memory.id] = digest(keys.get(memory.id, state), memory.id, own_values(memory))
    earlier = cache.earlier("histories")
    changed = [memory_id for memory_id, key in keys.items() if key not in earlier]
    if head and len(changed) <= _MOST_LOOK_UPS < len(keys):
        found = {memory_id: earlier[key] for memory_id, key in keys.items() if key in earlier}
        found |= {memory_id: history.history(transaction, memory_id) for memory_id in changed}
    else:
        found = history.histories(transaction)
    cache.store("histories", {keys[memory_id]: events for memory_id, events in found.items()})
    return {
        memory_id: [event for event in events if event.commit not in cut_off]
        for memory_id, events in found.items()
    }

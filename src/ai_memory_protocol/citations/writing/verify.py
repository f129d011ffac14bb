"""Recording that memories still hold."""

from collections.abc import Sequence

from ...model.draft import Change
from ...model.errors import InvalidInputError
from ...model.memory import Memory
from ...model.outcomes import Written
from ...transaction.edit import Edit
from ...transaction.reading import Transaction
from ...transaction.storage import Storage
from ..checker import Checker
from . import pinning


def verify(storage: Storage, memory_ids: Sequence[str], quote: Sequence[str] = ()) -> list[Written]:
    """Pin the memories' citations to the code as it is now, and move their review dates on."""
    if not memory_ids:
        raise InvalidInputError("No memory is named. Give one ID or more.")
    require_one_for_quotes(memory_ids, quote)

    def prepare(view: Transaction) -> dict[str, pinning.Plan]:
        memories = view.catalog.load([view.catalog.require(each)[0] for each in memory_ids])
        # One search for all the code that has moved; the plans then read its results.
        Checker(view, thorough=True).statuses(memories)
        return {m.id: pinning.plan(view, m, quote=quote, verify=True) for m in memories}

    def work(edit: Edit) -> list[Memory]:
        changed = []
        for memory_id, plan in plans.items():
            changed.append(edit.change(memory_id, Change(fields=plan.fields(edit.get(memory_id)))))
            edit.notices += plan.notices
        return changed

    plans = storage.read(prepare)
    return storage.write_memories(work)


def require_one_for_quotes(memory_ids: Sequence[str], quote: Sequence[str]) -> None:
    """Refuse quotes that are given for several memories at once."""
    if quote and len(memory_ids) > 1:
        raise InvalidInputError(
            f"A quote belongs to one memory, and {len(memory_ids)} are named. Verify each alone."
        )

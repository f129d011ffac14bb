"""Recording that memories still hold."""

from collections.abc import Sequence

from ..model.draft import Change
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..model.results import Written
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from ..transaction.storage import Storage
from . import pinning
from .drift_checks import Judge


def verify(storage: Storage, memory_ids: Sequence[str]) -> list[Written]:
    """Pin the memories' citations to the code as it is now, and move their review dates on."""
    if not memory_ids:
        raise InvalidInputError("No memory is named. Give one ID or more.")

    def prepare(view: Transaction) -> dict[str, pinning.Plan]:
        judge = Judge(view, thorough=True)
        memories = view.catalog.load([view.catalog.require(each)[0] for each in memory_ids])
        judge.sightings(memories)  # One search for all the code that has moved.
        return {m.id: pinning.plan(view, m, verify=True, judge=judge) for m in memories}

    def work(edit: Edit) -> list[Memory]:
        return [
            edit.change(memory_id, Change(fields=plan.fields(edit.get(memory_id))))
            for memory_id, plan in plans.items()
        ]

    plans = storage.read(prepare)
    return storage.write_memories(work)

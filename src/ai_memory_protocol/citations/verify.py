"""Showing how cited code changed, and recording that a memory still holds."""

from collections.abc import Sequence

from ..model import citation, dates
from ..model.citation import Citation
from ..model.draft import REVIEW_DAYS, Change
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..model.results import Hit
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from . import drift, standing
from .code import Code


def drifts(transaction: Transaction, hits: Sequence[Hit]) -> dict[str, list[drift.Drift]]:
    """Return what changed in the code of each drifted hit, by ID."""
    code = Code(transaction.top)
    return {
        hit.memory.id: [drift.explain(code, seen) for seen in standing.lapses(code, hit.memory)]
        for hit in hits
        if hit.drifted
    }


def verify_all(edit: Edit, memory_ids: Sequence[str]) -> list[Memory]:
    """Verify each of the memories."""
    if not memory_ids:
        raise InvalidInputError("No memory is named. Give one ID or more.")
    return [verified(edit, edit.get(memory_id)) for memory_id in memory_ids]


def verified(edit: Edit, memory: Memory) -> Memory:
    """Pin a memory's citations to the code as it is now, and move its review date on."""
    code = Code(edit.top)
    fields = {
        "cites": citation.pack(_repin(code, c, memory) for c in citation.citations_of(memory)),
        "verified_at": edit.today,
        "review_after": max(dates.days_on(REVIEW_DAYS), memory.field("review_after")),
    }
    return edit.change(memory.id, Change(fields=fields))


def _repin(code: Code, cited: Citation, memory: Memory) -> Citation:
    seen = code.find(cited)
    now = seen.now if seen.state == "intact" else drift.explain(code, seen).successor
    if now is None or (source := code.source(now.path)) is None:
        raise InvalidInputError(
            f"There is no telling where the code of {cited.label} is now. Say so with: "
            f"memory update {memory.id} --uncite {cited.label} --cite PATH:START-END"
        )
    return source.pin(now.path, now.start, now.end)

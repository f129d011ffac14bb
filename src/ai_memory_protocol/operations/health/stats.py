"""A workspace in numbers."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ...citations import drift_checks
from ...model.results import Problem
from ...search.catalog import Filter
from ...transaction.reading import Transaction


class Stats(NamedTuple):
    """How many memories there are, deprecated ones included, and how many need attention."""

    totals: dict[str, int]
    by_type: dict[str, int]
    by_status: dict[str, int]
    by_confidence: dict[str, int]
    warnings: tuple[Problem, ...] = ()

    def to_record(self) -> dict[str, dict[str, int]]:
        """Return the four groups of numbers by name."""
        return {name: group for name, group in self._asdict().items() if name != "warnings"}


def stats(transaction: Transaction) -> Stats:
    """Count the memories."""
    catalog, today = transaction.catalog, transaction.today
    memories = catalog.select(Filter())
    stale = catalog.select(Filter(stale_on=today))
    return Stats(
        totals={
            "memories": len(memories),
            "files": len({memory.file for memory in memories}),
            "tags": len(catalog.tag_counts(today)),
            "links": sum(len(targets) for m in memories for targets in m.links.values()),
            "citing": len({row for row, _, item in catalog.references(current_on=today) if item}),
            "due": sum(memory.is_due(today) for memory in stale),
            "expired": sum(memory.is_expired(today) for memory in stale),
            "drifted": len(drift_checks.drifted_rows(transaction)),
        },
        by_type=_tally(memory.type for memory in memories),
        by_status=_tally(memory.status for memory in memories),
        by_confidence=_tally(memory.confidence for memory in memories),
        warnings=transaction.warnings,
    )


def _tally(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(value or "unset" for value in values).most_common())

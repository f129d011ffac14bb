"""The memories that need attention: expired, due for review, or citing changed code."""

from ..model.memory import Memory
from ..model.results import Hit, Listing
from ..search.catalog import Filter
from ..transaction.reading import Transaction
from .recall import Query, recall


def stale(transaction: Transaction) -> Listing[Hit]:
    """Return what has expired, is due for review, or cites code that changed."""
    found = recall(transaction, Query(stale=True, sort="oldest"))
    return Listing(found.hits, found.warnings)


def due(transaction: Transaction) -> Listing[Memory]:
    """Return what is due for review, the longest overdue first."""
    candidates = transaction.catalog.select(Filter(stale_on=transaction.today))
    memories = [memory for memory in candidates if memory.is_due(transaction.today)]
    memories.sort(key=lambda memory: memory.field("review_after"))
    return Listing(memories, transaction.warnings)

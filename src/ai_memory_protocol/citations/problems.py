"""Drifted citations as problems for ``memory check``."""

from collections.abc import Iterator

from ..model.results import Problem
from ..transaction.reading import Transaction
from .standing import drifted_rows


def drift_problems(transaction: Transaction) -> Iterator[Problem]:
    """Yield a problem for each citation whose code changed or is gone."""
    catalog, drifted = transaction.catalog, drifted_rows(transaction)
    for memory, sightings in zip(catalog.load(list(drifted)), drifted.values(), strict=True):
        for seen in sightings:
            what = "has changed" if seen.state == "changed" else "is gone"
            remedy = f"memory verify {memory.id} if it still holds; else supersede it"
            yield Problem.at(memory, "drift", f"the code at {seen.citation.label} {what}", remedy)

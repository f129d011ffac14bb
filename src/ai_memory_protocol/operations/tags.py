"""Renaming tags, and finding those that look alike."""

import difflib
from collections.abc import Iterator

from ..model import values
from ..model.draft import Change
from ..model.errors import InvalidInputError, NotFoundError, shown
from ..model.memory import Memory
from ..search.catalog import Filter
from ..transaction.edit import Edit
from ..transaction.reading import Transaction


def rename_tag(edit: Edit, old: str, new: str) -> list[Memory]:
    """Replace a tag on every memory that has it."""
    if len(values.items(new)) != 1:
        raise InvalidInputError(f"{shown(new)} is not one tag. Write it like topic:api.")
    tagged = edit.select(Filter(tags=[old])) if old else []
    if not tagged:
        raise NotFoundError(f"No memory has the tag {shown(old)}. See them with: memory tags")
    change = Change(add_tags=new, remove_tags=old)
    return [edit.change(memory.id, change) for memory in tagged]


def similar_tags(transaction: Transaction) -> Iterator[tuple[str, str]]:
    """Yield pairs of tags that probably mean the same: the rarer, then the commoner."""
    counts = transaction.catalog.tag_counts(transaction.today)
    commoner: list[str] = []
    for tag in sorted(counts, key=lambda tag: (-counts[tag], len(tag))):
        prefix, _, value = tag.partition(":")
        # Tags that differ in a digit, such as v1 and v2, differ on purpose.
        digits = [c for c in value if c.isdigit()]
        rivals = [
            other.partition(":")[2]
            for other in commoner
            if other.startswith(f"{prefix}:") and [c for c in other if c.isdigit()] == digits
        ]
        if close := difflib.get_close_matches(value, rivals, n=1, cutoff=0.85):
            yield tag, f"{prefix}:{close[0]}"
        else:
            commoner.append(tag)

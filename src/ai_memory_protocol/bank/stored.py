"""The rows that a workspace holds, and adding one."""

from typing import NamedTuple

from ..model.errors import StorageError
from ..model.memory import Memory
from ..search.catalog import Catalog, Filter
from ..transaction.edit import Edit
from . import tables
from .tables import Row


class Stored(NamedTuple):
    """The rows of a workspace, those of deprecated memories too."""

    #: By section and then by id.
    sections: dict[str, dict[int, tuple[Row, Memory]]]
    #: The memories whose ``bank_row`` field is corrupt.
    corrupt: list[Memory]


def stored_rows(catalog: Catalog | None) -> Stored:
    """Return the rows. Where a merge or a copied entry gave two rows one id, the older keeps it."""
    found = Stored({name: {} for name in tables.SECTIONS}, [])
    pairs = []
    for memory in catalog.select(Filter()) if catalog else ():
        if memory.field(tables.FIELD):
            if row := tables.to_row(memory):
                pairs.append((row, memory))
            else:
                found.corrupt.append(memory)
    for row, memory in sorted(pairs, key=lambda pair: (str(pair[0].timestamp), pair[1].id)):
        rows = found.sections[row.section]
        if row.id not in rows or rows[row.id][0] != row:
            distinct = tables.with_free_id(row, rows, memory.id)
            rows[distinct.id] = (distinct, memory)
    return found


def add_row(edit: Edit, row: Row, memory_id: str, shard: str = "") -> Memory:
    """Add a row's memory."""
    if tables.FIELD not in edit.schema.declared:
        raise StorageError(
            f"conf.py in {edit.root} does not declare the field {tables.FIELD}. "
            "Run memory upgrade, or add the field to needs_fields."
        )
    return edit.add(tables.to_draft(row, memory_id), shard)

"""Giving a memory another ID."""

from ..model import ids
from ..model.errors import InvalidInputError, shown
from ..model.memory import Memory
from ..search.catalog import Filter
from ..store import placement
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from . import layers


def rename_in_layer(project: Storage, memory_id: str, new_id: str, *, at: str = "") -> Memory:
    """Rename a memory in the layer that holds it."""
    with layers.holding(project, [memory_id]) as target:
        return target.storage.write(lambda edit: rename(edit, memory_id, new_id, at=at))


def rename(edit: Edit, memory_id: str, new_id: str, *, at: str = "") -> Memory:
    """Change an ID and the links to it. ``at`` picks one of the entries that share the ID."""
    catalog = edit.catalog
    rows = catalog.require(memory_id)
    entries = catalog.load(rows)
    picked = [m for m in entries if at in (m.file, m.place)] if at else [edit.listed(memory_id)]
    if len(picked) != 1:
        places = " or ".join(entry.place for entry in entries)
        raise InvalidInputError(f"{shown(at)} does not single out {memory_id}. Give {places}.")
    memory, shard = picked[0], placement.shard_of(picked[0].file)
    is_unique = len(entries) == 1
    changes_only_case = is_unique and ids.key(new_id) == ids.key(memory.id)
    edit.refuse_secrets({"ID": new_id})
    document, entry = edit.locate(memory)
    document.edit(entry, {"id": new_id if changes_only_case else edit.claim(new_id)})
    for source in catalog.select(Filter(rows={link[0] for link in catalog.links_to(rows)})):
        # Among duplicates, a link means the entry that was written on the same branch.
        means_this = is_unique or (shard and placement.shard_of(source.file) == shard)
        if means_this and source.place != memory.place:
            edit.relink(source, {ids.key(memory.id): new_id})
    return memory._replace(id=new_id)

"""Giving a memory another ID."""

from ..git import renames
from ..model import ids
from ..model.draft import Change
from ..model.errors import InvalidInputError, shown
from ..model.memory import Memory, layer_links
from ..search.catalog import Filter
from ..store import placement
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from . import layers


def rename_in_layer(project: Storage, memory_id: str, new_id: str, *, at: str = "") -> Memory:
    """Rename a memory in the layer that holds it."""
    with layers.holding(project, [memory_id]) as target:
        old_id, renamed = target.storage.write(lambda edit: _rename(edit, memory_id, new_id, at))
        has_record = target.storage.read(lambda view: view.schema.version >= 3)
    if not has_record:
        for personal in layers.personal_targets(project):
            personal.storage.write(lambda edit: _link_to_both(edit, old_id, new_id))
    return renamed


def follow_renames(edit: Edit) -> None:
    """Point each link to a former ID, as another branch may have made it, at the present one."""
    if links := edit.catalog.outside_links():
        from .history import renamed_to

        present = renamed_to(edit, {target for _, target in links})
        rows = {row for row, target in links if target in present}
        for memory in edit.catalog.load(sorted(rows)):
            if not edit.files.open(memory.file).obstacle:
                edit.relink(memory, present)


def _link_to_both(edit: Edit, old_id: str, new_id: str) -> None:
    """Have personal links name the new ID too. Other branches still have the old one."""
    for memory in edit.select(Filter()):
        kinds = [kind for kind, to in layer_links(memory) if ids.key(to) == ids.key(old_id)]
        if added := [f"{kind}:{new_id}" for kind in kinds]:
            fields = layers.links_field(edit, memory, added=added, removed={})
            edit.change(memory.id, Change(fields=fields))


def _rename(edit: Edit, memory_id: str, new_id: str, at: str) -> tuple[str, Memory]:
    """Change an ID and the links to it. Return the old ID and the memory.

    ``at`` picks one of the entries that share the ID.
    """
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
    options: dict[str, str | tuple[str, ...]] = {
        "id": new_id if changes_only_case else edit.claim(new_id)
    }
    fields = dict(memory.fields)
    # A shared ID is not recorded, since it goes on meaning the other entry.
    if is_unique and edit.schema.version >= 3:
        names = (*renames.former_ids(memory, edit.schema), memory.id)
        options["former_ids"] = tuple(name for name in names if ids.key(name) != ids.key(new_id))
        fields["former_ids"] = ", ".join(options["former_ids"])
    document.edit(entry, options)
    earlier = renames.former_ids(memory, edit.schema)
    old_keys = [ids.key(name) for name in earlier if not catalog.rows_with_id(name)]
    old_keys.append(ids.key(memory.id))
    for source in catalog.select(Filter(rows={link[0] for link in catalog.links_to(rows)})):
        # Among duplicates, a link means the entry that was written on the same branch.
        means_this = is_unique or (shard and placement.shard_of(source.file) == shard)
        if means_this and source.place != memory.place:
            edit.relink(source, dict.fromkeys(old_keys, new_id))
    fields = {name: value for name, value in fields.items() if value}
    return memory.id, memory._replace(id=new_id, fields=fields)

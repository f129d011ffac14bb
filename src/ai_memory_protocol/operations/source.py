"""A memory's entry as RST, for a person to edit."""

from ..model import patterns, values
from ..model.draft import Change
from ..model.errors import InvalidInputError, StorageError
from ..model.memory import Memory, layer_links
from ..store import reader
from ..transaction.edit import Edit
from .layers import SET_AS_FIELD
from .retire import check_new_resolution


def source_of(edit: Edit, memory_id: str) -> str:
    """Return a memory's entry, to be edited and given to :func:`replace_source`."""
    document, entry = edit.locate(edit.listed(memory_id))
    lines = document.source(entry)
    return "".join(line.removeprefix(_margin(lines)) + "\n" for line in lines)


def replace_source(edit: Edit, memory_id: str, *, before: str, after: str) -> Memory:
    """Put an edited entry in place of the old one, if it is valid and the old one is unchanged."""
    if source_of(edit, memory_id) != before:
        raise StorageError(f"{memory_id} was changed while you edited it. Edit it again.")
    old = edit.get(memory_id)
    edit.refuse_secrets({"entry": after})
    memories, problems = reader.read("", after.encode(), edit.schema)
    if problems:
        raise InvalidInputError("\n".join(f"line {p.line}: {p._replace(line=0)}" for p in problems))
    was_there = [m.id for m in reader.read("", before.encode(), edit.schema).memories]
    if [memory.id for memory in memories] != was_there:
        raise InvalidInputError(
            f"The text must still hold the entry {old.id}, and no new one. "
            "Use memory rename for another ID, and memory add for another memory."
        )
    new = memories[0]
    if new.tags != old.tags and not values.tags(new.tags):
        raise InvalidInputError("A memory needs a tag. Give one such as: :tags: topic:api")
    for target in {t for targets in new.links.values() for t in targets}:
        if (known := edit.link_target(target)) != target:
            raise InvalidInputError(f"Sphinx matches links by letter case. Write {known}.")
    for name in patterns.TRIGGER_FIELDS:
        if new.field(name) != old.field(name):
            values.field(edit.schema, name, new.field(name))
    if not set(layer_links(new)) <= set(layer_links(old)):
        raise InvalidInputError(SET_AS_FIELD)
    if new.status == "resolved" and old.status != "resolved":
        check_new_resolution(edit, new)
    document, entry = edit.locate(old)
    margin = _margin(document.source(entry))
    lines = [margin + line if line else "" for line in after.rstrip().split("\n")]
    document.replace(entry.start, entry.end, lines)
    if edited := document.find(old.id, old.line):
        document.stamp(edited)
    return edit.change(old.id, Change(fields={"updated_at": edit.today}))


def _margin(lines: list[str]) -> str:
    return lines[0][: len(lines[0]) - len(lines[0].lstrip())]

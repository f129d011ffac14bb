"""Keeping a note's links in step with the relations in its text.

Every write ends here, since any memory can be the target that a note was waiting for. A link that
no relation accounts for was made by hand, and stays.
"""

from collections.abc import Iterable

from ..model import ids
from ..model.memory import Memory
from ..transaction.edit import Edit
from .names import Names
from .spellings import names_of

#: A link's type and its target's ID.
Link = tuple[str, str]


def follow_relations(edit: Edit) -> None:
    """Add and remove the links that an edit's writes call for."""
    old = edit.catalog.with_ids(edit.written)
    # What was just read from a file lacks the backlinks that its standing depends on.
    written = {
        key: memory._replace(backlinks=old[key].backlinks) if key in old else memory
        for key, memory in edit.written.items()
    }
    before = Names(edit.catalog, edit.today)
    affected = _affected(written, old, before, edit)
    after = Names(edit.catalog, edit.today, written=written.values() if affected else ())
    successions = {key: memory.links.get("supersedes", ()) for key, memory in written.items()}
    changes = []
    for note in affected:
        earlier = old.get(note.id) if note.id in written else note
        had = _links_in_text(earlier, before, edit) if earlier else []
        wanted = []
        for kind, to in _links_in_text(note, after, edit):
            # A cycle of successors would leave none of them current.
            closes_cycle = kind == "supersedes" and _supersedes(to, note.id, successions, edit)
            wanted.append(("references" if closes_cycle else kind, to))
        links = _relinked(note, set(had) - set(wanted), wanted)
        successions[note.id] = links.get("supersedes", ())
        if changed := {kind: to for kind, to in links.items() if to != note.links.get(kind, ())}:
            changes.append((note, changed))
    # From the bottom up, so that each new entry is still on the line where it was put.
    for note, changed in sorted(changes, key=lambda change: -change[0].line):
        is_new = note.id in written and note.id not in old and not note.links
        if not (is_new and edit.files.open(note.file).add_options(note, changed)):
            document, entry = edit.locate(note)
            document.edit(entry, changed)


def _affected(
    written: dict[str, Memory], old: dict[str, Memory], names: Names, edit: Edit
) -> list[Memory]:
    """Return the notes that were written, or that mention a name whose meaning may have changed."""
    affected: dict[str, Memory] = {}
    moved: set[str] = set()
    for key, memory in written.items():
        versions = [memory, old[key]] if key in old else [memory]
        if any(_has_links(version) for version in versions):
            affected[key] = memory
        if key not in old or _naming_facts(old[key], edit.today) != _naming_facts(
            memory, edit.today
        ):
            moved.update(name for version in versions for _, name in names_of(version))
    for note in names.notes_that_mention(moved):
        affected.setdefault(note.id, written.get(note.id, note))
    return list(affected.values())


def _has_links(memory: Memory) -> bool:
    return memory.type == "note" and "[[" in memory.body + memory.field("front_matter")


def _naming_facts(memory: Memory, today: str) -> tuple[object, ...]:
    """Return all that decides which names lead to a memory."""
    place = (memory.field("permalink"), memory.field("note_path"))
    return memory.title, place, names_of(memory), memory.standing(today)


def _links_in_text(note: Memory, names: Names, edit: Edit) -> list[Link]:
    from .markdown import REFERENCES
    from .note import Note

    kinds = {ids.key(kind): kind for kind in edit.schema.links}
    return [
        (kinds.get(ids.key(relation.type), REFERENCES), target.id)
        for relation in Note(note).relations
        if (target := names.target(relation.target, note)) and target.id != note.id
    ]


def _relinked(note: Memory, gone: set[Link], wanted: Iterable[Link]) -> dict[str, tuple[str, ...]]:
    links = {
        kind: [to for to in targets if (kind, to) not in gone]
        for kind, targets in note.links.items()
    }
    for kind, to in wanted:
        links.setdefault(kind, []).append(to)
    return {kind: tuple(dict.fromkeys(targets)) for kind, targets in links.items()}


def _supersedes(start: str, goal: str, successions: dict[str, tuple[str, ...]], edit: Edit) -> bool:
    """Whether ``start`` supersedes ``goal``, directly or not."""
    seen = frontier = {start}
    while frontier:
        for key, memory in edit.catalog.with_ids(frontier - successions.keys()).items():
            successions.setdefault(key, memory.links.get("supersedes", ()))
        frontier = {to for key in frontier for to in successions.get(key, ())} - seen
        seen = seen | frontier
    return goal in seen

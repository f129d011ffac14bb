"""Keeping a note's links in step with the relations in its text.

Every write ends here, since any memory can be the target that a note was waiting for. A link that
no relation accounts for was made by hand, and stays.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ..model import ids
from ..model.memory import Memory
from ..search.catalog import Filter

if TYPE_CHECKING:
    from ..transaction.edit import Edit
    from .names import Names

#: A link's type and its target's ID.
Link = tuple[str, str]
_INNERMOST_LINK = re.compile(r"\[\[((?:[^\[\]\n]|\[[^\[\]\n]*\])+)\]\]")


def follow_relations(edit: Edit) -> None:
    """Add and remove the links that an edit's writes call for."""
    if not edit.written or not (affected := _affected(edit)):
        return
    from .names import Names

    old = {memory.id: memory for memory in edit.catalog.select(Filter())}
    now = old | edit.written
    before, after = Names(old.values()), Names(now.values())
    successions = {key: set(m.links.get("supersedes", ())) for key, m in now.items()}
    for note in affected:
        had = _called_for(old[note.id], before, edit) if note.id in old else []
        wanted = _called_for(note, after, edit)
        # A circle of successors would hide each of them from recall.
        circular = {
            to for kind, to in wanted if kind == "supersedes" and _leads(to, note.id, successions)
        }
        wanted = [("references" if to in circular else kind, to) for kind, to in wanted]
        links = _relinked(note, set(had) - set(wanted), wanted)
        successions[note.id] = set(links.get("supersedes", ()))
        if changed := {kind: to for kind, to in links.items() if to != note.links.get(kind, ())}:
            document, entry = edit.locate(note)
            document.edit(entry, changed)


def _affected(edit: Edit) -> list[Memory]:
    """Return the notes that were written, or that mention a name that came or went."""
    notes = {memory.id: memory for memory in edit.catalog.select(Filter(type="note"))}
    affected = {
        key: memory
        for key, memory in edit.written.items()
        if memory.type == "note" and "[[" in memory.body + notes.get(key, memory).body
    }
    if others := [m for key, m in notes.items() if "[[" in m.body and key not in affected]:
        from .names import link_spellings, names_of

        names: set[str] = set()
        for key, memory in edit.written.items():
            earlier = edit.catalog.load(edit.catalog.rows_with_id(key))
            if [(names_of(m), m.status) for m in earlier] != [(names_of(memory), memory.status)]:
                names.update(name for version in (memory, *earlier) for name in names_of(version))
        for note in others if names else ():
            links = _INNERMOST_LINK.findall(note.body)
            if any(to[0] == "." or not names.isdisjoint(link_spellings(to)) for to in links):
                affected[note.id] = edit.written.get(note.id, note)
    return list(affected.values())


def _called_for(note: Memory, names: Names, edit: Edit) -> list[Link]:
    from .markdown import REFERENCES, outline

    kinds = {ids.key(kind): kind for kind in edit.schema.links}
    return [
        (kinds.get(ids.key(relation.type), REFERENCES), target.id)
        for relation in outline(note.body).relations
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


def _leads(start: str, goal: str, successions: Mapping[str, set[str]]) -> bool:
    seen = frontier = {start}
    while frontier:
        frontier = {to for key in frontier for to in successions.get(key, ())} - seen
        seen = seen | frontier
    return goal in seen

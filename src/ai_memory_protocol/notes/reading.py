"""Reading notes: one by name, or with all that is linked to it."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model import limits
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..model.results import Problem
from ..search import graph
from ..transaction.reading import Transaction
from .markdown import REFERENCES
from .names import Names
from .note import Note
from .paths import kebab, permalink_of

PAGE_SIZE = 10


class Page(NamedTuple):
    """Which part of a long answer is wanted."""

    number: int = 1
    size: int = PAGE_SIZE

    def slice(self) -> slice:
        """Return the positions on the page."""
        if self.number < 1 or self.size < 1:
            raise InvalidInputError("page and page_size count from 1. Give 1 or more.")
        return slice((self.number - 1) * self.size, self.number * self.size)


class Edge(NamedTuple):
    """A relation in a note's text, or a link of any memory."""

    source: Memory
    type: str
    #: The target as it was written.
    name: str
    target: Memory | None

    def __str__(self) -> str:
        end = permalink_of(self.target) if self.target else "not written yet"
        return f"- {self.source.title} {self.type} [[{self.name}]] ({end})"

    def to_record(self) -> dict[str, Any]:
        """Return the relation under Basic Memory's field names."""
        return {
            "type": "relation",
            "relation_type": self.type,
            "from_entity": self.source.title,
            "to_entity": self.target.title if self.target else None,
            "to_name": self.name,
        }


class Surroundings(NamedTuple):
    """A note, and what lies within some hops of it."""

    note: Note
    related: list[Note]
    edges: list[Edge]


class Context(NamedTuple):
    """One page of the notes that a URL names."""

    results: list[Surroundings]
    total: int
    has_more: bool
    #: How many related memories ``max_related`` kept out.
    omitted: int
    warnings: tuple[Problem, ...] = ()


def names_in(transaction: Transaction, project: str = "") -> Names:
    """Return the resolver. A URL may begin with the name of the project or of its folder."""
    folder = os.path.basename(os.path.dirname(transaction.root))
    projects = [project, folder, transaction.schema.project]
    return Names(
        transaction.catalog, transaction.today, projects=[*projects, *map(kebab, projects)]
    )


def read(transaction: Transaction, identifier: str, project: str = "") -> Note:
    """Return the note, or the typed memory, with this title, permalink, path, ID or URL."""
    note = Note(names_in(transaction, project).require(identifier))
    note.warnings = (*note.notices(), *transaction.warnings)
    return note


def relations(note: Memory, names: Names) -> list[Edge]:
    """Return a note's relations. Two spellings of one target count once."""
    edges: dict[tuple[str, str], Edge] = {}
    for kind, name in Note(note).relations:
        target = names.target(name, note)
        edges.setdefault((kind, target.id if target else name), Edge(note, kind, name, target))
    return list(edges.values())


def context(
    transaction: Transaction,
    url: str,
    *,
    depth: int = 1,
    page: Page,
    max_related: int = PAGE_SIZE,
    project: str = "",
) -> Context:
    """Return the notes that a URL names, each with the memories within ``depth`` links of it."""
    limits.within("The depth", depth, limits.HOPS)
    limits.within("max_related", max_related)
    limits.at_most("The URL", len(url), limits.QUERY)
    wanted = page.slice()

    catalog = transaction.catalog
    names = names_in(transaction, project)
    if "*" in url:
        retired = catalog.retired(transaction.today)
        named = [row for row in names.matching(url) if row not in retired]
    else:
        named = catalog.rows_with_id(names.require(url).id)[:1]
    results, omitted = [], 0
    for memory in catalog.load(named[wanted]):
        steps = graph.walk(catalog, catalog.rows_with_id(memory.id), depth)
        omitted += max(0, len(steps) - max_related)
        reached = catalog.load([step.row for step in steps[:max_related]])
        inner = {m.id for m, step in zip(reached, steps, strict=False) if step.hops < depth}
        edges = _edges([memory, *reached], {memory.id, *inner}, names) if depth else ()
        results.append(Surroundings(Note(memory), [*map(Note, reached)], [*edges]))
    return Context(
        results,
        total=len(named),
        has_more=len(named) > wanted.stop,
        omitted=omitted,
        warnings=transaction.warnings,
    )


def _edges(memories: list[Memory], inner: set[str], names: Names) -> Iterator[Edge]:
    """Yield the edges among some memories that have an end at an inner one."""
    shown = {memory.id: memory for memory in memories}
    for memory in memories:
        edges = relations(memory, names) if memory.type == "note" else []
        listed = {(e.type.lower(), e.target.id) for e in edges if e.target}
        listed |= {(REFERENCES, to) for _, to in listed}
        for kind, targets in memory.links.items():
            unlisted = (to for to in targets if to in shown and (kind, to) not in listed)
            edges += [Edge(memory, kind, to, shown[to]) for to in unlisted]
        for edge in edges:
            end = edge.target.id if edge.target else memory.id
            if end in shown and (memory.id in inner or end in inner):
                yield edge

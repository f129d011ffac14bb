"""Memories and the code they cite."""

import os
from collections.abc import Iterable, Sequence

from ..git import checkout
from ..model import citation, limits
from ..model.citation import Citation, citations_of
from ..model.errors import InvalidInputError, shown
from ..model.memory import Memory
from ..model.results import Hit
from ..search import tokens
from ..search.catalog import Catalog, Filter
from ..transaction.reading import Transaction
from .code import Code, Sighting


def recite(
    transaction: Transaction, old: Sequence[Citation], cite: Sequence[str], uncite: Sequence[str]
) -> str:
    """Return a ``cites`` field with citations added and removed."""
    limits.at_most("The citation list", len(old) + len(cite), limits.CITATIONS, "citations")
    code, base, kept = Code(transaction.top), transaction.working_directory, list(old)
    for text in uncite:
        path, start, end = citation.split_span(text)
        paths = {path, code.relative(path, base)}
        named = [
            c
            for c in kept
            if {c.path, code.current_path(c.path)} & paths and (not start or c[1:3] == (start, end))
        ]
        if not named:
            cited = ", ".join(c.label for c in old) or "nothing"
            raise InvalidInputError(f"{shown(text)} is not cited. The memory cites: {cited}.")
        kept = [c for c in kept if c not in named]
    added = [code.cite(text, base) for text in cite]
    return citation.pack({c.label: c for c in (*kept, *added)}.values())


def lapses(code: Code, memory: Memory) -> list[Sighting]:
    """Return the memory's citations whose code changed or is gone."""
    return [seen for seen in map(code.find, citations_of(memory)) if seen.state != "intact"]


def mark_drift(transaction: Transaction, hits: Iterable[Hit]) -> list[Hit]:
    """Return the hits, each with the cited paths that have drifted."""
    code = Code(transaction.top)
    return [
        hit._replace(drifted=tuple(dict.fromkeys(s.now.path for s in lapses(code, hit.memory))))
        for hit in hits
    ]


def citing_memories(catalog: Catalog) -> dict[int, Memory]:
    """Return the memories that cite code and are not deprecated, by row."""
    rows = catalog.rows(Filter(rows={r for rows in catalog.cited_paths().values() for r in rows}))
    return {
        row: m for row, m in zip(rows, catalog.load(rows), strict=True) if m.status != "deprecated"
    }


def drifted_rows(transaction: Transaction) -> dict[int, list[Sighting]]:
    """Return the lapsed citations of each memory that has any."""
    code = Code(transaction.top)
    found = {
        row: lapses(code, memory) for row, memory in citing_memories(transaction.catalog).items()
    }
    return {row: sightings for row, sightings in found.items() if sightings}


def stale_rows(transaction: Transaction) -> set[int]:
    """Return what has expired, is due, or has drifted. A past workspace is not held to the code."""
    drifted = () if transaction.is_past else drifted_rows(transaction)
    return {*transaction.catalog.rows(Filter(stale_on=transaction.today)), *drifted}


def paths_asked_about(transaction: Transaction, files: Sequence[str], changed: bool) -> list[str]:
    """Return the paths that ``--file`` and ``--changed`` mean, from the top of the project."""
    code = Code(transaction.top)
    paths = [code.relative(path, transaction.working_directory) for path in files]
    if changed:
        from ..git import revisions

        checkout.require_repository(transaction.root, "--changed")
        paths += revisions.changed_paths(code.top)
    return paths


def rows_about(transaction: Transaction, paths: Sequence[str]) -> set[int]:
    """Return the memories that cite these files or folders, or that name them in their text."""
    catalog, code, wanted = transaction.catalog, Code(transaction.top), set(paths)

    def is_wanted(path: str) -> bool:
        parts = path.split("/")
        return "." in wanted or any("/".join(parts[: n + 1]) in wanted for n in range(len(parts)))

    rows: set[int] = set()
    for path, citing in catalog.cited_paths().items():
        if is_wanted(path):
            rows.update(citing)
        elif not os.path.lexists(os.path.join(code.top, path)):
            for row, memory in zip(citing, catalog.load(citing), strict=True):
                if any(is_wanted(code.find(cited).now.path) for cited in citations_of(memory)):
                    rows.add(row)
    for path in wanted:
        # A bare folder name such as "src" is too common a word to count as naming it.
        name = path if "/" in path or "." in path else f"{path}/"
        phrase = " ".join(tokens.words(path))
        found = [row for row, _ in catalog.text.bm25(f'"{phrase}"')] if phrase else []
        for row, memory in zip(found, catalog.load(found), strict=True):
            if name in f"{memory.title} {memory.body}":
                rows.add(row)
    return rows

"""Answering a question."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from ..model import limits
from ..model.errors import one_of
from ..model.memory import Memory
from ..model.results import Hit, Recall
from ..search import retrieval, tokens
from ..search.catalog import ORDERS, Catalog, Filter
from ..search.relevance.ranking import Ranked
from ..search.retrieval import Retrieved
from ..transaction.reading import Transaction
from .lookup import filter_for, with_drift

#: In a weak answer only the first few hits show a passage, which leaves room for more titles.
_WEAK_PASSAGES = 3
#: A hit whose body has more characters than this shows the passage that matched.
_LONG_BODY = 300


class Query(NamedTuple):
    """The arguments of :meth:`Workspace.recall`."""

    words: str = ""
    tags: Sequence[str] = ()
    type: str = ""
    limit: int = 0
    expand: int = 0
    sort: str = ""
    stale: bool = False
    files: Sequence[str] = ()
    changed: bool = False
    valid_at: str = ""
    semantic: bool = True


def recall(transaction: Transaction, query: Query) -> Recall:
    """Return the direct hits, best first, and then as many neighbours as the limit leaves."""
    catalog = transaction.catalog
    limits.at_most("The query", len(query.words), limits.QUERY)
    limits.within("The limit", query.limit)
    limits.within("The number of hops", query.expand, limits.HOPS)
    order = one_of("sort order", query.sort, ORDERS) if query.sort else ""
    where = _filter(transaction, query)
    current_only = not (query.stale or query.valid_at)
    if query.words.strip():
        found = _search(transaction, query, where, order, current_only=current_only)
    else:
        if current_only:
            where = where._replace(current_on=transaction.today)
        rows = catalog.rows(where, order or "confidence")
        listed = [Ranked(row, score=0.0, matched=row) for row in rows[: query.limit or None]]
        found = Retrieved(listed, total=len(rows), shares={})
    ranked = found.ranked[: query.limit or None]
    memories = catalog.load([hit.row for hit in ranked])
    hits = [_hit(memories[at], hit, found, catalog, place=at) for at, hit in enumerate(ranked)]
    if query.expand and not (query.stale or found.is_weak) and len(hits) != query.limit:
        from .related import neighbours

        starts = {hit.row: memory for hit, memory in zip(ranked, memories, strict=True)}
        hits += neighbours(
            transaction, starts, hops=query.expand, limit=query.limit, valid_at=query.valid_at
        )
    hits = hits[: query.limit or None]
    if query.valid_at:
        from .validity import with_valid_passages

        hits = with_valid_passages(hits, query.valid_at)
    return Recall(
        hits=tuple(with_drift(transaction, hits)),
        omitted=found.total - len(ranked),
        warnings=transaction.warnings,
        labels={name: kind.label for name, kind in transaction.schema.types.items()},
    )


def nearest(transaction: Transaction, text: str, depth: int) -> dict[int, bool]:
    """Return the current rows nearest to a text, best first, and whether each is a strong match."""
    return retrieval.nearest(
        transaction.root,
        transaction.catalog,
        text,
        today=transaction.today,
        depth=depth,
        about=_about_files(transaction, text),
    )


def _search(
    transaction: Transaction, query: Query, where: Filter, order: str, *, current_only: bool
) -> Retrieved:
    catalog = transaction.catalog
    found = retrieval.retrieve(
        "" if transaction.is_past else transaction.root,
        catalog,
        query.words,
        today=transaction.today,
        allowed=set(catalog.rows(where)) if where != Filter() else None,
        current_only=current_only,
        depth=0 if order else query.limit,
        semantic=query.semantic,
        about=_about_files(transaction, query.words),
    )
    for warning in found.warnings:
        transaction.warn(warning)
    if not order:
        return found
    # Most weak matches share only a stray word, and sorting them all would bury the nearest.
    kept = found.ranked[: query.limit or None] if found.is_weak else found.ranked
    by_row = {hit.row: hit for hit in kept}
    return found._replace(ranked=[by_row[row] for row in catalog.rows(Filter(rows=by_row), order)])


def _about_files(transaction: Transaction, words: str) -> dict[str, set[int]]:
    """For each file of the project that a question names, return the rows that concern it."""
    if transaction.is_past or not tokens.may_name_path(words):
        return {}
    from ..search.relevance import cited

    paths = [mention.path for mention in cited.mentions(words)]
    files = [
        path
        for path in paths
        if not path.startswith(("/", "..")) and os.path.isfile(os.path.join(transaction.top, path))
    ]
    if not files or not transaction.catalog.cited_paths():
        return {}
    from ..citations import drift_checks

    return {path: drift_checks.rows_about(transaction, [path]) for path in files}


def _filter(transaction: Transaction, query: Query) -> Filter:
    narrowed: list[set[int]] = []
    if query.files or query.changed or query.stale:
        from ..citations import drift_checks

        if query.files or query.changed:
            paths = drift_checks.paths_asked_about(transaction, query.files, query.changed)
            narrowed.append(drift_checks.rows_about(transaction, paths))
        if query.stale:
            narrowed.append(drift_checks.stale_rows(transaction))
    if query.valid_at:
        from .validity import rows_valid_at

        narrowed.append(rows_valid_at(transaction.catalog, query.valid_at))
    where = filter_for(transaction, type=query.type, tags=query.tags)
    return where._replace(rows=set.intersection(*narrowed) if narrowed else None)


def _hit(memory: Memory, ranked: Ranked, found: Retrieved, catalog: Catalog, *, place: int) -> Hit:
    row = ranked.matched
    matched = {term: share[row] for term, share in found.shares.items() if row in share}
    reasons = [f"{term} {score:+.2f}" for term, score in matched.items()]
    if ranked.matched != ranked.row:
        reasons.insert(0, f"supersedes {catalog.load([ranked.matched])[0].id}, which matched")
    if ranked.link_bonus:
        reasons.append(f"linked to another hit {ranked.link_bonus:+.2f}")
    passage = ""
    is_long = len(memory.body) > _LONG_BODY or memory.type == "note"
    if is_long and matched and (place < _WEAK_PASSAGES or not found.is_weak):
        from ..search import passages

        passage = passages.passage(memory.body, matched)
    return Hit(memory, ranked.score, tuple(reasons), passage=passage, weak=found.is_weak)

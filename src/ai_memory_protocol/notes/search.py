"""Searching notes, their observations and their relations, in the index that recall uses."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..model import ids
from ..model.errors import InvalidInputError, one_of
from ..model.results import Problem
from ..search import passages
from ..search.catalog import Filter
from ..search.retrieval import retrieve
from ..search.sql import AMONG, array
from ..transaction.reading import Transaction
from . import conditions, paths, tables, tags, valid_time
from .markdown import Observation
from .note import Note
from .query import TextQuery, parse
from .reading import Edge, Page, names_in

ENTITY_TYPES = ("entity", "observation", "relation")
SEARCH_TYPES = ("text", "title", "permalink", "hybrid", "semantic", "vector")
_EXCERPT = 200


class Search(NamedTuple):
    """What to look for. Every condition that is given must hold."""

    query: str = ""
    search_type: str = ""
    #: Whole notes unless named, or unless a category or a time is asked for.
    entity_types: Sequence[str] = ()
    categories: Sequence[str] = ()
    note_types: Sequence[str] = ()
    tags: Sequence[str] = ()
    status: str = ""
    metadata: Mapping[str, Any] = {}
    after_date: str = ""
    valid_at: str = ""
    valid_overlaps: str = ""
    time_kind: str = ""
    project: str = ""


class Match(NamedTuple):
    """A note, or one observation or relation in it."""

    note: Note
    part: Observation | Edge | None = None
    #: For a whole note, the line that matched or else how it begins.
    excerpt: str = ""
    #: True when this is only the nearest note, and may not answer the query.
    weak: bool = False


class Matches(NamedTuple):
    """One page of what a search found, best first."""

    results: list[Match]
    total: int
    page: Page
    warnings: tuple[Problem, ...] = ()

    @property
    def has_more(self) -> bool:
        """Whether a further page follows."""
        return self.total > self.page.number * self.page.size


class _Found(NamedTuple):
    """The rows or the parts that match, best first, at least as far as the page reaches."""

    ids: list[int]
    total: int
    is_weak: bool = False


def search(transaction: Transaction, asked: Search, page: Page) -> Matches:
    """Search the current notes. Whole notes come before observations and relations."""
    wanted = page.slice()
    mode = one_of("search_type", asked.search_type or "text", SEARCH_TYPES)
    query = parse("" if asked.query.strip() == "*" else asked.query)
    part_conditions = _part_conditions(transaction, asked)
    kinds = {one_of("entity type", kind, ENTITY_TYPES) for kind in asked.entity_types}
    if part_conditions:
        kinds = (kinds or {"observation"}) & {"observation"}
    elif not kinds:
        kinds = {"entity"}
    allowed = _notes_allowed(transaction, asked, query)
    by_permalink = None
    if mode == "permalink" and query.words:
        rows = names_in(transaction, asked.project).matching(query.words)
        by_permalink = [row for row in rows if allowed is None or row in allowed]
        allowed, query = set(by_permalink), parse("")
    notes = parts = _Found([], 0)
    if "entity" in kinds and by_permalink is not None:
        notes = _current(transaction, by_permalink)
    elif "entity" in kinds:
        notes = _whole_notes(transaction, query, mode, allowed, depth=wanted.stop)
    if part_kinds := kinds - {"entity"}:
        part_conditions[f"kind {AMONG}"] = array(part_kinds)
        parts = _parts(transaction, query, part_conditions, allowed, depth=wanted.stop)
    results = [
        _whole_match(Note(memory), query, notes.is_weak)
        for memory in transaction.catalog.load(notes.ids[wanted])
    ]
    rest = slice(max(0, wanted.start - notes.total), max(0, wanted.stop - notes.total))
    results += [_part_match(transaction, part, asked.project) for part in parts.ids[rest]]
    return Matches(results, notes.total + parts.total, page, transaction.warnings)


def _notes_allowed(transaction: Transaction, asked: Search, query: TextQuery) -> set[int] | None:
    """Return the notes that meet the conditions on a whole note; ``None`` for no conditions."""
    catalog, narrowed = transaction.catalog, []
    for tag in (*tags.plain(asked.tags), *query.tags):
        narrowed.append(_labelled(transaction, "tag", [ids.key(tag)], what="tag"))
    if asked.note_types:
        types = [paths.kebab(kind) for kind in asked.note_types]
        narrowed.append(_labelled(transaction, "type", types, what="note type"))
    if asked.after_date:
        since = conditions.since(asked.after_date)
        narrowed.append(set(catalog.rows(Filter(type="note", changed_since=since))))
    metadata = {**asked.metadata, **({"status": asked.status} if asked.status else {})}
    meets = conditions.matcher(metadata)
    for key, value in metadata.items():
        if isinstance(value, str | int | float):
            equal = [tables.comparable(value), str(value)]
            narrowed.append(_labelled(transaction, f"value {key}", equal, what=key))
    allowed = set.intersection(*narrowed) if narrowed else None
    if not metadata:
        return allowed
    db, sql = catalog.projected(tables.VALUES), "SELECT row, json FROM front_matter"
    if allowed is None:
        found = db.execute(sql)
    else:
        found = db.execute(f"{sql} WHERE row {AMONG}", (array(allowed),))
    return {row for row, values in found if meets(json.loads(values))}


def _labelled(transaction: Transaction, name: str, values: list[str], *, what: str) -> set[int]:
    """Return the notes that have any of these values, and warn if none has."""
    db = transaction.catalog.projected(tables.VALUES)
    sql = f"SELECT row FROM labels WHERE name {AMONG} AND value {AMONG}"
    rows = {row for (row,) in db.execute(sql, (array([name]), array(values)))}
    if not rows:
        known = db.execute(f"SELECT DISTINCT value FROM labels WHERE name {AMONG}", [array([name])])
        transaction.warn_of_no_match(what, values[-1], [value for (value,) in known])
    return rows


def _part_conditions(transaction: Transaction, asked: Search) -> dict[str, object]:
    """Return the conditions that only an observation can meet, as SQL, with their parameters."""
    if asked.valid_at and asked.valid_overlaps:
        raise InvalidInputError("Both valid_at and valid_overlaps are given. Give one.")
    found: dict[str, object] = {}
    if asked.valid_at or asked.valid_overlaps:
        if asked.valid_at:
            span = valid_time.asked_at(asked.valid_at)
        else:
            span = valid_time.asked_during(asked.valid_overlaps)
        found["time_kind NOTNULL AND start < end AND start < ?"] = span.end
        found["end > ?"] = span.start
    if asked.time_kind:
        found["time_kind = ?"] = one_of("time_kind", asked.time_kind, valid_time.KINDS)
    if asked.categories:
        found[f"category {AMONG}"] = categories = array(asked.categories)
        db = transaction.catalog.projected(tables.PARTS)
        if not db.execute(f"SELECT 1 FROM parts WHERE category {AMONG}", (categories,)).fetchone():
            known = db.execute("SELECT DISTINCT category FROM parts WHERE category NOTNULL")
            transaction.warn_of_no_match("category", asked.categories[0], [c for (c,) in known])
    return found


def _whole_notes(
    transaction: Transaction, query: TextQuery, mode: str, allowed: set[int] | None, depth: int
) -> _Found:
    catalog = transaction.catalog
    if not query.words:
        where = Filter(type="note", rows=allowed, current_on=transaction.today)
        # Subtracting the retired notes is quicker than testing whether each is current.
        ended = catalog.retired(transaction.today)
        every = where._replace(current_on="")
        total = catalog.count_of(every) - catalog.count_of(
            every._replace(rows=ended if allowed is None else ended & allowed)
        )
        return _Found(catalog.rows(where, "updated", limit=depth), total)
    recalled = _Found([], 0)
    if mode != "title" and (query.is_plain or mode != "text"):
        recalled = _recalled(transaction, query.words, allowed, depth)
        if recalled.total or mode != "text":
            return recalled
    # What is left is the syntax, a search of titles, or a word's beginning.
    columns = "title" if mode == "title" else "{title body tags}"
    for expression in query.attempts:
        scores = dict(catalog.text.bm25(f"{columns}: ({expression})", allowed))
        rows = catalog.rows(Filter(type="note", rows=scores, current_on=transaction.today))
        if rows:
            return _Found(sorted(rows, key=scores.__getitem__), len(rows))
    return recalled


def _recalled(transaction: Transaction, words: str, allowed: set[int] | None, depth: int) -> _Found:
    catalog = transaction.catalog
    if allowed is None and catalog.count_of(Filter(type="note")) < catalog.count:
        allowed = catalog.rows_of_type("note")
    found = retrieve(
        transaction.root, catalog, words, today=transaction.today, allowed=allowed, depth=depth + 1
    )
    for problem in found.warnings:
        transaction.warn(problem)
    return _Found([hit.row for hit in found.ranked], found.total, found.is_weak)


def _current(transaction: Transaction, rows: list[int]) -> _Found:
    retired = transaction.catalog.retired(transaction.today)
    current = [row for row in rows if row not in retired]
    return _Found(current, len(current))


def _parts(
    transaction: Transaction,
    query: TextQuery,
    given: Mapping[str, object],
    allowed: set[int] | None,
    depth: int,
) -> _Found:
    db = transaction.catalog.projected(tables.PARTS)
    where = {**given, f"+row NOT {AMONG}": array(transaction.catalog.retired(transaction.today))}
    if allowed is not None:
        where[f"row {AMONG}"] = array(allowed)
    if query.words:
        source = "part_text CROSS JOIN parts ON parts.id = part_text.rowid"
        order = "bm25(part_text, 4.0, 1.0), parts.id"
        attempts = [{**where, "part_text MATCH ?": expression} for expression in query.attempts]
    else:
        source = "parts"
        order = "updated DESC, row DESC, id"
        attempts = [where]
    for attempt in attempts:
        sql, parameters = f"FROM {source} WHERE {' AND '.join(attempt)}", list(attempt.values())
        if total := db.execute(f"SELECT count(*) {sql}", parameters).fetchone()[0]:
            sql = f"SELECT parts.id {sql} ORDER BY {order} LIMIT ?"
            best = db.execute(sql, [*parameters, min(depth, total)])
            return _Found([part for (part,) in best], total)
    return _Found([], 0)


def _part_match(transaction: Transaction, part: int, project: str) -> Match:
    row, place = divmod(part, 2**tables.PART_BITS)
    note = Note(transaction.catalog.load([row])[0])
    observations = note.outline.observations
    if place < len(observations):
        return Match(note, observations[place])
    kind, name = note.relations[place - len(observations)]
    target = names_in(transaction, project).target(name, note.memory)
    return Match(note, Edge(note.memory, kind, name, target))


def _whole_match(note: Note, query: TextQuery, is_weak: bool) -> Match:
    excerpt = note.body.strip()
    if len(excerpt) > _EXCERPT:
        words = dict.fromkeys((word.strip('"()*') for word in query.words.split()), 1.0)
        excerpt = passages.passage(excerpt, words) or excerpt[:_EXCERPT] + "…"
    return Match(note, excerpt=excerpt, weak=is_weak)

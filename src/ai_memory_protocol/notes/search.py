"""Searching notes, their observations and their relations."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..model import ids
from ..model.errors import InvalidInputError, one_of
from ..model.memory import Memory
from ..model.results import Problem
from ..search import passages
from ..search.catalog import Catalog, Filter
from ..search.retrieval import retrieve
from ..transaction.reading import Transaction
from . import conditions, paths, tags, valid_time
from .markdown import Observation
from .names import Names
from .note import Note
from .query import TextQuery, parse, ranked
from .reading import Edge, Page, names_in, relations

ENTITY_TYPES = ("entity", "observation", "relation")
_BY_RECALL = ("hybrid", "semantic", "vector")
SEARCH_TYPES = ("text", "title", "permalink", *_BY_RECALL)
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


def search(transaction: Transaction, asked: Search, page: Page) -> Matches:
    """Search the notes that are not deprecated."""
    wanted = page.slice()
    mode = one_of("search_type", asked.search_type or "text", SEARCH_TYPES)
    query = parse(asked.query)
    keeps_note, keeps_observation = _note_test(asked, query), _observation_test(asked)
    kinds = {one_of("entity type", kind, ENTITY_TYPES) for kind in asked.entity_types}
    kinds = kinds or {"observation" if keeps_observation else "entity"}
    if keeps_observation:
        kinds &= {"observation"}

    def find(catalog: Catalog) -> list[Match]:
        by_recall = mode in _BY_RECALL and kinds == {"entity"}
        needs_names = "relation" in kinds or mode == "permalink"
        names = names_in(transaction, asked.project) if needs_names else Names(())
        words = "" if query.words == "*" else query.words
        if words and mode == "permalink":
            memories = sorted(names.matching(words), key=paths.permalink_of)
        elif words and by_recall:
            memories = _recalled(transaction, words)
        else:
            # The index knows no note's front matter, but it does know which have a word at all.
            narrow = words and query.any_word and "relation" not in kinds
            rows = [row for row, _ in catalog.text.bm25(query.any_word)] if narrow else None
            memories = catalog.select(Filter(type="note", rows=rows), "updated")
        notes = (note for note in map(Note, memories) if note.is_current and keeps_note(note))
        found = [match for note in notes for match in _parts(note, kinds, keeps_observation, names)]
        if not words or mode == "permalink" or by_recall:
            return found
        texts = [_texts(match, mode) for match in found]
        return [found[at] for at in ranked(query, texts)]

    found = find(transaction.catalog)
    return Matches(
        [_with_excerpt(match, query) for match in found[wanted]],
        len(found),
        page,
        transaction.warnings,
    )


def _recalled(transaction: Transaction, words: str) -> list[Memory]:
    catalog = transaction.catalog
    notes = set(catalog.rows(Filter(type="note")))
    found = retrieve(transaction.root, catalog, words, today=transaction.today, allowed=notes)
    return catalog.load([hit.row for hit in found.ranked])


def _note_test(asked: Search, query: TextQuery) -> Callable[[Note], bool]:
    since = asked.after_date and conditions.since(asked.after_date)
    metadata = {**asked.metadata, **({"status": asked.status} if asked.status else {})}
    meets = conditions.matcher(metadata)
    wanted_tags = set(map(ids.key, (*tags.plain(asked.tags), *query.tags)))
    types = set(map(paths.kebab, asked.note_types))

    def test(note: Note) -> bool:
        if (note.memory.field("updated_at") or note.memory.field("created_at")) < since:
            return False
        if not (metadata or wanted_tags or types):
            return True
        own = tags.plain(note.own.values.get("tags"))
        return (
            wanted_tags <= set(map(ids.key, (*own, *note.memory.tags)))
            and (not types or paths.kebab(note.own.word("type") or "note") in types)
            and (not metadata or meets(note.front.values | {"tags": own or None}))
        )

    return test


def _observation_test(asked: Search) -> Callable[[Observation], bool] | None:
    """Return the test for the conditions that only an observation can meet, if any is given."""
    if asked.valid_at and asked.valid_overlaps:
        raise InvalidInputError("Both valid_at and valid_overlaps are given. Give one.")
    span = valid_time.asked_at(asked.valid_at) if asked.valid_at else None
    span = valid_time.asked_during(asked.valid_overlaps) if asked.valid_overlaps else span
    kind = asked.time_kind and one_of("time_kind", asked.time_kind, valid_time.KINDS)

    def test(seen: Observation) -> bool:
        if asked.categories and seen.category not in asked.categories:
            return False
        if not seen.time:
            return not (span or kind)
        return kind in ("", seen.time.kind) and (not span or span.overlaps(seen.time.span))

    return test if span or kind or asked.categories else None


def _parts(
    note: Note, kinds: set[str], keeps: Callable[[Observation], bool] | None, names: Names
) -> Iterator[Match]:
    if "entity" in kinds:
        yield Match(note)
    if "observation" in kinds:
        yield from (Match(note, seen) for seen in filter(keeps, note.outline.observations))
    if "relation" in kinds:
        yield from (Match(note, edge) for edge in relations(note.memory, names))


def _texts(match: Match, mode: str) -> tuple[str, str]:
    note, part = match.note, match.part
    if isinstance(part, Observation):
        return "", f"{part.category} {part.content} {part.context}"
    if part:
        return f"{note.title} {part.name}", part.type
    words = " ".join(tag.partition(":")[2] for tag in note.memory.tags if tag != tags.NO_TOPIC)
    return note.title, "" if mode == "title" else f"{note.body}\n{words}"


def _with_excerpt(match: Match, query: TextQuery) -> Match:
    if match.part:
        return match
    body = match.note.body.strip()
    if len(body) <= _EXCERPT:
        return match._replace(excerpt=body)
    words = dict.fromkeys((word.strip('"()*') for word in query.words.split()), 1.0)
    return match._replace(excerpt=passages.passage(body, words) or body[:_EXCERPT] + "…")

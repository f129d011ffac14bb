"""Recall's keyword index and its weights, in the form that ``static/search`` reads.

The tokens come from SQLite's own tokenizer and the constants from recall's modules, so the browser
has only to take the question apart and add up the scores.
"""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from typing import Any, NamedTuple

from ...model import dates
from ...model.citation import citations_of
from ...model.memory import Memory
from ...search import english, fulltext, memory_text, periods, record_numbers, retrieval, tokens
from ...search.catalog import Filter
from ...search.relevance import cited, evidence, keywords, named, question, ranking
from ...transaction.reading import Transaction
from . import search_paths
from .cache import BuildCache, digest
from .snapshot import Snapshot

_CONSTANTS = {
    cited: "FILE FOLDER SAME_LINES MOST_PATHS PATH",
    dates: "MONTHS",
    english: "GRAMMAR_WORDS STOP_WORDS LIGHT_WORDS RECORDING_WORDS",
    evidence: "STRONG STRONG_AMONG_ONE PER_LOG_COUNT LEAD RIVAL LEAST_TERMS NEAR SPECIFICITY_POWER",
    fulltext: "WEIGHTS",
    keywords: "FLOOR EXPECTED_GAIN TIME_WEIGHT",
    named: "GAIN MOST_IDS PUNCTUATION",
    periods: (
        "NAMED RELATIVE NUMBERS VAGUE_NUMBERS UNIT_DAYS LONGEST_DAYS MONTH_LEADS REST_OF_MONTH"
    ),
    question: (
        "MOST_TERMS TYPO PREFIX LIGHT IDENTIFIER ADJACENT RESPELT_LENGTHS LONG_WORD COMPLETIONS "
        "ENDINGS ONE_HAN PAIRS_POWER WEAK_PAIR"
    ),
    ranking: "LINKED_AMONG LINK_BONUS TIE",
    record_numbers: "IN_TEXT",
    retrieval: "NEARLY_AS_GOOD NO_WHEN_AMONG NO_WHEN_BONUS",
    tokens: "HAN HIRAGANA UNSPACED JAPANESE_GRAMMAR HIRAGANA_AFTER_PARTICLE",
}


class _Indexed(NamedTuple):
    """One memory in the index."""

    #: Its tokens in order, with a space between two and a bar between columns.
    tokens: str
    #: Its words that a question's word may be a misspelling or a start of.
    words: str


def export(transaction: Transaction, snapshot: Snapshot, cache: BuildCache) -> dict[str, Any]:
    """Return the index. It knows each memory by its number: its place in the snapshot's entries."""
    catalog = transaction.catalog
    numbers = {row: number for number, row in enumerate(catalog.rows(Filter(), "newest"))}
    memories = [entry.memory for entry in snapshot.entries]
    indexed = _indexed(memories, cache)
    words = {word for each in indexed for word in each.words.split()}
    linked_needs = [(target, numbers[row]) for row, target in catalog.outside_links()]
    cited_needs = [
        (each.symbol.lower(), number)
        for number, memory in enumerate(memories)
        for each in citations_of(memory)
        if each.symbol and each.path.endswith(named.DOCUMENTS)
    ]
    return {
        "columns": list(fulltext.WEIGHTS),
        "tokens": [each.tokens for each in indexed],
        "words": " ".join(sorted(words)),
        "surestFirst": [numbers[row] for row in catalog.surest_first(numbers)],
        "links": [(numbers[one], numbers[other]) for one, _, other in catalog.links_from(numbers)],
        "successors": [
            (numbers[old], [numbers[row] for row in newer])
            for old, newer in catalog.successors.items()
        ],
        "needs": linked_needs + cited_needs,
        "decisionRecords": [
            (record, number)
            for number, memory in enumerate(memories)
            if memory.type == "dec" and (record := record_numbers.of(memory)) is not None
        ],
        "paths": search_paths.export(transaction, snapshot, numbers),
        "today": snapshot.today,
        "fixedPeriods": _fixed_periods(snapshot.today),
        "constants": _constants(),
    }


def _indexed(memories: Sequence[Memory], cache: BuildCache) -> list[_Indexed]:
    """Index the memories that have changed since the last build, and return all."""
    keys = [digest(m.id, m.type, m.title, m.body, m.tags, m.fields) for m in memories]
    earlier = cache.earlier("search")
    found = {key: earlier[key] for key in keys if key in earlier}
    changed = {
        key: memory_text.searchable(memory)
        for key, memory in zip(keys, memories, strict=True)
        if key not in found
    }
    tokenized = _tokenized([text for text, _ in changed.values()])
    for (key, (_, words)), text in zip(changed.items(), tokenized, strict=True):
        respelt = {w for w in words if len(w) in question.RESPELT_LENGTHS and w.isalpha()}
        found[key] = _Indexed(text, " ".join(respelt))
    cache.store("search", found)
    return [found[key] for key in keys]


def _tokenized(texts: Sequence[Sequence[str]]) -> list[str]:
    """Run SQLite's tokenizer on each text."""
    columns = list(fulltext.WEIGHTS)
    found: list[dict[str, list[str]]] = [{column: [] for column in columns} for _ in texts]
    with closing(sqlite3.connect(":memory:")) as db:
        # The stemmer cuts bytes, and so may leave half of a letter.
        db.text_factory = lambda data: data.decode(errors="replace")
        names, marks = ", ".join(columns), ", ".join("?" for _ in columns)
        options = f"content = '', tokenize = \"{fulltext.TOKENIZER}\""
        db.execute(f"CREATE VIRTUAL TABLE text USING fts5 ({names}, {options})")
        db.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab (text, instance)")
        rows = ((number, *text) for number, text in enumerate(texts))
        db.executemany(f"INSERT INTO text (rowid, {names}) VALUES (?, {marks})", rows)
        for token, number, column in db.execute(
            'SELECT term, doc, col FROM tokens ORDER BY "offset"'
        ):
            # A word of only accents leaves an empty token, which still takes up its position.
            found[number][column].append(token or "\N{REPLACEMENT CHARACTER}")
    return ["|".join(map(" ".join, by_column.values())) for by_column in found]


def _fixed_periods(today: str) -> dict[str, list[str]]:
    """Return the first and last day of each relative phrase that has no number in it."""
    phrases = ["today", "yesterday", "recently", "recent", "lately", *periods.IN_ENGLISH]
    for which in ("this", "last", "past", "previous"):
        phrases += [f"{which} {unit}" for unit in dates.UNIT_DAYS]
    phrases += [f"on {weekday}" for weekday in periods.WEEKDAYS]
    now = date.fromisoformat(today)
    return {
        phrase: [day.isoformat() for day in periods.relative_days(found, now)]
        for phrase in phrases
        if (found := re.fullmatch(periods.RELATIVE, phrase))
    }


def _constants() -> dict[str, dict[str, Any]]:
    """Return recall's constants by module, under the names that they have in Python."""

    def plain(value: object) -> object:
        return sorted(value) if isinstance(value, frozenset | set | range) else value

    return {
        module.__name__.rpartition(".")[2]: {
            name: plain(getattr(module, name)) for name in names.split()
        }
        for module, names in _CONSTANTS.items()
    }

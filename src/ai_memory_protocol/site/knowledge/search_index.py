"""Recall's keyword index and its weights, in the form that ``static/search`` reads.

The tokens come from SQLite's own tokenizer and the constants from recall's modules, so the browser
has only to take the question apart and add up the scores.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate, pairwise
from typing import Any

from ...model.dates import MONTHS
from ...model.memory import Memory
from ...search import english, fulltext, periods, retrieval, tokens
from ...search.relevance import cited, context, evidence, keywords, question, ranking, times

# What each of these means depends on the day, so the build works it out.
_RELATIVE_TIMES = (
    *("today", "yesterday", "recently", "recent", "lately"),
    *(
        f"{which} {unit}"
        for which in ("this", "last", "past")
        for unit in ("week", "month", "year")
    ),
)


def export(memories: Sequence[Memory], today: str) -> dict[str, Any]:
    """Return the index of some memories, which it knows by their place in the sequence."""
    texts, words = [], set()
    for memory in memories:
        text, found = tokens.searchable(memory)
        texts.append(text)
        words.update(found)
    return {
        **_postings(texts),
        "words": " ".join(sorted(word for word in words if 3 < len(word) < 30 and word.isalpha())),
        "times": {
            phrase: span.tokens
            for phrase in _RELATIVE_TIMES
            for span in periods.asked_about(phrase, phrase.split(), today)[0]
        },
        "language": _language(),
        "weights": _weights(),
    }


def _postings(texts: Sequence[tokens.Searchable]) -> dict[str, Any]:
    """Number all tokens in one run, with a gap after each column so that no phrase spans two."""
    columns = tokens.Searchable._fields
    with closing(sqlite3.connect(":memory:")) as db:
        # The stemmer cuts bytes, and so may leave half of a letter.
        db.text_factory = lambda data: data.decode(errors="replace")
        names, marks = ", ".join(columns), ", ".join("?" for _ in columns)
        options = f"content = '', tokenize = \"{tokens.TOKENIZER}\""
        db.execute(f"CREATE VIRTUAL TABLE text USING fts5 ({names}, {options})")
        db.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab (text, instance)")
        rows = ((number, *text) for number, text in enumerate(texts))
        db.executemany(f"INSERT INTO text (rowid, {names}) VALUES (?, {marks})", rows)
        order = {name: at for at, name in enumerate(columns)}
        instances = [
            (term, number * len(columns) + order[column], offset)
            for term, number, column, offset in db.execute("SELECT * FROM tokens")
        ]
    lengths = [0] * (len(texts) * len(columns))
    for _, column, _ in instances:
        lengths[column] += 1
    starts = [0, *accumulate(length + 1 for length in lengths)]
    positions: dict[str, list[int]] = {}
    for term, column, offset in instances:
        positions.setdefault(term, []).append(starts[column] + offset)
    return {
        "columns": columns,
        "lengths": lengths,
        # Each position is the distance from the one before, in hexadecimal.
        "postings": {
            term: " ".join(f"{after - before:x}" for before, after in pairwise([0, *sorted(found)]))
            for term, found in positions.items()
        },
    }


def _language() -> dict[str, Any]:
    return {
        "grammar": sorted(english.GRAMMAR_WORDS),
        "stop": sorted(english.STOP_WORDS),
        "light": sorted(english.LIGHT_WORDS),
        "recording": sorted(english.RECORDING_WORDS),
        "forms": english.FORMS,
        "abbreviations": english.ABBREVIATIONS,
        "months": MONTHS,
        "han": tokens.HAN,
        "hiragana": tokens.HIRAGANA,
        "unspaced": tokens.UNSPACED,
    }


def _weights() -> dict[str, float]:
    return {
        "title": fulltext.TITLE_WEIGHT,
        "irregular": question.IRREGULAR,
        "abbreviation": question.ABBREVIATION,
        "typo": question.TYPO,
        "prefix": question.PREFIX,
        "light": question.LIGHT,
        "identifier": question.IDENTIFIER,
        "adjacent": question.ADJACENT,
        "repeats": question.REPEATS,
        "floor": keywords.FLOOR,
        "strong": evidence.STRONG,
        "lead": evidence.LEAD,
        "lent": context.LENT,
        "link": ranking.LINK_BONUS,
        "period": times.WEIGHT,
        "citedFile": cited.FILE,
        "citedFolder": cited.FOLDER,
        "nearlyAsGood": retrieval.NEARLY_AS_GOOD,
        "nearest": retrieval.NEAREST_FEW,
    }

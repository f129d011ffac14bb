"""Basic Memory's query syntax as FTS5 expressions: "phrases", AND, OR, NOT and ``tag:``."""

import re
import sqlite3
from contextlib import closing, suppress
from typing import NamedTuple

from ..model import limits
from ..search import tokens
from ..search.english import STOP_WORDS
from ..search.fulltext import TOKENIZER
from . import tags

_OPERATORS = ("AND", "OR", "NOT", "(", ")")


class TextQuery(NamedTuple):
    """A query, ready for FTS5."""

    #: The expressions to try in turn, until one finds something.
    attempts: tuple[str, ...]
    #: Whether it is only words, with none of the syntax. Recall's ranking answers those.
    is_plain: bool
    tags: tuple[str, ...]
    #: What is left of the query without its tags.
    words: str


def parse(query: str) -> TextQuery:
    """Read a query. Plain words must all be there; if that finds nothing, any may be."""
    limits.at_most("The query", len(query), limits.QUERY)
    tagged = r"(?<!\S)tag:(\S+)(?:\s+AND(?=\s))?"
    named = tuple(tag for found in re.findall(tagged, query) for tag in tags.plain(found))
    words = re.sub(tagged, "", query.encode("utf-8", "replace").decode()).strip()
    pieces = re.findall(r'"[^"]*"|[()]|[^\s()"]+', words)
    terms = {piece: _term(piece) for piece in pieces if piece not in _OPERATORS}
    phrases = list(filter(None, terms.values()))
    all_words = " AND ".join(phrases)
    if not set(pieces) & {"AND", "OR", "NOT"}:
        cores = (core for run in re.findall(tokens.UNSPACED, words) for core in tokens.cores(run))
        loosely = " OR ".join(
            term
            for piece in (*re.sub(tokens.UNSPACED, r" \g<0> ", words).split(), *cores)
            if piece.lower() not in STOP_WORDS and (term := _term(piece))
        )
        attempts = (all_words,) if '"' in words else (all_words, loosely)
        is_plain = not re.search(r'"|\w\*', words)
        return TextQuery(tuple(filter(None, attempts)), is_plain, named, words)
    expression, is_after_operand = "", False
    for part in filter(None, (terms.get(piece, piece) for piece in pieces)):
        opens_operand = part == "(" or part not in _OPERATORS
        expression += f" AND {part}" if is_after_operand and opens_operand else f" {part}"
        is_after_operand = part == ")" or part not in _OPERATORS
    expression = expression.replace(" AND NOT ", " NOT ")
    attempt = expression if _is_valid(expression) else all_words
    return TextQuery((attempt,) if attempt else (), is_plain=False, tags=named, words=words)


def _table() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.execute(f'CREATE VIRTUAL TABLE text USING fts5 (title, body, tokenize = "{TOKENIZER}")')
    return db


def _is_valid(expression: str) -> bool:
    with closing(_table()) as db, suppress(sqlite3.OperationalError):
        db.execute("SELECT rowid FROM text WHERE text MATCH ?", (expression,)).fetchall()
        return True
    return False


def _term(piece: str) -> str:
    """A bare word also finds the words that begin with it."""
    text = tokens.spelled_out(tokens.normal(piece)).replace('"', " ").replace("\0", " ")
    phrases = [f'"{" ".join(tokens.pairs(run))}"' for run in re.findall(tokens.UNSPACED, text)]
    ending = "" if piece[0] == '"' else "*"
    spaced = re.split(tokens.UNSPACED, text)
    phrases += [f'"{part}"{ending}' for part in spaced if re.search(r"[^\W_]", part)]
    return f"({' AND '.join(phrases)})" if len(phrases) > 1 else "".join(phrases)

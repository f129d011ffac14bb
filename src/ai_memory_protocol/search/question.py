"""From a question in someone's own words to terms that the index can look up."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from . import periods, tokens
from .catalog import Catalog
from .english import ABBREVIATIONS, FORMS, LIGHT_WORDS, STOP_WORDS

_MOST_TERMS = 64
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
# What a near match is worth, where the word itself is worth 1.
_ABBREVIATION = _TYPO = 0.8
_LONGER = _SHORTER = 0.7
_SAME_MONTH = 0.5
# What a term weighs, where an ordinary word weighs 1.
_DATE = 1.5
_LIGHT = 0.4
_PART = 0.4
_ADJACENT = 0.15


class Term(NamedTuple):
    """One thing asked for, and the FTS5 phrases that count as finding it."""

    label: str
    #: Each phrase with its worth. A memory gets the best one it matches, not their sum.
    phrases: dict[str, float]
    weight: float = 1.0
    #: A bonus improves a hit, but neither makes one nor is missed when absent.
    is_bonus: bool = False


def terms(question: str, catalog: Catalog, today: str) -> list[Term]:
    """Return the terms of a question. Nothing in it is taken as FTS5 syntax."""
    text = tokens.spelled_out(tokens.normal(question.encode("utf-8", "replace").decode()))
    dated, text = _date_terms(text, today)
    found: list[Term] = []
    if not text.isascii():
        found += _unspaced_terms(re.findall(tokens.UNSPACED, text))
        text = re.sub(tokens.UNSPACED, " ", text)
    chunks = _chunks(text)
    telling = [c for c in chunks if c.lower() not in STOP_WORDS or (len(c) > 1 and c.isupper())]
    telling = (telling if telling or found or dated else chunks)[:_MOST_TERMS]
    for chunk in dict.fromkeys(telling):
        found += _chunk_terms(chunk, catalog)
    for first, second in pairwise(chunks):
        if first in telling and second in telling:
            phrase = f"{first} {second}"
            found.append(Term(phrase, {_quoted(phrase): 1.0}, _ADJACENT, is_bonus=True))
    # A date narrows a subject down. Only a question with no subject is about the date itself.
    has_subject = any(term.weight > _LIGHT and not term.is_bonus for term in found)
    found += [term._replace(is_bonus=has_subject) for term in dated]
    heaviest = {term.label.lower(): term for term in sorted(found, key=lambda term: term.weight)}
    return sorted(heaviest.values(), key=lambda term: -term.weight)[: 2 * _MOST_TERMS]


def _quoted(phrase: str) -> str:
    return '"' + phrase.replace('"', " ") + '"'


def _chunks(text: str) -> list[str]:
    """Return the words, keeping ``user_id`` and ``src/auth/jwt.py`` in one piece."""
    if text.isascii():
        return re.findall(r"[A-Za-z0-9]+(?:[-_./:]+[A-Za-z0-9]+)*", text)
    import unicodedata

    # Vowel signs in Indic scripts are part of a word, though not part of "\w".
    marks = "".join({c for c in text if unicodedata.category(c)[0] == "M"})
    word = rf"[^\W_](?:[^\W_]|[{marks}])*" if marks else r"[^\W_]+"
    return re.findall(rf"{word}(?:[-_./:]+{word})*", text)


def _date_terms(text: str, today: str) -> tuple[list[Term], str]:
    """Return a term for each date in a question, and the rest of the question."""
    found = []
    days, phrase = periods.relative(text, today)
    if days:
        # The word itself may be what a memory says, as in "the Today widget".
        phrases = dict.fromkeys(map(_quoted, (phrase, *(day.token for day in days))), 1.0)
        found.append(Term(phrase, phrases, _DATE))
        text = re.sub(phrase, " ", text, flags=re.I)
    if periods.may_name_one(tokens.words(text), text):
        named, text = periods.extract(text)
        found += map(_date_term, named)
    return found, text


def _date_term(period: periods.Period) -> Term:
    phrases = {_quoted(period._replace(day=0).token): _SAME_MONTH, _quoted(period.token): 1.0}
    return Term("-".join(f"{part:02}" for part in period if part), phrases, _DATE)


def _unspaced_terms(runs: list[str]) -> Iterator[Term]:
    cores = [core for run in runs for core in tokens.cores(run)]
    for core in cores or runs:
        pairs = tokens.pairs(core)
        for pair in pairs:
            phrase = _quoted(pair) + ("*" if len(pair) == 1 else "")
            phrases = {_quoted(han): 0.3 for han in re.findall(f"[{tokens.HAN}]", pair)}
            is_weak = len(pair) == 1 or re.match(f"[{tokens.HIRAGANA}]", pair)
            weight = len(pairs) ** -0.6 * (0.6 if is_weak else 1)
            yield Term(pair, phrases | {phrase: 1.0}, weight)
    for run in runs if cores else ():
        for pair in tokens.pairs(run):
            if re.search(f"[{tokens.HIRAGANA}]", pair):
                yield Term(pair, {_quoted(pair): 1.0}, 0.15, is_bonus=True)


def _chunk_terms(chunk: str, catalog: Catalog) -> Iterator[Term]:
    pieces = re.split(r"[-_./:]+", chunk)
    parts = [part for piece in pieces for part in tokens.camel_parts(piece)]
    if len(parts) == 1:
        yield _word_term(chunk.lower(), catalog)
        return
    spellings = (" ".join(pieces), " ".join(parts), "".join(parts))
    whole = Term(chunk, {_quoted(spelling.lower()): 1.0 for spelling in spellings})
    is_known = any(map(catalog.text.frequency, whole.phrases))
    yield whole
    for part in parts:
        if part.lower() not in STOP_WORDS:
            yield _word_term(part.lower(), catalog)._replace(weight=_PART if is_known else 0.7)


def _word_term(word: str, catalog: Catalog) -> Term:
    spellings: dict[str, float] = {}
    if word.isalpha() and 3 < len(word) < 30:
        starts = [word[:end] for end in range(5, len(word) - 1)]
        spellings |= dict.fromkeys(catalog.text.known_words(starts) if starts else (), _SHORTER)
        spellings |= dict.fromkeys(catalog.text.words_from(word, 6), _LONGER)
        if len(word) > 4 and not catalog.text.frequency(_quoted(word)):
            spellings |= dict.fromkeys(catalog.text.known_words(_slips(word)), _TYPO)
    spellings = {
        other: worth
        for other, worth in spellings.items()
        if other not in STOP_WORDS and other not in _inflections(word)
    }
    spellings |= dict.fromkeys(ABBREVIATIONS.get(word.removesuffix("s"), ()), _ABBREVIATION)
    spellings |= dict.fromkeys(ABBREVIATIONS.get(word, ()), _ABBREVIATION)
    spellings |= dict.fromkeys((*FORMS.get(word, FORMS.get(word.removesuffix("s"), ())), word), 1.0)
    phrases = {_quoted(other): worth for other, worth in spellings.items()}
    return Term(word, phrases, _LIGHT if word in LIGHT_WORDS else 1.0)


def _inflections(word: str) -> set[str]:
    """Return forms that the stemmer joins with a word, and that need no look-up of their own."""
    endings = ("s", "es", "d", "ed", "ing")
    return {word + ending for ending in endings} | {word.removesuffix(end) for end in endings}


def _slips(word: str) -> set[str]:
    """Return the words one keystroke away. The first letter is seldom the wrong one."""
    slips = {word[1] + word[0] + word[2:]}
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        slips |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        slips.update(head + letter + rest for letter in _LETTERS for rest in (tail, tail[1:]))
    return slips

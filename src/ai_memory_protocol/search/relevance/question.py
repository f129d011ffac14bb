"""From a question in someone's own words to terms that the index can look up."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from ...model import dates
from .. import tokens
from ..catalog import Catalog
from ..english import (
    GRAMMAR_WORDS,
    LIGHT_WORDS,
    RECORDING_WORDS,
    STOP_WORDS,
)

if TYPE_CHECKING:
    from ..periods import Span

MOST_TERMS = 64
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
# What another spelling is worth, where the word itself is worth 1.
TYPO = 0.8
PREFIX = 0.7
# What a term weighs, where an ordinary word weighs 1.
LIGHT = 0.5
IDENTIFIER = 0.3
ADJACENT = 0.2
#: Only a word of such a length gets other spellings.
RESPELT_LENGTHS = range(4, 30)
#: From this length, a word may be a typo, and the start of a longer word may stand for it.
LONG_WORD = 5
#: How many longer words that begin with a word are tried.
COMPLETIONS = 6
ENDINGS = ("s", "es", "d", "ed", "ing")
# In unspaced text: the worth of one character of a pair, how fast a word's pairs share out its
# weight, and the weight of a single character or of a pair that begins with hiragana.
ONE_HAN, PAIRS_POWER, WEAK_PAIR = 0.3, 0.6, 0.6


class Term(NamedTuple):
    """One thing asked for, and the FTS5 phrases that count as finding it."""

    label: str
    #: Each phrase with its worth. A memory gets the best one it matches, not their sum.
    phrases: dict[str, float]
    weight: float = 1.0
    #: A bonus improves a hit, but neither makes one nor is missed when absent.
    is_bonus: bool = False


class Question:
    """A question, taken apart."""

    def __init__(self, subject: str, terms: list[Term], spans: list["Span"]) -> None:
        #: The question without the times that it names.
        self.subject = subject
        #: Empty when the question asks only for a time, as "what did we learn last week" does.
        self.terms = terms
        self.spans = spans


def parse(question: str, catalog: Catalog, today: str) -> Question:
    """Return the terms and times of a question. Nothing in it is taken as FTS5 syntax."""
    text = tokens.normal(question.encode("utf-8", "replace").decode())
    spans, subject = _times_and_subject(text, today)
    text = tokens.spelled_out(subject)
    found: list[Term] = []
    if not text.isascii():
        found += _unspaced_terms(re.findall(tokens.UNSPACED, text))
        text = re.sub(tokens.UNSPACED, " ", text)
    chunks = _chunks(text)
    asked = [*chunks, *(term.label for term in found if not term.is_bonus)]
    if spans and all(map(_frames_a_time, asked)):
        return Question(subject, [], spans)
    telling = [chunk for chunk in chunks if _is_telling(chunk)]
    if not telling and not found:
        telling = chunks
    for chunk in telling[:MOST_TERMS]:
        found += _chunk_terms(chunk, catalog)
    for first, second in pairwise(chunks[:MOST_TERMS]):
        if _is_telling(first) or _is_telling(second):
            phrase = f"{first} {second}".lower()
            found.append(Term(phrase, {_quoted(phrase): 1.0}, ADJACENT, is_bonus=True))
    # The words themselves may be what a memory says, as in "the Today widget".
    found += [Term(f'"{s.label}"', {_quoted(s.label): 1.0}, is_bonus=True) for s in spans]
    return Question(subject, _merged(found), spans)


def _times_and_subject(text: str, today: str) -> tuple[list["Span"], str]:
    words = tokens.words(text)
    if not (dates.may_name_relative_time(text) or dates.may_name_date(words, text)):
        return [], text
    from .. import periods  # Imported late, since few questions name a time.

    return periods.asked_about(text, words, today)


def _is_telling(chunk: str) -> bool:
    # "IT" and "US" are names.
    return chunk.lower() not in GRAMMAR_WORDS or (len(chunk) > 1 and chunk.isupper())


def _frames_a_time(chunk: str) -> bool:
    return any(chunk.lower() in words for words in (STOP_WORDS, LIGHT_WORDS, RECORDING_WORDS))


def _merged(terms: list[Term]) -> list[Term]:
    """Return each term once, the heaviest first. Of two with one label, a bonus gives way."""
    in_rising_order = sorted(terms, key=lambda term: (not term.is_bonus, term.weight))
    by_label = {term.label: term for term in in_rising_order}
    return sorted(by_label.values(), key=lambda term: -term.weight)[: 2 * MOST_TERMS]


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


def _unspaced_terms(runs: list[str]) -> Iterator[Term]:
    """Yield the pairs of characters that stand in for words. A word's pairs share its weight."""
    cores = [core for run in runs for core in tokens.cores(run)]
    for core in cores or runs:
        pairs = tokens.pairs(core)
        for pair in pairs:
            phrases = {_quoted(han): ONE_HAN for han in re.findall(f"[{tokens.HAN}]", pair)}
            phrases[f"{_quoted(pair)}*" if len(pair) == 1 else _quoted(pair)] = 1.0
            weight = len(pairs) ** -PAIRS_POWER
            if len(pair) == 1 or re.match(f"[{tokens.HIRAGANA}]", pair):
                weight *= WEAK_PAIR
            yield Term(pair, phrases, weight)
    if cores:
        for pair in (pair for run in runs for pair in tokens.pairs(run)):
            if re.search(f"[{tokens.HIRAGANA}]", pair):
                yield Term(pair, {_quoted(pair): 1.0}, ADJACENT, is_bonus=True)


def _chunk_terms(chunk: str, catalog: Catalog) -> Iterator[Term]:
    """Yield a word's term, or the terms of an identifier's parts and of the whole."""
    pieces = re.split(r"[-_./:]+", chunk)
    parts = [part.lower() for piece in pieces for part in tokens.camel_parts(piece)]
    if len(parts) == 1:
        yield _word_term(parts[0], catalog)
        return
    joined = _quoted("".join(parts))
    spellings = (_quoted(" ".join(pieces).lower()), _quoted(" ".join(parts)), joined)
    whole = dict.fromkeys(spellings, 1.0)
    telling = [part for part in parts if part not in GRAMMAR_WORDS]
    if not telling:
        yield Term(chunk, whole)
        return
    yield Term(chunk, whole, IDENTIFIER, is_bonus=True)
    for part in telling:
        term = _word_term(part, catalog)
        # A memory that writes "postgresql" for "PostgreSQL" has none of the parts alone.
        yield term._replace(phrases={joined: PREFIX} | term.phrases)


def _word_term(word: str, catalog: Catalog) -> Term:
    spellings: dict[str, float] = {}
    if word.isalpha() and len(word) in RESPELT_LENGTHS and word not in STOP_WORDS:
        starts = [word[:end] for end in range(LONG_WORD, len(word) - 1)]
        related = catalog.text.known_words(starts) + catalog.text.words_from(word, COMPLETIONS)
        spellings = dict.fromkeys(related, PREFIX)
        if len(word) >= LONG_WORD and not catalog.text.frequency(_quoted(word)):
            spellings |= dict.fromkeys(catalog.text.known_words(_slips(word)), TYPO)
        needless = _inflections(word) | (spellings.keys() & STOP_WORDS)
        spellings = {other: worth for other, worth in spellings.items() if other not in needless}
    spellings[word] = 1.0
    phrases = {_quoted(other): worth for other, worth in spellings.items()}
    return Term(word, phrases, LIGHT if word in LIGHT_WORDS else 1.0)


def _inflections(word: str) -> set[str]:
    """Return forms that the stemmer joins with a word, and that need no look-up of their own."""
    return {word + ending for ending in ENDINGS} | {word.removesuffix(end) for end in ENDINGS}


def _slips(word: str) -> set[str]:
    """Return the words one keystroke away. The first letter is seldom the wrong one."""
    slips = {word[1] + word[0] + word[2:]}
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        slips |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        slips.update(head + letter + rest for letter in _LETTERS for rest in (tail, tail[1:]))
    return slips

"""A question's vector without the encoder: the sum of its words' vectors, weighted by rarity.

The table holds the encoder's vector for each word of its vocabulary alone, less their mean. Words
outside the vocabulary are embedded along with the memories that have them. Any other word is the
sum of the pieces that the tokenizer would cut it into.
"""

import math
import sqlite3
from collections.abc import Iterable
from contextlib import closing

from .. import tokens
from ..catalog import Catalog
from ..english import GRAMMAR_WORDS, QUALIFIERS
from ..relevance import keywords
from ..sql import AMONG, array
from . import vectors
from .installed import WORDS, Model
from .store import IS_SOUND_WORD, Store

#: The table's key for the mean that was taken from every vector.
MEAN = ""
_CONTINUATION = "##"
_LONGEST_WORD, _MOST_WORDS = 30, 64
_QUALIFIER = 0.4

#: A word, the length of its vector, and its packed direction.
Entry = tuple[str, float, bytes]


def entry(word: str, vector: vectors.Vector) -> Entry:
    """Return a word's vector as it is stored."""
    return word, math.hypot(*vector), vectors.pack(vector)


def write(path: str, entries: Iterable[Entry]) -> None:
    """Create a table."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE words (word TEXT PRIMARY KEY, length REAL, vector BLOB)")
        db.executemany("INSERT INTO words VALUES (?, ?, ?)", entries)


def look_up(model: Model, words: Iterable[str]) -> dict[str, Entry]:
    """Return the entries of those words that the model's vocabulary has."""
    sql = f"SELECT * FROM words WHERE word {AMONG} AND {IS_SOUND_WORD}"
    try:
        with closing(sqlite3.connect(model.path(WORDS))) as db:
            found = {row[0]: row for row in db.execute(sql, (array([MEAN, *words]),))}
    except sqlite3.DatabaseError as error:
        raise model.damaged() from error
    if MEAN not in found:
        raise model.damaged()
    return found


def words_of(text: str) -> list[str]:
    """Return the words of a text as the vocabulary spells them: in lower case, without accents."""
    if not text.isascii():
        import unicodedata

        letters = unicodedata.normalize("NFKD", text)
        text = "".join(c if c.isascii() else " " for c in letters if not unicodedata.combining(c))
    return [word for word in tokens.words(text) if len(word) <= _LONGEST_WORD]


def question_vector(model: Model, store: Store, catalog: Catalog, text: str) -> list[float] | None:
    """Return a question's vector, or ``None`` if not one of its words is known."""
    words = [word for word in words_of(text) if word not in GRAMMAR_WORDS][:_MOST_WORDS]
    known = look_up(model, words)
    if unknown := set(words) - known.keys():
        known |= {found[0]: found for found in store.words(unknown)}
    if known.keys().isdisjoint(words):
        return None
    if unknown := set(words) - known.keys():
        known |= look_up(model, {piece for word in unknown for piece in _possible_pieces(word)})
    terms = []
    for word in words:
        weight = math.sqrt(keywords.rarity(catalog.text.frequency(f'"{word}"'), catalog.count))
        if word in QUALIFIERS:
            weight *= _QUALIFIER
        for piece in _pieces(word, known):
            _, length, packed = known[piece]
            terms.append((weight * length, vectors.unpack(packed)))
    return vectors.unit(vectors.weighted_sum(terms))


def _piece(word: str, start: int, end: int) -> str:
    return _CONTINUATION + word[start:end] if start else word[:end]


def _possible_pieces(word: str) -> list[str]:
    return [_piece(word, start, end) for end in range(len(word) + 1) for start in range(end)]


def _pieces(word: str, known: dict[str, Entry]) -> list[str]:
    """Cut a word into the longest known pieces, from the left."""
    pieces, start = [], 0
    while start < len(word):
        ends = (end for end in range(len(word), start, -1) if _piece(word, start, end) in known)
        if not (end := next(ends, 0)):
            break
        pieces.append(_piece(word, start, end))
        start = end
    return pieces

"""Preparing text for FTS5, which by itself splits only at spaces and punctuation."""

import re
import unicodedata
import zlib

from ..model import ids, when
from ..model.citation import citations_of
from ..model.memory import Memory
from ..model.schema import TYPES
from .english import STOP_WORDS
from .fulltext import Searchable

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
HIRAGANA = "\u3041-\u3096"
# Thai, Lao, Myanmar, Khmer, kana and Hangul besides: scripts with few or no spaces between words.
UNSPACED = (
    f"[{HAN}{HIRAGANA}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u30a1-\u30fa\u30fc\uac00-\ud7a3]+"
)
JAPANESE_GRAMMAR = (
    "について|[でま]した|[でま]す|ません|[しれっ]て|[いあすれな]る|ない|から|まで|どう|どれ|どこ|"
    "なぜ|いつ|こと|[はがをにのでとへ]|[かよね]$"
)
HIRAGANA_AFTER_PARTICLE = f"(?:^|(?<=[はがをにのでとも]))[{HIRAGANA}]+"
_READ_CHARACTERS = 2_000
_ENDINGS = ("ing", "ed", "es", "e", "s")
_SHORTEST_STEM, _LONGEST_STEM = 3, 6
_NOT_WORD = {code: " " for code in range(128) if not chr(code).isalnum()}


def normal(text: str) -> str:
    """Fold full-width and other compatibility forms."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def spelled_out(text: str) -> str:
    """Turn the names that hang on punctuation, C++, C#, F# and .NET, into words."""
    if "++" in text or "#" in text or ".NET" in text or ".net" in text:
        text = re.sub(r"(?i)(?<![a-z\d])c\+\+", "cpp ", text)
        text = re.sub(r"(?i)(?<![a-z\d])([cf])#(?![a-z\d])", r"\1sharp", text)
        text = re.sub(r"(?:\.NET|(?<!\S)\.net)(?![A-Za-z])", " dotnet", text)
    return text


def cores(run: str) -> list[str]:
    """Return the parts of an unspaced run that carry its meaning.

    Hiragana mostly spells Japanese grammar, and so parts the words. A longer stretch of it that
    stands between particles is a word of its own.
    """
    found = [core for core in re.split(f"[{HIRAGANA}]+", run) if core]
    for stretch in re.findall(HIRAGANA_AFTER_PARTICLE, run):
        found += [word for word in re.split(JAPANESE_GRAMMAR, stretch) if len(word) > 2]
    return found


def words(text: str) -> list[str]:
    """Return the words of a text in lower case."""
    return text.lower().translate(_NOT_WORD).split()


def stem(word: str) -> str:
    """Return the start that the forms of a lower-case word share: "cach" for "caching".

    This is for comparing two texts in Python. The index uses SQLite's Porter stemmer.
    """
    if not word.isalpha():
        return word
    if not word.endswith(_ENDINGS):
        return word[:_LONGEST_STEM]
    for ending in _ENDINGS:
        is_plural_or_tense = word.endswith(ending) and not word.endswith("ss")
        if is_plural_or_tense and len(word) - len(ending) >= _SHORTEST_STEM:
            return word.removesuffix(ending)[:_LONGEST_STEM]
    return word[:_LONGEST_STEM]


def stems(text: str) -> set[str]:
    """Return the stems of a text's words and of its identifiers' parts, without stop words."""
    return {stem(word) for word in set(words(spaced(text))) - STOP_WORDS if word.isalnum()}


def camel_parts(word: str) -> list[str]:
    """Split ``getHTTPUser`` into ``get``, ``HTTP`` and ``User``."""
    if word[1:].islower():
        return [word]
    return re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", word
    ).split()


def pairs(run: str) -> list[str]:
    """Return each two neighbouring characters, which stand in for words in unspaced text."""
    return [run[at : at + 2] for at in range(len(run) - 1)] or [run]


def spaced(text: str) -> str:
    """Return a text with its unspaced runs and its identifiers taken apart."""
    text = spelled_out(normal(text))
    if not text.isascii():
        text = re.sub(UNSPACED, _spread, text)
    if not re.search(r"[A-Z](?:(?<=[a-z\d].)|[A-Z][a-z]{2})", text):
        return text
    split = (camel_parts(word) for word in text.translate(_NOT_WORD).split() if not word.islower())
    return " ".join((text, *(" ".join(parts) for parts in split if len(parts) > 1)))


def _spread(run: re.Match[str]) -> str:
    singles = re.findall(f"[{HAN}]", run[0]) if len(run[0]) > 1 else []
    return f" {' '.join(pairs(run[0]) + singles)} "


def text_of(memory: Memory) -> str:
    """Return what the encoder reads of a memory."""
    text = f"{memory.title} {memory.body[:_READ_CHARACTERS]} {_subjects(memory)}"
    return f"{text} {memory.when}" if memory.when else text


def digest(memory: Memory) -> int:
    """Return a number that changes with :func:`text_of`. The memory's vector is stored by it."""
    text = text_of(memory).encode()
    return zlib.crc32(text) << 31 ^ zlib.adler32(text)


def _subjects(memory: Memory) -> str:
    # A prefix such as "topic" is on every memory, and so says nothing about one.
    return " ".join([tag.partition(":")[2] or tag for tag in memory.tags])


def _symbols(memory: Memory) -> str:
    return " ".join(dict.fromkeys(cited.symbol for cited in citations_of(memory)))


def _properties(memory: Memory) -> str:
    """Return the values of a note's front matter, without those that other columns hold."""
    text = memory.field("front_matter")
    if not text:
        return ""
    # A YAML parser would take longer to import than most indexing takes.
    text = re.sub(r"(?m)^(?:title|type|permalink|tags):.*(?:\n[ -].*)*|^[ \t]*#.*", "", text)
    return re.sub(r"(?m)^[ -]*[^\s:]+:(?!\S)", "", text)


def searchable(memory: Memory) -> tuple[Searchable, list[str]]:
    """Return what to index for a memory, and the words in it."""
    from . import periods  # Imported late, since most commands index nothing.

    title = spaced(memory.title)
    # An older workspace keeps the line in the body, where it must not count a second time.
    body = spaced(memory.body if memory.field("when") else when.split(memory.body)[0])
    situations = spaced(memory.when)
    tags = spaced(_subjects(memory))
    properties = spaced(f"{_symbols(memory)} {_properties(memory)}")
    found = words(f"{title} {body} {tags} {properties} {situations}")
    text = f"{memory.title}\n{memory.body}"
    named = periods.extract(normal(text))[0] if periods.may_name_one(found, text) else []
    if created := memory.field("created_at"):
        named.append(periods.Period(int(created[:4]), int(created[5:7]), int(created[8:10])))
    dates = " ".join(sorted({token for period in named for token in period.tokens()}))
    label = kind.label if (kind := TYPES.get(memory.type)) else memory.type
    # An ID made from the title would only count the title's words twice.
    repeats_title = ids.slug(memory.title) in memory.id
    own_id = "" if repeats_title else spaced(memory.id)
    return Searchable(title, body, f"{tags} {label}", own_id, dates, properties, situations), found

"""Preparing text for FTS5, which by itself splits only at spaces and punctuation."""

import re

from ..model.ids import normalized
from .english import STOP_WORDS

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
_ENDINGS = ("ing", "ed", "es", "e", "s")
_SHORTEST_STEM, _LONGEST_STEM = 3, 6
_NOT_WORD = {code: " " for code in range(128) if not chr(code).isalnum()}


def normal(text: str) -> str:
    """Fold full-width and other compatibility forms."""
    return normalized("NFKC", text)


def spelled_out(text: str) -> str:
    """Turn the names that hang on punctuation, C++, C#, F# and .NET, into words."""
    if "++" in text or "#" in text or ".NET" in text or ".net" in text:
        text = re.sub(r"(?i)(?<![a-z\d])c\+\+", "cpp ", text)
        text = re.sub(r"(?i)(?<![a-z\d])([cf])#(?![a-z\d])", r"\1sharp", text)
        text = re.sub(r"(?:\.NET|(?<!\S)\.net)(?![A-Za-z])", " dotnet", text)
    return text


def may_name_path(text: str) -> bool:
    """A quick test for something like ``a/b``, ``b.py``, ``Makefile`` or ``b:10``."""
    return bool(re.search(r"[/\\]|\.\w|\w(?:file\b|:\d)", text))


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

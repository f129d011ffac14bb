"""Whether a change to a long symbol bears on a memory, judged by the words that they share.

A few sentences cannot speak of all of a long function. If a memory's words point to one part of it
and a small change lies in another, that is a notice, as it would be had those lines been cited.
"""

import re
from collections import Counter
from collections.abc import Iterable

from ..model.citation import Citation
from ..model.memory import Memory
from ..search import english, tokens

#: A symbol with more lines of code than this is long.
LONG = 12
# A change to more than this share of a symbol's lines always flags.
_SMALL_SHARE = 0.5
_SHORTEST_WORD = 3
# Comparing only the start of words makes "redirects" meet "redirected".
_STEM = 5
_ENOUGH_SHARED = 2
# A change bears on a memory if it holds this share of their common words, or this many of them.
_BEARING_SHARE, _BEARING_WORDS = 0.25, 2.0
_NUMBER = re.compile(rb"\b\d[\w.]*")


def words(text: str) -> set[str]:
    """Return the numbers and the stems of the telling words, with identifiers taken apart."""
    found = set(re.findall(r"[^\W_]+", tokens.spaced(text).lower())) - english.STOP_WORDS
    return {w.removesuffix("s")[:_STEM] for w in found if w.isdigit() or len(w) >= _SHORTEST_WORD}


def said_in(memory: Memory) -> set[str]:
    """Return the words of a memory."""
    return words(f"{memory.title} {memory.body}")


def extent(cited: Citation, old: list[bytes], new: list[bytes]) -> str:
    """Return each word of a long symbol, with the share of its lines that a small change touched.

    The lines are those of its code, without comments. The result is packed as ``word=0.5,...``.
    Any other change gives an empty string.
    """
    from difflib import SequenceMatcher

    if len(old) <= LONG:
        return ""
    touched: set[int] = set()
    added: list[bytes] = []
    size = 0
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            continue
        if _only_numbers_differ(old[old_from:old_to], new[new_from:new_to]):
            return ""
        size += max(old_to - old_from, new_to - new_from)
        # An inserted line may guard the one after it, or undo the one before.
        touched.update((old_from - 1, old_from) if tag == "insert" else range(old_from, old_to))
        added += new[new_from:new_to]
    if not size or size > _SMALL_SHARE * len(old):
        return ""
    everywhere = _lines_with_each_word(old)
    at_change = _lines_with_each_word(line for at, line in enumerate(old) if at in touched)
    # A word that is new to the symbol is enough alone: the memory may say that it lacks just that.
    shares = dict.fromkeys(_lines_with_each_word(added), _BEARING_WORDS)
    shares |= {word: at_change[word] / count for word, count in everywhere.items()}
    # The symbol's own name says nothing about a part of it.
    telling = sorted(shares.keys() - words(cited.symbol))
    return ",".join(f"{word}={shares[word]:.2g}" for word in telling)


def _lines_with_each_word(lines: Iterable[bytes]) -> Counter[str]:
    return Counter(word for line in lines for word in words(line.decode("utf-8", "replace")))


def _only_numbers_differ(old: list[bytes], new: list[bytes]) -> bool:
    """Whether a value was changed. A memory may say "an hour" for 3600, so words cannot tell."""
    before, after = (_NUMBER.sub(b"0", b" ".join(lines)) for lines in (old, new))
    return before == after


def is_beside(packed_extent: str, said: set[str]) -> bool:
    """Whether a memory speaks of other parts of a symbol, and not of the part that changed."""
    pairs = (pair.partition("=") for pair in packed_extent.split(","))
    shares = [float(share) for word, _, share in pairs if word in said]
    if len(shares) < _ENOUGH_SHARED:
        return False
    return sum(shares) < min(_BEARING_SHARE * len(shares), _BEARING_WORDS)

"""Whether a change to a long symbol bears on a memory, judged by the words that they share.

A few sentences cannot speak of all of a long function. If a memory's words point to one part of it
and a small change lies in another, that is a notice, as it would be had those lines been cited.
"""

import re

from ..model.citation import Citation
from ..model.memory import Memory
from ..search import english, tokens

#: A symbol with more lines of code than this is long.
LONG = 30
# A change to more than this share of a symbol's lines always flags.
_SMALL_SHARE = 0.25
_SHORTEST_WORD = 3
# Comparing only the start of words makes "redirects" meet "redirected".
_STEM = 5
_ENOUGH_SHARED = 2
_CONTEXT_LINES = 1
_NUMBER = re.compile(rb"\b\d[\w.]*")


def words(text: str) -> set[str]:
    """Return the numbers and the stems of the telling words, with identifiers taken apart."""
    found = set(re.findall(r"[^\W_]+", tokens.spaced(text).lower())) - english.STOP_WORDS
    return {w.removesuffix("s")[:_STEM] for w in found if w.isdigit() or len(w) >= _SHORTEST_WORD}


def said_in(memory: Memory) -> set[str]:
    """Return the words of a memory."""
    return words(f"{memory.title} {memory.body}")


def extent(cited: Citation, old: list[bytes], new: list[bytes]) -> str:
    """Return the words at a small change to a long symbol and those elsewhere in it, packed.

    The lines are those of its code, without comments. Any other change gives an empty string.
    """
    from difflib import SequenceMatcher

    if len(old) <= LONG:
        return ""
    touched: list[bytes] = []
    size = 0
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            if _only_numbers_differ(old[old_from:old_to], new[new_from:new_to]):
                return ""
            size += max(old_to - old_from, new_to - new_from)
            touched += old[max(0, old_from - _CONTEXT_LINES) : old_to + _CONTEXT_LINES]
            touched += new[new_from:new_to]
    if not touched or size > _SMALL_SHARE * len(old):
        return ""
    # The symbol's own name says nothing about a part of it.
    at_change = words(b" ".join(touched).decode("utf-8", "replace")) - words(cited.symbol)
    elsewhere = words(b" ".join(old).decode("utf-8", "replace")) - at_change - words(cited.symbol)
    return f"{','.join(sorted(at_change))};{','.join(sorted(elsewhere))}"


def _only_numbers_differ(old: list[bytes], new: list[bytes]) -> bool:
    """Whether a value was changed. A memory may say "an hour" for 3600, so words cannot tell."""
    before, after = (_NUMBER.sub(b"0", b" ".join(lines)) for lines in (old, new))
    return before == after


def is_beside(packed_extent: str, said: set[str]) -> bool:
    """Whether a memory speaks of other parts of a symbol, and not of the part that changed."""
    at_change, _, elsewhere = packed_extent.partition(";")
    points_elsewhere = len(said.intersection(elsewhere.split(","))) >= _ENOUGH_SHARED
    return points_elsewhere and said.isdisjoint(at_change.split(","))

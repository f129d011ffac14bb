"""Telling whether a new entry is an old memory's rule in other words.

A wrong yes retires a rule that nobody gave up, while a wrong no only leaves the old one flagged.
So the answer is yes only where it is plain.
"""

import re
from functools import lru_cache

from ..model import when
from ..model.memory import Memory
from ..search import tokens
from ..search.english import STOP_WORDS
from .entry import OUTSIDE, Entry

#: So much overlap makes two texts the same wherever they stand.
_NEARLY_ALL = 0.85
#: So much does for longer ones that stand under the same headings and open alike.
_MOST = 0.7
_LONG = 8
#: Words that open a rule and say nothing of its subject.
_ORDERS = frozenset("always avoid ensure keep make never prefer run sure use".split())


def likeness(old: Memory, entry: Entry) -> float:
    """Return 0 for another rule, and else a number up to 1 that is higher for a closer wording."""
    # Another project's or a teammate's file may have the same name, and hold something else.
    is_same_file = not (entry.is_private or entry.path.startswith(OUTSIDE))
    if entry.is_whole_file and (is_same_file or entry.title == old.title):
        return 1
    # The items of one list share its lead-in, which would make them all look alike.
    before = when.split(old.body)[0].removeprefix(entry.lead).strip()
    after = entry.body.removeprefix(entry.lead).strip()
    if before.split() == after.split() or before.endswith(f"\n\n{after}"):
        return 1
    old_words, new_words = _subject(before), _subject(after)
    shared = old_words & new_words
    overlap = 2 * len(shared) / (len(old_words) + len(new_words) or 1)
    if overlap >= _NEARLY_ALL and len(shared) > 1:
        return overlap
    if not (shared and old.title.startswith(entry.headings) and _open_alike(before, after)):
        return 0
    removed, added = old_words - shared, new_words - shared
    is_one_word_changed = len(removed) <= 1 and len(added) <= 1
    is_extended_or_cut = len(shared) > 1 and not (removed and added)
    is_mostly_kept = len(shared) >= _LONG and overlap >= _MOST
    return overlap if is_one_word_changed or is_extended_or_cut or is_mostly_kept else 0


@lru_cache(maxsize=4096)
def _subject(text: str) -> frozenset[str]:
    return frozenset(tokens.stems(text) - set(map(tokens.stem, _ORDERS)))


def _open_alike(before: str, after: str) -> bool:
    """Whether two texts have the same first word of their subject, and the same word after it."""
    return _opening(before) == _opening(after)


def _opening(text: str) -> list[str]:
    words = re.findall(r"\w+", tokens.spaced(text[:300]).lower())
    for at, word in enumerate(words):
        if word not in STOP_WORDS and word not in _ORDERS:
            return words[at : at + 2]
    return words

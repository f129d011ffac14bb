"""Titles for rules. The briefing shows nothing else, so a title must mean what its rule means."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_OWN_WORDS = 150
_LONGEST = 500
_LEAD = 70
_ENOUGH = 60
_BANS = (
    r"not|never|no|nor|none|don['’]?ts?|\w+n['’]t|cannot|avoid\w*|forbid\w*|prohibit\w*|ban(s|ned)?"
    r"|disallow\w*|discourag\w*|deprecated|refrain|wrong|bad|incorrect|anti-?patterns?|mistakes?"
    r"|pitfalls?|unacceptable|off.limits"
)
_BAN = re.compile(rf"(?i)\b({_BANS})\b|[❌🚫⛔✗]")
_OPENS_WITH_BAN = re.compile(r"(?i)\W*(never|do not|don['’]t|avoid)\b")
_CONDITION = re.compile(r"(?i)\b(only|unless|except\w*|if|when\w*|before|after|until|without)\b")
_EXCEPTION = re.compile(r"(?i)\b(unless|except (for|when|in|if|on|where)|exceptions?:|but not )")
# A heading made of these words alone says nothing about the rules below it.
_EMPTY_WORDS = frozenset(
    "a additional agent agents ai and assistant best claude code coding copilot core cursor "
    "development for general guidance guide guideline guidelines important instructions key md "
    "notes other overview practices project repo repository rules the this".split()
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\.\.)(?<!\b\d\.)(?!(?<=!) [a-z])\s+|(?<=。)"
)


class Parts(NamedTuple):
    """What a title is made from, all without markup."""

    #: The headings above the rule, outermost first.
    context: tuple[str, ...]
    #: The words that lead into it.
    lead: str
    own: str


def qualifies(text: str) -> bool:
    """Whether words put a ban or a condition on what follows them."""
    return bool(_BAN.search(text) or _CONDITION.search(text))


def bans(text: str) -> bool:
    """Whether words forbid something."""
    return bool(_BAN.search(text))


def sentences(text: str) -> list[str]:
    """Split one line of text into sentences."""
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def heading(text: str) -> str:
    """Return a heading without its number and colon, or nothing if it says nothing."""
    text = re.sub(r"^\d+(\.\d+)*[.)] ", "", text).rstrip(":： ")
    if re.match(r"(AGENTS|CLAUDE|GEMINI)\.md\b", text) and not qualifies(text):
        return ""
    said = set(re.findall(r"\w+", text.lower())) - _EMPTY_WORDS
    return text if said or bans(text) else ""


def distinct(rules: Sequence[Parts]) -> list[str]:
    """Return a title for each rule. Titles that would be the same get more words."""
    titles = [_title(parts, _OWN_WORDS, _ENOUGH) for parts in rules]
    counts = Counter(map(str.casefold, titles))
    used: Counter[str] = Counter()
    for at, parts in enumerate(rules):
        if counts[titles[at].casefold()] > 1:
            titles[at] = _title(parts, _LONGEST, _LONGEST)
        key = titles[at].casefold()
        used[key] += 1
        if used[key] > 1:
            titles[at] += f" ({used[key]})"
    return titles


def _title(parts: Parts, most: int, enough: int) -> str:
    context = _cut(" > ".join(dict.fromkeys(parts.context)), 200)
    said = " ".join(filter(None, (_short_lead(parts.lead), _opening(parts.own, most, enough))))
    return f"{context}: {said}" if context else said


def _short_lead(lead: str) -> str:
    """Return the end of a lead-in, and any earlier part of it that holds a ban or a condition."""
    if not lead:
        return ""
    *earlier, last = sentences(lead)
    if len(last) > _LEAD:
        *clauses, closing = re.split(r"(?<=[,;])\s+", last)
        if len(closing) > _LEAD and not qualifies(closing):
            closing = closing[-_LEAD:].partition(" ")[2]
        if not qualifies(last):
            last = f"…{closing}"
        elif len(last) > 2 * _LEAD:
            last = " … ".join((*filter(qualifies, clauses), closing))
    # A sentence such as "They break the build:" leans on the one before it.
    leans = len(last) < 20 or re.match(r"(They|These|Those|This|It|Such|For example)\b", last)
    kept = [sentence for sentence in earlier[-2:] if bans(sentence)] if leans else []
    # A ban that opens a lead-in is the rule itself, and the list only gives what to do instead.
    if earlier and not kept and _OPENS_WITH_BAN.match(earlier[0]):
        kept = [_cut(earlier[0], _OWN_WORDS)]
    if earlier and not kept and re.search(r"(?i)\b(this|that) means\b", last):
        kept = [_cut(earlier[-1], _LEAD)]
    short = " ".join((*kept, last))
    if len(short) > 250:
        short = f"{_cut(short, 150)} {short[-90:].partition(' ')[2]}"
    return short if short[-1] in ":：.!?" else f"{short}:"


def _opening(text: str, most: int, enough: int) -> str:
    """Return the first sentences, whole where they fit. An exception is never dropped unsaid."""
    first, *others = sentences(text[: _LONGEST * 2]) or [""]
    for sentence in others:
        if len(first) >= enough or (len(first) + len(sentence) > most and len(first) > 40):
            break
        first += f" {sentence}"
    # The verdict of a long sentence may come last: "Doing this and that is not allowed."
    tail = first[most - 20 :]
    is_verdict_late = bans(tail) and not bans(first[: most - 20])
    if len(first) <= 2 * most and (is_verdict_late or _EXCEPTION.search(tail)):
        shown = _cut(first, _LONGEST)
    else:
        shown = _cut(first, most)
    is_exception_cut = _EXCEPTION.search(text[max(0, len(shown) - 1) : _LONGEST * 2])
    return f"{shown} (with exceptions)" if is_exception_cut else shown


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    head = text[:most]
    if " " in head[-30:]:
        head = head.rpartition(" ")[0]
    return head.rstrip(",;:") + "…"

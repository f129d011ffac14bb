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
_OPENS_WITH_OCCASION = re.compile(
    r"(?i)\W*(when\w*|if|before|after|for|in|on|while|where\w*|unless|because|since|to|once|as)\b"
    r"[^,]*, "
)
_INSTRUCTION = re.compile(
    r"(?i)(?:^|(?<=[,;:—] ))(?:(?:so|then|please) )?(?:always|never|do not|don['’]t|avoid|prefer"
    r"|use|run|keep|add|write|put|pass|call|set|update|make sure|ensure|ask|wrap|return|raise) "
    r"|\b(?:must|should) "
)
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


def headings(context: Sequence[str]) -> str:
    """Return headings as they open a title."""
    return cut(" > ".join(dict.fromkeys(context)), 200)


def instructs(text: str) -> bool:
    """Whether words tell their reader what to do."""
    return bool(_INSTRUCTION.search(text))


def _title(parts: Parts, most: int, enough: int) -> str:
    context = headings(parts.context)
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
        kept = [cut(earlier[0], _OWN_WORDS)]
    if earlier and not kept and re.search(r"(?i)\b(this|that) means\b", last):
        kept = [cut(earlier[-1], _LEAD)]
    short = " ".join((*kept, last))
    if len(short) > 250:
        short = f"{cut(short, 150)} {short[-90:].partition(' ')[2]}"
    return short if short[-1] in ":：.!?" else f"{short}:"


def _opening(text: str, most: int, enough: int) -> str:
    """Return the first sentences, and what the rule says to do. An exception is never dropped."""
    first, *others = sentences(text[: _LONGEST * 2]) or [""]
    while (
        others and len(first) < enough and (len(first) + len(others[0]) <= most or len(first) <= 40)
    ):
        first += f" {others.pop(0)}"
    shown = _shortened(first, most)
    instruction = next(filter(instructs, others), "")
    if instruction and not (instructs(first) or bans(first)):
        # The reason came first, and the rule itself after it.
        gap = " " if instruction == others[0] else " … "
        shown = f"{cut(first, max(enough, _LEAD + 20))}{gap}{_shortened(instruction, most)}"
    exceptions = len(_EXCEPTION.findall(text[: _LONGEST * 2]))
    return f"{shown} (with exceptions)" if exceptions > len(_EXCEPTION.findall(shown)) else shown


def _shortened(sentence: str, most: int) -> str:
    """Cut a long sentence so that what it says to do stays, even if that comes last."""
    if len(sentence) <= most:
        return sentence
    tail = sentence[most - 20 :]
    # As in "Doing this and that is not allowed."
    is_verdict_late = bans(tail) and not bans(sentence[: most - 20])
    found, occasion = _INSTRUCTION.search(sentence), _OPENS_WITH_OCCASION.match(sentence)
    start = found.start() if found else 0
    if occasion and not found:
        start = sentence.rindex(", ", 0, max(occasion.end(), len(sentence) - 20)) + 2
    is_instruction_late = start > most - _ENOUGH
    if len(sentence) <= 2 * most and (is_verdict_late or _EXCEPTION.search(tail)):
        return cut(sentence, _LONGEST)
    if is_instruction_late and len(sentence) <= most + _ENOUGH:
        return sentence
    if is_instruction_late:
        return (
            f"{cut(sentence[:start].rstrip(), most - _ENOUGH)} {cut(sentence[start:], most - 30)}"
        )
    return cut(sentence, most)


def cut(text: str, most: int) -> str:
    """Shorten a text at a word, and end it in an ellipsis."""
    if len(text) <= most:
        return text
    head = text[:most]
    if " " in head[-30:]:
        head = head.rpartition(" ")[0]
    return head.rstrip(",;:") + "…"

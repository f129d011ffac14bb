"""Weighing a document's entries: is each particular to the project, and does it say what to do?"""

import re
from collections.abc import Iterable, Sequence

from ..importers import titles
from ..importers.entry import WHOLE_FILE, Entry
from .signs import chance, phrases, total

_FEWEST_WORDS = 3
# "Never edit" tells its reader what to do, while "it never breaks" describes the code.
_ORDERS = r"(?<!is )(?<!are )(?:{})(?! \w+[^s\W]s\b)"
_BAN = phrases(_ORDERS.format("never") + r"|do not|don't|must not|avoid|(?<![^.:])\s?no(?= )")
_MUST = phrases("must|" + _ORDERS.format("always"))
_SHOULD = phrases(r"should|needs? to|make sure|ensure|required?|requires")
_CONTRAST = re.compile(r"(?i)\b(instead|rather than|prefer\w*)\b|[,(—] ?not ")
_COMMAND = re.compile(
    r"(?i)(^|[.:;,—] )(use|run|keep|add|write|put|pass|call|set|place|update|name|include|register"
    r"|wrap|omit|regenerate|prefix|import|declare|mark|treat|preserve|reuse) "
)
_OCCASION = phrases(r"(when|before|after|if) (\w+ing|you|every|a)")
_TRAP = phrases(
    r"breaks?|fails?|silently|deliberately|intentionally|by design|overwrit\w+|generated"
)
_REASON = phrases(r"because|since|so|otherwise|to avoid|to prevent")

_CODE = re.compile(r"`[^`\n]+`|\w/\w+[/.]\w|\b\w+_\w+|(?<!\w)--\w")
_PATH_PART = re.compile(
    r"[\w.-]+(?=/)|(?<=/)[\w.-]*\w|[\w-]+(?:\.\w+)+|Makefile|(?<=`)[\w-]+(?=[`.(])"
)
_NAMED_FILE = re.compile(r"`([\w.-]+)/(?:[\w.-]+/)*([\w-]+\.[a-z]{1,4})`")
# A firm limit on how the team works is its own choice, though it names no code.
_POLICY = re.compile(
    r"(?is)(?=.*\b(never|must|do not|don't)\b)"
    r".*\b(commits?|amend|rebase|push|prs?|pull requests?|releases?|branch|changelog|changesets?)\b"
)
# General advice comes with a hedge, or with praise that nobody would dispute.
_ADVICE = phrases(
    r"consider|sparingly|judiciously|best practices|descriptive|meaningful|readable|concise"
    r"|clear|proper(ly)?|idiomatic|comprehensive|consistent(ly)?|appropriate(ly)?|secrets"
    r"|(when|where|as|if) (possible|needed|necessary|applicable)"
)
_BANS_BELOW = phrases(r"never|do not|don'ts?|must not|forbidden")
_RULES_BELOW = phrases(
    r"conventions?|rules|pitfalls?|gotchas?|anti-patterns?|contracts?|invariants?|style|guidelines"
    r"|important|critical|constraints|boundaries"
)
_NO_RULES_BELOW = phrases(
    r"overview|structure|layout|introduction|about|directories|further reading|resources|related"
    r"|references?|links|stack|features|examples?|samples?|templates?|quick ?start|progress|status"
    r"|troubleshooting|where to look|key files|map|architecture|entry points?|commands|setup|skills"
)
# A name with a few words about it, as in a tour of the folders.
_GLOSS = re.compile(r"(`|[\w /-]{1,30})( ?[,/] `)*( \(.{0,30}\))? ?(—|→|–|- )")
# An entry that only sends its reader elsewhere.
_POINTER = re.compile(
    r"(?is)\W*(see|read|refer to|welcome|this (file|document|guide|repo\w*))\b"
    r"|.{0,160}\b(read|see|follow|refer to|consult)\b.{0,100}(\.md\b|mem:).{0,120}$"
    r"|.{0,160}\b(skills?|agents\.md|claude\.md)\b"
)
_LEANS_ON_OTHERS = re.compile(
    r"(?i)\W*((\w+,? ){0,2}(these|those|the same|also|both|the two)"
    r"|it|they|consequence|all (two|three|four))\b"
    r"|.*\b(above|below|this (section|list))\b"
)
_BOILERPLATE = re.compile(r"(?i)record architecture decisions|use markdown \w+ decision records")
_COMMON_NAMES = frozenset(
    "main index test tests docs utils types config error errors string".split()
)


class Names:
    """The names of the project's files and folders."""

    def __init__(self, files: Iterable[str]) -> None:
        self._parts = {part for file in files for part in file.split("/")}
        stems = {part.partition(".")[0] for part in self._parts}
        telling = {name for name in self._parts | stems if len(name) > 3} - _COMMON_NAMES
        self._telling = telling | (self._parts & {"docs", "tests"})

    def are_in(self, text: str) -> bool:
        """Whether a text names something in the project."""
        return not self._telling.isdisjoint(_PATH_PART.findall(text))

    def are_gone_from(self, text: str) -> bool:
        """Whether a text names files in the project's folders, and none of them exists."""
        named = [name for folder, name in _NAMED_FILE.findall(text) if folder in self._parts]
        return bool(named) and self._parts.isdisjoint(named)


def of_document(entries: Sequence[Entry], weight: float, names: Names) -> list[tuple[float, bool]]:
    """Return each entry's score from 0 to 1, and whether it is plausible at all.

    ``weight`` is that of the document's kind.
    """
    texts = [re.sub(r"(?s)```.*?(```|\Z)", "", entry.body[:5_000]).strip() for entry in entries]
    # A long file that hardly names anything in the project is a style guide from elsewhere.
    is_stock = len(entries) >= 20 and sum(map(names.are_in, texts)) < len(entries) / 8
    usual = total((-2.1, True), (4 * (weight - 0.5), True), (-1.0, is_stock))
    ratings = []
    for entry, text in zip(entries, texts, strict=True):
        if entry.spans == (WHOLE_FILE,):
            ratings.append((_of_record(entry, weight), False))
        else:
            score = chance(usual + _instructs(entry, text) + _is_particular(entry, text, names))
            ratings.append((score, _is_plausible(entry, text, names)))
    return ratings


def _is_plausible(entry: Entry, prose: str, names: Names) -> bool:
    """Whether an entry stands alone, and is no tour, pointer, sample or general advice."""
    text, own = _plain(prose), _without_lead(prose)
    return _length(text) >= _FEWEST_WORDS and not (
        _NO_RULES_BELOW.search(_headings(entry).rpartition(" > ")[2])
        or _GLOSS.match(text)
        or _POINTER.match(own)
        or _LEANS_ON_OTHERS.match(text)
        or _ADVICE.search(prose)
        or names.are_gone_from(prose)
    )


def _of_record(entry: Entry, weight: float) -> float:
    return weight / 2 if entry.is_draft or _BOILERPLATE.match(entry.title) else weight


def _instructs(entry: Entry, prose: str) -> float:
    """Weigh the signs that an entry says what to do, and is no description or pointer."""
    own, text, headings = _without_lead(prose), _plain(prose), _headings(entry)
    length = _length(text)
    opening = (titles.sentences(text) or [""])[0]
    return total(
        (0.9, _BAN.search(text) or _BANS_BELOW.search(headings)),
        (1.1, _MUST.search(text)),
        (0.3, _SHOULD.search(text)),
        (0.8, _CONTRAST.search(text)),
        (0.8, _COMMAND.search(text)),
        (0.8, any(cue.search(opening) for cue in (_BAN, _MUST, _SHOULD, _CONTRAST, _COMMAND))),
        (0.5, _BAN.match(text) and "`" in opening),
        (0.5, _OCCASION.search(text)),
        (0.8, _TRAP.search(text)),
        (0.3, _REASON.search(text)),
        (0.4, _RULES_BELOW.search(headings)),
        (-1.0, _NO_RULES_BELOW.search(headings.rpartition(" > ")[2])),
        (-0.5, text.startswith("`")),
        (-0.7, _GLOSS.match(text)),
        (-1.2, re.search(r"\| ?:?--", prose)),
        (-2.0, _POINTER.match(own)),
        (-0.8, own != prose and _POINTER.match(prose.removesuffix(own))),
        (-1.2, _LEANS_ON_OTHERS.match(text)),
        (-0.5, length < 6),
        (0.4, length >= 20),
        # A long entry meets more of the phrases by chance, and is about several things.
        (-1.1, length > 70),
        (-1.5, length > 140 or len(entry.body) > 1_500),
        (-1.0, entry.type == "mem"),
    )


def _is_particular(entry: Entry, prose: str, names: Names) -> float:
    """Weigh the signs that an entry is about this project as it is now."""
    is_ours = names.are_in(prose)
    return total(
        (0.3, is_ours),
        (-1.4, not (is_ours or _CODE.search(entry.body[:5_000]) or _POLICY.match(prose))),
        (0.45, "`" in entry.body),
        (-0.3, "`" not in entry.body),
        (-0.6, _ADVICE.search(prose)),
        (-2.0, names.are_gone_from(prose)),
    )


def _plain(prose: str) -> str:
    """Return an entry's own words. Each piece of code shrinks to one backtick."""
    text = re.sub(r"`[^`]*`", "`", _without_lead(prose))
    return " ".join(text.replace("*", "").replace("’", "'").split())


def _length(text: str) -> int:
    return len(text.split()) if text.isascii() else len(text.encode()) // 6


def _headings(entry: Entry) -> str:
    return entry.title.partition(": ")[0] if ": " in entry.title else ""


def _without_lead(prose: str) -> str:
    """Return a list item without the words that lead into it, which its neighbours share."""
    lead, _, item = prose.rpartition("\n\n")
    is_item = lead.rstrip("* ").endswith(":") and not re.match(r"\s*([-*]|\d\.) ", item)
    return item if is_item else prose

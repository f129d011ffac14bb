"""Scoring a commit or a rule by signs in its words.

A sign belongs here only if ``python -m benchmarks.suggest_ranking`` shows that it helps.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..importers import titles
from ..importers.entry import Entry
from . import constraints
from .constraints import phrases


class Message(NamedTuple):
    """A commit's message."""

    #: Its subject, without the name of the part of the project that it opens with.
    change: str
    body: str
    #: The body on one line, without code blocks and links.
    prose: str

    @classmethod
    def of(cls, subject: str, body: str) -> "Message":
        """Prepare a subject and a body."""
        change = re.sub(r"^(\[.*?\] |(?!feat)\S+: )+", "", subject)
        prose = re.sub(r"(?s)```.*?```|https?://\S+", "", body).replace("’", "'")
        return cls(change, body, " ".join(prose.split()))

    @property
    def opening(self) -> str:
        """The first sentence of the body."""
        return next(iter(titles.sentences(self.prose)), "")


class Sign(NamedTuple):
    """Something to look for in a message, and whether it counts for (1) or against (-1)."""

    points: int
    shows_in: Callable[[Message], object]


_SETS_A_RULE = phrases(
    r"do not|don't|never|avoid|disable|disallow|skip|block|deny|omit|only|instead of|work ?around"
    r"|pin|require|must|ignore|exclude|use"
)
_ADDS_A_FEATURE = phrases(r"feat|add|support|implement|introduce|expose|allow")
_PAST = phrases(r"was|were|had|did|didn't|wasn't|previously|currently")
_DESCRIBES_CHANGE = re.compile(r"(?i)(this|add|fix|allow|implement|support)")
_NOW = phrases("now")

COMMIT_SIGNS: Mapping[str, Sign] = {
    "states a rule": Sign(1, lambda m: constraints.RULE.search(m.prose)),
    "states a choice": Sign(1, lambda m: constraints.CHOICE.search(f"{m.change} {m.prose}")),
    "states a limit": Sign(1, lambda m: constraints.LIMIT.search(m.prose)),
    "subject is a rule": Sign(1, lambda m: _SETS_A_RULE.search(m.change)),
    "adds a feature": Sign(-1, lambda m: _ADDS_A_FEATURE.search(m.change)),
    "opens with the change": Sign(-1, lambda m: _DESCRIBES_CHANGE.match(m.opening)),
    "opens with the past": Sign(-1, lambda m: _PAST.search(m.opening)),
    "says now": Sign(-1, lambda m: _NOW.search(m.prose)),
    "lists changes": Sign(-1, lambda m: len(re.findall(r"(?m)^ ?(?:[-*]|\d\.) ", m.body)) > 1),
}

# "Never edit" tells its reader what to do, while "it never breaks" describes the code.
_FIRM = phrases(
    r"(?<!is )(?<!are )(?:never|always)(?! \w+[^s\W]s\b)|do not|don't|must|avoid"
    r"|(?<![^.:])\s?no(?= )"
)


def of_commit(message: Message, signs: Mapping[str, Sign] = COMMIT_SIGNS) -> int:
    """Add up the points of the signs that a message shows."""
    return sum(sign.points for sign in signs.values() if sign.shows_in(message))


def is_firm(rule: Entry) -> bool:
    """Whether a rule says never, always or must, in its own words and outside its code."""
    own = re.sub(r"(?s)```.*?(```|\Z)", "", rule.body[:5_000]).strip().removeprefix(rule.lead)
    words = re.sub(r"`[^`]*`", "`", own).replace("*", "").replace("’", "'")
    return bool(_FIRM.search(" ".join(words.split())))

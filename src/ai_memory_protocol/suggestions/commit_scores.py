"""Weighing a commit: does it give a reason that outlasts the change? Weights are log-odds."""

import re
from collections.abc import Sequence

from ..importers.titles import sentences
from ..search.english import STOP_WORDS
from . import constraints
from .changes import Hunk
from .constraints import Constraint
from .signs import phrases, total

#: The most that a commit's changes can add to the weight of its message.
MOST_FROM_CHANGES = 0.6
_STRONGEST = 3
_SHARED_WORDS = 5
_LARGE = 60

# What the subject says about the kind of change.
_SETS_A_RULE = phrases(
    r"do not|don't|never|avoid|disable|disallow|skip|block|deny|omit|only|instead of|work ?around"
    r"|pin|require|must|ignore|exclude|use"
)
_ADDS_A_FEATURE = phrases(r"feat|add|support|implement|introduce|expose|allow")
_TIDIES = phrases(
    r"refactor\w*|simplif\w+|remove|drop|move|extract|unused|update|improve\w*|document\w*|clarify"
    r"|tests?|messages?"
)
_FIX = phrases(r"fix(es|ed)?")
_PAST = phrases(r"was|were|had|did|didn't|wasn't|previously|currently")
_DESCRIBES_CHANGE = re.compile(r"(?i)(this|add|fix|allow|implement|support)")
_NOW = phrases("now")
_HARM = phrases(r"break(s|ing)?|fails?|failures?|caus(es?|ing)|deadlocks?|crash\w*")
_BECAUSE = phrases("because|since")
_WENT_WRONG = phrases(r"because|since|turn\w+ out|br(oke|eaks?)|regress\w+|necessary")
_PASSING = phrases(
    r"temporar(ily|y (work|fix|hack|measure|solution)\w*)|for now|meanwhile|in the meantime"
    r"|for the (time being|moment)|stop-?gap|quick (fix|work|hack)\w*|by mistake|oops|forgot\w*"
    r"|in preparation|(next|previous|later|subsequent|upcoming) (commit|patch|pr)"
    r"|no functional change|until (the|a) fix|until we|flak\w+|test failures?"
    r"|no longer (need\w*|necessary|support\w*|required)|(is|are) now (fixed|unnecessary)"
)
_EXPLAINS = phrases(
    r"because|since|otherwise|so that|so we|must|cannot|can't|do(es)?(n't| not)|never|avoid"
    r"|intentional\w*|deliberate\w*|work ?around|need\w* to|requires?"
)
_GIVES_A_REASON = phrases(
    r"because|since|otherwise|so|therefore|to (avoid|prevent)|instead of|rather than"
)
_COMMENT = re.compile(rb"\s*(?://|/\*|[#*;]+ |-- )(.*)")


def of_message(subject: str, body: str, constraint: Constraint | None, *, is_revert: bool) -> float:
    """Return the weight of a message's words."""
    prose = " ".join(re.sub(r"(?s)```.*?```|https?://\S+", "", body).replace("’", "'").split())
    said = sentences(prose) or [""]
    anywhere = max(map(constraints.strength, said))
    return total(
        (-2.0, True),
        (0.45 * min(constraint.strength if constraint else 0, _STRONGEST), True),
        (0.5 * min(anywhere, _STRONGEST), True),
        (0.3, constraints.PLATFORM.search(f"{subject} {prose}")),
        (-0.5, not constraint and _FIX.search(subject)),
        (0.3, _HARM.search(prose)),
        (0.2, _BECAUSE.search(prose)),
        (-0.8, _NOW.search(prose)),
        (-0.5, "```" in body),
        # Far down a message, a constraint is often an aside.
        (-0.4, constraint and constraint.paragraph > 1),
        # A list of changes is about several things, and a memory is about one.
        (-0.6, len(re.findall(r"(?m)^ ?(?:[-*]|\d\.) ", body)) >= 2),
        (-1.2, _PASSING.search(f"{subject} {prose}")),
        # Having tried something is worth knowing in itself, if the message says what went wrong.
        (2.3, is_revert and _WENT_WRONG.search(prose) and _explains_revert(subject, prose)),
        (_of_opening(subject, said[0]), not is_revert),
    )


def may_give_reason(message: str) -> bool:
    """Whether a message is worth a closer look. This is much faster than taking it apart."""
    return bool(_GIVES_A_REASON.search(message)) or constraints.may_state_one(message)


def is_plausible(subject: str, body: str, *, is_revert: bool) -> bool:
    """Whether a message gives some reason, and is neither a fix's story nor a stopgap."""
    prose = " ".join(body.split())
    if is_revert:
        return _explains_revert(subject, prose)
    is_passing = _FIX.search(subject) or _PASSING.search(f"{subject} {prose}")
    return bool(_GIVES_A_REASON.search(prose)) and not is_passing


def _explains_revert(subject: str, prose: str) -> bool:
    """Whether a revert is meant to stay, and gives more than the numbers of pull requests."""
    own = [sentence for sentence in sentences(prose) if not re.search(r"#\d", sentence)]
    return bool(own) and not _PASSING.search(f"{subject} {prose}")


def _of_opening(subject: str, first_sentence: str) -> float:
    # What stands before the colon names a part of the project.
    change = re.sub(r"^(\[.*?\] |(?!feat|refactor)\S+: )+", "", subject)
    return total(
        (0.45, _SETS_A_RULE.search(change)),
        (-0.7, _ADDS_A_FEATURE.search(change)),
        (-0.5, _TIDIES.search(change)),
        (-1.1, _PAST.search(first_sentence)),
        (-0.3, _DESCRIBES_CHANGE.match(first_sentence)),
    )


def of_changes(hunks: Sequence[Hunk], path: str, *, is_explained: bool) -> float:
    """Return what a commit's changes add to its weight. ``path`` is the file that it cites."""
    return total(
        (MOST_FROM_CHANGES, is_explained),
        (-0.3, sum(len(hunk.added) for hunk in hunks) > _LARGE),
        # A migration runs once, and the settings of a CI service go out of date fast.
        (-1.0, re.search(r"(?i)migrat(e|ions?)/", path)),
        (-0.3, path.startswith((".github/", ".circleci/", ".gitlab"))),
    )


def explains(hunk: Hunk, body: str) -> bool:
    """Whether a hunk's comments repeat the message's reason: its author expected it to last."""
    lines = (match[1] for line in hunk.added if (match := _COMMENT.match(line)))
    comments = b" ".join(lines).decode("utf-8", "replace")
    return (
        bool(_EXPLAINS.search(comments)) and len(_stems(comments) & _stems(body)) >= _SHARED_WORDS
    )


def _stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[a-z]\w{2,}", text.lower()) if word not in STOP_WORDS}

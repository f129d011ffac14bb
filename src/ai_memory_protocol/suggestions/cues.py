"""Weighing the words of a commit message: does it give a reason that outlasts the change?"""

import math
import re

from ..importers.titles import sentences

Cues = list[tuple[float, re.Pattern[str]]]


def _cues(*weighted: tuple[float, str]) -> Cues:
    return [(weight, re.compile(rf"\b(?:{pattern})\b")) for weight, pattern in weighted]


# What makes a reason last. Each kind counts once, and a message without any is a fix's story.
_LASTING = _cues(
    # Something was done on purpose, and could be undone by mistake.
    (3.0, r"on purpose|(?<!not )(deliberate|intentional)(ly)?|by design|we (decided|chose)"),
    (2.0, r"trade-?offs?|not worth|known (bug|issue|limitation)|at the cost|(which|this) is why"),
    (2.5, r"work(s|ed|ing)?[- ]?around|upstream (bug|issue)"),
    # A rule for whoever changes this code.
    (2.5, r"must (not|never|always|only)|should(n't| not| never)|(not|never) (thread.)?safe"),
    (1.5, r"must|invariant"),
    (1.5, r"(can|could|will|would|may) (still )?deadlock|while holding|(lock|mutex) (is )?held"),
    # Others depend on it.
    (2.0, r"(don't|do not) want to break|backwards?[- ]compatib\w+|(users|callers) (may )?rely"),
)
# A limit that comes from outside lasts too. It takes a sentence with a name and a limit.
_OUTSIDE = re.compile(
    r"(?i:\b(windows|macos|linux|\w*bsd|musl|glibc|android|ios|safari|firefox|chrome|kernel|posix"
    r"|rfc ?\d*|spec(ification)?|upstream|gcc|clang|msvc|docker|systemd|browsers?|compilers?"
    r"|postgres\w*|mysql|sqlite|openssl|third.party|(older|newer|some) (\w+ )?"
    r"(versions?|systems|platforms|servers|clients|filesystems|implementations))\b)"
)
# A capital in mid-sentence is often a product's name, and often only one of the project's own.
_NAME = re.compile(
    r"(?<=[a-z,] )(?!I\b|PRs?\b|APIs?\b|URLs?\b|IDs?\b|CI\b)[A-Z][A-Za-z]+\b(?![(.]\S)"
)
_LIMIT = re.compile(
    r"\b(do(es)?(n't| not) (support|work|allow|provide|offer|guarantee|implement|accept|have"
    r"|handle|send|expose|like)|(is|are)(n't| not) (supported|available|reliable|portable|safe)"
    r"|only (supports?|allows?|accepts?|works?)|requires|expects|rejects|ignores|lacks|treats"
    r"|cannot|(is|are) (\w+ )?(broken|buggy|slow|necessary|required)|(has|have) (a bug|no)|bug in"
    r"|turns out|always|never|must|says|defines)\b"
)
# With these alone, the sentence is as often about the project's own bug.
_WEAK_LIMIT = re.compile(r"\b(always|never)\b")
# These add to a lasting reason, and make none.
_SUPPORT = _cues(
    (1.0, r"because|the reason|rationale"),
    (0.7, r"otherwise|so that|or else|without (this|it)|to (avoid|prevent)|therefore|so we"),
    (0.7, r"instead of|rather than|alternative(s|ly)?|(we|i) (also )?(considered|tried)"),
    (0.7, r"turns out|surprising\w*|note that|beware|caveat|cannot|can't"),
    (0.7, r"deadlocks?|corrupt\w*|security|data loss|arbitrary"),
)
# What the subject says about the kind of change, and what that multiplies the evidence by.
_KINDS_OF_CHANGE = _cues(
    # It already reads as a rule.
    (1.2, r"do not|don't|never|instead of|work ?around|pin|disallow|omit|avoid|keep|must|prefer"),
    # It tells what went wrong once.
    (0.75, r"fix(es|ed)?|correct(ly)?|leaks?|regression|handle|prevent|crash|panic"),
    # It tidies or speeds up code, and the result speaks for itself.
    (0.65, r"refactor\w*|simplif\w+|remove|delete|move|extract|inline|unused|split|consolidate"),
    (0.65, r"update|upgrade|improve\w*|optimi[sz]\w+|speed|faster|reuse|better|tweaks?|migrate"),
    (0.65, r"tests?|warn(ings?)?|messages?|typing|mypy|log(s|ging)?"),
    # A new feature has its place in the manual.
    (0.7, r"feat|add|support|implement|introduce|expose|public"),
)
_PASSING = re.compile(
    r"\b(temporar\w+|for now|meanwhile|for the (time being|moment)|stop-?gap"
    r"|quick (fix|work|hack)\w*|at (this|the current) (stage|point)|let's (start|try|see)"
    r"|accident\w*|by mistake|oops|forgot\w*|in a follow.?up|investigat\w+|in preparation"
    r"|(next|previous|later|subsequent|upcoming) (commit|patch|pr)|no functional change"
    r"|until (the|a) fix|back (this|it) out|test failures?|flak\w+"
    r"|no longer (need\w*|necessary|support\w*|required)|(is|are) now (fixed|unnecessary))\b"
)
_WENT_WRONG = re.compile(r"\b(because|since|turn\w+ out|br(oke|eaks?)|regress\w+|necessary)\b")
#: Words of which every message with a lasting reason has one. Looking for them first is faster.
_HINT = re.compile(
    "|".join([*(cue.pattern for _, cue in _LASTING), _LIMIT.pattern]),
)


def may_give_reason(message: str) -> bool:
    """Whether a message is worth a closer look."""
    return bool(_HINT.search(_flat(message)))


def weight(text: str) -> float:
    """Return how much a text says about why. A paragraph is chosen by this."""
    return _lasting(text) + _sum(_SUPPORT, _flat(text))


def score(subject: str, body: str, *, is_revert: bool) -> float:
    """Return from 0 to 1 how likely a message is to be worth keeping."""
    prose = re.sub(r"(?s)```.*?```|https?://\S+", "", body)
    flat = _flat(prose)
    evidence = _lasting(prose)
    # Having tried something is worth knowing in itself, if the message says what went wrong.
    if is_revert and _WENT_WRONG.search(flat):
        evidence += 2
    if not evidence:
        return 0
    evidence += _sum(_SUPPORT, flat)
    # A long message meets more of the phrases by chance.
    evidence /= max(1, len(flat.split()) / 80) ** 0.35
    if not is_revert:
        # What stands before the colon names a part of the project.
        change = re.sub(r"^(?!fix|feat|refactor)\S+: ", "", subject.lower())
        evidence *= math.prod(factor for factor, kind in _KINDS_OF_CHANGE if kind.search(change))
    # A list of changes is about several things, and a memory is about one.
    if len(re.findall(r"(?m)^ ?(?:[-*]|\d\.) ", body)) >= 3:
        evidence *= 0.7
    if _PASSING.search(f"{subject.lower()} {flat}"):
        evidence *= 0.45
    return 1 - math.exp(-evidence / 4)


def _lasting(text: str) -> float:
    outside = 0.0
    for sentence in sentences(" ".join(text.split())):
        flat = _flat(sentence)
        is_firm = _LIMIT.search(_WEAK_LIMIT.sub("", flat))
        if _OUTSIDE.search(sentence) and _LIMIT.search(flat):
            outside = max(outside, 3.0 if is_firm else 2.0)
        elif is_firm and _NAME.search(sentence):
            outside = max(outside, 1.3)
    return outside + _sum(_LASTING, _flat(text))


def _sum(cues: Cues, text: str) -> float:
    return sum(value for value, cue in cues if cue.search(text))


def _flat(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())

"""Telling from a commit message whether it gives a reason that outlasts the change."""

import math
import re
from typing import NamedTuple

_LONGEST = 1_500
_SHORTEST_WORDS = 12
_TRAILER = re.compile(
    r"(?i)[\w-]+-(by|id|to|on)\s*:|(cc|refs?|bug|link|see( also)?|pr(-url)?|issue|changelog)\s*:"
    r"|((partially )?(closes?|fix(es|ed)?|resolves?|refs?|see|part of|related to|follow-up to)\W+)"
    r"(\S*[#/]\S*|[0-9a-f]{7,40}\b.*)([, ]+\S*[#/]\S*)*\W*$"
    r"|this reverts (commit )?\S+$|reverts \S*#\d+$|\(cherry picked from|-{3,}$"
    r"|[-*] \[[ x]\]|\W*generated with"
    r"|(found|spotted|reported|pointed out|detected|suggested) by [^,.]{0,40}\.?$"
)
_FORM_HEADING = re.compile(r"(?i)#{2,} +(.*)|\**(test plan|testing|summary|checklist)\**:?\**$")
_FORM_PART = re.compile(r"(?i)test|checklist|screenshot|verif|validat|release note")
_REVERT = re.compile(r"(?i)(?:[\w/.-]+: )?revert\b:?\s*")
_ROUTINE = re.compile(
    r"(?i)\b(bump|typos?|spelling|changelog|release notes|readme|whitespace|reformat|formatting"
    r"|lint(ing|er)?|clean ?ups?|tidy|wip|fixup|review|feedback|rename|nits?|comments?|reapply"
    r"|reland|merge|cherry.pick|minor|misc)\b"
    r"|^\W*(docs?|tests?|testing|style|chore|release|deps)\b|^revert \"revert"
)
# Each kind of phrase counts once, with its weight. A message needs one of the first table.
_REASON = (
    (3.0, r"on purpose|deliberate\w*|intentional\w*|by design|we (decided|chose)|trade-?offs?"),
    (2.5, r"work(s|ed|ing)?[- ]?around|upstream (bug|issue)|(known|a) (bug|limitation|quirk) in"),
    (2.0, r"rfc ?\d+|the spec(ification)?|posix (says|requires)|standard (says|requires)"),
    (2.0, r"must|(is|are|it's) (necessary|required|important)|invariant|not (safe|allowed)"),
    (1.5, r"because|the reason|rationale|that'?s why|(this|which) is why"),
    (1.5, r"otherwise|so that|or else|without (this|it)"),
    (1.0, r"to (avoid|prevent|ensure|keep)|in order to"),
    (1.0, r"since (?!v?\d|commit|then)|due to|so (we|it|the|use)|therefore"),
)
_CONSTRAINT = (
    (2.0, r"do(es)?(n't| not) (support|work|allow|provide|offer|guarantee|implement|accept|have)"),
    (1.5, r"(is|are)(n't| not) (supported|available|possible|reliable|portable)|unsupported"),
    (1.5, r"cannot|can't|can not|no way to|rel(y|ies) on|ha(s|ve) to|we need to|requires"),
    (1.5, r"turns out|unfortunately|surprising\w*|subtle|note that|beware|caveat|apparently"),
    (1.5, r"alternative(s|ly)?|(we|i) (also )?(considered|tried)|downside|at the cost|not worth"),
    (1.0, r"instead of|rather than"),
    (1.0, r"(backwards?[- ]|in)?compatib\w+|breaking change"),
    (1.0, r"windows|macos|linux|\w*bsd|musl|glibc|android|safari|firefox|kernel|older versions?"),
    (1.0, r"deadlocks?|race|corrupt\w*|security|data loss|hangs?|silently"),
    (1.0, r"always|never|from now on|going forward|in the future|policy|convention"),
)
# What the subject says about the kind of change, and what that multiplies the evidence by.
_KINDS_OF_CHANGE = (
    # It already reads as a rule.
    (1.3, r"do not|don't|never|always|instead of|work ?around|pin|disable|keep|only|must|prefer"),
    # It tells what went wrong once, and asks nothing of later work.
    (0.75, r"fix(es|ed)?|correct|leaks?|regression"),
    # It tidies or speeds up code, and the result speaks for itself.
    (0.65, r"refactor\w*|simplif\w+|remove|delete|move|extract|inline|unused|split|consolidate"),
    (0.65, r"update|upgrade|improve\w*|optimi[sz]\w+|speed|faster|better|tweaks?"),
    (0.7, r"tests?|docs?|document\w*|warnings?|messages?|typing|mypy"),
    # A new feature has its place in the manual.
    (0.85, r"feat|add|support|implement|introduce|expose|allow"),
)
_PASSING = re.compile(
    r"\b(temporar\w+|for now|accident\w*|by mistake|oops|forgot\w*|in a follow.?up|investigat\w+"
    r"|(next|previous|later|subsequent|upcoming) commit|in preparation|no functional change"
    r"|until (the|a|we) (fix|can|have))\b"
)


def _compiled(cues: tuple[tuple[float, str], ...]) -> list[tuple[float, re.Pattern[str]]]:
    return [(weight, re.compile(rf"\b(?:{pattern})\b")) for weight, pattern in cues]


_CUES, _KINDS = _compiled(_REASON + _CONSTRAINT), _compiled(_KINDS_OF_CHANGE)
_ANY_REASON = re.compile(r"\b(?:" + "|".join(pattern for _, pattern in _REASON) + r")\b")
_WENT_WRONG = re.compile(
    r"\b(br(oke|eaks?|oken)|caus\w+|regress\w+|fail\w*|slow\w*|crash\w*|problems?|turn\w+ out)\b"
)


class Reason(NamedTuple):
    """The part of a commit message that is worth reading."""

    title: str
    body: str
    is_revert: bool
    #: From 0 to 1.
    score: float


def reason_in(message: str) -> Reason | None:
    """Return the reason that a message gives, if it gives one."""
    subject, _, rest = message.strip().partition("\n\n")
    subject = " ".join(subject.split())
    revert = _REVERT.match(subject)
    if not (revert or _ANY_REASON.search(_flat(rest))) or _ROUTINE.search(subject):
        return None
    body = _within_limit(_paragraphs(rest))
    text = _flat(re.sub(r"(?s)```.*?```|https?://\S+", "", body))
    length = len(text.split())
    is_explained = _ANY_REASON.search(text) or (revert and _WENT_WRONG.search(text))
    if length < _SHORTEST_WORDS or not is_explained:
        return None
    evidence = _weight(text) + (3 if revert else 0)
    # A long message meets more of the phrases by chance.
    evidence /= max(1, length / 70) ** 0.4
    if not revert:
        evidence *= math.prod(factor for factor, kind in _KINDS if kind.search(subject.lower()))
    # A list of changes is about several things, and a memory is about one.
    if len(re.findall(r"(?m)^(?:[-*]|\d\.) ", body)) >= 3:
        evidence *= 0.7
    if _PASSING.search(f"{subject.lower()} {text}"):
        evidence *= 0.5
    title = re.sub(r"(\s*\(#\d+\))+(?=\"?$)", "", re.sub(r"(\s*\(#\d+\))+$", "", subject))
    return Reason(title[:200], body, bool(revert), 1 - math.exp(-evidence / 4.5))


def _flat(text: str) -> str:
    return " ".join(text.lower().split())


def _weight(text: str) -> float:
    return sum(weight for weight, pattern in _CUES if pattern.search(text))


def _paragraphs(text: str) -> list[str]:
    """Return the author's prose, without trailers and the parts of a pull request's form."""
    kept: list[str] = []
    is_form = is_code = False
    for line in re.sub(r"(?s)<!--.*?-->", "", text).splitlines():
        if line.lstrip().startswith("```"):
            is_code = not is_code
        if is_code:
            kept += [] if is_form else [line.rstrip()]
        elif heading := _FORM_HEADING.fullmatch(line.strip()):
            is_form = bool(_FORM_PART.search(heading[0]))
        elif not (is_form or _TRAILER.match(line.strip())):
            kept.append(line.rstrip())
    paragraphs = (part.strip("\n") for part in re.split(r"\n{2,}", "\n".join(kept)))
    # A squashed merge lists the subject of each of its commits on a line of its own.
    return [part for part in paragraphs if part and not re.fullmatch(r"\* .{0,80}", part)]


def _within_limit(paragraphs: list[str]) -> str:
    """Join paragraphs. Of a long message, keep the first and those that say most about why."""
    if len(whole := "\n\n".join(paragraphs)) <= _LONGEST:
        return whole
    said = [_weight(_flat(part)) for part in paragraphs[:50]]
    room, chosen = _LONGEST, set()
    for at in sorted(range(len(said)), key=lambda at: (at != 0, -said[at])):
        if len(paragraphs[at]) <= room:
            room -= len(paragraphs[at])
            chosen.add(at)
    parts = [part if at in chosen else "[…]" for at, part in enumerate(paragraphs)]
    return re.sub(r"(\[…\]\n\n)+(?=\[…\])", "", "\n\n".join(parts))

"""Taking the author's reason out of a commit message."""

import re
from typing import NamedTuple

from . import cues

_LONGEST = 1_500
_SHORTEST_WORDS = 12
_TRAILER = re.compile(
    r"(?i)[\w-]+-(by|id|to|on)\s*:|(cc|refs?|bug|link|see( also)?|pr(-url)?|issue|changelog)\s*:"
    r"|((partially )?(closes?|fix(es|ed)?|resolves?|refs?|see|updates|part of|related to"
    r"|follow-up to)\W+)"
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
    if _ROUTINE.search(subject) or not (revert or cues.may_give_reason(rest)):
        return None
    body = _within_limit(_paragraphs(rest))
    if len(re.sub(r"https?://\S+", "", body).split()) < _SHORTEST_WORDS:
        return None
    title = re.sub(r"(\s*\(#\d+\))+(?=\"?$)", "", re.sub(r"(\s*\(#\d+\))+$", "", subject))
    score = cues.score(subject, body, is_revert=bool(revert))
    return Reason(title[:200], body, is_revert=bool(revert), score=score)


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
    said = [cues.weight(part) for part in paragraphs[:50]]
    room, chosen = _LONGEST, set()
    for at in sorted(range(len(said)), key=lambda at: (at != 0, -said[at])):
        if len(paragraphs[at]) <= room:
            room -= len(paragraphs[at])
            chosen.add(at)
    parts = [part if at in chosen else "[…]" for at, part in enumerate(paragraphs)]
    return re.sub(r"(\[…\]\n\n)+(?=\[…\])", "", "\n\n".join(parts))

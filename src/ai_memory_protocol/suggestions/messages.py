"""Taking the author's reason out of a commit message."""

import re
from typing import NamedTuple

from . import constraints, signs

_LONGEST = 1_000
_SHORTEST_WORDS = 6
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
_IS_A_RULE = re.compile(r"(?i)(\S+: )*(do not|don't|never|always) ")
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
    #: What its signs are read from.
    message: signs.Message


def reason_in(message: str) -> Reason | None:
    """Return the reason that a message gives, if it gives one."""
    subject, _, rest = message.strip().partition("\n\n")
    subject = " ".join(subject.split())
    revert = _REVERT.match(subject)
    if _ROUTINE.search(subject) or not (revert or constraints.may_give_reason(rest)):
        return None
    paragraphs = [part for part in _paragraphs(rest) if not _repeats(part, subject)]
    whole = "\n\n".join(paragraphs)
    if len(re.sub(r"https?://\S+", "", whole).split()) < _SHORTEST_WORDS:
        return None
    subject = re.sub(r"(\s*\(#\d+\))+(?=\"?$)", "", re.sub(r"(\s*\(#\d+\))+$", "", subject))[:200]
    constraint = constraints.first_in(paragraphs)
    body = _within_limit(paragraphs, constraint.paragraph if constraint else 0)
    reason = Reason(subject, body, is_revert=bool(revert), message=signs.Message.of(subject, whole))
    if revert or not constraint or _IS_A_RULE.match(subject):
        return reason
    # The briefing shows only titles, and what still holds matters more there than what changed.
    return reason._replace(title=constraint.sentence, body=f"{subject}\n\n{body}")


def _repeats(paragraph: str, subject: str) -> bool:
    """Whether a paragraph only says the subject again, as that of a squashed merge may."""
    own, said = (re.findall(r"[^\W\d]+", text.lower()) for text in (paragraph, subject))
    return own == said


def _paragraphs(text: str) -> list[str]:
    """Return the author's prose, without trailers and the parts of a pull request's form."""
    kept: list[str] = []
    is_form = is_code = False
    for line in re.sub(r"(?s)<!--.*?-->", "", text).splitlines():
        if line.lstrip().startswith("```"):
            is_code = not is_code
        if is_code:
            if not is_form:
                kept.append(line.rstrip())
        elif heading := _FORM_HEADING.fullmatch(line.strip()):
            is_form = bool(_FORM_PART.search(heading[0]))
        elif not (is_form or _TRAILER.match(line.strip())):
            kept.append(line.rstrip())
    paragraphs = (part.strip("\n") for part in re.split(r"\n{2,}", "\n".join(kept)))
    # A squashed merge lists the subject of each of its commits on a line of its own.
    own = (part for part in paragraphs if part and not re.fullmatch(r"\* .{0,80}", part))
    return [*dict.fromkeys(own)]


def _within_limit(paragraphs: list[str], main: int) -> str:
    """Join paragraphs. Of a long message, keep the main one and those nearest to it."""
    if len(whole := "\n\n".join(paragraphs)) <= _LONGEST:
        return whole
    room, chosen = _LONGEST - len(paragraphs[main]), {main}
    # What follows a constraint is mostly what was done about it.
    for at in sorted(range(len(paragraphs)), key=lambda at: (abs(at - main), -at))[1:]:
        if len(paragraphs[at]) <= room and "```" not in paragraphs[at]:
            room -= len(paragraphs[at])
            chosen.add(at)
    parts = [part if at in chosen else "[…]" for at, part in enumerate(paragraphs)]
    return re.sub(r"(\[…\]\n\n)+(?=\[…\])", "", "\n\n".join(parts))

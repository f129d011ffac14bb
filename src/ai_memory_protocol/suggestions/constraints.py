"""Finding the sentence of a commit message that is still true after the change."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..importers.titles import sentences
from .signs import phrases, total

_SHORTEST_WORDS = 6
_LONGEST = 200

#: Things that a project depends on and cannot change.
PLATFORM = phrases(
    r"windows|win32|macos|darwin|linux|unix|\w*bsd|solaris|musl|g?libc|mingw|android|ios|wasm\w*"
    r"|safari|firefox|chrom(e|ium)|kernel|posix|rfc ?\d*|the (\w+ )?spec(ification)?|gcc|clang|msvc"
    r"|docker|kubernetes|systemd|browsers|compilers|postgres\w*|mysql|sqlite|openssl|third.party"
    r"|(old|older|newer|some|many|certain) (\w+ )?(versions?|systems|platforms|servers|clients"
    r"|filesystems|implementations|builds|distros|distributions)"
)
# A name with a version, such as "GTK 4.20", is something that the project depends on too.
_VERSION = re.compile(r"[A-Za-z] (?:[<>]=? ?)?v?\d+\.\d+")
# A capital in mid-sentence is often a product's name, and often only one of the project's own.
_NAME = re.compile(
    r"(?:(?<=[a-z,] )(?!(?:I|PR|API|URL|ID|CI)s?\b)[A-Z]|^[A-Z]\w*[A-Z])[A-Za-z]+\b(?![(.]\S)"
)
_LIMIT = phrases(
    r"do(es)?(n't| not) (\w+ly )?(support|work|allow|provide|offer|guarantee|implement|accept|have"
    r"|handle|send|expose|like|define|exist|include|set|emit|honou?r|understand)"
    r"|(is|are)(n't| not) (supported|available|reliable|portable|allowed|guaranteed)"
    r"|unsupported|unavailable|incompatible|only (supports?|allows?|accepts?|works?|available)"
    r"|requires|expects|rejects|refuses?|lacks|cannot|can't|buggy|bug in"
    r"|(has|have) (a bug|no(?! effect))|(may|can) fail with"
)
_HABIT = phrases(r"always|never|only|ignores|treats|fails|breaks|do(es)?(n't| not)")
_RULE = phrases(
    r"(?<!there )(?<!which )must(?! have been)|should (never(?! happen)|only|always(?! be true))"
    r"|(not|never) (thread.)?safe|(can|could|will|would|may) (still )?deadlock"
)
_CHOICE = phrases(
    r"on purpose|(?<!not )(deliberate|intentional)(ly)?|by design|we (decided|chose)"
    r"|work(s|ing)?[- ]?around|trade-?off"
)
_NEED = phrases(r"we (can't|cannot|can only|have to|(don't|do not) want)|should(n't| not)")
_BECAUSE = phrases(r"because|since|otherwise|so|as it")
_HINT = re.compile(
    "|".join(cue.pattern.removeprefix("(?i)") for cue in (_LIMIT, _RULE, _CHOICE, _NEED))
    + r"|\b(always|never)\b"
)

# A sentence that opens like this needs the one before it.
_LEANS = re.compile(
    r"[(-]|(would|will|can|if|since|when|is|to)\b|(?i:\W*(this|that|these|those|its?|they|their|such|so|but|and|or|also|however"
    r"|then|thus|therefore|hence|consequently|instead(?! of)|otherwise|additionally|furthermore"
    r"|similarly|finally|as (a result|such)|for (example|instance)|because of|which|both|either"
    r"|another|reason|not|as it|each one|here|in (other|addition|particular)"
    r"|(\w+ ){1,2}(that|it)(,| case)"
    r"|the (latter|former|same|other|problem|issue|solution|reason|result|new|old|current"
    r"|workaround)|(\w+ ){1,3}(this|these|those)|to do (so|that)|other)\b)"
)
# These tell of the change, or of how things were before it.
_STORY = re.compile(
    r"(?i)\b(previous\w*|currently|today|now|before this|prior to this|used to|no longer|anymore"
    r"|was|were|had|did|didn't|wasn't|this (pr|commit|patch|change|case)|i|let's|fix(es|ed)?"
    r"|above|below|yet|made|(these|those) cases|(?<!be )(?<!is )(?<!are )\w{3,}ed (the|an?|only))\b"
    r"|^(add|update|improve|introduce|document|report|adopt|keep|give)s?\b|#\d|@\w|https?:|[:?]$"
)


class Constraint(NamedTuple):
    """A sentence that states a limit from outside, a rule, or a deliberate choice."""

    sentence: str
    #: Which paragraph it is in.
    paragraph: int
    #: From 1 to about 4.
    strength: float


def may_state_one(message: str) -> bool:
    """Whether a message is worth a closer look. This is much faster than taking it apart."""
    return bool(_HINT.search(" ".join(message.lower().replace("’", "'").split())))


def strongest(paragraphs: Sequence[str]) -> Constraint | None:
    """Return the clearest constraint that can be understood without the sentences around it."""
    found = (Constraint(text, at, strength(text)) for at, text in _standalone(paragraphs))
    best = max(found, key=lambda each: each.strength, default=None)
    return best if best and best.strength >= 1 else None


def strength(sentence: str) -> float:
    """Return how clearly a sentence states a constraint."""
    text = sentence.replace("’", "'")
    limit, rule = _LIMIT.search(text), _RULE.search(text)
    choice, need = _CHOICE.search(text), _NEED.search(text)
    if not (limit or rule or choice or need):
        return 1.5 if _HABIT.search(text) and PLATFORM.search(text) else 0
    is_outside = PLATFORM.search(text) or _VERSION.search(text)
    return total(
        (1.6, rule or choice),
        (0.8, need and not (rule or choice)),
        (0.8, limit),
        (1.5, is_outside),
        (0.5, not is_outside and _NAME.search(text)),
        (0.4, _BECAUSE.search(text)),
    )


def _standalone(paragraphs: Sequence[str]) -> Iterator[tuple[int, str]]:
    for at, paragraph in enumerate(paragraphs):
        if re.match(r"\s|[-*>|$<]|\d\.", paragraph) or "```" in paragraph:
            continue
        said = sentences(" ".join(paragraph.split()))
        # After a colon, a link or a quotation, a paragraph may open in mid-sentence.
        is_cut = at > 0 and paragraph[:1].islower() and not paragraphs[at - 1].endswith(".")
        for text in said[is_cut:]:
            fits = len(text.split()) >= _SHORTEST_WORDS and len(text) <= _LONGEST
            if fits and not _LEANS.match(text) and not _STORY.search(text.replace("’", "'")):
                yield at, text

"""Finding the sentence of a commit message that is still true after the change."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..importers.titles import sentences

_SHORTEST_WORDS = 6
_LONGEST = 200


def phrases(pattern: str) -> re.Pattern[str]:
    """Return a pattern that finds any of some whole words or phrases, in either case."""
    return re.compile(rf"(?i)\b(?:{pattern})\b")


LIMIT = phrases(
    r"do(es)?(n't| not) (\w+ly )?(support|work|allow|provide|offer|guarantee|implement|accept|have"
    r"|handle|send|expose|like|define|exist|include|set|emit|honou?r|understand)"
    r"|(is|are)(n't| not) (supported|available|reliable|portable|allowed|guaranteed)"
    r"|unsupported|unavailable|incompatible|only (supports?|allows?|accepts?|works?|available)"
    r"|requires|expects|rejects|refuses?|lacks|cannot|can't|buggy|bug in"
    r"|(has|have) (a bug|no(?! effect))|(may|can) fail with"
)
RULE = phrases(
    r"(?<!there )(?<!which )must(?! have been)|should (never(?! happen)|only|always(?! be true))"
    r"|(not|never) (thread.)?safe|(can|could|will|would|may) (still )?deadlock"
    r"|we (can't|cannot|can only|have to|(don't|do not) want)|should(n't| not)"
)
CHOICE = phrases(
    r"on purpose|(?<!not )(deliberate|intentional)(ly)?|by design|we (decided|chose)"
    r"|work(s|ing)?[- ]?around|trade-?off"
)
_ANY_REASON = re.compile(
    "|".join(cue.pattern.removeprefix("(?i)") for cue in (LIMIT, RULE, CHOICE))
    + r"|\b(always|never|because|since|otherwise|so|therefore|to (avoid|prevent)|instead of"
    r"|rather than)\b"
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


def may_give_reason(message: str) -> bool:
    """Whether a message is worth a closer look. This is much faster than taking it apart."""
    return bool(_ANY_REASON.search(" ".join(message.lower().replace("’", "'").split())))


def first_in(paragraphs: Sequence[str]) -> Constraint | None:
    """Return the first constraint that can be understood without the sentences around it."""
    for at, sentence in _standalone(paragraphs):
        if any(cue.search(sentence.replace("’", "'")) for cue in (LIMIT, RULE, CHOICE)):
            return Constraint(sentence, at)
    return None


def _standalone(paragraphs: Sequence[str]) -> Iterator[tuple[int, str]]:
    for at, paragraph in enumerate(paragraphs):
        if re.match(r"\s|[-*>|$<]|\d\.", paragraph) or "```" in paragraph:
            continue
        said = sentences(" ".join(paragraph.split()))
        # After a colon, a link or a quotation, a paragraph may open in mid-sentence.
        is_cut = at > 0 and paragraph[:1].islower() and not paragraphs[at - 1].endswith(".")
        for text in said[1:] if is_cut else said:
            fits = len(text.split()) >= _SHORTEST_WORDS and len(text) <= _LONGEST
            if fits and not _LEANS.match(text) and not _STORY.search(text.replace("’", "'")):
                yield at, text

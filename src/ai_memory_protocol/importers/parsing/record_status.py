"""What a decision record's status means: whether it holds, and which records it names."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from ...search import record_numbers
from . import record_words as words

State = Literal["accepted", "open", "ended", "unknown"]

#: What may stand before a status word: marks, a date, or "This ADR is now".
_OPENING = (
    r"(?i)[\W\d_]*(?:(?:this|the|it|adr(?![-_ #]*\d)|decision|record|document|proposal|is|was"
    r"|has|been|now|later|then|since|and|but|fully|partially|largely|effectively|considered|marked|as|x)[\W\d_]+)*"
)
_ENDED = re.compile(
    rf"{_OPENING}(?:{words.SUPERSEDED_BY}|{words.ENDED})(?![^\W_])(?! (?:alternativ|option))"
)
# In mid-sentence, "removed the cache" tells of something else, and "removed in 2.0" of the record.
_ENDED_LATER = re.compile(
    rf"{_ENDED.pattern}(?=\W*$|\W*\d|\W+(?:by|in|on|as|since|due|because|see|durch|par|por)\b)"
)
_OF_ANOTHER_RECORD = re.compile(
    rf"(?i)\b(?!{words.SUPERSEDED_BY})(?:{words.SUPERSEDES})\b.*?"
    rf"(?=(?:[,;]|and|but) (?:now |later |is )*(?:{words.SUPERSEDED_BY})|$)|\bwhich\b.*"
)
_OPEN = re.compile(rf"{_OPENING}(?:{words.OPEN})(?![^\W_])|.*(?:{words.UNSPACED_OPEN})")
_ACCEPTED = re.compile(rf"{_OPENING}(?:{words.ACCEPTED})(?![^\W_])|.*(?:{words.UNSPACED_ACCEPTED})")
_RELATION = re.compile(
    rf"(?i)\b(?:(?P<superseded_by>{words.SUPERSEDED_BY})|(?P<supersedes>{words.SUPERSEDES})"
    rf"|(?P<relates>{words.AMENDS}))\b"
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(<?([^()>]*)>?\)")
_FILE = r"[^\s<>()\[\]`\"']+\.(?:md|markdown|mdx|rst|adoc)\b"
_REFERENCE = re.compile(
    rf"(?i)\[[^\[\]]*\]\(<?(?P<link>[^)#>]+\.(?:md|markdown|mdx|rst|adoc))[^)]*\)"
    r"|(?:\b|(?<=[^\x00-\x7f]))adr[-_ ]?#?(?P<adr>\d{1,6})(?!\d)"
    rf"|(?P<file>{_FILE})"
    r"|:doc:`(?:[^`<]*<)?(?:[^`>]*/)?(?P<doc>\d{1,6})"
    r"|^\W*(?:(?:by|durch|par|por)\W+)?(?<!#)(?P<number>\d{1,6})(?![\d/]|-\d| [a-z])"
)
_CLAUSE_END = re.compile(r"\n|[.;,:] |[(（。、，；|→]|-+>|=>| [-–—/] ")
_NOT_MEANT = re.compile(r"(?s:<!--.*?-->|~~.*?~~|<(s|del)>.*?</\1>)|\[ \][^\[\n]*|\[//\]: .*")
_LIST_OF_NUMBERS = re.compile(
    r"(?i)\badrs[- ]\d+(?:(?:,|,? and|,? &) \d+)+|^\W*\d+(?:[\"']?, *[\"']?\d+)+\W*$"
)


class Links(NamedTuple):
    """The records that one names: a path from its own folder, or ``#`` and a number."""

    supersedes: tuple[str, ...]
    superseded_by: tuple[str, ...]
    relates: tuple[str, ...]


def state(status: str) -> State:
    """Return what a status says. One that ends the record outweighs an earlier "Accepted"."""
    found: set[State] = set()
    for sentence in _sentences(_LINK.sub(r"\1", _meant(status))):
        for at, clause in enumerate(_CLAUSE_END.split(_OF_ANOTHER_RECORD.sub("", sentence))):
            if not _ends(clause, _ENDED_LATER if at else _ENDED):
                if _ACCEPTED.match(clause):
                    found.add("accepted")
                elif _OPEN.match(clause):
                    found.add("open")
            elif is_partial(sentence):
                found.add("accepted")
            else:
                return "ended"
    if "accepted" in found or not re.search(r"[^\W\d_]", status):
        return "accepted"
    if "open" in found:
        return "open"
    # Such as "Partly superseded" or "Supersedes ADR-2".
    return "accepted" if _RELATION.search(_meant(status)) else "unknown"


def is_partial(text: str) -> bool:
    """Whether a sentence is about only a part of a record. The words after "which" are not."""
    own = re.split(r"\b(?:which|because|see)\b", _LINK.sub("", text), maxsplit=1)[0]
    return bool(words.PARTLY.search(own))


def links(status: str) -> Links:
    """Return the records that a status names, by what it says of them."""
    found: dict[str, list[str]] = {name: [] for name in Links._fields}
    sentences = _sentences(_meant(status))
    # Front matter may list a record as superseded where the text says that only a part is.
    in_part = {
        f"#{n}" for each in sentences if is_partial(each) for n in record_numbers.in_text(each)
    }
    for sentence in sentences:
        for kind, text in _relations(sentence):
            for name in _references(text):
                is_whole = not (is_partial(sentence) or name in in_part)
                found[kind if is_whole else "relates"].append(name)
    return Links(**{kind: tuple(dict.fromkeys(names)) for kind, names in found.items()})


def opens_with_relation(line: str) -> bool:
    """Whether a line begins as "Supersedes" or "This ADR is superseded by" does."""
    opening = re.match(_OPENING, line)
    verb = _RELATION.match(line, opening.end()) if opening else None
    if verb and verb["superseded_by"]:
        return bool(re.match(r"(?i)\W*(by|durch|par|por)\b", line[verb.end() :]))
    return bool(verb)


def _meant(status: str) -> str:
    """Drop comments, what is struck out, boxes that are not ticked, and a template's choices."""
    lines = _NOT_MEANT.sub(" ", status).split("\n")
    return "\n".join(line for line in lines if not _lists_the_choices(line))


def _lists_the_choices(line: str) -> bool:
    """Whether a line reads like "Proposed | Accepted | Rejected", and is no record's history."""
    kinds = (words.OPEN, words.ACCEPTED, f"{words.ENDED}|{words.SUPERSEDED_BY}")
    is_history = re.search(r"→|->|=>|\b\d{4}\b|\bthen\b", line)
    return not is_history and all(re.search(rf"(?i)\b(?:{kind})\b", line) for kind in kinds)


def _sentences(text: str) -> list[str]:
    """Split at lines and full stops, but not in a wrapped sentence or a link's text."""
    text = re.sub(r"(?i)\b(by|of|been|is|was)(\W*)\n+", r"\1\2 ", text)
    text = re.sub(r"(?m)^(.{50,}[\w,])\n *(?=[a-z])", r"\1 ", text)
    return re.split(r"\n|。|(?<=[^\d\s])[.;] (?![^\[]*\])|(?<=\d)[.;] (?![^\[]*\])(?=\D)", text)


def _ends(clause: str, ended: re.Pattern[str]) -> bool:
    if re.search(words.UNSPACED_SUPERSEDES, clause):
        return False
    unspaced = f"{words.UNSPACED_SUPERSEDED_BY}|{words.UNSPACED_ENDED}"
    return bool(ended.match(clause) or re.search(unspaced, clause))


def _relations(sentence: str) -> Iterator[tuple[str, str]]:
    """Yield each kind of link that a sentence states, with the words that name its targets."""
    # A verb in the title of a linked record says nothing of this one.
    masked = _LINK.sub(lambda link: " " * len(link[0]), sentence)
    verbs = list(_RELATION.finditer(masked))
    for verb, following in zip(verbs, [*verbs[1:], None], strict=False):
        stop = following.start() if following else len(sentence)
        if aside := re.search(r"(?i)\b(see|which|because|relate[sd]|but)\b", masked[verb.end() :]):
            stop = min(stop, verb.end() + aside.start())
        # In "Supersedes 2, which was replaced by 3", the second verb is about another record.
        if not re.search(r"\bwhich\b", masked[: verb.start()]):
            yield str(verb.lastgroup), sentence[verb.end() : stop]
    if not verbs and re.search(words.UNSPACED_SUPERSEDES, masked):
        yield "supersedes", sentence
    elif not verbs and re.search(words.UNSPACED_SUPERSEDED_BY, masked):
        yield "superseded_by", sentence


def _references(text: str) -> Iterator[str]:
    text = _LIST_OF_NUMBERS.sub(lambda found: re.sub(r"\D*(\d+)", r" ADR-\1", found[0]), text)
    for found in _REFERENCE.finditer(text):
        target = found[str(found.lastgroup)]
        if found.lastgroup == "file" and record_numbers.in_path(target) is None:
            continue
        if found.lastgroup in ("link", "file"):
            yield unquote(target.rpartition("/")[2] if "://" in target else target)
        else:
            yield f"#{int(target)}"

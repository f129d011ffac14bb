"""The observations, relations and headings in a note's Markdown."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from ..model.errors import InvalidInputError
from . import valid_time
from .margins import plain_lines
from .valid_time import ValidTime

#: The type of a relation that names none, and the link that stands for any type we do not have.
REFERENCES = "references"
_WIKILINK = re.compile(r"\[\[((?:[^\[\]\n]|\[[^\[\]\n]*\]|\[\[[^\[\]\n]*\]\]){1,1000})\]\]")
_RELATION = re.compile(
    rf"""("[^"]+"|'[^']+'|[^\s\[`]+)[^\S\n]+{_WIKILINK.pattern}(?:\s*\(([^\[]*)\))?"""
)
_CATEGORY = re.compile(r"\[([^\[\]()\n]+)\][^\S\n]+(\S.*)")
# Task boxes, with the states that Obsidian adds, and the time codes of a transcript.
_NOT_A_CATEGORY = re.compile(r"\[(?:[xX\W]|\d+(?::\d\d){1,2}(?:[.,]\d+)?)\]")
_CONTEXT = re.compile(r"(?<=\s)\(((?:[^()]|\([^()]*\))+)\)$")


class Observation(NamedTuple):
    """One fact in a note."""

    category: str
    content: str
    tags: tuple[str, ...]
    #: What stood in parentheses at the end.
    context: str
    time: ValidTime | None
    #: Why a qualifier that opens the content is not a time, if it was meant as one.
    fault: str = ""

    def __str__(self) -> str:
        time = self.time.text if self.time else ""
        context = f"({self.context})" if self.context else ""
        return f"- [{self.category}] {' '.join(filter(None, (time, self.content, context)))}"

    def to_record(self) -> dict[str, Any]:
        """Return the observation under Basic Memory's field names."""
        time = [{"kind": self.time.kind, "source_text": self.time.text}] if self.time else None
        rest = {"tags": list(self.tags), "context": self.context, "temporal": time}
        given = {name: value for name, value in rest.items() if value}
        return {"category": self.category, "content": self.content, **given}


class Relation(NamedTuple):
    """A typed link to something that may not exist yet."""

    type: str
    target: str


class Heading(NamedTuple):
    """A heading on the lines from ``start`` up to ``end``, counted from 0."""

    level: int
    text: str
    start: int
    end: int


class Outline(NamedTuple):
    """What a note's Markdown says, in the order in which it says it."""

    observations: tuple[Observation, ...]
    relations: tuple[Relation, ...]
    headings: tuple[Heading, ...]


def read_wikilink(state: StateInline, silent: bool) -> bool:
    """The inline rule for ``[[Target]]``. The site uses it too, and so sees the same links."""
    if not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("wikilink", "", 0).content = found[1].strip()
    state.pos = found.end()
    return True


_BLOCKS = MarkdownIt("commonmark", {"maxNesting": 100}).disable("inline")
_SPANS = MarkdownIt("zero").enable(["escape", "backticks"])
_SPANS.inline.ruler.push("wikilink", read_wikilink)


# A server reads the same notes for one call after another.
@lru_cache(maxsize=4096)
def outline(body: str) -> Outline:
    """Read a body. Code, whether fenced, indented or inline, says nothing."""
    observations, relations, headings = [], list[Relation](), []
    tokens = _BLOCKS.parse(body if body.isascii() else "\n".join(plain_lines(body)))
    quote_depth = 0
    for at, token in enumerate(tokens):
        if token.tag == "blockquote":
            quote_depth += token.nesting
        if token.type != "inline":
            continue
        opener = tokens[at - 1]
        if opener.type == "heading_open" and opener.map and not opener.level:
            headings.append(Heading(int(opener.tag[1]), token.content, *opener.map))
        if not quote_depth and (observation := _observation(token.content)):
            observations.append(observation)
        if "[[" in token.content:
            relations += _relations(token.content, is_item=tokens[at - 2].type == "list_item_open")
    return Outline(tuple(observations), tuple(dict.fromkeys(relations)), tuple(headings))


def _observation(text: str) -> Observation | None:
    if _NOT_A_CATEGORY.match(text):
        return None
    found = _CATEGORY.match(text)
    if not (found or _tags(text)):
        return None
    category, content = (found[1].strip(), found[2].strip()) if found else ("note", text)
    time, fault = None, ""
    try:
        time = valid_time.opening(content)
    except InvalidInputError as error:
        fault = str(error)
    if time:
        content = content.removeprefix(time.text).lstrip()
    context = _CONTEXT.search(content) if content.endswith(")") else None
    if context:
        content = content[: context.start()].rstrip()
    return Observation(
        category,
        content,
        tags=_tags(content),
        context=context[1] if context else "",
        time=time,
        fault=fault,
    )


def _tags(text: str) -> tuple[str, ...]:
    if "#" not in text:
        return ()
    words = (word for word in re.sub(r"`[^`]*`", "`", text).split() if word[0] == "#")
    tags = (tag.rstrip(".,;:!?)") for word in words for tag in word.split("#"))
    return tuple(dict.fromkeys(filter(None, tags)))


def _relations(text: str, *, is_item: bool) -> Iterator[Relation]:
    spans = _SPANS.parseInline(text)[0].children or ()
    targets = [span.content for span in spans if span.type == "wikilink" and span.content]
    typed = _RELATION.fullmatch(text) if is_item and len(targets) == 1 else None
    for target in targets:
        yield Relation(typed[1].strip("\"'") if typed else REFERENCES, target)

"""A note's Markdown as HTML that runs nothing and loads nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from ...notes.markdown import read_wikilink
from ...notes.spellings import SCHEME
from .prose import linked

_FOLLOWED = re.compile(r"(?i)https?://|mailto:")
_TASK = re.compile(r"\[([ xX])\] +")
_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]? *(.*)\n?")
_MARKS = re.compile(r"(?m)^(?:#+ |```.*|[-|: ]+$|> ?(?:\[![\w-]+\])?| *[-*] (?:\[[ xX]\])?)|\*\*|`")


def render(text: str, locate: Callable[[str], str]) -> str:
    """Return the HTML. ``locate`` gives the address for one of :func:`links_in`, or nothing."""
    return str(_parser().render(text, {"locate": locate}))


def render_links(text: str, locate: Callable[[str], str]) -> str:
    """Like :func:`render`, for a text in which only links are markup."""
    return str(_link_parser().renderInline(text, {"locate": locate}))


def anchor_named_by(link: str, target_text: str) -> str:
    """Return the anchor of the heading that a link such as ``Note#Heading|label`` names, if any."""
    _, has_heading, heading = link.partition("|")[0].rpartition("#")
    anchor = _slug(unquote(heading))
    return anchor if has_heading and anchor in _anchors_in(target_text) else ""


def links_in(text: str) -> list[str]:
    """Return the names of the memories that a text links to."""
    if "[" not in text and SCHEME not in text:
        return []
    spans = (span for token in _parser().parse(text) for span in token.children or ())
    return [name for name in map(_name_in, spans) if name and not name.startswith("#")]


def without_marks(text: str) -> str:
    """Return roughly the words that a reader sees, quickly, for a summary."""
    text = re.sub(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", text)
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()\s]*\)", r"\1", text)
    text = re.sub(r"\[\^[^\]\s]+\]:?", "", text)
    return _MARKS.sub("", text)


def _name_in(span: Token) -> str:
    if span.type == "wikilink":
        return span.content
    url = str(span.attrs["href"]) if span.type == "link_open" else ""
    if url.startswith(SCHEME):
        return url
    return "" if ":" in url.partition("#")[0] else unquote(url)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", read_wikilink)
    parser.use(footnote_plugin)
    parser.core.ruler.push("anchors", _add_anchors)
    parser.core.ruler.before("inline", "tasks", _read_tasks)
    parser.core.ruler.before("inline", "callouts", _read_callouts)
    rules: dict[str, Callable[..., str]] = {
        "wikilink": _wikilink,
        "link_open": _link_open,
        "image": _image,
        "text": _text,
        "task": _task,
        "heading_open": _heading,
        "heading_close": _heading,
        "fence": _code,
        "code_block": _code,
        "table_open": lambda *_: '<table tabindex="0">',
    }
    for name, rule in rules.items():
        parser.add_render_rule(name, rule)
    return parser


@cache
def _link_parser() -> MarkdownIt:
    parser = MarkdownIt("zero")
    parser.inline.ruler.push("wikilink", read_wikilink)
    parser.add_render_rule("wikilink", _wikilink)
    parser.add_render_rule("text", _text)
    return parser


def _slug(heading: str) -> str:
    """Return a heading's anchor as GitHub makes it. An anchor is its own slug."""
    kept = (c for c in heading.strip().lower() if c in "-_ " or unicodedata.category(c)[0] in "LNM")
    return "".join(kept).replace(" ", "-")


def _add_anchors(state: StateCore) -> None:
    counts: Counter[str] = Counter()
    for opening, text in pairwise(state.tokens):
        if opening.type == "heading_open":
            slug = _slug("".join(span.content for span in text.children or ())) or "section"
            opening.attrSet("id", f"{slug}-{counts[slug]}" if counts[slug] else slug)
            counts[slug] += 1


@lru_cache(maxsize=1024)
def _anchors_in(text: str) -> set[str]:
    tokens = _parser().parse(text)
    return {str(token.attrs["id"]) for token in tokens if token.type == "heading_open"}


def _opening_texts(state: StateCore, container: str) -> Iterator[tuple[int, Token]]:
    """Yield the index and the first text of each such block, from last to first."""
    tokens = state.tokens
    for at in reversed(range(len(tokens) - 2)):
        if tokens[at].type == container and tokens[at + 1].type == "paragraph_open":
            yield at, tokens[at + 2]


def _read_tasks(state: StateCore) -> None:
    for at, text in _opening_texts(state, "list_item_open"):
        if found := _TASK.match(text.content):
            text.content = text.content[found.end() :]
            state.tokens[at].attrSet("class", "memory-task")
            state.tokens.insert(at + 2, Token("task", "", 0, info=found[1]))


def _read_callouts(state: StateCore) -> None:
    for at, text in _opening_texts(state, "blockquote_open"):
        if found := _CALLOUT.match(text.content):
            text.content = text.content[found.end() :]
            state.tokens[at].attrs |= {"class": "memory-callout", "data-kind": found[1].lower()}
            state.tokens[at + 1 : at + 1] = [
                Token("paragraph_open", "p", 1, attrs={"class": "memory-callout-title"}),
                Token("inline", "", 0, content=found[2] or found[1].capitalize(), children=[]),
                Token("paragraph_close", "p", -1),
            ]


def _task(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    if tokens[at].info == " ":
        return '<input type="checkbox" disabled aria-label="To do"> '
    return '<input type="checkbox" disabled checked aria-label="Done"> '


def _wikilink(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> str:
    name, _, label = tokens[at].content.partition("|")
    label = escape(label or name.removeprefix("#"))
    if url := env["locate"](tokens[at].content):
        return f'<a href="{escape(url)}">{label}</a>'
    return f'<span class="memory-unwritten" title="Not written yet">{label}</span>'


def _link_open(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> str:
    name = _name_in(tokens[at])
    if name and (url := env["locate"](name)):
        return f'<a href="{escape(url)}">'
    return _anchor(str(tokens[at].attrs["href"]))


def _image(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    label = escape(f"Image: {tokens[at].content}" if tokens[at].content else "Image")
    if _is_in_link(tokens, at):
        return label
    return f"{_anchor(str(tokens[at].attrs['src']))}{label}</a>"


def _text(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    text = tokens[at].content
    return linked(text) if "://" in text and not _is_in_link(tokens, at) else escape(text)


def _is_in_link(tokens: Sequence[Token], at: int) -> bool:
    return sum(token.nesting for token in tokens[:at] if token.tag == "a") > 0


def _anchor(url: str) -> str:
    return f'<a href="{escape(url)}" rel="noreferrer">' if _FOLLOWED.match(url) else "<a>"


def _heading(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Rank a note's headings below its title."""
    level = min(int(tokens[at].tag[1]) + 1, 6)
    if tokens[at].nesting > 0:
        return f'<h{level} id="{escape(str(tokens[at].attrs["id"]))}">'
    return f"</h{level}>\n"


def _code(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    return f'<pre class="memory-code" tabindex="0">{escape(tokens[at].content)}</pre>'

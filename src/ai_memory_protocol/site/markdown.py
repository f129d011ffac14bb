"""A note's Markdown as HTML that runs nothing and loads nothing."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from typing import Any

WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]+)(?:#[^\[\]|\n]*)?(?:\|([^\[\]\n]+))?\]\]")
_FOLLOWED = re.compile(r"(?i)https?://|mailto:")


def render(text: str, locate: Callable[[str], str]) -> str:
    """Return the HTML. ``locate`` gives the address for a ``[[name]]``, or nothing."""
    return str(_parser().render(text, {"locate": locate}))


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wiki_link", _read_wiki_link)
    parser.add_render_rule("wiki_link", _wiki_link)
    parser.add_render_rule("link_open", _link_open)
    parser.add_render_rule("image", _image)
    parser.add_render_rule("heading_open", _heading)
    parser.add_render_rule("heading_close", _heading)
    return parser


def _read_wiki_link(state: Any, silent: bool) -> bool:
    found = WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("wiki_link", "", 0)
        token.info, token.content = found[1], found[2] or found[1]
    state.pos = found.end()
    return True


def _wiki_link(_renderer: Any, tokens: Sequence[Any], at: int, _options: Any, env: Any) -> str:
    label = escape(tokens[at].content)
    if url := env["locate"](tokens[at].info):
        return f'<a href="{escape(url)}">{label}</a>'
    return f'<span class="memory-unwritten" title="Not written yet">{label}</span>'


def _link_open(_renderer: Any, tokens: Sequence[Any], at: int, *_: Any) -> str:
    return _anchor(tokens[at].attrs["href"])


def _image(_renderer: Any, tokens: Sequence[Any], at: int, *_: Any) -> str:
    label = escape(f"Image: {tokens[at].content}" if tokens[at].content else "Image")
    is_in_link = sum(token.nesting for token in tokens[:at] if token.tag == "a")
    return label if is_in_link else f"{_anchor(tokens[at].attrs['src'])}{label}</a>"


def _anchor(url: str) -> str:
    return f'<a href="{escape(url)}" rel="noreferrer">' if _FOLLOWED.match(url) else "<a>"


def _heading(_renderer: Any, tokens: Sequence[Any], at: int, *_: Any) -> str:
    """Rank a note's headings below the page's title and the card's."""
    level = min(int(tokens[at].tag[1]) + 2, 6)
    return f"<h{level}>" if tokens[at].nesting > 0 else f"</h{level}>\n"

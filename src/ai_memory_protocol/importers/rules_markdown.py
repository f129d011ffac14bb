"""Finding the rules in a Markdown file of instructions for agents."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from ..model import instructions_block
from ..textfile import markdown_lines

_LISTS = ("bullet_list", "ordered_list")
_EXAMPLES = ("fence", "code_block", "table")


class Rule(NamedTuple):
    """A list item with all that is nested in it, or a paragraph with the examples below it."""

    line: int
    #: The Markdown as written, below the words that lead into its list, if any do.
    text: str
    #: Its opening, without markup.
    gist: str
    #: The heading it stands under, unless that is the file's title.
    heading: str


class Rules(NamedTuple):
    """The rules of a file, and the line and reason of each other thing in it but headings."""

    rules: list[Rule]
    skipped: list[tuple[int, str]]


def parse(name: str, text: str) -> Rules:
    """Return the rules in a text."""
    lines = [line.rstrip("\r\n") for line in markdown_lines(text)]
    found = Rules([], [])
    for span, why in (
        (_front_matter(lines), "it is front matter"),
        (instructions_block.find(name, lines), "it is the block that memory setup wrote"),
    ):
        if span:
            found.skipped.append((span.start + 1, why))
            lines[span.start : span.stop] = [""] * len(span)
    tokens = MarkdownIt("commonmark").enable("table").parse("\n".join(lines))
    blocks = SyntaxTreeNode(tokens).children
    titles = [block for block in blocks if block.tag == "h1"]
    heading = ""
    for first, *rest in _groups(blocks):
        line, gist = _span(first).start + 1, _gist(first)
        source = "\n".join(lines[line - 1 : _span((first, *rest)[-1]).stop]).rstrip()
        if first.type == "heading":
            heading = "" if titles == [first] else gist
        elif first.type == "html_block":
            found.skipped.append((line, "it is HTML or a comment"))
        elif re.fullmatch(r"(@\S+\s*)+", source):
            found.skipped.append((line, "it takes in another file; import that one too"))
        elif first.type in _LISTS:
            _add_items(found, lines, first, heading)
        elif rest and rest[0].type in _LISTS:
            lead = "\n".join(lines[line - 1 : _span(first).stop])
            _add_items(found, lines, rest[0], heading, lead, gist)
        elif first.type != "hr":
            _add(found, Rule(line, source, gist, heading), gist)
    return found


def _groups(blocks: list[SyntaxTreeNode]) -> Iterator[list[SyntaxTreeNode]]:
    """Yield each block; a paragraph together with its examples, or the list it leads into."""
    group: list[SyntaxTreeNode] = []
    for block in blocks:
        is_open = bool(group) and group[0].type == "paragraph" and group[-1].type not in _LISTS
        is_led = len(group) == 1 and block.type in _LISTS and _leads_in(group[0])
        if group and not (is_open and (block.type in _EXAMPLES or is_led)):
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def _leads_in(paragraph: SyntaxTreeNode) -> bool:
    """Whether a paragraph ends in a colon, or is all bold and so serves as a heading."""
    gist = _gist(paragraph)
    bold = [_words(part) for part in paragraph.walk() if part.type == "strong"]
    return gist.endswith((":", "：")) or bold == [gist]


def _add_items(
    found: Rules,
    lines: list[str],
    items: SyntaxTreeNode,
    heading: str,
    lead: str = "",
    lead_gist: str = "",
) -> None:
    for item in items.children:
        span, gist = _span(item), _gist(item)
        first, *more = lines[span.start : span.stop]
        opening = first.partition(item.markup)[2].lstrip()
        margin = re.compile(rf"^(?:\t| {{1,{len(first) - len(opening)}}})")
        text = "\n".join((opening, *(margin.sub("", line) for line in more))).strip()
        rule = Rule(
            span.start + 1, f"{lead}\n\n{text}".strip(), f"{lead_gist} {gist}".strip(), heading
        )
        _add(found, rule, gist)


def _add(found: Rules, rule: Rule, own_words: str) -> None:
    if re.search(r"\w", own_words):
        found.rules.append(rule)
    else:
        found.skipped.append((rule.line, "it has no words"))


def _front_matter(lines: list[str]) -> range:
    ends = [at for at, line in enumerate(lines) if line.rstrip() == "---"]
    is_there = len(ends) > 1 and ends[0] == 0 and re.match(r"[\w-]+:", lines[1])
    return range(ends[1] + 1 if is_there else 0)


def _span(block: SyntaxTreeNode) -> range:
    return range(*block.map or (0, 0))


def _gist(block: SyntaxTreeNode) -> str:
    opening = (part for part in block.walk() if part.type in ("inline", *_EXAMPLES))
    return _words(next(opening, block))


def _words(node: SyntaxTreeNode) -> str:
    if node.type == "image":
        return ""
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type in ("text", "code_inline", "html_inline", "fence", "code_block"):
        return node.content
    is_inline = node.type in ("inline", "strong", "em", "link")
    return ("" if is_inline else " ").join(map(_words, node.children)).strip()

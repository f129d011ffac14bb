"""A Markdown document as a list of blocks, each with its lines."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Block

from ..notes.margins import plain_lines
from ..store import instructions_block
from . import titles
from .entry import Document

LISTS = ("bullet_list", "ordered_list")
CODE = ("fence", "code_block")
_LONE_TAG = re.compile(r" {0,3}<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?/?>\s*")
_ABOUT_ITSELF = re.compile(
    r"(?i)(this|a) (file|document) (for|provides|outlines|describes|tracks|contains|captures)\b"
)
_LAYOUT_TAGS = frozenset("a br center details div hr img p picture section source span".split())


class Page(NamedTuple):
    """A parsed document. What is no part of its text is blanked, so lines keep their place."""

    lines: list[str]
    blocks: list[Block]
    #: The lines between the fences of the front matter.
    front: list[str]
    #: The name of each pair of XML tags, and the lines that it encloses.
    tags: list[tuple[str, range]]
    skipped: list[tuple[int, str]]

    def text(self, lines: range) -> str:
        """Return these lines as written."""
        return "\n".join(self.lines[lines.start : lines.stop]).strip("\n").rstrip()

    def span(self, blocks: Sequence[Block]) -> range:
        """Return the lines from the first block to the last, without blank ones at the end."""
        start, stop = lines_of(blocks[0]).start, lines_of(blocks[-1]).stop
        while stop > start + 1 and not self.lines[stop - 1].strip():
            stop -= 1
        return range(start, stop)

    def property(self, key: str) -> list[str]:
        """Return the value of a front matter key: its own line, and each line indented below it.

        This is not read as YAML, because Cursor writes ``globs: *.py``, which YAML refuses.
        """
        for at, line in enumerate(self.front):
            name, colon, value = line.partition(":")
            if colon and name.lower() == key.lower():
                found = [value]
                for below in self.front[at + 1 :]:
                    if below[:1] not in ("", " ", "\t", "-", "]", "#"):
                        break
                    found.append(below.strip().removeprefix("- "))
                plain = (re.sub(r"(^|\s)#(\s.*|$)", "", part).strip() for part in found)
                return [part for part in plain if part not in ("", ">", "|", ">-", "|-")]
        return []

    def word(self, key: str) -> str:
        """Return the value of a front matter key as one line, without quotes."""
        return " ".join(" ".join(self.property(key)).split()).strip("\"'")


def parse(document: Document) -> Page:
    """Return a document's blocks, without front matter, comments and the block of ``setup``."""
    lines = plain_lines(document.text)
    _unwrap(lines)
    fenced, ours = _front_matter_lines(lines), instructions_block.find(document.name, lines)
    front = front_matter(lines)
    skipped = []
    for span, why in (
        (fenced, "it is front matter"),
        (ours, "it is the block that memory setup wrote"),
    ):
        if span:
            skipped.append((span.start + 1, why))
            _blank(lines, span)
    blocks, tags = _blocks(lines), []
    if any(_LONE_TAG.fullmatch(line) for line in lines):
        tags = _take_tags(lines, blocks)
        blocks = _blocks(lines)
    for block in blocks:
        if block.type == "html_block":
            skipped.append((lines_of(block).start + 1, "it is HTML or a comment"))
            _blank(lines, lines_of(block))
    blocks = [block for block in blocks if block.type != "html_block"]
    if preface := _preface(blocks):
        skipped.append((lines_of(preface).start + 1, "it only describes the file"))
        blocks.remove(preface)
    return Page(lines, blocks, front, tags, skipped)


def lines_of(block: Block) -> range:
    """Return a block's lines, counted from 0."""
    return range(*block.map or (0, 0))


def level(heading: Block) -> int:
    """Return 1 for ``#``, 2 for ``##`` and so on."""
    return int(heading.tag[1])


def words(node: Block) -> str:
    """Return a block as one line without markup."""
    return " ".join(_words(node).split())


def joined(parts: Iterable[str], separator: str = "; ") -> str:
    """Join phrases, with the separator wherever one does not end in punctuation."""
    pieces: list[str] = []
    for part in filter(None, parts):
        if pieces:
            pieces.append(" " if pieces[-1][-1] in ".:;,!?。：" else separator)
        pieces.append(part)
    return "".join(pieces)


def _words(node: Block) -> str:
    if node.type in ("image", "html_block"):
        return ""
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type in CODE:
        return joined(_code_line(line) for line in node.content.splitlines())
    if node.type in ("text", "code_inline", "html_inline"):
        return "" if node.content.startswith("<!--") else node.content
    if node.type == "blockquote":
        # GitHub's "[!NOTE]" only chooses how a quotation is drawn.
        return re.sub(r"^\[![A-Z]+\]\s*", "", joined(map(_words, node.children)))
    if node.type == "s":
        return "~~" + "".join(map(_words, node.children)) + "~~"
    if node.type in ("inline", "strong", "em", "link"):
        return "".join(map(_words, node.children))
    if node.type == "tr":
        return " | ".join(map(_words, node.children))
    separator = ": " if node.type == "list_item" and len(node.children) == 2 else "; "
    return joined((_words(child).strip() for child in node.children), separator)


def _code_line(line: str) -> str:
    return line.strip() if re.search(r"\w", line) else ""


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _blocks(lines: list[str]) -> list[Block]:
    return Block(_parser().parse("\n".join(lines))).children


def _blank(lines: list[str], span: range) -> None:
    lines[span.start : span.stop] = [""] * len(span)


def _unwrap(lines: list[str]) -> None:
    """Take off the code fence that a model may have put around the whole document."""
    if lines and re.fullmatch(r"`{3,}(markdown|md)\s*", lines[0]):
        last = max(at for at, line in enumerate(lines) if line.strip())
        lines[0] = ""
        if re.fullmatch(r"`{3,}\s*", lines[last]):
            lines[last] = ""


def _preface(blocks: list[Block]) -> Block | None:
    """Return the opening paragraph, if all it says is what the file is for."""
    texts = [at for at, block in enumerate(blocks) if block.type != "heading"]
    if not texts or blocks[texts[0]].type != "paragraph":
        return None
    first, following = blocks[texts[0]], blocks[texts[0] + 1 : texts[0] + 2]
    text = words(first)
    leads_on = any(block.type in (*LISTS, *CODE) for block in following)
    is_plain = len(text) < 300 and not titles.bans(text) and "`" not in first.children[0].content
    return first if _ABOUT_ITSELF.match(text) and is_plain and not leads_on else None


def front_matter(lines: list[str]) -> list[str]:
    """Return the lines between the fences of the front matter."""
    fenced = _front_matter_lines(lines)
    return lines[1 : fenced.stop - 1] if fenced else []


def _front_matter_lines(lines: list[str]) -> range:
    ends = [at for at, line in enumerate(lines) if line.rstrip() == "---"]
    if len(ends) < 2 or ends[0] != 0:
        return range(0)
    has_key = any(re.match(r"[\w-]+:", line) for line in lines[1 : ends[1]])
    return range(ends[1] + 1) if has_key else range(0)


def _take_tags(lines: list[str], blocks: list[Block]) -> list[tuple[str, range]]:
    """Blank each tag that has a line to itself, so that Markdown between tags is read as such."""
    code = {
        at
        for block in blocks
        for part in block.walk()
        if part.type in CODE
        for at in lines_of(part)
    }
    opened: dict[str, int] = {}
    pairs = []
    for at, line in enumerate(lines):
        if at not in code and (tag := _LONE_TAG.fullmatch(line)):
            lines[at] = ""
            is_closing, name = bool(tag[1]), tag[2]
            if not is_closing:
                opened[name] = at
            elif name in opened and name.lower() not in _LAYOUT_TAGS:
                pairs.append((re.sub("[_-]", " ", name), range(opened.pop(name), at)))
    return sorted(pairs, key=lambda pair: pair[1].start)

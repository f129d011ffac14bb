"""Markdown and RST, whose symbols are headings and needs, and whose tokens are words."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from . import needs
from .outline import BREAK, WITHIN, Symbol, Token

_ADORNMENT = r"([!-/:-@\[-`{-~])\1+"


class _Heading(NamedTuple):
    title: str
    level: int
    line: int


class ProseOutline:
    """See :class:`Outline`. Rewrapping a paragraph changes no token; a code block is exact."""

    has_errors = False
    earlier_reading = None

    def __init__(self, lines: list[bytes], *, is_rst: bool) -> None:
        self._lines = lines
        self._is_rst = is_rst
        self._texts = texts = [line.decode("utf-8", "replace") for line in lines]
        self._headings, self._code_lines = _read_rst(texts) if is_rst else _read_markdown(texts)

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The sections and the needs, in the order in which they begin."""
        return sorted((*self._sections, *self._needs), key=lambda symbol: symbol.start)

    @cached_property
    def _needs(self) -> set[Symbol]:
        """The needs, by their IDs. Where a heading is an ID, that name means the section."""
        texts, titles = self._texts, {section.name for section in self._sections}
        found = needs.in_rst(texts, self._code_lines) if self._is_rst else needs.in_myst(texts)
        return {need for need in found if need.name not in titles}

    @cached_property
    def _sections(self) -> list[Symbol]:
        """The sections. A title that is used twice is named with the one above it."""
        uses = Counter(heading.title for heading in self._headings)
        symbols: list[Symbol] = []
        open_sections: list[tuple[int, int]] = []
        for title, level, line in self._headings:
            while open_sections and open_sections[-1][0] >= level:
                _, at = open_sections.pop()
                symbols[at] = symbols[at]._replace(end=self._last_text_line(line - 1))
            name = title
            if uses[title] > 1 and open_sections:
                _, parent_at = open_sections[-1]
                name = symbols[parent_at].name + WITHIN + title
            open_sections.append((level, len(symbols)))
            symbols.append(Symbol(name, title, line, self._last_text_line(len(self._lines))))
        return symbols

    def is_sound(self, start: int, end: int) -> bool:
        """Any text is valid prose."""
        return True

    def tokens(self, *, typed: bool = False) -> list[Token]:
        """Return the file's words."""
        return self._words(1, len(self._lines), self._code_lines)

    def tokens_of(self, symbol: Symbol) -> list[Token]:
        """Return the words of a section or a need."""
        if symbol in self._needs and not self._is_rst:
            # To Markdown a fenced directive is code, but its content is prose.
            _, inner = _read_markdown(self._texts[symbol.start : symbol.end - 1])
            return self._words(symbol.start, symbol.end, {symbol.start + line for line in inner})
        return self._words(symbol.start, symbol.end, self._code_lines)

    def setting_of(self, symbol: Symbol) -> list[Token]:
        """A section means the same wherever it stands."""
        return []

    def is_signature(self, line: int) -> bool:
        """Prose has no signatures."""
        return False

    def has_comment(self, start: int, end: int) -> bool:
        """A comment in prose counts as its words."""
        return False

    def _last_text_line(self, line: int) -> int:
        while line > 1 and not self._lines[line - 1]:
            line -= 1
        return line

    def _words(self, start: int, end: int, code_lines: set[int]) -> list[Token]:
        tokens: list[Token] = []
        for number, line in enumerate(self._lines[start - 1 : end], start):
            if not line:
                if tokens and tokens[-1].text != BREAK:
                    tokens.append(tokens[-1]._replace(text=BREAK))
            elif number in code_lines:
                tokens.append(Token(line, number, number))
            else:
                # The length of an underline or of a table's rule is formatting.
                words = re.sub(rb"([-=~^#])\1{2,}", rb"\1\1\1", line).split()
                tokens += [Token(word, number, number) for word in words]
        return tokens


def _read_markdown(lines: list[str]) -> tuple[list[_Heading], set[int]]:
    from markdown_it import MarkdownIt

    if lines[:1] == ["---"] and "---" in lines[1:]:
        # The last line of front matter would read as a heading.
        length = lines.index("---", 1) + 1
        lines = [""] * length + lines[length:]
    headings: list[_Heading] = []
    code_lines: set[int] = set()
    blocks = MarkdownIt("commonmark").disable("inline").parse("\n".join(lines))
    for at, block in enumerate(blocks):
        first, after = block.map or (0, 0)
        if block.type in ("fence", "code_block"):
            code_lines.update(range(first + 1, after + 1))
        elif block.type == "heading_open" and (title := " ".join(blocks[at + 1].content.split())):
            headings.append(_Heading(title, int(block.tag[1:]), first + 1))
    return headings, code_lines


def _read_rst(lines: list[str]) -> tuple[list[_Heading], set[int]]:
    """Read the lines alone. Docutils would run directives, and tells no section's end."""
    headings: list[_Heading] = []
    code_lines: set[int] = set()
    styles: dict[tuple[str, bool], int] = {}
    literal_below: int | None = None
    padded = ["", *lines, ""]
    for number, line in enumerate(lines, 1):
        indent = len(line) - len(line.lstrip())
        if not line:
            continue
        if literal_below is not None and indent > literal_below:
            code_lines.add(number)
            continue
        opens_code = re.search(r"^\s*\.\. (code|sourcecode)|^(?!\s*\.\. ).*::$", line)
        literal_below = indent if opens_code else None
        above, below = padded[number - 1], padded[number + 1]
        is_underlined = re.fullmatch(_ADORNMENT, below) and len(below) >= min(len(line), 4)
        if is_underlined and not re.fullmatch(_ADORNMENT, line):
            has_overline = above == below
            if has_overline or not (above or indent):
                level = styles.setdefault((below[0], has_overline), len(styles))
                first = number - 1 if has_overline else number
                headings.append(_Heading(line.strip(), level, first))
    return headings, code_lines

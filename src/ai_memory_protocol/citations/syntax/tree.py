"""A source file as tree-sitter reads it."""

import importlib
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate

import tree_sitter
from tree_sitter import Node

from . import definitions, preprocessor, setting
from .languages import Language
from .outline import MARKERS, Symbol, Token
from .tokenizer import Tokenizer


def parse(language: Language, lines: list[bytes]) -> "TreeOutline | None":
    """Parse a file. With no usable grammar, return ``None``: only lines are compared."""
    grammar = _grammar(language.module, language.loader)
    return TreeOutline(language, grammar, lines) if grammar else None


@cache
def _grammar(module: str, loader: str) -> tree_sitter.Language | None:
    try:
        return tree_sitter.Language(getattr(importlib.import_module(module), loader)())
    except (ImportError, ValueError):
        return None


class TreeOutline:
    """See :class:`Outline`."""

    def __init__(
        self,
        language: Language,
        grammar: tree_sitter.Language,
        lines: list[bytes],
        *,
        as_earlier: bool = False,
    ) -> None:
        self._language = language
        self._grammar = grammar
        self._lines_given = lines
        #: Whether more of C's macros are hidden from the parser than earlier releases hid.
        self._hides_macros = language.has_macros and not as_earlier
        self._data = b"\n".join((*lines, b""))
        self._line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self._parser = tree_sitter.Parser(grammar)
        self._tree = self._parser.parse(_without_misread_breaks(language, self._data))
        self._whole: dict[bool, Tokenizer] = {}

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The symbols, in the order in which they begin."""
        return [
            Symbol(found.name, found.own_name, *self._lines(*found.offsets), found.offsets)
            for found in self._definitions
        ]

    @property
    def has_errors(self) -> bool:
        """Whether a part of the file did not parse."""
        return self._structure.has_error

    def is_sound(self, start: int, end: int) -> bool:
        """Whether the tokens of these lines can be trusted."""
        # Macros leave parse errors in much valid C, and do no harm to its tokens.
        if self._language.has_macros:
            return True
        return not any(first <= end and start <= last for first, last in self._errors)

    def tokens(self, *, typed: bool = False) -> list[Token]:
        """Return the file's code. Type annotations that have no effect need ``typed``."""
        return self._read_whole(typed).tokens

    def tokens_of(self, symbol: Symbol) -> list[Token]:
        """Return one symbol's code."""
        return self._read(symbol.offsets, typed=False).tokens

    def setting_of(self, symbol: Symbol) -> list[Token]:
        """Return the code outside a symbol that decides its value, or who can use it."""
        node = self._nodes[symbol.offsets]
        texts = [
            condition
            for branch in self._branches
            if branch.start <= node.start_byte and node.end_byte <= branch.end + 1
            for condition in branch.conditions
        ]
        for part in setting.of(self._language, node, self._structure):
            if isinstance(part, bytes):
                texts.append(part)
            else:
                texts += [token.text for token in self._read(part.byte_range, typed=False).tokens]
        return [Token(text, symbol.start, symbol.start) for text in texts if text not in MARKERS]

    def is_signature(self, line: int) -> bool:
        """Whether a line only declares: it is in a function's head, or only gives a name a type."""
        return line in self._read_whole(typed=False).signature_lines

    def has_comment(self, start: int, end: int) -> bool:
        """Whether a comment or a docstring reaches into these lines."""
        return not self._read_whole(typed=False).comment_lines.isdisjoint(range(start, end + 1))

    @cached_property
    def earlier_reading(self) -> "TreeOutline | None":
        """The file as earlier releases read it, if that may differ."""
        if not self._hides_macros:
            return None
        return TreeOutline(self._language, self._grammar, self._lines_given, as_earlier=True)

    @cached_property
    def _structure(self) -> Node:
        """The tree in which to look for definitions. Tokens come from the text as it is written."""
        tree, plain = self._tree, self._data
        if self._language.has_macros:
            plain = preprocessor.without_attribute_macros(plain)
        if self._hides_macros:
            hidden = self._leading_macros + preprocessor.confusing_spans(plain)
            plain = preprocessor.blanked(plain, hidden)
        if plain != self._data:
            tree = self._parser.parse(plain)
        if self._language.has_conditionals and tree.root_node.has_error:
            tree = self._parser.parse(preprocessor.without_conditionals(plain))
        return tree.root_node

    @cached_property
    def _leading_macros(self) -> list[tuple[int, int]]:
        if not self._hides_macros:
            return []
        return preprocessor.leading_macros(preprocessor.without_attribute_macros(self._data))

    @cached_property
    def _definitions(self) -> list[definitions.Definition]:
        """The definitions, each with the macros that lead it on its first line."""
        macro_ending_at = {end: start for start, end in self._leading_macros}
        found = []
        for definition in definitions.find(self._language, self._structure):
            start, end = definition.offsets
            while (before := self._before_blanks(start)) in macro_ending_at:
                start = macro_ending_at[before]
            found.append(definition._replace(offsets=(start, end)))
        return found

    def _before_blanks(self, offset: int) -> int:
        while offset and self._data[offset - 1] in b" \t":
            offset -= 1
        return offset

    @cached_property
    def _nodes(self) -> dict[tuple[int, int], Node]:
        return {found.offsets: found.node for found in self._definitions}

    @cached_property
    def _branches(self) -> list[preprocessor.Branch]:
        return preprocessor.branches(self._data) if self._language.has_conditionals else []

    def _read_whole(self, typed: bool) -> Tokenizer:
        if typed not in self._whole:
            self._whole[typed] = self._read((0, len(self._data)), typed=typed)
        return self._whole[typed]

    def _read(self, offsets: tuple[int, int], *, typed: bool) -> Tokenizer:
        tokenizer = Tokenizer(self._language, self._data, self._lines, typed=typed)
        tokenizer.read(self._tree.root_node, *offsets)
        return tokenizer

    def _lines(self, start: int, end: int) -> tuple[int, int]:
        starts = self._line_starts
        return bisect_right(starts, start), bisect_right(starts, max(start, end - 1))

    @cached_property
    def _errors(self) -> list[tuple[int, int]]:
        return [self._lines(*node.byte_range) for node in _errors_in(self._tree.root_node)]


def _without_misread_breaks(language: Language, data: bytes) -> bytes:
    """Put spaces for the line breaks that a grammar stumbles on, and the comments among them."""
    if not language.misread_breaks:
        return data
    gaps = re.compile(rb"(?s)//[^\n]*|/\*.*?\*/|\n")
    places = [found.span(1) for found in re.finditer(language.misread_breaks, data)]
    return preprocessor.blanked(
        data, (gap.span() for place in places for gap in gaps.finditer(data, *place))
    )


def _errors_in(root: Node) -> Iterator[Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        if node.is_error or not inner:
            yield node
        else:
            pending += inner

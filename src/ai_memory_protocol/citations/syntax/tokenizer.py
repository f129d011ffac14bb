"""Turning a syntax tree into tokens that are the same however the code is formatted."""

import re
from collections.abc import Callable

from tree_sitter import Node

from . import annotations
from .languages import Language
from .outline import BREAK, DEDENT, INDENT, MARKERS, Token
from .relatives import Relatives

_COMMENTS = ("comment", "line_comment", "block_comment")
# Comments that a compiler or the system acts on.
_DIRECTIVES = (b"#!", b"//go:", b"// +build", b"//export ", b"/// <reference")
_VERBATIM = frozenset(
    "string_literal raw_string_literal interpreted_string_literal char_literal character_literal "
    "rune_literal regex system_lib_string".split()
)
_NUMBERS = ("integer", "float", "number")
# Directly within these, parentheses around an expression cannot change its meaning.
_NEEDS_NO_PARENTHESES = frozenset(
    "argument_list arguments array arrow_function assert_statement assignment "
    "assignment_expression augmented_assignment default_parameter elif_clause expression_list "
    "expression_statement for_statement if_statement init_declarator jsx_expression "
    "keyword_argument lambda let_declaration list pair parenthesized_expression raise_statement "
    "return_statement throw_statement tuple variable_declarator while_statement with_item".split()
)
# These bind so tightly that parentheses around them were only there for a cast.
_PRIMARIES = frozenset(
    "identifier this member_expression subscript_expression call_expression array string".split()
)
# A formatter may put the operator before the first alternative too.
_ALTERNATIVES = ("union_type", "intersection_type", "or_pattern")
_TUPLE_HOLDERS = ("assignment", "return_statement", "for_statement", "for_in_clause")
# In these, a comma after a single item is what makes a tuple.
_TUPLES = ("tuple", "tuple_pattern", "subscript", "tuple_expression", "tuple_type")
_MACRO_TOKEN = rb"""(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*?\*/|//[^\n]*|\w+|[-+&|<>=#]+|\S"""


class Tokenizer:
    """Reads one range of a tree."""

    def __init__(
        self,
        language: Language,
        data: bytes,
        lines_of: Callable[[int, int], tuple[int, int]],
        *,
        typed: bool,
    ) -> None:
        self._language, self._data, self._lines_of, self._typed = language, data, lines_of, typed
        self._is_python = language.name == "python"
        self._is_python_or_js = language.name in ("python", "javascript")
        self._comments = language.comments.union(_COMMENTS)
        self._verbatim = language.verbatim | _VERBATIM
        self._relatives = Relatives()
        self.tokens: list[Token] = []
        self.comment_lines: set[int] = set()
        self.signature_lines: set[int] = set()

    def read(self, root: Node, start: int, end: int) -> None:
        """Collect the tokens between two offsets. The tree may be too deep for recursion."""
        pending: list[Node | bytes] = [root]
        while pending:
            node = pending.pop()
            if isinstance(node, bytes):
                self._mark(node)
            elif node.start_byte < end and node.end_byte > start and not self._take_whole(node):
                pending += reversed(self._insides(node))

    def _take_whole(self, node: Node) -> bool:
        """Add a node as a token, or skip it. Return False if its children must be read."""
        kind = node.type
        if kind in self._comments or (self._is_python and annotations.is_docstring(node)):
            self._comment(node)
        elif self._is_left_out(node):
            pass
        elif kind in ("string", "concatenated_string") and self._is_python_or_js and node.is_named:
            self._string(node)
        elif kind in self._language.strings and node.is_named:
            self._add(_with_plain_quotes(self._text(node)), node)
        elif kind == "preproc_arg":
            for text in re.findall(_MACRO_TOKEN, self._text(node)):
                if text != b"\\" and not text.startswith((b"/*", b"//")):
                    self._add(text, node)
        elif kind == "(" and self._relatives.parent_type(node) == "preproc_params":
            # With a space before it, this parenthesis would begin the macro's value.
            self._add(b"\0(", node)
        elif kind == "jsx_text":
            for word in self._text(node).split():
                self._add(word, node)
        elif kind in self._verbatim or not node.child_count:
            text = self._text(node)
            if text.strip() or kind == "string_fragment":
                self._add(text.lower() if kind in _NUMBERS else text, node)
        else:
            return False
        return True

    def _insides(self, node: Node) -> list[Node | bytes]:
        kind, children = node.type, self._relatives.enter(node)
        if self._is_python_or_js:
            self._note_signature(node)
        if kind in annotations.CASTS and not self._typed:
            return [annotations.operand(node)]
        if self._has_needless_parentheses(node):
            children = [child for child in children if child.type not in ("(", ")")]
        if kind not in self._language.blocks:
            return [*children]
        insides: list[Node | bytes] = []
        for child in children:
            insides += (child, BREAK) if child.is_named and not child.is_extra else (child,)
        return [INDENT, *insides, DEDENT] if self._is_python and kind == "block" else insides

    def _is_left_out(self, node: Node) -> bool:
        kind = node.type
        if kind == ",":
            is_in_type = self._relatives.parent_type(node) in ("object_type", "interface_body")
            return is_in_type or _is_trailing(node, self._relatives)
        if kind in ("|", "&"):
            is_in_alternatives = self._relatives.parent_type(node) in _ALTERNATIVES
            return is_in_alternatives and not any(self._relatives.before(node))
        if kind == ";":
            is_needed = self._relatives.parent_type(node) in (
                "for_statement",
                "for_clause",
                "empty_statement",
            )
            return bool(self._language.blocks) and not is_needed
        if kind in annotations.CANDIDATES and self._is_python_or_js and not self._typed:
            return annotations.is_inert(self._language.name, node, self._relatives)
        return kind == "line_continuation"

    def _has_needless_parentheses(self, node: Node) -> bool:
        kind = node.type
        if kind == "parenthesized_expression":
            inner = {child.type for child in node.named_children}
            is_compound = bool(inner & {"sequence_expression", "comma_expression"})
            if not self._typed and _only_holds_a_cast(node, self._relatives):
                return True
            holder = self._relatives.parent(node)
            while holder is not None and holder.type in annotations.CASTS and not self._typed:
                holder = self._relatives.parent(holder)
            return holder is not None and holder.type in _NEEDS_NO_PARENTHESES and not is_compound
        if kind == "formal_parameters":
            return (
                self._relatives.parent_type(node) == "arrow_function"
                and node.named_child_count == 1
            )
        if kind in ("tuple", "tuple_pattern"):
            return self._relatives.parent_type(node) in _TUPLE_HOLDERS and bool(_items(node))
        return kind in ("import_from_statement", "with_clause")

    def _note_signature(self, node: Node) -> None:
        if node.type == "assignment" and not node.child_by_field_name("right"):
            self.signature_lines.update(self._line_range(*node.byte_range))
        elif node.type in self._language.functions and (body := node.child_by_field_name("body")):
            statements = [child for child in body.named_children if not child.is_extra]
            head_end = body.start_byte + 1
            if self._is_python:
                head_end = next((c.end_byte for c in node.children if c.type == ":"), head_end)
            head = set(self._line_range(node.start_byte, head_end))
            first = statements[0] if statements else body
            self.signature_lines |= head - {self._lines_of(*first.byte_range)[0]}

    def _comment(self, node: Node) -> None:
        text = self._text(node)
        if text.startswith(_DIRECTIVES + self._language.directives):
            self._add(text, node)
        else:
            self.comment_lines.update(self._line_range(*node.byte_range))

    def _string(self, node: Node) -> None:
        """Add a string without its kind of quotes, joined to those that it is written beside."""
        runs: list[tuple[bytes, bytes]] = []
        for part in _items(node) if node.type == "concatenated_string" else [node]:
            prefix, content = _unquoted(self._text(part))
            if runs and runs[-1][0] == prefix:
                content = runs.pop()[1] + content
            runs.append((prefix, content))
        for prefix, content in runs:
            self._add(prefix + b'"' + content, node)

    def _add(self, text: bytes, node: Node) -> None:
        self.tokens.append(Token(text, *self._lines_of(node.start_byte, node.end_byte)))

    def _mark(self, marker: bytes) -> None:
        if self.tokens and not (marker == BREAK and self.tokens[-1].text in MARKERS):
            line = self.tokens[-1].end
            self.tokens.append(Token(marker, line, line))

    def _text(self, node: Node) -> bytes:
        return self._data[node.start_byte : node.end_byte]

    def _line_range(self, start: int, end: int) -> range:
        first, last = self._lines_of(start, end)
        return range(first, last + 1)


def _items(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def _only_holds_a_cast(parentheses: Node, relatives: Relatives) -> bool:
    """Whether parentheses would be needless without the cast in them, as in ``(a as T).b``."""
    inner = next(iter(_items(parentheses)), parentheses)
    if inner.type not in annotations.CASTS:
        return False
    while inner.type in annotations.CASTS:
        inner = annotations.operand(inner)
    # Parentheses end an optional chain, and keep a call from becoming the arguments of "new".
    text = inner.text or b""
    is_constructed = relatives.parent_type(parentheses) == "new_expression" and b"(" in text
    return inner.type in _PRIMARIES and b"?." not in text and not is_constructed


def _is_trailing(comma: Node, relatives: Relatives) -> bool:
    """Whether a comma ends a list that means the same without it."""
    following = next((node for node in relatives.after(comma) if not node.is_extra), None)
    parent = relatives.parent(comma)
    if following is None or parent is None or following.type not in (")", "]", "}", ">"):
        return False
    if parent.type in _TUPLES:
        return sum(child.type == "," for child in parent.children) > 1
    previous = next(relatives.before(comma), None)
    return previous is None or previous.type not in (",", "[")


def _with_plain_quotes(text: bytes) -> bytes:
    """Return a string in double quotes, unless it holds something that only they would act on."""
    if text.startswith(b"'") and not re.search(rb'[\\$"]|#[{@]', text):
        return b'"' + text[1:-1] + b'"'
    return text


def _unquoted(literal: bytes) -> tuple[bytes, bytes]:
    """Split a string into its prefix and its content, with quotes inside it unescaped."""
    found = re.fullmatch(rb"(?s)([A-Za-z]*)('''|\"\"\"|'|\")(.*)\2", literal)
    if not found:
        return b"", literal
    prefix, content = bytes(sorted(found[1].lower().replace(b"u", b""))), found[3]
    if b"r" not in prefix:
        content = re.sub(rb"(\\\\)|\\(['\"])", rb"\1\2", content)
    if b"{" not in content and b"}" not in content:
        prefix = prefix.replace(b"f", b"")
    return prefix, content

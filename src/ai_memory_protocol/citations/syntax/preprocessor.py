"""What the preprocessor of C and C++ does to a file, as far as its text alone can tell."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_COMMENT_OR_STRING = rb"""(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_DIRECTIVE = rb"(?m)^[ \t]*#[ \t]*(\w*)((?:\\\n|.)*)"
_ARGUMENTS = rb"\((?:[^()]|\([^()]*\))*\)"
_MACRO = rb"\b[A-Z_][A-Z0-9_]{2,}\b(?:%s)?" % _ARGUMENTS
# As in "struct API Options {".
_BEFORE_TYPE_NAME = (
    rb"\b(?:class|struct|union|enum)\s+((?:%s\s+)+)(?!final\b)\w+(?:::\w+)*(?:<[^;{}]*>)?"
    rb"\s*(?:final\s*)?(?:\{|:(?!:))" % _MACRO
)
# As in "void lock() REQUIRES(mutex) {" and "int count GUARDED_BY(mutex);".
_AFTER_FUNCTION_HEAD = (
    rb"\b(?!return\b)(?=\w*[a-z])\w+%s\s*(?:(?:const|noexcept|override)\s+)*((?:%s\s*)+)[{;]"
    % (_ARGUMENTS, _MACRO)
)
_AFTER_FIELD_NAME = rb"[\w>*&][ \t]+[*&]*[a-z]\w*\s+([A-Z_]+_BY\([^()]*\))\s*[;={]"


class Branch(NamedTuple):
    """The code between one conditional directive and the next of its group."""

    start: int
    end: int
    #: The conditions of the earlier branches of its group, and then its own.
    conditions: tuple[bytes, ...]
    #: The offset of the ``#if`` that opens its group.
    group: int


def branches(data: bytes) -> list[Branch]:
    """Return the conditional branches, in the order in which they begin, except include guards."""
    code = _without_comments(data)
    found: list[Branch] = []
    unclosed: list[Branch] = []
    for directive in re.finditer(_DIRECTIVE, code):
        word, (start, end) = directive[1], directive.span()
        if word.startswith(b"if"):
            unclosed.append(Branch(end, end, (_condition(directive),), group=start))
        elif word.startswith((b"el", b"endif")) and unclosed:
            found.append(last := unclosed.pop()._replace(end=start))
            if word != b"endif":
                conditions = (*last.conditions, _condition(directive))
                unclosed.append(Branch(end, end, conditions, last.group))
    return sorted(branch for branch in found if not _is_include_guard(code, branch))


def without_attribute_macros(data: bytes) -> bytes:
    """Blank the macros that a parser would take for the name of a type, function or field."""
    code = _without_comments(data)
    patterns = (_BEFORE_TYPE_NAME, _AFTER_FUNCTION_HEAD, _AFTER_FIELD_NAME)
    code = _blanked(code, (found.span() for found in re.finditer(_DIRECTIVE, code)))
    return _blanked(data, (found.span(1) for each in patterns for found in re.finditer(each, code)))


def without_conditionals(data: bytes) -> bytes:
    """Blank the conditional directives, which a parser understands only between statements.

    Of branches that each hold a part of a statement, such as a function's head, one is kept.
    """
    code = _without_comments(data)
    directives = list(re.finditer(_DIRECTIVE, code))
    spans = [each.span() for each in directives if each[1].startswith((b"if", b"el", b"endif"))]
    code = _blanked(code, (each.span() for each in directives))
    groups_with_a_part: set[int] = set()
    for branch in branches(data):
        if _is_whole(code[branch.start : branch.end]):
            continue
        if branch.group in groups_with_a_part or branch.conditions[-1] == b"0":
            spans.append((branch.start, branch.end))
        else:
            groups_with_a_part.add(branch.group)
    return _blanked(data, spans)


def _condition(directive: re.Match[bytes]) -> bytes:
    """Return a condition in one spelling: ``#ifdef A`` is ``#if defined(A)``."""
    word, text = directive[1], directive[2]
    if word.endswith(b"def"):
        text = (b"!defined" if word.endswith(b"ndef") else b"defined") + text
    return re.sub(rb"defined\((\w+)\)", rb"defined\1", re.sub(rb"[\s\\]", b"", text))


def _is_include_guard(code: bytes, branch: Branch) -> bool:
    defined = re.compile(rb"\s*#\s*define\s+(\w+)[ \t]*1?[ \t]*\n").match(code, branch.start)
    return defined is not None and branch.conditions == (b"!defined" + defined[1],)


def _is_whole(code: bytes) -> bool:
    """Whether code consists of whole statements, or whole items of a list."""
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and code.rstrip()[-1:] in (b"", b";", b"}", b",")


def _without_comments(data: bytes) -> bytes:
    """Blank the comments, and the insides of strings."""
    spans = (
        found.span() if found[0].startswith(b"/") else (found.start() + 1, found.end() - 1)
        for found in re.finditer(_COMMENT_OR_STRING, data)
    )
    return _blanked(data, spans)


def _blanked(data: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """Put spaces in place of some spans, so that all other code keeps its offsets."""
    blanked = bytearray(data)
    for start, end in spans:
        blanked[start:end] = b" " * (end - start)
    return bytes(blanked)

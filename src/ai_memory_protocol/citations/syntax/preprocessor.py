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
_TRY_OR_CATCH = rb"\b[A-Z_]+_(?:TRY|CATCH\s*%s)(?=\s*\{)" % _ARGUMENTS
# A macro where a declaration or a statement may begin, after any keywords that lead one.
_LEADING_MACRO = re.compile(
    rb"(?:\A|[;{}>]|\b(?:public|protected|private)\s*:)\s*"
    rb"(?:(?:static|inline|extern|friend|explicit|virtual|constexpr)\s+)*"
    rb"((?:%s\s+)+)" % _MACRO
)
# What can follow it only if the macro is not the declaration's type.
_WHOLE_DECLARATION = re.compile(
    rb"(?:template|namespace|public|private|protected|operator)\b|~|\Z"
    rb"|(?!const\b|volatile\b)[A-Za-z_][\w:]*(?:\s*<[^;{}]*>[\w:]*)?[\s*&]+[A-Za-z_~]"
    rb"|(?:const|volatile)\s+[\w:]+[\s*&<]+\w"
)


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
    code = blanked(code, (found.span() for found in re.finditer(_DIRECTIVE, code)))
    return blanked(data, (found.span(1) for each in patterns for found in re.finditer(each, code)))


def leading_macros(data: bytes) -> list[tuple[int, int]]:
    """Return the spans of macros such as ``API`` in ``API int f()``, or ``BEGIN_NAMESPACE``."""
    code = _without_comments(data)
    code = blanked(code, (found.span() for found in re.finditer(_DIRECTIVE, code)))
    classes = set(re.findall(rb"\b(?:class|struct)\s+(\w+)", code))
    spans = []
    for found in _LEADING_MACRO.finditer(code):
        macros = [each.span() for each in re.compile(_MACRO).finditer(code, *found.span(1))]
        following = code[found.end() : found.end() + 1]
        called = re.compile(rb"(\w+)\s*\(").match(code, found.end())
        is_constructor = called is not None and called[1] in classes
        is_last_in_block = following == b"}" and not found[0].startswith(b"{")
        if is_constructor or is_last_in_block or _WHOLE_DECLARATION.match(code, found.end()):
            spans += macros
        elif re.match(rb"[\w*&]", following):
            spans += macros[:-1]  # The last one is the type, as in "API DWORD f()".
        else:
            spans += macros[:-2]  # The last two are a type and a name, as in "DWORD MAX = 1".
    return spans


def confusing_spans(data: bytes) -> list[tuple[int, int]]:
    """Return what ends a definition early: a comment in a macro, or macros for try and catch."""
    code = _without_comments(data)
    spans = [found.span() for found in re.finditer(_TRY_OR_CATCH, code)]
    for directive in re.finditer(_DIRECTIVE, code):
        end = directive.start() + len(directive[0].rstrip())
        pieces = re.compile(_COMMENT_OR_STRING).finditer(data, *directive.span())
        spans += [each.span() for each in pieces if each[0].startswith(b"/*") and each.end() < end]
    return spans


def without_conditionals(data: bytes) -> bytes:
    """Blank the conditional directives, which a parser understands only between statements.

    Of branches that each hold a part of a statement, such as a function's head, one is kept.
    """
    code = _without_comments(data)
    directives = list(re.finditer(_DIRECTIVE, code))
    spans = [each.span() for each in directives if each[1].startswith((b"if", b"el", b"endif"))]
    code = blanked(code, (each.span() for each in directives))
    groups_with_a_part: set[int] = set()
    for branch in branches(data):
        if _is_whole(code[branch.start : branch.end]):
            continue
        if branch.group in groups_with_a_part or branch.conditions[-1] == b"0":
            spans.append((branch.start, branch.end))
        else:
            groups_with_a_part.add(branch.group)
    return blanked(data, spans)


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
    return blanked(data, spans)


def blanked(data: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """Put spaces in place of some spans, so that all other code keeps its offsets."""
    result = bytearray(data)
    for start, end in spans:
        result[start:end] = b" " * (end - start)
    return bytes(result)

"""Finding the needs of Sphinx-Needs in RST and MyST: the directives that have an ``id`` option.

Their types are the team's own, so any directive may be one. Nothing is built or run.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from .outline import Symbol

_RST_DIRECTIVE = re.compile(r"\s*\.\. +[\w:.+-]+ ?::(\s|$)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,}|:{3,})\s*(.*)")
_MYST_DIRECTIVE = re.compile(r"\{([\w:.+-]+)\}")
#: The directives whose content is an example, and defines no need.
_LITERAL = ("code", "code-block", "code-cell", "sourcecode")
_ID_OPTION = re.compile(r"""\s*:?id:\s+["']?([^\s"']+)["']?""")


def in_rst(lines: Sequence[str], code_lines: Collection[int] = ()) -> Iterator[Symbol]:
    """Yield each need, with its options, its content and the needs nested in it."""
    for at, line in enumerate(lines):
        if at + 1 in code_lines or not _RST_DIRECTIVE.match(line):
            continue
        last = at
        for below in range(at + 1, len(lines)):
            if lines[below] and _indent(lines[below]) <= _indent(line):
                break
            if lines[below]:
                last = below
        options = [each for each in takewhile(bool, lines[at + 1 : last + 1]) if _is_option(each)]
        if need_id := _id_among(options):
            yield Symbol(need_id, need_id, start=at + 1, end=last + 1)


def in_myst(lines: Sequence[str]) -> Iterator[Symbol]:
    """Yield each need that is a fenced directive, or stands in an ``eval-rst`` block."""
    examples_end = -1
    for at, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        if at <= examples_end or fence is None or not fence[2]:
            continue
        last, directive = _closing(lines, at, fence[1]), _MYST_DIRECTIVE.match(fence[2])
        content = lines[at + 1 : last]
        if directive is None or directive[1] in _LITERAL:
            if not fence[1].startswith(":"):
                examples_end = last
        elif directive[1] == "eval-rst":
            for need in in_rst(content):
                yield need._replace(start=need.start + at + 1, end=need.end + at + 1)
        elif need_id := _id_among(_myst_options(content)):
            yield Symbol(need_id, need_id, start=at + 1, end=last + 1)


def _closing(lines: Sequence[str], opening: int, fence: str) -> int:
    """Return the index of the line that closes a fence. One left open runs to the end."""
    for at in range(opening + 1, len(lines)):
        line = lines[at].strip()
        if line.startswith(fence) and not line.strip(fence[0]):
            return at
    return len(lines) - 1


def _myst_options(content: Sequence[str]) -> list[str]:
    """Options are lines such as ``:id: X``, or YAML between two rules."""
    if content and content[0].strip() == "---":
        return list(takewhile(lambda line: line.strip() != "---", content[1:]))
    return list(takewhile(_is_option, content))


def _is_option(line: str) -> bool:
    return bool(re.match(r"\s*:[^:]", line))


def _id_among(options: Sequence[str]) -> str:
    return next((found[1] for line in options if (found := _ID_OPTION.fullmatch(line))), "")


def _indent(line: str) -> int:
    expanded = line.expandtabs()
    return len(expanded) - len(expanded.lstrip())

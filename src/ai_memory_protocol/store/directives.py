"""Finding memory directives in RST, as docutils would but much faster.

Only block structure is followed: enough to tell a directive from an example of one in a code
block, a literal block or a comment.
"""

import re
import unicodedata
from collections.abc import Container
from itertools import takewhile
from typing import NamedTuple

from ..model.visible import without_hidden

_DIRECTIVE = re.compile(r"\.\. +([^\W_](?:[-._+:]?[^\W_])*) ?::(?: +|$)")
_OPTION = re.compile(r":((?![: ])(?:[^:\\]|\\.|:(?![ `]|$))*(?<! )):(?: +|$)")
_BULLETS = "-+*•‣⁃"
_ENUMERATOR = re.compile(r"(?:\(?(?:\d+|#|[a-zA-Z])\)|(?:\d+|#|[a-zA-Z])\.)(?: +|$)")
_RULE = re.compile(r"([!-/:-@\[-`{-~])\1*$")
_FOOTNOTE = re.compile(r"\.\. +\[[^\]\s]+\](?: +|$)")
# Directives whose content is RST again. Any other directive's content is taken as opaque.
_CONTAINERS = frozenset(
    "admonition attention caution danger error hint important note tip warning seealso todo "
    "container compound topic sidebar epigraph highlights pull-quote only ifconfig hlist "
    "versionadded versionchanged deprecated dropdown card grid grid-item grid-item-card "
    "tab-set tab-item list-table rst-class".split()
)
_LITERALS = frozenset("code code-block sourcecode parsed-literal raw math uml graphviz".split())
_DEEPEST = 50


class Option(NamedTuple):
    """One ``:name: value``, on the lines from ``start`` up to ``end``, counted from 0."""

    value: str
    start: int
    end: int


class Directive(NamedTuple):
    """A memory as written, before any decoding. Lines are counted from 0, ends excluded."""

    name: str
    argument: str
    options: dict[str, Option]
    content: str
    start: int
    argument_end: int
    head_end: int
    end: int
    #: The column of the options and the content.
    column: int


class Fault(NamedTuple):
    """A place where the text does not say what its author must have meant."""

    line: int
    cause: str
    remedy: str
    #: True where nothing is wrong, but only a build sees the whole of it.
    is_notice: bool = False


def parse(lines: list[str], types: Container[str]) -> tuple[list[Directive], list[Fault]]:
    """Return the directives of the given types in file order, and what is amiss around them."""
    parser = _Parser(types)
    parser.block([_as_docutils_sees(line) for line in lines], 0, 0, 0)
    return parser.directives, parser.faults


def _as_docutils_sees(line: str) -> str:
    line = line.rstrip()
    return line if line.isprintable() else re.sub("[\v\f]", " ", line).expandtabs(8)


def _as_it_looks(line: str) -> str:
    """Return a line with plain spaces and punctuation for those that an editor has put in."""
    return unicodedata.normalize("NFKC", without_hidden(line).replace("…", "..")).strip()


def _first_oddity(line: str) -> str:
    character = next(character for character in line if not character.isascii())
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def _indented_end(lines: list[str], start: int) -> int:
    """Return the end of the indented lines from ``start``, without blank lines after them."""
    end = start
    for number in range(start, len(lines)):
        if line := lines[number]:
            if line[0] != " ":
                break
            end = number + 1
    return end


def _dedent(lines: list[str]) -> tuple[list[str], int]:
    width = min([len(line) - len(line.lstrip()) for line in lines if line], default=0)
    return [line[width:] for line in lines], width


class _Parser:
    def __init__(self, types: Container[str]) -> None:
        self.types = types
        self.directives: list[Directive] = []
        self.faults: list[Fault] = []

    def block(self, lines: list[str], first: int, column: int, depth: int) -> None:
        """Read lines that stand at one indent; ``first`` is the file line of ``lines[0]``."""
        if depth and not any("::" in line or ".. " in line for line in lines):
            return
        if depth > _DEEPEST:
            self.faults.append(Fault(first, "the text is nested too deeply", "indent it less"))
            return
        at = 0
        while at < len(lines):
            line = lines[at]
            if not line:
                at += 1
            elif line[0] == " ":
                end = _indented_end(lines, at)
                inner, width = _dedent(lines[at:end])
                self.block(inner, first + at, column + width, depth + 1)
                at = end
            elif line == ".." and not any(lines[at + 1 : at + 2]):
                at += 1  # An empty comment ends here, and does not take the block below it.
            elif line.startswith(".. ") or line == "..":
                end = _indented_end(lines, at + 1)
                self._explicit(lines[at:end], first + at, column, depth)
                at = end
            elif marker := self._item_marker(lines, at):
                end = _indented_end(lines, at + 1)
                self._item(lines[at:end], marker, first + at, column, depth)
                at = end
            else:
                at = self._text(lines, at, first)

    @staticmethod
    def _item_marker(lines: list[str], at: int) -> re.Match[str] | None:
        if marker := _ENUMERATOR.match(lines[at]):
            following = "".join(lines[at + 1 : at + 2])
            return marker if following[:1] in ("", " ") or _ENUMERATOR.match(following) else None
        if lines[at][0] in _BULLETS:
            return re.match(r".(?: +|$)", lines[at])
        return _OPTION.match(lines[at])

    def _item(
        self, lines: list[str], marker: re.Match[str], first: int, column: int, depth: int
    ) -> None:
        width = marker.end()
        if marker.re is not _OPTION and lines[0][width:]:
            # The item's text fixes its indent; lines indented less form a block of their own.
            end = next(
                (n for n, line in enumerate(lines) if n and line[:width].strip()), len(lines)
            )
            self.block([line[width:] for line in lines[:end]], first, column + width, depth + 1)
            self.block(lines[end:], first + end, column, depth + 1)
        else:
            rest, indent = _dedent(lines[1:])
            self.block([lines[0][width:], *rest], first, column + indent, depth + 1)

    def _text(self, lines: list[str], at: int, first: int) -> int:
        """Pass over a paragraph or heading, and a literal block that it introduces."""
        line, following = lines[at], "".join(lines[at + 1 : at + 2])
        self._look_alike(line, first + at)
        if line.startswith(("| ", "__ ")):
            return _indented_end(lines, at + 1)
        if (near := re.match(r"\.\.?(\w+) ?::", line)) and near[1].lower() in self.types:
            remedy = f"begin it with '.. {near[1]}:: '"
            self.faults.append(Fault(first + at, "this memory is read as prose", remedy))
        is_doctest = line.startswith(">>> ")
        if _RULE.match(line) and following and lines[at + 2 : at + 3] == [line]:
            return at + 3
        if _RULE.match(following) and len(following) >= min(4, len(line)) and not is_doctest:
            return at + 2
        end = at + 1
        while end < len(lines) and lines[end] and (is_doctest or lines[end][0] != " "):
            self._misplaced(lines, end, first, "no blank line stands before it", "add one")
            end += 1
        is_term = end == at + 1 and following[:1] == " "
        if is_doctest or is_term or not re.search(r"(?<!\\)(\\\\)*::$", lines[end - 1]):
            return end
        if (literal_end := _indented_end(lines, end)) > end:
            return literal_end
        while end < len(lines) and not lines[end]:
            end += 1
        # With nothing indented, lines that all open with the same punctuation are the literal.
        quote = "".join(lines[end : end + 1])[:1]
        while _RULE.match(quote) and end < len(lines) and lines[end][:1] == quote:
            self._misplaced(lines, end, first, "the text above ends in '::'", "remove one colon")
            end += 1
        return end

    def _look_alike(self, line: str, number: int) -> None:
        """Report a line that would begin a memory, but for a no-break space or the like."""
        if line.isascii() or _DIRECTIVE.match(line):
            return
        found = _DIRECTIVE.match(_as_it_looks(line))
        if found and found[1].lower() in self.types:
            cause = f"this memory is not read, as its first line has {_first_oddity(line)}"
            self.faults.append(Fault(number, cause, f"type '.. {found[1]}:: ' again by hand"))

    def _misplaced(self, lines: list[str], at: int, first: int, why: str, remedy: str) -> None:
        self._look_alike(lines[at], first + at)
        if (found := _DIRECTIVE.match(lines[at])) and found[1].lower() in self.types:
            self.faults.append(Fault(first + at, f"this memory is not read, as {why}", remedy))

    def _explicit(self, lines: list[str], first: int, column: int, depth: int) -> None:
        found = _DIRECTIVE.match(lines[0])
        name = found[1].lower() if found else ""
        has_id = any(line.lstrip().startswith(":id:") for line in takewhile(bool, lines))
        # "note" is also RST's own admonition, which never has an ID.
        if found and name in self.types and (has_id or name not in _CONTAINERS):
            self._memory(name, lines, found.end(), first, column, depth)
        elif name in ("include", "needextend", "needimport"):
            cause = f"only Sphinx knows what this {name} adds"
            self.faults.append(Fault(first, cause, "memory rebuild", is_notice=True))
        elif marker := (found if name in _CONTAINERS else _FOOTNOTE.match(lines[0])):
            self._item(lines, marker, first, column, depth)
        elif has_id and found and name not in _LITERALS and not name.startswith("need"):
            remedy = "correct it, or add it to needs_types in conf.py"
            self.faults.append(Fault(first, f"'{name}' is not a type of memory", remedy))
        elif not (found or lines[0].isascii()) and _DIRECTIVE.match(_as_it_looks(lines[0])):
            self._look_alike(lines[0], first)
        elif has_id and not found and (near := re.match(r"\.\. +(\w+) *:", lines[0])):
            remedy = f"begin it with '.. {near[1]}:: '"
            if near[1].lower() in self.types:
                self.faults.append(Fault(first, "this memory is read as a comment", remedy))

    def _memory(
        self, name: str, lines: list[str], offset: int, first: int, column: int, depth: int
    ) -> None:
        rest, width = _dedent(lines[1:])
        block = [lines[0][offset:], *rest]
        start = 0 if block[0] else 1
        head_end = next((n for n in range(start, len(block)) if not block[n]), len(block))
        argument_end = next(
            (n for n in range(start, head_end) if _OPTION.match(block[n])), head_end
        )
        for number in range(1, argument_end):
            if not block[number].isascii() and _OPTION.match(_as_it_looks(block[number])):
                cause = f"this option is read as title, as it has {_first_oddity(block[number])}"
                self.faults.append(Fault(first + number, cause, "type the line again by hand"))
        options = self._options(block, argument_end, head_end, first)
        body = next((n for n in range(head_end, len(block)) if block[n]), len(block))
        argument = "\n".join(block[start:argument_end]).strip()
        spans = (first, first + max(argument_end, 1), first + head_end, first + len(block))
        content = "\n".join(block[body:])
        self.directives.append(
            Directive(name, argument, options, content, *spans, column + (width or 3))
        )
        if ".. " in content:
            self.block(block[body:], first + body, column + width, depth + 1)

    def _options(self, block: list[str], at: int, end: int, first: int) -> dict[str, Option]:
        options: dict[str, Option] = {}
        while at < end:
            found = _OPTION.match(block[at])
            if not found:
                remedy = "write options as ':name: value', and leave a blank line before the body"
                self.faults.append(Fault(first + at, "this line is not an option", remedy))
                at += 1
                continue
            name, value, stop = found[1].lower(), block[at][found.end() :], at + 1
            while stop < end and block[stop][0] == " ":
                stop += 1
            if stop > at + 1:
                more = _dedent(block[at + 1 : stop])[0]
                value = "\n".join([value, *more] if value else more)
                if re.match(r":[a-z_]+: ", more[0]) and value[0] != '"':
                    cause = f"this option is read as part of :{name}:"
                    self.faults.append(Fault(first + at + 1, cause, "indent all options alike"))
            if name in options:
                self.faults.append(Fault(first + at, f":{name}: is given twice", "keep one"))
            options[name] = Option(value, first + at, first + stop)
            at = stop
        return options

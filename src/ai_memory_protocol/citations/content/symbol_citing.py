"""Citing a symbol by name, and saying which lines or quote would do where that fails."""

import re

from ...model.citation import Citation
from ...model.errors import InvalidInputError
from . import matching, quoting, symbols
from .source import Source

_LONGEST_SUGGESTED_QUOTE = 120


def cite_symbol(source: Source, name: str) -> Citation:
    """Pin a symbol. Where that fails, point to a line that has the name, to be cited or quoted."""
    try:
        return matching.pin_symbol(source, symbols.require(source, name))
    except InvalidInputError as refusal:
        line = _line_naming(source, name)
        if not line or not str(refusal).endswith(f"{source.path}:START-END"):
            raise
        end = _end_of_block(source, line)
        text = source.lines[line - 1].decode("utf-8", "replace").strip()
        message = f"{str(refusal).removesuffix('START-END')}{line}-{end}"
        if len(text) <= _LONGEST_SUGGESTED_QUOTE:
            import shlex

            message += f", or the file with a quote: --cite {shlex.quote(source.path)}"
            message += f" --quote {shlex.quote(text)}"
        raise InvalidInputError(message) from None


def _line_naming(source: Source, name: str) -> int:
    """Return the least indented line that has the last part of a name as code, or 0."""
    own_name = re.split(r"::|[.#]", name.removesuffix("()"))[-1]
    found = quoting.occurrences(source, own_name)
    lines = [each.start for each in found if quoting.is_code(source, own_name, each)]
    return min(lines, key=lambda line: _indent(source.lines[line - 1]), default=0)


def _end_of_block(source: Source, start: int) -> int:
    """Return the last line that is indented below a line, or the one that closes them."""
    end, depth = start, _indent(source.lines[start - 1])
    for number, line in enumerate(source.lines[start:], start + 1):
        if line and _indent(line) <= depth and line.strip() != b"{":
            return number if re.match(rb"\s*([)}\]]|end\b)", line) else end
        if line:
            end = number
    return end


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())

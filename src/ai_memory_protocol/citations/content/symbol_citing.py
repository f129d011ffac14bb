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
        # The refusal may end in a placeholder, such as "a.c:START-END" or "a.c:12-END".
        placeholder = re.search(r":(?:START|(\d+))-END$", str(refusal))
        is_ambiguous = len(symbols.meant(source, name)) > 1
        line = int(placeholder[1]) if placeholder and placeholder[1] else _line_naming(source, name)
        if is_ambiguous or not line:
            raise
        if placeholder:
            opening = str(refusal).removesuffix(placeholder[0])
        else:
            opening = f"{refusal} Or give the lines that have that name: {source.path}"
        lines = f"{line}-{_end_of_block(source, line)}"
        raise InvalidInputError(f"{opening}:{lines}{_way_to_quote(source, line)}") from None


def _way_to_quote(source: Source, line: int) -> str:
    import shlex

    text = source.lines[line - 1].decode("utf-8", "replace").strip()
    if len(text) > _LONGEST_SUGGESTED_QUOTE:
        return ""
    flags = shlex.join(["--cite", source.path, "--quote", text])
    return f", or the file with a quote: {flags}"


def _line_naming(source: Source, name: str) -> int:
    """Return the least indented line that has the last part of a name as code, or 0."""
    own_name = re.split(r"::|[.#]", name.partition("(")[0])[-1]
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

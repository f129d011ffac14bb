"""Telling the definitions of one name apart by their parameters, as in ``write(int)``."""

import re

from ..syntax.outline import Symbol
from .source import Source

_HEAD_LINES = 60


def chosen(source: Source, namesakes: list[Symbol], given: str) -> list[Symbol]:
    """Return those whose parameters have the given words in order, and the fewest others.

    So the types alone will do, or the names alone, or Swift's labels.
    """
    wanted = _words(given)
    fitting = {}
    for symbol in namesakes:
        text = parameters(source, symbol)
        remaining = iter(own := _words(text))
        if text and all(word in remaining for word in wanted):
            fitting[symbol] = len(own)
    if not wanted and 0 not in fitting.values():
        return namesakes  # "f()" is also just a way to say that f is a function.
    fewest = min(fitting.values(), default=0)
    return [symbol for symbol, length in fitting.items() if length == fewest]


def parameters(source: Source, symbol: Symbol) -> str:
    """Return a definition's parameters on one line, in parentheses; empty if it has none."""
    lines = source.text(symbol.start, min(symbol.end, symbol.start + _HEAD_LINES))
    head = b" ".join(line.partition(b" //")[0] for line in lines).decode("utf-8", "replace")
    name = re.escape(symbol.own_name).replace("operator", r"operator\s*")
    opening = re.search(rf"(?<!\w){name}[?!]?\s*(?:<[^(){{}}]*>\s*)?(?=\()", head)
    if opening is None:
        return ""
    depth, rest = 0, head[opening.end() :]
    for bracket in re.finditer(r"\(|\)(?:\s*const\b)?", rest):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return " ".join(rest[: bracket.end()].split())
    return ""


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s(),:]", text)

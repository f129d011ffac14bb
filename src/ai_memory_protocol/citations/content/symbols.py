"""Finding a file's symbols by name or by line."""

import re
from collections.abc import Iterator

from ...model.citation import Citation, path_key
from ...model.errors import InvalidInputError, shown
from ..syntax.languages import PROSE, ending, family
from ..syntax.outline import WITHIN, Symbol
from . import overloads
from .source import Source

_MOST_LISTED = 8


def own_name(cited: Citation) -> str:
    """Return the last part of the name of a citation's symbol."""
    return cited.symbol.rpartition(WITHIN if ending(cited.path) in PROSE else ".")[2]


def called(source: Source, name: str) -> list[Symbol]:
    """Return the symbols with exactly this whole name. Overloads share one."""
    symbols = source.outline.symbols if name and source.outline else []
    return [symbol for symbol in symbols if symbol.name == name]


def around(source: Source, start: int, end: int) -> Symbol | None:
    """Return the innermost symbol that holds all of these lines."""
    symbols = source.outline.symbols if source.outline else []
    holding = [symbol for symbol in symbols if symbol.start <= start and end <= symbol.end]
    return min(holding, key=lambda symbol: symbol.end - symbol.start, default=None)


def meant(source: Source, name: str) -> list[Symbol]:
    """Return the symbols that a person could mean by a name, or by the end of one."""
    if exact := called(source, name):
        return exact
    if ending(source.path) in PROSE:
        wanted = _title_parts(name)
        symbols = source.outline.symbols if source.outline else []
        matching = [s for s in symbols if _title_parts(s.name)[-len(wanted) :] == wanted]
        return [symbol for symbol in matching if symbol.name == ".".join(wanted)] or matching
    if found := _likeliest(source, name):
        return found
    if with_line := re.fullmatch(r"(.*[^:]):(\d{1,9})", name):
        line, namesakes = int(with_line[2]), _ending_in(source, with_line[1])
        holding = [symbol for symbol in namesakes if symbol.start <= line <= symbol.end]
        return holding[-1:] or namesakes
    # The name may end in parentheses of its own, as in "operator()(int)".
    if call := re.fullmatch(r"(?s)(.*operator\s*\(\)|[^(]+?)\s*(\(.*\)(?: *const)?)", name):
        found = overloads.chosen(source, _likeliest(source, call[1]), call[2])
        return found or overloads.chosen(source, _ending_in(source, call[1]), call[2])
    return []


def _likeliest(source: Source, name: str) -> list[Symbol]:
    """Of the symbols whose names end so, prefer the outermost, and a type to its constructors."""
    found = _ending_in(source, name)
    whole_names = {".".join(parts) for parts in _spellings(source, name)}
    constructors = {f"{symbol.name}.{symbol.own_name}" for symbol in found}
    exact = [symbol for symbol in found if symbol.name in whole_names]
    return exact or [symbol for symbol in found if symbol.name not in constructors]


def _ending_in(source: Source, name: str) -> list[Symbol]:
    symbols = source.outline.symbols if source.outline else []
    for wanted in _spellings(source, name):
        if found := [s for s in symbols if s.name.split(".")[-len(wanted) :] == wanted]:
            return found
    return []


def _spellings(source: Source, name: str) -> Iterator[list[str]]:
    """Yield a name's parts as given, and then without what no symbol's name holds."""
    parts = _parts(re.sub(r"\boperator\s+", "operator", name))
    yield parts
    if plain := [part.lstrip("$") for part in parts if part not in ("", "self", "Companion")]:
        yield plain
    for found in re.finditer(
        rb"(?m)^\s*(?:<\?php\s+)?(?:namespace|package) +([\w.\\]+)", source.data
    ):
        namespace = _parts(found[1].decode())
        if plain[: len(namespace)] == namespace and len(plain) > len(namespace):
            yield plain[len(namespace) :]


def read_as_earlier(source: Source) -> Source | None:
    """Return a file as earlier releases read it, if that may give other symbols."""
    outline = source.outline.earlier_reading if source.outline else None
    if outline is None:
        return None
    earlier = Source(source.data, source.path)
    earlier.outline = outline
    return earlier


def require(source: Source, name: str) -> Symbol:
    """Return the one symbol that a name means, or refuse and say what would do."""
    path, found = source.path, meant(source, name)
    refusal = f"Cannot cite {shown(f'{path}::{name}')}"
    by_lines = f"Give its lines instead: {path}:START-END"
    if len(found) == 1:
        if _is_misread(source, found[0]):
            raise InvalidInputError(f"{refusal}: the file does not parse there. {by_lines}")
        if line := _unread_definition(source, found[0]):
            raise InvalidInputError(
                f"{refusal}: that name gives only the declaration. "
                f"Give the lines of the definition instead: {path}:{line}-END"
            )
        return found[0]
    if found:
        listed = ", ".join(_way_to_cite(source, symbol) for symbol in found[:_MOST_LISTED])
        more = f", and {len(found) - _MOST_LISTED} more" if len(found) > _MOST_LISTED else ""
        raise InvalidInputError(f"{refusal}: the name is ambiguous. Give one of: {listed}{more}")
    if source.outline is None:
        raise InvalidInputError(f"{refusal}: symbols are not read from this file. {by_lines}")
    last_part = _parts(name.partition("(")[0])[-1].encode()
    if source.outline.has_errors and last_part and last_part in source.data:
        raise InvalidInputError(f"{refusal}: the file does not parse there. {by_lines}")
    nearest = ", ".join(_nearest(source.outline.symbols, name))
    hint = f"Did you mean {nearest}?" if nearest else by_lines
    raise InvalidInputError(f"{refusal}: the file has no such symbol. {hint}")


def _is_misread(source: Source, symbol: Symbol) -> bool:
    """Whether a parse error cut a symbol short, or left a C++ constructor in its class's place."""
    if source.outline is None or not source.outline.has_errors:
        return False
    text = b"\n".join(source.text(symbol.start, symbol.end))
    if not source.outline.is_sound(symbol.start, symbol.end):
        return text.count(b"{") > text.count(b"}")
    if family(source.path) != "c" or symbol.name.split(".").count(symbol.own_name) > 1:
        return False
    name = re.escape(symbol.own_name.encode())
    head = re.compile(rb"\b(?:class|struct)\s+(?:[A-Z_]+\s+)?%s\s*(?:final\s*)?[:{]" % name)
    return bool(head.search(source.data)) and not head.search(text) and b"(" in text


def _unread_definition(source: Source, symbol: Symbol) -> int:
    """Return the line that defines a C++ method, if the parser gave only its declaration."""
    is_declaration = source.lines[symbol.end - 1].partition(b"//")[0].rstrip().endswith(b";")
    if family(source.path) != "c" or "." not in symbol.name or not is_declaration:
        return 0
    qualified = "::".join(symbol.name.split(".")[-2:]).encode()
    head = re.compile(rb"(?:\w[^(=]*\W)?%s\s*\(" % re.escape(qualified))
    heads = (number for number, line in enumerate(source.lines, 1) if head.match(line))
    return next((number for number in heads if not symbol.start <= number <= symbol.end), 0)


def _parts(name: str) -> list[str]:
    return re.split(r"::|\.|\\|(?<=\w)#|(?<!operator)->", name)


def _title_parts(name: str) -> list[str]:
    return [_words(part) for part in name.split(WITHIN.strip())]


def _way_to_cite(source: Source, symbol: Symbol) -> str:
    if len(called(source, symbol.name)) == 1:
        return f"{source.path}::{symbol.name}"
    if ending(source.path) not in PROSE:
        return f"{source.path}::{symbol.name}:{symbol.start}"
    return f"{source.path}:{symbol.start}-{symbol.end} ({symbol.name})"


def _nearest(symbols: list[Symbol], name: str) -> list[str]:
    from difflib import SequenceMatcher

    def likeness(symbol: Symbol) -> float:
        spellings = (symbol.name.lower(), symbol.own_name.lower())
        return max(SequenceMatcher(None, name[:200].lower(), each).ratio() for each in spellings)

    return list(dict.fromkeys(s.name for s in sorted(symbols, key=likeness, reverse=True)))[:3]


def _words(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", path_key(title).casefold()))

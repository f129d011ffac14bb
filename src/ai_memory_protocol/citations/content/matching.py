"""Pinning code in one version of a file, and recognising it in another.

Text that is exactly as it was needs no parser. Otherwise its tokens are compared.
"""

from collections.abc import Sequence

from ...model.citation import Citation
from ..syntax.outline import Outline, Symbol, Token
from . import fingerprint, symbols
from .fingerprint import Run
from .source import DUPLICATE, Source

# Fewer tokens than this are not followed out of their symbol: they turn up by chance.
_DISTINCTIVE_TOKENS = 12


def pin_symbol(source: Source, symbol: Symbol) -> Citation:
    """Return the citation of a whole symbol."""
    return source.pin(symbol.start, symbol.end)._replace(
        fingerprint=fingerprint_of(source, symbol), symbol=symbol.name, follows_symbol=True
    )


def pin_lines(source: Source, start: int, end: int) -> Citation:
    """Return the citation of some lines, or of the whole file for 0."""
    cited, outline = source.pin(start, end), source.outline
    if not start:
        return cited._replace(fingerprint=fingerprint_of(source, None))
    if outline is None or not outline.is_sound(start, end):
        return cited
    code = fingerprint.on_lines(outline.tokens(), start, end)
    first, last = (max(code[0].start, start), min(code[-1].end, end)) if code else (start, end)
    symbol = symbols.around(source, first, last)
    run = _run_of(outline, code, start, end)
    return cited._replace(
        fingerprint=run.pack() if run else "",
        enclosing=fingerprint_of(source, symbol),
        symbol=symbol.name if symbol else "",
    )


def fingerprint_of(source: Source, symbol: Symbol | None) -> str:
    """Return the fingerprint of a symbol or the whole file; empty where it does not parse."""
    outline = source.outline
    start, end = (symbol.start, symbol.end) if symbol else (1, len(source.lines) + 1)
    if outline is None or not outline.is_sound(start, end):
        return ""
    tokens = outline.tokens_of(symbol) if symbol else outline.tokens()
    code, setting = fingerprint.digest(fingerprint.trimmed(tokens)), _setting(source, symbol)
    return f"{code}-{setting}" if setting else code


def match(source: Source, cited: Citation) -> Citation | None:
    """Return where the cited code stands in this file, unless it has really changed."""
    if found := _match(source, cited):
        return found
    # An earlier release may have pinned it, and seen other symbols in the file.
    earlier = symbols.read_as_earlier(source) if cited.symbol else None
    return _match(earlier, cited) if earlier else None


def _match(source: Source, cited: Citation) -> Citation | None:
    cited = cited._replace(path=source.path)
    if cited.blob and cited.blob == source.blob and source.locate(cited) == cited:
        return cited
    if cited.follows_symbol:
        return _match_symbol(source, cited)
    within = []
    if cited.context.endswith(DUPLICATE):
        within = [_lines_of(symbol) for symbol in symbols.called(source, cited.symbol)]
    if found := source.locate(cited, within):
        return found
    if not cited.fingerprint or source.outline is None:
        return None
    if not cited.start:
        return cited if fingerprint_of(source, None) == cited.fingerprint else None
    return _match_tokens(source, source.outline, cited)


def is_same(source: Source, symbol: Symbol, cited: Citation) -> bool:
    """Whether a symbol has the code of a cited one, in the same setting."""
    is_readable = source.outline and source.outline.is_sound(symbol.start, symbol.end)
    setting_then = cited.fingerprint.partition("-")[2]
    if cited.fingerprint and is_readable and _setting(source, symbol) != setting_then:
        return False
    if source.digest(symbol.start, symbol.end) == cited.digest:
        return True
    return bool(cited.fingerprint) and fingerprint_of(source, symbol) == cited.fingerprint


def placed(cited: Citation, source: Source, symbol: Symbol) -> Citation:
    """Return a citation with the place and name of a symbol."""
    return cited._replace(path=source.path, start=symbol.start, end=symbol.end, symbol=symbol.name)


def _setting(source: Source, symbol: Symbol | None) -> str:
    tokens = source.outline.setting_of(symbol) if source.outline and symbol else []
    return fingerprint.digest(tokens)


def _run_of(outline: Outline, code: Sequence[Token], start: int, end: int) -> Run | None:
    """Return the tokens that count. Where comments are what was cited, only the text does."""
    only_declares = all(outline.is_signature(max(token.start, start)) for token in code)
    if only_declares and outline.has_comment(start, end):
        return None
    tokens = outline.tokens(typed=only_declares)
    if not (cited := fingerprint.on_lines(tokens, start, end)):
        return None
    run = Run(fingerprint.digest(cited), len(cited), copies=0, typed=only_declares)
    places = fingerprint.places(tokens, run)
    copies = sum(fingerprint.fills_its_lines(tokens, at, run.length) for at in places)
    at = next(at for at in places if tokens[at] is cited[0])
    return run._replace(copies=copies, nesting=fingerprint.nesting(tokens, at))


def _match_symbol(source: Source, cited: Citation) -> Citation | None:
    outline = source.outline
    if outline is None:
        return source.locate(cited)
    if not cited.digest:
        return next((placed(cited, source, s) for s in symbols.meant(source, cited.symbol)), None)
    namesakes = symbols.called(source, cited.symbol)
    for symbol in namesakes:
        if is_same(source, symbol, cited):
            return placed(cited, source, symbol)
    is_readable = any(outline.is_sound(symbol.start, symbol.end) for symbol in namesakes)
    return source.locate(cited) if outline.has_errors and not is_readable else None


def _match_tokens(source: Source, outline: Outline, cited: Citation) -> Citation | None:
    run = Run.unpack(cited.fingerprint)
    if run is None:
        return None
    tokens = outline.tokens(typed=run.typed)
    spans = {
        at: (tokens[at].start, tokens[at + run.length - 1].end)
        for at in fingerprint.places(tokens, run)
    }
    if not spans:
        return None
    homes: list[Symbol | None] = [*symbols.called(source, cited.symbol)] if cited.symbol else [None]
    # The enclosing fingerprint omits type annotations, so it cannot confirm cited ones.
    can_confirm = bool(cited.enclosing) and not (run.typed and run.copies > 1)
    unchanged = [h for h in homes if can_confirm and fingerprint_of(source, h) == cited.enclosing]
    # Where all of the code around is the same, a formatter may have joined or split any line.
    if not unchanged:
        spans = {
            at: span
            for at, span in spans.items()
            if fingerprint.fills_its_lines(tokens, at, run.length)
        }
        if len(spans) < run.copies:
            return None
    found = [at for at, span in spans.items() if _is_in(span, unchanged or homes)]
    if not found and run.copies == 1 and run.length >= _DISTINCTIVE_TOKENS:
        found = list(spans)
    found = [at for at in found if outline.is_sound(*spans[at])]
    if not found:
        return None
    nearest = min(found, key=lambda at: abs(spans[at][0] - cited.start))
    if not unchanged and fingerprint.has_changed_block(tokens, nearest, run):
        return None
    start, end = spans[nearest]
    return cited._replace(start=start, end=end)


def _is_in(span: tuple[int, int], homes: Sequence[Symbol | None]) -> bool:
    start, _ = span
    return any(home is None or start in _lines_of(home) for home in homes)


def _lines_of(symbol: Symbol) -> range:
    return range(symbol.start, symbol.end + 1)

"""Tying a quote to the citation whose file it stands in."""

from collections.abc import Collection, Sequence

from ...model import quotes
from ...model.citation import Citation
from ...model.errors import InvalidInputError, shown
from ...model.quotes import QuotePin
from .. import patterns
from ..code import Code
from ..content import matching, quoting
from ..content.quoting import Occurrence
from ..content.source import Source

_MOST_LISTED = 5


def with_pin(code: Code, citations: Sequence[Citation], quote: str) -> list[Citation] | None:
    """Return the citations, of which one now has the quote's pin; ``None`` if no file has it.

    That is the first whose own lines hold the quote, or else the first whose file does.
    """
    options = []
    for at, cited in enumerate(citations):
        source = _source(code, cited)
        if source and (found := quoting.occurrences(source, quote)):
            place = matching.match(source, cited) or cited
            within = [each for each in found if each.overlaps(place.start, place.end)]
            options.append((not within, at, _pin(source, quote, found, within)))
    if not options:
        return None
    _, at, pin = min(options)
    home = citations[at]
    packed = quotes.pack_pins([*quotes.unpack_pins(home.quote_pins), pin])
    return [*citations[:at], home._replace(quote_pins=packed), *citations[at + 1 :]]


def without_other_pins(cited: Citation, kept: Collection[str]) -> Citation:
    """Return a citation with the pins of these quotes alone."""
    digests = set(map(quotes.digest, kept))
    pins = [pin for pin in quotes.unpack_pins(cited.quote_pins) if pin.digest in digests]
    return cited._replace(quote_pins=quotes.pack_pins(pins))


def lines_with(code: Code, path: str, quote: str) -> Citation | None:
    """Return a citation of the lines on which a quote first stands in a file."""
    source = code.source(path)
    found = quoting.occurrences(source, quote) if source else []
    return matching.pin_lines(source, found[0].start, found[0].end) if source and found else None


def find_under_patterns(code: Code, citations: Sequence[Citation], quote: str) -> Citation:
    """Cite the one file in a cited folder or glob that has a quote, or refuse and say why."""
    matchers = [patterns.matcher(cited.path) for cited in citations if cited.is_pattern]
    files = code.repository.files if matchers else []
    paths = [path for path in files if any(matcher.match(path) for matcher in matchers)]
    found = [cited for path in paths if (cited := lines_with(code, path, quote))]
    if len(found) == 1:
        return found[0]
    raise InvalidInputError(
        f"Cannot quote {shown(quote)}: {_why_not(code, citations, quote, found)}"
    )


def _why_not(code: Code, citations: Sequence[Citation], quote: str, found: list[Citation]) -> str:
    if found:
        listed = ", ".join(cited.label for cited in found[:_MOST_LISTED])
        return f"{len(found)} files have it. Cite the one that you mean, such as: {listed}"
    if not citations:
        return "the memory cites no file. Cite the file that has it, with --cite PATH."
    paths = list(dict.fromkeys(cited.path for cited in citations))
    for cited in citations:
        if not cited.is_pattern and code.is_left_out(cited.path):
            return f"{cited.path} is not checked out. Check it out first."
    cause = f"it is not in {', '.join(paths[:_MOST_LISTED])}."
    for source in filter(None, (_source(code, cited) for cited in citations)):
        if nearest := quoting.nearest(source, quote):
            return f"{cause} Did you mean {quotes.in_backticks(nearest)}?"
    return f"{cause} Copy whole words from a cited file, or cite the file that has them."


def _source(code: Code, cited: Citation) -> Source | None:
    return None if cited.is_pattern else code.source(code.files.current_path(cited.path))


def _pin(source: Source, quote: str, found: list[Occurrence], within: list[Occurrence]) -> QuotePin:
    in_code = [each for each in found if quoting.is_code(source, quote, each)]
    is_code = any(each in in_code for each in within or found)
    copies = len(in_code if is_code else found) if within else 0
    return QuotePin(quotes.digest(quote), is_code=is_code, copies=copies)

"""Checking that a quote still stands: in its cited file, or where its code has moved."""

from ..model.citation import Citation
from ..model.quotes import squeezed
from . import causes, comparison
from .code import Code
from .content import quoting
from .content.quoting import Occurrence
from .content.source import Source
from .moves import LARGEST_SEARCHED
from .status import CitationStatus
from .syntax.languages import family

# A quote of this many characters does not turn up in another file by chance. A shorter one is
# followed only if its whole line came along, and the shortest never.
_DISTINCTIVE, _SHORTEST_FOLLOWED = 40, 12
_VERSIONS_COUNTED = 10


def find(code: Code, quoted: Citation, home: CitationStatus) -> CitationStatus:
    """Return the status of a quote, given that of the citation that it belongs to."""
    if home.state == "not_checked_out":
        return home._replace(citation=quoted)
    for path in dict.fromkeys((home.now.path, code.files.current_path(quoted.path))):
        source = code.source(path)
        if source and (found := _in_own_file(code, quoted, home, source)):
            return CitationStatus(quoted, "intact", Citation(path, found.start, found.end))
    gone = CitationStatus(quoted, "gone", home.now)
    moved = _in_another_file(code, gone)
    return CitationStatus(quoted, "intact", moved) if moved else gone


def _in_own_file(
    code: Code, quoted: Citation, home: CitationStatus, source: Source
) -> Occurrence | None:
    pin = quoted.quote_pin
    is_unchanged = source.blob == quoted.blob  # Then no parser is needed.
    found = quoting.occurrences(source, quoted.quote) if is_unchanged else _in(source, quoted)
    if not found or not pin or not pin.copies:
        return min(found, key=lambda each: abs(each.start - home.now.start), default=None)
    start, end = _cited_lines(code, home, source)
    if in_place := next((each for each in found if each.overlaps(start, end)), None):
        return in_place
    # It has left the cited place. If the file has fewer copies now, those left are other code.
    copies = max(pin.copies, _most_copies_since_cited(code, quoted, source.path))
    return found[0] if len(found) >= copies else None


def _in(source: Source | None, quoted: Citation) -> list[Occurrence]:
    return quoting.occurrences_of(source, quoted) if source else []


def _cited_lines(code: Code, home: CitationStatus, source: Source) -> tuple[int, int]:
    """Return the first and last line of the cited place in a file; zeros if it is not known."""
    if home.state == "gone" or home.now.path != source.path:
        return 0, 0
    if home.state == "intact" or home.citation.follows_symbol:
        return home.now.start, home.now.end
    old = code.files.as_cited(home.citation)
    if old is None:
        return 0, 0
    return comparison.lines_in_place(old.source, source, old.place.start, old.place.end)


def _most_copies_since_cited(code: Code, quoted: Citation, path: str) -> int:
    most = 0
    for version in code.repository.versions(path)[:_VERSIONS_COUNTED]:
        if not version.blob or version.blob.startswith(quoted.blob):
            return most
        most = max(most, len(_in(code.files.source(path, version.blob), quoted)))
    return most


def _in_another_file(code: Code, gone: CitationStatus) -> Citation | None:
    """Return where a quote has moved. A copy that was there before it left is not a move."""
    quoted = gone.citation
    length = len(squeezed(quoted.quote))
    if length < _SHORTEST_FOLLOWED:
        return None
    before = causes.last_commit_with(code, gone)
    if not before and length < _DISTINCTIVE:
        return None
    paths = code.repository.changes_since(before).present if before else code.repository.files
    arrivals = []
    for path in sorted(set(paths) - {quoted.path, gone.now.path}):
        data = code.project.read(path) if family(path) == family(quoted.path) else None
        if data is None or len(data) > LARGEST_SEARCHED:
            continue
        source = Source(data, path)
        found = _in(source, quoted)
        if found and before:
            found = _newly_arrived(code, gone, before, source, found)
        if found:
            arrivals.append(Citation(path, found[0].start, found[0].end))
    return arrivals[0] if len(arrivals) == 1 else None


def _newly_arrived(
    code: Code, gone: CitationStatus, before: str, source: Source, found: list[Occurrence]
) -> list[Occurrence]:
    """Return the occurrences in a file that may have come from the cited one since a commit."""
    quoted = gone.citation
    renamed = code.repository.changes_since(before).removed
    old_name = next((old for old, new in renamed.items() if new == source.path), source.path)
    if len(found) <= len(_in(code.files.source(old_name, f"{before}:{old_name}"), quoted)):
        return []
    if len(squeezed(quoted.quote)) >= _DISTINCTIVE:
        return found
    old_lines = set()
    for path in {quoted.path, gone.now.path}:
        if old := code.files.source(path, f"{before}:{path}"):
            old_lines |= {_whole_lines(old, each) for each in _in(old, quoted)}
    return [each for each in found if _whole_lines(source, each) in old_lines]


def _whole_lines(source: Source, occurrence: Occurrence) -> bytes:
    return b"".join(b"".join(source.text(occurrence.start, occurrence.end)).split())

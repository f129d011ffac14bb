"""Checking that a quote still stands: in its cited file, or where its code has moved."""

from collections.abc import Mapping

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


def find_all(
    code: Code, homes: Mapping[Citation, CitationStatus]
) -> dict[Citation, CitationStatus]:
    """Return the status of each quote, given that of the citation that it belongs to."""
    found = {quoted: _find_in_cited_file(code, quoted, home) for quoted, home in homes.items()}
    gone = [status for status in found.values() if status.is_flagged]
    for quoted, places in _in_other_files(code, gone).items():
        # Text that has turned up in several files is too common to tell where the code went.
        if len(places) == 1:
            found[quoted] = CitationStatus(quoted, "intact", places[0])
    return found


def _find_in_cited_file(code: Code, quoted: Citation, home: CitationStatus) -> CitationStatus:
    if home.state == "not_checked_out":
        return home._replace(citation=quoted)
    for path in dict.fromkeys((home.now.path, code.files.current_path(quoted.path))):
        source = code.source(path)
        if source and (found := _in_own_file(code, quoted, home, source)):
            return CitationStatus(quoted, "intact", Citation(path, found.start, found.end))
    return CitationStatus(quoted, "gone", home.now)


def _in_own_file(
    code: Code, quoted: Citation, home: CitationStatus, source: Source
) -> Occurrence | None:
    pin = quoted.quote_pin
    is_unchanged = source.blob == quoted.blob  # Then no parser is needed.
    found = (
        quoting.occurrences(source, quoted.quote) if is_unchanged else _occurrences(source, quoted)
    )
    if not found or not pin or not pin.copies:
        return min(found, key=lambda each: abs(each.start - home.now.start), default=None)
    start, end = _cited_lines(code, home, source)
    if in_place := next((each for each in found if each.overlaps(start, end)), None):
        return in_place
    # It has left the cited place. If the file has fewer copies now, those left are other code.
    copies = max(pin.copies, _most_copies_since_cited(code, quoted, source.path))
    return found[0] if len(found) >= copies else None


def _occurrences(source: Source | None, quoted: Citation) -> list[Occurrence]:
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
        most = max(most, len(_occurrences(code.files.source(path, version.blob), quoted)))
    return most


def _in_other_files(code: Code, gone: list[CitationStatus]) -> dict[Citation, list[Citation]]:
    """Return the places that each quote may have moved to, reading each file once."""
    last_commits = {status: causes.last_commit_with(code, status) for status in gone}
    searched: dict[str, list[CitationStatus]] = {}
    for status, commit in last_commits.items():
        own_paths = (status.citation.path, status.now.path)
        for path in _files_to_search(code, status.citation, commit).difference(own_paths):
            searched.setdefault(path, []).append(status)
    places: dict[Citation, list[Citation]] = {}
    for path, statuses in searched.items():
        data = code.project.read(path)
        if data is None or len(data) > LARGEST_SEARCHED:
            continue
        source = Source(data, path)
        for status in statuses:
            found = _occurrences(source, status.citation)
            if found and last_commits[status]:
                found = _newly_arrived(code, status, last_commits[status], source, found)
            if found:
                place = Citation(path, found[0].start, found[0].end)
                places.setdefault(status.citation, []).append(place)
    return places


def _files_to_search(code: Code, quoted: Citation, last_commit: str) -> set[str]:
    """Return the files of a quote's language that have changed since a commit last had it."""
    repository, length = code.repository, len(squeezed(quoted.quote))
    if length < (_SHORTEST_FOLLOWED if last_commit else _DISTINCTIVE):
        return set()
    if last_commit or repository.has_whole_history:
        paths = repository.changes_since(last_commit or "HEAD").present
    else:
        paths = repository.files
    language = family(quoted.path)
    return {path for path in paths if family(path) == language}


def _newly_arrived(
    code: Code, gone: CitationStatus, before: str, source: Source, found: list[Occurrence]
) -> list[Occurrence]:
    """Return the occurrences that came to a file after a commit. An older copy is not a move."""
    quoted = gone.citation
    renamed = code.repository.changes_since(before).removed
    old_name = next((old for old, new in renamed.items() if new == source.path), source.path)
    if len(found) <= len(_occurrences(code.files.source(old_name, f"{before}:{old_name}"), quoted)):
        return []
    if len(squeezed(quoted.quote)) >= _DISTINCTIVE:
        return found
    old_lines = set()
    for path in {quoted.path, gone.now.path}:
        if old := code.files.source(path, f"{before}:{path}"):
            old_lines |= {_whole_lines(old, each) for each in _occurrences(old, quoted)}
    return [each for each in found if _whole_lines(source, each) in old_lines]


def _whole_lines(source: Source, occurrence: Occurrence) -> bytes:
    return b"".join(b"".join(source.text(occurrence.start, occurrence.end)).split())

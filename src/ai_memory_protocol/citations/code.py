"""Pinning a citation to the project's code, and finding that code again."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from ..model.citation import NOT_YET_MATCHED, Citation, fixed_folder, is_glob, path_key, split_span
from ..model.errors import InvalidInputError, shown
from . import moves, patterns
from .content import matching, quoting, symbols
from .content.source import Source
from .content.symbol_citing import cite_symbol
from .files import Files
from .project import Project, from_system
from .status import CitationStatus
from .syntax.outline import Symbol

_NEIGHBOURS = 2


class Code:
    """The project's code as it is now. Make one of these for each command."""

    def __init__(self, project: Project | str) -> None:
        self.project = Project(project) if isinstance(project, str) else project
        self.files = Files(self.project)
        self.repository = self.files.repository
        self._fingerprinted: dict[Citation, Citation] = {}

    def cite(self, text: str, base: str | None = None) -> Citation:
        """Pin a file, ``path:start-end``, ``path::symbol``, a folder or a glob to what is there."""
        text = from_system(text)
        given, separator, name = text.partition("::")
        given, start, end = (given, 0, 0) if separator else split_span(text)
        path = self.project.as_typed(given, base)
        source = self.files.source(path)
        if source is None:
            is_bare = given == text and ".git" not in path.split("/")
            if is_bare and (is_glob(given) or os.path.isdir(self.project.on_disk(path))):
                return self._cite_pattern(given, path)
            if self.is_left_out(path):
                raise InvalidInputError(
                    f"Cannot cite {shown(given)}: it is not checked out. Add it to the sparse "
                    "checkout, or initialise its submodule."
                )
            raise InvalidInputError(
                f"Cannot cite {shown(given)}: it is not a readable file in {self.project.top}. "
                "Give PATH, PATH:START-END, PATH::SYMBOL, a folder or a glob."
            )
        if separator:
            return cite_symbol(source, name.strip())
        if given != text and not 1 <= start <= end <= len(source.lines):
            raise InvalidInputError(
                f"Cannot cite {shown(text)}: the file has lines 1 to {len(source.lines)}. "
                "Give START-END within them."
            )
        return matching.pin_lines(source, start, end)

    def source(self, path: str) -> Source | None:
        """Return a file of the project as it is now."""
        return self.files.source(path)

    def find(self, cited: Citation) -> CitationStatus:
        """Look for cited code where it was, and then where it may have gone."""
        return self.find_all([cited])[cited]

    def find_all(
        self, citations: Iterable[Citation], among: Sequence[str] | None = None
    ) -> dict[Citation, CitationStatus]:
        """Like :meth:`find`, with one search, of all files or ``among`` some, for what moved."""
        found, lost = {}, []
        for cited in sorted(set(citations)):
            found[cited], has_left = self._find_in_place(cited)
            if has_left and cited.digest:
                lost.append(cited)
        if lost:
            found |= moves.search(
                self.files, lost, self.repository.files if among is None else among
            )
        return found

    def find_again(
        self, gone: Sequence[Citation], commit: str, untouched: Mapping[Citation, CitationStatus]
    ) -> dict[Citation, CitationStatus]:
        """Look for what was gone at a commit in the files that have changed since.

        ``untouched`` has the earlier statuses of those whose own file is as it was then.
        """
        if not commit.isalnum() or self.repository.blob(commit) is None:
            return self.find_all(gone)
        changes = self.repository.changes_since(commit)
        candidates = moves.candidate_files(self.files, gone, changes.present)
        kept = {
            cited: status
            for cited, status in untouched.items()
            if cited not in candidates and not changes.removed.get(cited.path)
        }
        return kept | self.find_all((c for c in gone if c not in kept), among=changes.present)

    def with_fingerprints(self, cited: Citation) -> Citation:
        """Give a citation of format 1 what a new one would have, from the version in git."""
        if cited.fingerprint or cited.enclosing or cited.follows_symbol:
            return cited
        if cited in self._fingerprinted:
            return self._fingerprinted[cited]
        if (old := self.files.as_cited(cited)) is None:
            return cited
        new = matching.pin_lines(old.source, old.place.start, old.place.end)
        self._fingerprinted[cited] = cited._replace(
            fingerprint=new.fingerprint, enclosing=new.enclosing, symbol=new.symbol
        )
        return self._fingerprinted[cited]

    def holds_in(self, source: Source, cited: Citation) -> bool:
        """Whether a citation, or its quote, would go unflagged in another version of its file."""
        if not cited.quote:
            return matching.match(source, self.with_fingerprints(cited)) is not None
        found, pin = quoting.occurrences_of(source, cited), cited.quote_pin
        if not found or not pin or len(found) >= pin.copies:
            return bool(found)
        place = matching.match(source, cited)
        places = [place] if place else symbols.called(source, cited.symbol)
        return any(each.overlaps(p.start, p.end) for each in found for p in places)

    def is_left_out(self, path: str) -> bool:
        """Whether a path is missing only because it is not checked out."""
        return not self.project.stamp(path) and self.repository.is_left_out(path)

    def matches(self, pattern: str) -> str:
        """Return a file that a folder or glob matches, or an empty string."""
        applies = patterns.matcher(pattern).match
        candidates = (path for path in self.repository.files if applies(path_key(path)))
        return next(filter(self.project.exists, candidates), "")

    def _cite_pattern(self, given: str, path: str) -> Citation:
        is_folder = os.path.isdir(self.project.on_disk(path))
        # A glob is tried from the working directory and then from the top, as a path is.
        options = [f"{path}/"] if is_folder else [path, given.removeprefix("./")]
        for pattern in options:
            if self._find_pattern(Citation(pattern)).state != "gone":
                return Citation(pattern)
        if len(re.findall(r"\*+", given)) > patterns.MOST_STARS:
            raise InvalidInputError(
                f"Cannot cite {shown(given)}: a glob may have {patterns.MOST_STARS} stars. "
                "Give a simpler one."
            )
        raise InvalidInputError(
            f"Cannot cite {shown(given)}: it matches no file in {self.project.top} that git does "
            "not ignore. Check the path; ** reaches into folders, as in src/**/*.py."
        )

    def _find_pattern(self, cited: Citation) -> CitationStatus:
        if example := self.matches(cited.path):
            return CitationStatus(cited, "intact", Citation(example))
        applies = patterns.matcher(cited.path).match
        is_left_out = any(map(applies, self.repository.left_out))
        folder = fixed_folder(cited.path)
        if is_left_out or any(folder.startswith(f"{path}/") for path in self.repository.left_out):
            return CitationStatus(cited, "not_checked_out", cited)
        if cited.context == NOT_YET_MATCHED:
            return CitationStatus(cited, "intact", Citation(""))
        return CitationStatus(cited, "gone", cited)

    def _find_in_place(self, cited: Citation) -> tuple[CitationStatus, bool]:
        """Check a citation in its own file, and say whether its code may have gone to another."""
        if cited.is_pattern:
            return self._find_pattern(cited), False
        if self.is_left_out(cited.path):
            return CitationStatus(cited, "not_checked_out", cited), False
        path = self.files.current_path(cited.path)
        source = self.files.source(path)
        if source is None:
            last_name = next(iter(self.repository.renames(cited.path)), "")
            if last_name and self.repository.is_left_out(last_name):
                renamed = cited._replace(path=last_name)
                return CitationStatus(cited, "not_checked_out", renamed), False
            return CitationStatus(cited, "gone", cited), True
        now = matching.match(source, cited)
        if now is None and source.outline and self.with_fingerprints(cited) != cited:
            now = matching.match(source, self.with_fingerprints(cited))
        if now is None:
            now = self._find_with_neighbours(cited, source)
        if now:
            return CitationStatus(cited, "intact", now), False
        return self._changed(cited, source)

    def _find_with_neighbours(self, cited: Citation, source: Source) -> Citation | None:
        """Find short code that moved to another symbol, by the lines that came along."""
        if cited.follows_symbol or not (cited.symbol and cited.fingerprint and source.outline):
            return None
        old = self.files.as_cited(cited)
        if old is None:
            return None
        start, end = old.place.start, old.place.end
        before = (max(1, start - _NEIGHBOURS), end)
        after = (start, min(len(old.source.lines), end + _NEIGHBOURS))
        for span in (before, after):
            wider = matching.match(source, matching.pin_lines(old.source, *span))
            if wider and (home := symbols.around(source, wider.start, wider.end)):
                now = matching.match(source, cited._replace(symbol=home.name, start=wider.start))
                if now and wider.start <= now.start and now.end <= wider.end:
                    return now._replace(symbol=cited.symbol)
        return None

    def _changed(self, cited: Citation, source: Source) -> tuple[CitationStatus, bool]:
        here = cited._replace(path=source.path)
        namesakes = symbols.called(source, cited.symbol)
        if namesakes and cited.follows_symbol:
            now = matching.placed(cited, source, self._likeliest(cited, source, namesakes))
            return CitationStatus(cited, "changed", now), False
        if namesakes or not cited.symbol or source.outline is None:
            return CitationStatus(cited, "changed", here), False
        has_name = symbols.own_name(cited).encode() in source.data
        may_be_unparsed = source.outline.has_errors and has_name
        is_gone = cited.follows_symbol and not may_be_unparsed
        return CitationStatus(cited, "gone" if is_gone else "changed", here), True

    def _likeliest(self, cited: Citation, source: Source, overloads: list[Symbol]) -> Symbol:
        """Return the overload that changed and is most like the cited one; else the nearest."""
        old = self.files.as_cited(cited) if len(overloads) > 1 else None
        if old is None:
            return min(overloads, key=lambda symbol: abs(symbol.start - cited.start))
        earlier = [
            old.source.text(s.start, s.end) for s in symbols.called(old.source, cited.symbol)
        ]

        def rank(symbol: Symbol) -> tuple[bool, float]:
            text = source.text(symbol.start, symbol.end)
            return text not in earlier, moves.likeness(old.text, text)

        return max(overloads, key=rank)

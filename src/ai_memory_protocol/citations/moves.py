"""Finding code that has left its place, in one pass over the project for all of it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from ..model.citation import Citation
from .content import matching, symbols
from .content.source import Source, anchor_of
from .files import Files
from .status import CitationStatus
from .syntax.languages import family
from .syntax.outline import Symbol

LARGEST_SEARCHED = 2 * 2**20
# A common name is in thousands of files. Only some are parsed: those that changed together with the
# cited file, and this many on either side of it in path order.
_NEIGHBOURS = 10
_COMMITS_EXAMINED = 10
_FEW_WORDS = 16
_ALIKE = 0.6
#: A table for ``bytes.translate`` that turns all but the characters of words into spaces.
_NOT_WORD = bytes(
    c if c > 127 or c == ord("_") or chr(c).isalnum() else ord(" ") for c in range(256)
)


def search(
    files: Files, lost: Sequence[Citation], paths: Iterable[str]
) -> dict[Citation, CitationStatus]:
    """Return what became of each citation whose code has turned up in one of these files."""
    found = {}
    for cited, candidates in candidate_files(files, lost, paths).items():
        statuses: list[CitationStatus] = []
        for path in candidates:
            if source := files.source(path):
                statuses += _possible_moves(files, cited, source)
            if statuses and statuses[-1].state == "intact":
                break
        if statuses:
            found[cited] = min(statuses, key=lambda status: status.is_flagged)
    return found


def candidate_files(
    files: Files, lost: Sequence[Citation], paths: Iterable[str]
) -> dict[Citation, list[str]]:
    """Return the files that have a citation's text or its symbol's name. Nothing is parsed."""
    families = {family(cited.path) for cited in lost}
    words = {word for cited in lost if (word := _word_of(cited))}
    # While its file is there, code is looked for by name alone, which is ten times as fast.
    texts = _Texts([cited for cited in lost if not files.project.stamp(cited.path)])
    by_word: dict[bytes, list[str]] = {}
    by_text: dict[str, list[str]] = {}
    for path in sorted(set(paths)):
        data = files.project.read(path) if family(path) in families else None
        if data is None or len(data) > LARGEST_SEARCHED:
            continue
        for word in _words_in(data, words):
            by_word.setdefault(word, []).append(path)
        for digest in texts.found_in(Source(data, path)):
            by_text.setdefault(digest, []).append(path)
    found = {}
    for cited in lost:
        hits = (by_text.get(cited.digest, []), by_word.get(_word_of(cited), []))
        likeliest = dict.fromkeys(path for each in hits for path in _likeliest(files, cited, each))
        if alike := [path for path in likeliest if family(path) == family(cited.path)]:
            found[cited] = alike
    return found


class _Texts:
    """Cited texts, indexed so that one pass over a file finds all that it contains."""

    def __init__(self, citations: Sequence[Citation]) -> None:
        self._digests = {cited.digest for cited in citations}
        self._has_whole_files = any(not cited.start for cited in citations)
        self._lengths: dict[int, set[int]] = {}
        for cited in citations:
            if cited.start:
                self._lengths.setdefault(anchor_of(cited), set()).add(cited.end - cited.start)

    def found_in(self, source: Source) -> set[str]:
        digests = {source.digest(0, 0)} if self._has_whole_files else set()
        for anchor in self._lengths.keys() & source.anchors.keys() if self._lengths else ():
            starts = source.anchors[anchor]
            for length in self._lengths[anchor]:
                # Bound the work in a file of very many equal lines.
                tried = starts[: max(1, 100_000 // (length + 1))]
                digests.update(source.digest(start, start + length) for start in tried)
        return digests & self._digests


def _word_of(cited: Citation) -> bytes:
    words = symbols.own_name(cited).encode().translate(_NOT_WORD).split()
    return max(words, key=len, default=b"")


def _words_in(data: bytes, words: set[bytes]) -> set[bytes]:
    if len(words) <= _FEW_WORDS:
        words = {word for word in words if word in data}
    return words.intersection(data.translate(_NOT_WORD).split()) if words else words


def _likeliest(files: Files, cited: Citation, paths: list[str]) -> list[str]:
    at = bisect_left(paths, cited.path)
    around = range(max(0, at - _NEIGHBOURS), min(len(paths), at + _NEIGHBOURS))
    near = sorted(around, key=lambda index: abs(index - at))
    if len(near) == len(paths):
        return [paths[index] for index in near]
    repository = files.repository
    changed_with_it = set(repository.changes_since("HEAD").present)
    for version in repository.versions(cited.path)[:_COMMITS_EXAMINED]:
        changed_with_it.update(repository.changes_in(version.cause.commit).present)
    changed = [path for path in paths if path in changed_with_it][: 5 * _NEIGHBOURS]
    return changed + [paths[index] for index in near]


def _possible_moves(files: Files, cited: Citation, source: Source) -> Iterator[CitationStatus]:
    """Yield what in a file could be the cited code. A copy that was always there is not."""
    if not cited.follows_symbol:
        now = matching.match(source, cited) if source.path != cited.path else None
        if now and (source.is_distinctive(now.start, now.end) or source.blob == cited.blob):
            earlier = _when_cited(files, cited, source.path)
            if not (earlier and matching.match(earlier, cited)):
                yield CitationStatus(cited, "intact", now)
        return
    own_name = symbols.own_name(cited)
    for symbol in source.outline.symbols if source.outline else ():
        if symbol.own_name != own_name:
            continue
        is_same = matching.is_same(source, symbol, cited)
        is_recognisable = symbol.name == cited.symbol or source.is_distinctive(
            symbol.start, symbol.end
        )
        could_be = (is_same and is_recognisable) or _resembles(files, cited, source, symbol)
        if could_be and not _was_always_there(files, cited, source, symbol):
            now = matching.placed(cited, source, symbol)
            yield CitationStatus(cited, "intact" if is_same else "changed", now)


def _was_always_there(files: Files, cited: Citation, source: Source, symbol: Symbol) -> bool:
    if files.as_cited(cited):
        earlier = _when_cited(files, cited, source.path)
        return bool(earlier and symbols.called(earlier, symbol.name))
    # With no history to ask, a method has not moved to a class beside its own.
    return source.path == cited.path and bool(
        symbols.called(source, cited.symbol.rpartition(".")[0])
    )


def _resembles(files: Files, cited: Citation, source: Source, symbol: Symbol) -> bool:
    old = files.as_cited(cited)
    return old is not None and is_alike(old.text, source.text(symbol.start, symbol.end))


def is_alike(old: list[bytes], new: list[bytes]) -> bool:
    """Whether two texts have most of their words in common."""
    return likeness(old, new) >= _ALIKE


def likeness(old: list[bytes], new: list[bytes]) -> float:
    """Return the share of their words that two texts have in common."""
    before, after = (re.findall(rb"\w+", b" ".join(lines)) for lines in (old, new))
    return SequenceMatcher(None, before, after).quick_ratio()


def _when_cited(files: Files, cited: Citation, path: str) -> Source | None:
    """Return another file as it was when the cited version was committed."""
    old = files.as_cited(cited)
    if old is None or path == cited.path:
        return old.source if old else None
    for version in files.repository.versions(cited.path):
        if version.blob.startswith(old.source.blob):
            return files.source(path, f"{version.cause.commit}:{path}")
    return None

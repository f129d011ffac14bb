"""What commits changed, and whether that still stands in the working tree."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..citations.code import Code
from ..git import command
from ..importers.entry import WHOLE_FILE, Span

#: A commit that touches more files than this is about too much for one memory.
_MOST_FILES = 8
_MOST_CITED_LINES = 30
_MOST_NAMESAKES = 20
_FEWEST_CITED_BYTES = 25
_NOT_CODE = re.compile(
    r"(?i)(^|/)(tests?|testing|testdata|fixtures|__tests__|spec|snapshots|docs?|changelog|vendor)/"
    r"|(^|/)(test_[^/]*|tests?\.\w+|changes|changelog|news|authors|release-notes|go\.(sum|mod))$"
    r"|[._-](test|spec|lock)\.\w+$|\.(md|rst|adoc|lock|snap|svg|po)$"
)
_DIFF = ("diff-tree", "--stdin", "--root", "-r", "--no-renames")


class Hunk(NamedTuple):
    """Lines that one commit put in place of others, without trailing space."""

    path: str
    added: list[bytes]
    removed: list[bytes]


class Survivor(NamedTuple):
    """The lines of a commit that are still in the working tree."""

    path: str
    span: Span
    #: The share of the lines that it added which are still there.
    share: float


def hunks(top: str, commits: Sequence[str]) -> dict[str, list[Hunk]]:
    """Return the changes to code of each commit that is small enough, with two runs of git."""
    files: dict[str, list[str]] = {}
    listing = command.run(top, *_DIFF, "--raw", "-z", given=_lines(commits))
    fields = iter(listing.decode("utf-8", "replace").split("\0"))
    touched: list[str] = []
    for field in fields:
        if field.startswith(":"):
            touched.append(next(fields))
        elif field:
            touched = files[field] = []
    code = {c: [path for path in paths if not _NOT_CODE.search(path)] for c, paths in files.items()}
    small = [c for c, paths in code.items() if paths and len(files[c]) <= _MOST_FILES]
    found: dict[str, list[Hunk]] = {commit: [] for commit in small}
    options = ("-c", "core.quotePath=false", *_DIFF, "-p", "-U0")
    commit, path, hunk = "", "", None
    for line in command.run(top, *options, given=_lines(small)).split(b"\n"):
        if hunk and line[:1] == b"+":
            hunk.added.append(line[1:].rstrip())
        elif hunk and line[:1] == b"-":
            hunk.removed.append(line[1:].rstrip())
        elif line.startswith(b"@@"):
            hunk = Hunk(path, [], [])
            if path in code[commit]:
                found[commit].append(hunk)
        elif line.startswith(b"diff "):
            path, hunk = "", None
        elif line.startswith(b"+++ b/"):
            path = line[6:].rstrip(b"\t").decode("utf-8", "replace")
        elif re.fullmatch(rb"[0-9a-f]{40,64}", line):
            commit, hunk = line.decode(), None
    return found


class Tree:
    """The working tree's lines. Each file is read once."""

    def __init__(self, top: str) -> None:
        self._top = top
        self._code = Code(top)
        self._places: dict[str, dict[bytes, list[int]]] = {}

    def lines(self, path: str) -> list[bytes]:
        """Return a file's lines, or none if it is gone."""
        source = self._code.source(path)
        return source.lines if source else []

    def followed(self, hunk: Hunk) -> Hunk:
        """Return a hunk with the path that its file has now, if it is in another folder."""
        if self.lines(hunk.path):
            return hunk
        # Asking git for each rename would cost a walk through the history.
        namesakes = self._by_name.get(posixpath.basename(hunk.path), [])[:_MOST_NAMESAKES]
        lines = set(_distinctive(hunk.added))
        holding = [path for path in namesakes if lines & self._index(path).keys()]
        return hunk._replace(path=holding[0]) if len(holding) == 1 else hunk

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in command.attempt(self._top, "ls-files", "-z").split("\0")[:-1]:
            if not _NOT_CODE.search(path):
                found.setdefault(posixpath.basename(path), []).append(path)
        return found

    def surviving(self, changes: Sequence[Hunk]) -> Survivor | None:
        """Return the longest run of added lines that is still there."""
        best, best_size, kept, added = None, 0, 0, 0
        for hunk in changes:
            distinctive = _distinctive(hunk.added)
            added += len(distinctive)
            kept += sum(line in self._index(hunk.path) for line in distinctive)
            start, length = self._longest_run(hunk)
            size = sum(len(line.strip()) for line in self.lines(hunk.path)[start : start + length])
            if size > max(best_size, _FEWEST_CITED_BYTES):
                best, best_size = (hunk.path, (start + 1, start + length)), size
        return Survivor(*best, share=kept / added) if best and added else None

    def still_undone(self, changes: Sequence[Hunk]) -> Survivor | None:
        """Return where a revert's work is, unless most of what it took out has come back."""
        back = [
            line in self._index(hunk.path)
            for hunk in changes
            for line in _distinctive(hunk.removed)
            if line.strip() not in map(bytes.strip, hunk.added[:200])
        ]
        if sum(back) * 2 > len(back):
            return None
        if any(_distinctive(hunk.added) for hunk in changes):
            return self.surviving(changes)
        there = [hunk for hunk in changes if self.lines(hunk.path)]
        largest = max(there, key=lambda hunk: len(hunk.removed), default=None)
        return Survivor(largest.path, WHOLE_FILE, 1) if largest else None

    def _index(self, path: str) -> dict[bytes, list[int]]:
        if path not in self._places:
            places = self._places[path] = {}
            for at, line in enumerate(self.lines(path)):
                places.setdefault(line, []).append(at)
        return self._places[path]

    def _longest_run(self, hunk: Hunk) -> tuple[int, int]:
        """Return the start and length of a run that begins with a line which the file has once."""
        lines, best, offset = self.lines(hunk.path), (0, 0), 0
        while offset < len(hunk.added) and best[1] < _MOST_CITED_LINES:
            places, length = self._index(hunk.path).get(hunk.added[offset], []), 1
            if len(places) == 1:
                now = lines[places[0] : places[0] + _MOST_CITED_LINES]
                then = hunk.added[offset : offset + _MOST_CITED_LINES]
                while length < min(len(now), len(then)) and now[length] == then[length]:
                    length += 1
                if length > best[1]:
                    best = (places[0], length)
            offset += length
        return best


def _distinctive(lines: list[bytes]) -> list[bytes]:
    """Return the lines that are too long to be in a file by chance."""
    return [line for line in lines if len(line.strip()) >= 12]


def _lines(commits: Sequence[str]) -> bytes:
    return "".join(f"{commit}\n" for commit in commits).encode()

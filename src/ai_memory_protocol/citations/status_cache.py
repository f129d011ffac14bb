"""The status of each citation, quote and named path, worked out once per version of its files.

While nothing has changed, a status costs one ``stat``: no file is read, and neither git nor a
parser is started.
"""

import os
import time
import zlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, cast

from ..model.citation import Citation, pack_item, unpack_item
from ..store import scan
from .cache import Cache, Entry
from .project import Project
from .status import CitationStatus, NamedPath, State

if TYPE_CHECKING:
    from .code import Code

_MISSING = ("gone", "not_checked_out")
_DISPLACED_KEY = "all displaced citations"
#: In the stamp of missing code, this ends the part that is about its own files.
_END_OF_FILES = "#"


class StatusCache:
    """The statuses in one project. Make one of these for each command.

    Code that is gone could come back in any file. With ``thorough``, git is asked about that each
    time; otherwise only after its folder, git's index or HEAD has changed.

    Citations are given as a mapping from the packed citation to the path that it is indexed by.
    """

    def __init__(self, root: str, top: str, *, thorough: bool) -> None:
        self.project = Project(top)
        self.cache = Cache(root, top)
        self._root, self._thorough = root, thorough
        self._began = time.time_ns()
        self._entries: dict[str, Entry] = {}

    @cached_property
    def code(self) -> "Code":
        """The code itself, for what the cache cannot answer."""
        from .code import Code

        return Code(self.project)

    def of_citations(self, items: Mapping[str, str]) -> dict[str, CitationStatus]:
        """Return the status of each citation."""
        self._refresh(items)
        return {item: _status(unpack_item(item), self._entries[item]) for item in items}

    def displaced(self, items: Mapping[str, str]) -> dict[str, CitationStatus]:
        """Like :meth:`of_citations`, but leave out those that are intact in their own file.

        For all of a workspace's citations at once: while no cited file changes, one entry answers.
        """
        stamp = scan.summary({item: self.project.stamp(items[item]) for item in sorted(items)})
        entry = self.cache.get([_DISPLACED_KEY]).get(_DISPLACED_KEY)
        if entry and entry.stamp == stamp:
            displaced = entry.value.split(",") if entry.value else []
        else:
            self._refresh(items)
            displaced = [item for item in items if not self._is_in_place(item, items[item])]
            if self.are_settled(*set(items.values())):
                self.cache.put({_DISPLACED_KEY: Entry(stamp=stamp, value=",".join(displaced))})
        return self.of_citations({item: items[item] for item in displaced})

    def of_named_paths(self, named_paths: Iterable[NamedPath]) -> dict[NamedPath, CitationStatus]:
        """Return what became of the named paths that are not on the disk."""
        missing = {
            _key_of(named): named
            for named in named_paths
            if not self.project.exists(named.recorded or named.name)
        }
        paths = {key: f"{named.recorded or named.name}/" for key, named in missing.items()}
        if outdated := self._load(paths):
            from .named import Names

            names = Names(self.code, self._root, min(missing[key].created for key in outdated))
            self._store({key: names.find(missing[key]) for key in outdated}, paths)
        return {
            named: _status(Citation(named.name, is_named=True), self._entries[key])
            for key, named in missing.items()
        }

    def are_settled(self, *paths: str) -> bool:
        """Whether any further change to these files is sure to show in their stamps."""
        stamps = filter(None, map(self.project.stamp, paths))
        return all(scan.is_settled(stamp, self._began) for stamp in stamps)

    def _is_in_place(self, item: str, path: str) -> bool:
        entry = self._entries[item]
        return entry.state == "intact" and entry.path == path

    def _refresh(self, items: Mapping[str, str]) -> None:
        if outdated := self._load(items):
            self._store(self._recheck(outdated, items), items)

    def _load(self, paths: Mapping[str, str]) -> dict[str, Entry | None]:
        """Load the entries that are still valid. Return the other keys, with any outdated entry."""
        wanted = [key for key in paths if key not in self._entries]
        stored = self.cache.get(wanted)
        outdated: dict[str, Entry | None] = {}
        for key in wanted:
            entry = stored.get(key)
            if entry and self._is_valid(paths[key], entry):
                self._entries[key] = entry
            else:
                outdated[key] = entry
        return outdated

    def _is_valid(self, path: str, entry: Entry) -> bool:
        if entry.path == path and entry.stamp == self.project.stamp(path):
            return True  # The usual case: the code is in its file, and the file is as it was.
        if entry.state in _MISSING and self._thorough:
            return False
        if not entry.path and not self._thorough:
            return True  # A named path that never existed cannot be deleted.
        return entry.stamp == self._stamp(path, entry.path, entry.state)

    def _stamp(self, path: str, now: str, state: str) -> str:
        """Return the stamp of all that a status depends on. A folder's path ends in a slash."""
        project = self.project
        if state in _MISSING:
            folder = os.path.dirname(path.rstrip("/"))
            surroundings = f"{project.stamp(folder)}|{project.git_stamp}"
            return f"{self._files_stamp(path, now)}{_END_OF_FILES}{surroundings}"
        if not now:
            return project.git_stamp
        if path.endswith("/"):
            return "there" if project.exists(now) else ""
        return self._files_stamp(path, now)

    def _files_stamp(self, path: str, now: str) -> str:
        stamp = self.project.stamp(path)
        return stamp if now == path else f"{stamp}|{self.project.stamp(now)}"

    def _recheck(
        self, outdated: Mapping[str, Entry | None], paths: Mapping[str, str]
    ) -> dict[str, CitationStatus]:
        """Check citations first, and then quotes, which start from their citation's status."""
        cited = {item: unpack_item(item) for item in outdated}
        plain = {item: entry for item, entry in outdated.items() if not cited[item].quote}
        found = self._recheck_citations(plain, paths)
        if quoted := [item for item in outdated if cited[item].quote]:
            from . import quotes

            homes = {item: pack_item(cited[item].without_quote) for item in quoted}
            missing = {homes[item]: paths[item] for item in quoted if homes[item] not in found}
            known = found | self.of_citations(missing)
            checked = quotes.find_all(self.code, {cited[i]: known[homes[i]] for i in quoted})
            found |= {item: checked[cited[item]] for item in quoted}
        return found

    def _recheck_citations(
        self, outdated: Mapping[str, Entry | None], paths: Mapping[str, str]
    ) -> dict[str, CitationStatus]:
        """Recheck citations, skipping files that are unchanged since the last search."""
        cited = {item: unpack_item(item) for item in outdated}
        found = self._with_same_text(cited.values())
        if len(found) == len(cited):
            return {item: found[each] for item, each in cited.items()}
        gone_by_commit: dict[str, dict[str, Entry]] = {}
        moved_to: dict[Citation, str] = {}
        for item, entry in outdated.items():
            if entry is None or cited[item].is_pattern or cited[item] in found:
                continue
            if entry.searched_at:
                gone_by_commit.setdefault(entry.searched_at, {})[item] = entry
            elif entry.path != cited[item].path:
                moved_to[cited[item]] = entry.path
        for commit, entries in gone_by_commit.items():
            untouched = {
                cited[item]: _status(cited[item], entry)
                for item, entry in entries.items()
                if entry.stamp.startswith(
                    self._files_stamp(paths[item], entry.path) + _END_OF_FILES
                )
            }
            found |= self.code.find_again([cited[item] for item in entries], commit, untouched)
        for each, status in self.code.find_all(moved_to, among=list(moved_to.values())).items():
            if status.now.path == moved_to[each]:
                found[each] = status
        found |= self.code.find_all(each for each in cited.values() if each not in found)
        return {item: found[each] for item, each in cited.items()}

    def _with_same_text(self, citations: Iterable[Citation]) -> dict[Citation, CitationStatus]:
        """Return the statuses of cited lines whose file still has their exact text.

        Most edits leave that text alone, and a hook then need not import :attr:`code`. Symbols,
        and text that stood twice in its file, are left out: only a parser can place them.
        """
        from .content.source import DUPLICATE, Source

        found, source = {}, Source(b"")
        for cited in sorted(citations):
            if not cited.digest or cited.follows_symbol or cited.context.endswith(DUPLICATE):
                continue
            if source.path != cited.path:
                source = Source(self.project.read(cited.path) or b"", cited.path)
            if source.data and (now := source.locate(cited)):
                found[cited] = CitationStatus(cited, "intact", now)
        return found

    def _store(self, statuses: Mapping[str, CitationStatus], paths: Mapping[str, str]) -> None:
        lasting = {}
        for key, status in statuses.items():
            path, now = paths[key], status.now.path
            self._entries[key] = Entry(
                path=now,
                stamp=self._stamp(path, now, status.state),
                value=pack_item(status.now),
                state=status.state,
                searched_at=self.code.repository.head if status.state == "gone" else "",
            )
            if path.endswith("/") or self.are_settled(path, now):
                lasting[key] = self._entries[key]
        self.cache.put(lasting)


def _status(cited: Citation, entry: Entry) -> CitationStatus:
    return CitationStatus(cited, cast(State, entry.state), unpack_item(entry.value))


def _key_of(named: NamedPath) -> str:
    """Return a digest: a personal memory's ID and text must not be stored in the project."""
    data = " ".join(named).encode("utf-8", "replace")
    return f"named {zlib.crc32(data)} {zlib.adler32(data)}"

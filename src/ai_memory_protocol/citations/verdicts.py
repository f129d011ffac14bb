"""Verdicts on citations and named paths, each worked out once for each state of its files.

While nothing has changed, a verdict costs one ``stat``: no file is read, and neither git nor a
parser is started.
"""

import os
import time
import zlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..model.citation import Citation, pack_item, unpack_item
from ..store import scan
from .cache import Cache, Entry
from .project import Project
from .sighting import Mention, Sighting, State

if TYPE_CHECKING:
    from .code import Code

_MISSING = ("gone", "not_checked_out")
_UNUSUAL = "all unusual citations"


class Verdict(NamedTuple):
    """A sighting in the form in which it is kept. Most are never unpacked."""

    state: State
    #: The packed citation of the code's present place.
    now: str
    #: For what is gone, the commit that was checked out when the project was last searched.
    searched: str = ""
    extent: str = ""

    @property
    def is_flagged(self) -> bool:
        """Whether the memory may no longer hold."""
        return self.state in ("changed", "gone")

    def sighting(self, cited: Citation) -> Sighting:
        """Return the verdict in full."""
        return Sighting(cited, self.state, unpack_item(self.now), self.extent)


class Verdicts:
    """Make one of these for each command.

    Code that is gone could come back in any file. ``thorough`` asks git about that each time;
    otherwise it is asked once its folder, git's index or HEAD has changed.
    """

    def __init__(self, root: str, top: str, *, thorough: bool) -> None:
        self.project = Project(top)
        self.cache = Cache(root, top)
        self._root, self._thorough = root, thorough
        self._began = time.time_ns()
        self._known: dict[str, Verdict] = {}

    @cached_property
    def code(self) -> "Code":
        """The slow way, for what the cache cannot answer."""
        from .code import Code

        return Code(self.project)

    def on_citations(self, items: Mapping[str, str]) -> Mapping[str, Verdict]:
        """Return the verdict on each packed citation, given with the path that it is indexed by."""
        entries = self.cache.get([item for item in items if item not in self._known])
        earlier: dict[str, Entry | None] = {}
        for item, path in items.items():
            if item not in self._known:
                entry = entries.get(item)
                if entry and self._holds(path, entry):
                    self._known[item] = _verdict(entry)
                else:
                    earlier[item] = entry
        if earlier:
            self._keep(self._judge(earlier, items), items)
        return self._known

    def unusual(self, items: Mapping[str, str]) -> dict[str, Verdict]:
        """Like :meth:`on_citations`, but without those that are intact in their own file.

        For all of a workspace's citations at once: while no cited file changes, one entry answers.
        """
        stamp = scan.summary({item: self.project.stamp(items[item]) for item in sorted(items)})
        entry = self.cache.get([_UNUSUAL]).get(_UNUSUAL)
        if entry and entry.stamp == stamp:
            unusual = entry.value.split(",") if entry.value else []
            verdicts = self.on_citations({item: items[item] for item in unusual})
        else:
            verdicts = self.on_citations(items)
            unusual = [item for item in items if not _is_in_place(items[item], verdicts[item])]
            if self.are_settled(*set(items.values())):
                self.cache.put({_UNUSUAL: Entry("", stamp, ",".join(unusual))})
        return {item: verdicts[item] for item in unusual}

    def on_mentions(self, mentions: Iterable[Mention]) -> dict[Mention, Sighting]:
        """Return what became of the named paths that are missing."""
        keys = {
            _key_of(mention): mention
            for mention in mentions
            if not self.project.exists(mention.recorded or mention.name)
        }
        paths = {key: f"{mention.recorded or mention.name}/" for key, mention in keys.items()}
        for key, entry in self.cache.get([key for key in keys if key not in self._known]).items():
            if self._holds(paths[key], entry):
                self._known[key] = _verdict(entry)
        if open_keys := [key for key in keys if key not in self._known]:
            from .named import Names

            names = Names(self.code, self._root, min(keys[key].created for key in open_keys))
            self._keep({key: names.find(keys[key]) for key in open_keys}, paths)
        return {
            mention: self._known[key].sighting(Citation(mention.name, is_named=True))
            for key, mention in keys.items()
        }

    def are_settled(self, *paths: str) -> bool:
        """Whether any further change to these files is sure to show in their stamps."""
        stamps = filter(None, map(self.project.stamp, paths))
        return all(scan.is_settled(stamp, self._began) for stamp in stamps)

    def _holds(self, path: str, entry: Entry) -> bool:
        if entry.path == path and entry.stamp == self.project.stamp(path):
            return True  # The usual case: the code is in its file, and the file is as it was.
        state = entry.value.partition(" ")[0]
        if state in _MISSING and self._thorough:
            return False
        if not entry.path and not self._thorough:
            return True  # A named path that never was there cannot be deleted.
        return entry.stamp == self._stamp(path, entry.path, state)

    def _stamp(self, path: str, now: str, state: str) -> str:
        """Return the stamp of what a verdict rests on. A path to a folder ends in a slash."""
        project = self.project
        if state in _MISSING:
            folder = os.path.dirname(path.rstrip("/"))
            return f"{self._files_stamp(path, now)}#{project.stamp(folder)}|{project.git_stamp}"
        if not now:
            return project.git_stamp
        if path.endswith("/"):
            return "there" if project.exists(now) else ""
        return self._files_stamp(path, now)

    def _files_stamp(self, path: str, now: str) -> str:
        stamp = self.project.stamp(path)
        return stamp if now == path else f"{stamp}|{self.project.stamp(now)}"

    def _judge(
        self, earlier: Mapping[str, Entry | None], paths: Mapping[str, str]
    ) -> dict[str, Sighting]:
        """Judge citations anew, searching no more files than their earlier verdicts leave open."""
        cited = {item: unpack_item(item) for item in earlier}
        found: dict[Citation, Sighting] = {}
        gone_since: dict[str, dict[str, Entry]] = {}
        moved = {}
        for item, entry in earlier.items():
            if entry is None or cited[item].is_pattern:
                continue
            if searched := _verdict(entry).searched:
                gone_since.setdefault(searched, {})[item] = entry
            elif entry.path != cited[item].path:
                moved[cited[item]] = entry.path
        for commit, entries in gone_since.items():
            untouched = {
                cited[item]: _verdict(entry).sighting(cited[item])
                for item, entry in entries.items()
                if entry.stamp.partition("#")[0] == self._files_stamp(paths[item], entry.path)
            }
            found |= self.code.find_again([cited[item] for item in entries], commit, untouched)
        for each, seen in self.code.find_all(moved, among=list(moved.values())).items():
            if seen.now.path == moved[each]:
                found[each] = seen
        found |= self.code.find_all(each for each in cited.values() if each not in found)
        return {item: found[each] for item, each in cited.items()}

    def _keep(self, sightings: Mapping[str, Sighting], paths: Mapping[str, str]) -> None:
        entries = {}
        for key, seen in sightings.items():
            searched = self.code.repository.head if seen.state == "gone" else ""
            verdict = Verdict(seen.state, pack_item(seen.now), searched, seen.extent)
            self._known[key] = verdict
            path, now = paths[key], seen.now.path
            if path.endswith("/") or self.are_settled(path, now):
                entries[key] = Entry(now, self._stamp(path, now, seen.state), " ".join(verdict))
        self.cache.put(entries)


def _is_in_place(path: str, verdict: Verdict) -> bool:
    return verdict.state == "intact" and unpack_item(verdict.now).path == path


def _key_of(mention: Mention) -> str:
    """Return a digest: a personal memory's ID and text must not be stored in the project."""
    data = " ".join(mention).encode("utf-8", "replace")
    return f"named {zlib.crc32(data)} {zlib.adler32(data)}"


def _verdict(entry: Entry) -> Verdict:
    return Verdict._make(entry.value.split(" "))

"""Following memories through git's history, whatever their IDs and files were."""

import os
import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from ..model import ids
from ..model.errors import StorageError
from ..model.memory import Memory
from ..model.schema import Schema
from ..store import reader, scan
from ..store.location import contains
from ..textfile import decode, read_bytes
from . import command, renames, revisions
from .renames import version_of
from .revisions import Commit, FileChange

#: A file's name and blob.
_File = tuple[str, str]
#: Stands in for the blob of a file in the working tree.
_WORKING = "working tree"
_BLOBS_PER_CALL = 500


class Step(NamedTuple):
    """What one commit did to one memory. What is not yet committed has a commit with no ID."""

    commit: Commit
    before: Memory | None
    after: Memory | None


class Lineage:
    """The steps of memories, oldest first, and which of their versions belong together."""

    def __init__(
        self,
        root: str,
        schema: Schema,
        *,
        only: Collection[str] = (),
        tips: Sequence[str] = ("HEAD",),
    ) -> None:
        """Follow all memories, or ``only`` those that ever had one of these IDs."""
        self._root, self.schema = root, schema
        self._parsed: dict[_File, list[Memory]] = {}
        self._keys: dict[_File, set[str]] = {}
        self._working = _working_files(root, schema)
        self._commits = [
            commit._replace(files=[each for each in commit.files if self._is_source(each.name)])
            for commit in (*revisions.commits(root, tips), self._uncommitted())
        ]
        if only:
            self.steps = self._steps_of_ids(set(map(ids.key, only)))
        else:
            self._load(self._all_files())
            self.steps = [step for each in self._commits for step in self._steps(each, each.files)]
        self._parents: dict[Hashable, Hashable] = {}
        for _, before, after in self.steps:
            if before and after:
                self._parents[self.family(after)] = self.family(before)

    def family(self, memory: Memory) -> Hashable:
        """Return a value that is equal for all versions of one memory, and for no other's."""
        version = version_of(memory)
        while (parent := self._parents.get(version, version)) != version:
            # Skipping a generation keeps the next search short.
            self._parents[version] = self._parents.get(parent, parent)
            version = parent
        return version

    def current(self) -> list[Memory]:
        """Return the followed memories as the working tree has them, and their neighbours."""
        return [each for name in self._working for each in self._parsed.get((name, _WORKING), ())]

    def _is_source(self, name: str) -> bool:
        return scan.is_source(name, self.schema.excluded)

    def _uncommitted(self) -> Commit:
        committed = revisions.blobs_at(self._root, "HEAD")
        changes = [
            FileChange(name, committed.get(name, ""), _WORKING if name in self._working else "")
            for name in committed | self._working
        ]
        return Commit(id="", author="", date="", subject="", parents=[], files=changes)

    def _all_files(self) -> set[_File]:
        return _files(change for commit in self._commits for change in commit.files)

    def _steps_of_ids(self, keys: set[str]) -> list[Step]:
        """Parse only the files that matter, and search again for each ID that a rename brings."""
        searched: set[str] = set()
        steps: list[Step] = []
        while keys - searched:
            self._load(self._all_files(), mentioning=keys - searched)
            searched |= keys
            relevant = [(commit, self._changes_about(commit, keys)) for commit in self._commits]
            self._load(_files(change for _, changes in relevant for change in changes))
            steps = [
                step
                for commit, changes in relevant
                for step in self._steps(commit, changes)
                if _keys_of(step) & keys
            ]
            keys = keys.union(*map(_keys_of, steps))
        return steps

    def _changes_about(self, commit: Commit, keys: set[str]) -> list[FileChange]:
        """Return the changed files that have these IDs, or may have them under another name."""
        found, before, after = set(), set[str](), set[str]()
        for change in commit.files:
            had = keys & self._keys.get((change.name, change.before), set())
            has = keys & self._keys.get((change.name, change.after), set())
            if had or has:
                found.add(change)
            before |= had
            after |= has
        return [
            change
            for change in commit.files
            if change in found
            or (after - before and change.before)
            or (before - after and change.after)
        ]

    def _steps(self, commit: Commit, changes: Sequence[FileChange]) -> list[Step]:
        before = [m for each in changes for m in self._parsed.get((each.name, each.before), ())]
        after = [m for each in changes for m in self._parsed.get((each.name, each.after), ())]
        return [
            Step(commit, old, new)
            for old, new in renames.match(before, after, self.schema)
            if not (old and new and version_of(old) == version_of(new))
        ]

    def _load(self, files: set[_File], mentioning: Collection[str] = ()) -> None:
        waiting = sorted(files - self._parsed.keys())
        for start in range(0, len(waiting), _BLOBS_PER_CALL):
            batch = waiting[start : start + _BLOBS_PER_CALL]
            blobs = [blob for _, blob in batch if blob != _WORKING]
            contents = dict(zip(blobs, command.blobs(self._root, blobs), strict=True))
            for name, blob in batch:
                data = self._working[name] if blob == _WORKING else contents[blob] or b""
                if not mentioning or _mentions(data, mentioning):
                    memories = reader.read(name, data, self.schema).memories
                    self._parsed[name, blob] = memories
                    self._keys[name, blob] = {ids.key(memory.id) for memory in memories}


def _working_files(root: str, schema: Schema) -> dict[str, bytes]:
    files = {}
    for name in sorted(scan.scan(root)):
        if scan.is_source(name, schema.excluded) and contains(root, os.path.join(root, name)):
            try:
                files[name] = read_bytes(root, name) or b""
            except StorageError:
                continue  # Every read reports this file.
    return files


def _files(changes: Iterable[FileChange]) -> set[_File]:
    return {(each.name, blob) for each in changes for blob in (each.before, each.after) if blob}


def _mentions(data: bytes, keys: Collection[str]) -> bool:
    text = ids.key(decode(data).text)
    return any(re.search(rf"{re.escape(key)}(?![\w-])", text) for key in keys)


def _keys_of(step: Step) -> set[str]:
    return {ids.key(memory.id) for memory in (step.before, step.after) if memory}

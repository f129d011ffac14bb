"""What git knows of the project's files. Where git has no answer, the answer is empty."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..git import checkout, command
from ..model.citation import path_key
from .project import for_system, from_system

_MOST_VERSIONS = 200
_MOST_RENAMES = 20
_MOST_FILES_WALKED = 50_000
_NOT_WALKED = ("__pycache__", "node_modules", "venv", "_build")
_SUBMODULE_MODE = "160000"
_LOG = ("log", "-z", "--no-renames", "--no-show-signature", "--no-color", "--encoding=UTF-8")
_HEADER = "--format=%x01%H%x02%cs%x02%aN%x02%P%x02%s"


class Cause(NamedTuple):
    """The commit behind a change. For an uncommitted change, only ``subject`` is set."""

    commit: str
    subject: str
    date: str = ""
    author: str = ""


UNCOMMITTED = Cause("", "uncommitted changes")


class Version(NamedTuple):
    """A file as one commit left it. The blob is empty where the commit deleted it."""

    cause: Cause
    parents: list[str]
    blob: str


class Changes(NamedTuple):
    """How one tree differs from an earlier one."""

    #: What is new or has changed, by its later name.
    present: list[str]
    #: The later name of each path that is no longer there; empty if it has none.
    removed: dict[str, str]


class _IndexEntry(NamedTuple):
    #: Whether a sparse checkout leaves it out.
    is_skipped: bool
    is_submodule: bool


class Repository:
    """Caches the output of each git call, so make a new one for each command."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.exists = checkout.find(top) is not None
        self._outputs: dict[tuple[str, ...], str] = {}
        self._changes: dict[tuple[str, ...], Changes] = {}
        self._blobs: dict[str, bytes | None] = {}

    @property
    def head(self) -> str:
        """The commit that is checked out."""
        return self._git("rev-parse", "-q", "--verify", "HEAD").strip()

    @property
    def has_whole_history(self) -> bool:
        """False in a shallow clone, and outside git."""
        return self._git("rev-parse", "--is-shallow-repository").strip() == "false"

    @cached_property
    def files(self) -> list[str]:
        """The paths that are tracked or not ignored, in order. A tracked file may be missing."""
        if not self.exists:
            return sorted(islice(self._walk(), _MOST_FILES_WALKED))
        paths = {*self._tracked, *self._untracked}
        for module in self._submodules:
            paths.remove(module)
            if self._is_initialised(module):
                inner = Repository(os.path.join(self.top, for_system(module)))
                paths.update(f"{module}/{path}" for path in inner.files)
        return sorted(paths)

    @cached_property
    def left_out(self) -> set[str]:
        """The files that a sparse checkout leaves out, and the submodules that are empty."""
        sparse = {path for path, entry in self._tracked.items() if entry.is_skipped}
        empty = {module for module in self._submodules if not self._is_initialised(module)}
        return set(map(path_key, sparse | empty))

    def is_left_out(self, path: str) -> bool:
        """Whether a missing file or folder is only not checked out."""
        key = path_key(path).rstrip("/")
        parts = key.split("/")
        if any("/".join(parts[:end]) in self.left_out for end in range(1, len(parts) + 1)):
            return True
        return key not in self._tracked and any(p.startswith(f"{key}/") for p in self.left_out)

    def changes_since(self, commit: str) -> Changes:
        """Return how the working tree differs from a commit, untracked files included."""
        changes = self._compare(commit, "--")
        return changes._replace(present=changes.present + self._untracked)

    def changes_in(self, commit: str) -> Changes:
        """Return what a commit did."""
        return self._compare(f"{commit}^", commit, "--")

    def renames(self, path: str) -> list[str]:
        """Return the names that a missing file went on to have, the latest first."""
        names: list[str] = []
        while len(names) < _MOST_RENAMES:
            later = self._compare("HEAD", "--").removed.get(path)
            if later is None and (last := self.versions(path)[:1]) and not last[0].blob:
                later = self.changes_in(last[0].cause.commit).removed.get(path)
            if not later or later in names:
                break
            names.insert(0, later)
            path = later
        return names

    def versions(self, path: str, commits: str = "HEAD") -> list[Version]:
        """Return a file's latest versions along the first parents, the newest first."""
        options = ("--raw", "--no-abbrev", "--root", "--first-parent", "-m", f"-{_MOST_VERSIONS}")
        versions = []
        for cause, parents, details in self._log(*options, commits, "--", path):
            if found := re.search(r":\d+ \d+ \w+ (\w+) ", details):
                is_deleted = set(found[1]) == {"0"}
                versions.append(Version(cause, parents, blob="" if is_deleted else found[1]))
        return versions

    def deletions(self, *, since: str = "", within: str = ".") -> Iterator[tuple[str, Cause]]:
        """Yield each path that was deleted or renamed, from a day on, the latest first."""
        for path in self._compare("HEAD", "--").removed:
            yield path, UNCOMMITTED
        period = [f"--since={since} 00:00:00 +1400"] if since else []
        log = self._log("--name-only", "--diff-filter=D", *period, "HEAD", "--", within)
        for cause, _, names in log:
            for path in filter(None, names.removeprefix("\n").split("\0")):
                yield path, cause

    def had_word(self, commit: str, folder: str, word: str) -> bool:
        """Whether a file in a folder held a word at a commit."""
        return bool(self._git("grep", "-l", "-w", "-F", "-e", word, commit, "--", folder))

    def blob(self, name: str) -> bytes | None:
        """Return an object's content, by its ID or as ``COMMIT:PATH``."""
        self.fetch([name])
        return self._blobs.get(name)

    def fetch(self, names: Iterable[str]) -> None:
        """Read several objects with one call, ahead of :meth:`blob`."""
        wanted = [n for n in dict.fromkeys(names) if n and n.isprintable() and n not in self._blobs]
        if wanted and self.exists:
            try:
                contents = command.blobs(self.top, wanted, offline=True)
                self._blobs.update(zip(wanted, contents, strict=True))
            except command.GitError:
                self._blobs.update(dict.fromkeys(wanted))

    @cached_property
    def _tracked(self) -> dict[str, _IndexEntry]:
        tracked = {}
        for line in self._git("ls-files", "-z", "-t", "--stage").split("\0")[:-1]:
            details, _, path = line.partition("\t")
            tag, mode, _ = details.split(" ", 2)
            tracked[path] = _IndexEntry(is_skipped=tag == "S", is_submodule=mode == _SUBMODULE_MODE)
        return tracked

    @cached_property
    def _untracked(self) -> list[str]:
        return self._git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]

    @cached_property
    def _submodules(self) -> list[str]:
        return [path for path, entry in self._tracked.items() if entry.is_submodule]

    def _is_initialised(self, module: str) -> bool:
        folder = os.path.join(self.top, for_system(module))
        found = checkout.find(folder)
        return found is not None and found.top == folder

    def _walk(self) -> Iterator[str]:
        for folder, inner, names in os.walk(self.top):
            inner[:] = [name for name in inner if name[0] != "." and name not in _NOT_WALKED]
            for name in names:
                path = os.path.relpath(os.path.join(folder, name), self.top)
                yield from_system(path).replace(os.sep, "/")

    def _compare(self, *trees: str) -> Changes:
        if trees not in self._changes:
            changes = self._changes[trees] = Changes([], {})
            fields = iter(self._git("diff", "-z", "-M", "--name-status", *trees).split("\0")[:-1])
            for status in fields:
                path = next(fields)
                later = next(fields) if status[0] in "RC" else path
                if status[0] in "RD":
                    changes.removed[path] = later if status[0] == "R" else ""
                if status[0] != "D":
                    changes.present.append(later)
        return self._changes[trees]

    def _log(self, *arguments: str) -> Iterator[tuple[Cause, list[str], str]]:
        for record in self._git("-c", "log.follow=false", *_LOG, _HEADER, *arguments).split("\x01"):
            header, _, details = record.partition("\0")
            if header.count("\x02") >= 4:
                commit, date, author, parents, subject = header.split("\x02", 4)
                yield Cause(commit, subject, date=date, author=author), parents.split(), details

    def _git(self, *arguments: str) -> str:
        if arguments not in self._outputs:
            spelled = map(for_system, arguments)
            answer = command.attempt(self.top, *command.OFFLINE, *spelled) if self.exists else ""
            self._outputs[arguments] = answer
        return self._outputs[arguments]

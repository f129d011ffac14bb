"""Cited code: its state, and as much of its text as may be published."""

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from ...citations.drift import Drift, examine
from ...citations.project import Project
from ...citations.repository import Cause
from ...git import command
from ...model import citation, secrets
from ...model.citation import Citation
from ...model.memory import Memory
from ...transaction.reading import Transaction


class CitedCode(NamedTuple):
    """One citation of a memory, or a path that its text names and that is gone."""

    #: What the commands say about it. Its code and diff are empty unless they may be published.
    drift: Drift
    is_tracked: bool
    #: Why no code is quoted, where a reader would expect some.
    withheld: str = ""

    @property
    def cited(self) -> Citation:
        """The citation as the memory has it."""
        return self.drift.sighting.citation

    @property
    def now(self) -> Citation:
        """The citation as it would be written today, as far as that is known."""
        sighting = self.drift.sighting
        if self.cited.is_pattern:
            return self.cited
        return self.drift.successor or sighting.now

    @property
    def state(self) -> str:
        """What became of the code, in a word or two."""
        if self.cited.is_named and self.drift.successor:
            return "renamed"
        if self.drift.sighting.state != "intact":
            return self.drift.sighting.state.replace("_", " ")
        if self.cited.is_pattern:
            return "applies"
        if self.drift.notice:
            return "changed nearby"
        return "unchanged" if self.now.span == self.cited.span else "moved"

    @property
    def cause(self) -> Cause | None:
        """The commit that changed the code or took it away."""
        return self.drift.cause

    @property
    def folder(self) -> str:
        """The folder whose page lists the memory; empty for the top of the project."""
        if self.cited.is_pattern:
            return citation.fixed_folder(self.cited.path).removeprefix("./").rstrip("/")
        return posixpath.dirname(self.now.path.rstrip("/"))


def cited_code(
    transaction: Transaction, memories: Sequence[Memory], *, quotes: bool
) -> dict[str, list[CitedCode]]:
    """Return the citations of each memory that has any, by ID."""
    found = examine(transaction, [memory for memory in memories if citation.has_references(memory)])
    if not any(found.values()):
        return {}
    files = _Files(transaction.top)
    return {
        memory_id: [_publishable(drift, files, quotes=quotes) for drift in drifts]
        for memory_id, drifts in found.items()
    }


class _Files:
    """Which of the project's files may be quoted."""

    def __init__(self, top: str) -> None:
        self._project = Project(top)
        listed = command.attempt(top, "ls-files", "-z", "--recurse-submodules").split("\0")
        self._tracked = set(map(citation.path_key, listed))
        self._secrets: dict[str, str | None] = {}

    def is_tracked(self, path: str) -> bool:
        """Whether git has this content. Of a symbolic link, it has only the target's name."""
        full = os.path.normpath(self._project.on_disk(path))
        return citation.path_key(path) in self._tracked and os.path.realpath(full) == full

    def secret_in(self, path: str) -> str | None:
        """Check the whole file, since some lines from the middle of a key look like nothing."""
        if path not in self._secrets:
            text = (self._project.read(path) or b"").decode("utf-8", "replace")
            self._secrets[path] = secrets.find(text)
        return self._secrets[path]


def _publishable(drift: Drift, files: _Files, *, quotes: bool) -> CitedCode:
    path = CitedCode(drift, is_tracked=False).now.path
    whole = CitedCode(drift, files.is_tracked(path))
    without_text = whole._replace(drift=drift._replace(code="", diff=""))
    if not quotes or not (drift.code or drift.diff):
        return without_text
    # Code that a commit took away was tracked until then.
    was_tracked = drift.sighting.state == "gone" and drift.cause and drift.cause.commit
    if not (whole.is_tracked or was_tracked):
        return without_text._replace(withheld="git does not track this file")
    if kind := files.secret_in(path) or secrets.find(f"{drift.code}\n{drift.diff}"):
        return without_text._replace(withheld=f"it may hold a secret ({kind})")
    return whole

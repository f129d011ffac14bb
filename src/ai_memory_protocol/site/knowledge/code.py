"""Cited code: its state, and as much of its text as may be published."""

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from ...citations.comparison import UNKNOWN_VERSION
from ...citations.drift import Drift, examine
from ...citations.files import Files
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
    #: Whether git lacks the version that was cited, so that there is no diff.
    lacks_cited_version: bool = False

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
        self._versions = Files(self._project)
        listed = command.attempt(top, "ls-files", "-z", "--recurse-submodules").split("\0")
        self._tracked = set(map(citation.path_key, listed))
        self._secrets: dict[str, str | None] = {}
        self._earlier_secrets: dict[Citation, str | None] = {}

    def is_tracked(self, path: str) -> bool:
        """Whether git has this content. Of a symbolic link, it has only the target's name."""
        full = os.path.normpath(self._project.on_disk(path))
        return citation.path_key(path) in self._tracked and os.path.realpath(full) == full

    def secret_in(self, path: str) -> str | None:
        """Check the whole file, since some lines from the middle of a key look like nothing."""
        if path not in self._secrets:
            self._secrets[path] = _find_secret(self._project.read(path) or b"")
        return self._secrets[path]

    def secret_when_cited(self, cited: Citation) -> str | None:
        """Check the whole of the earlier version, from which a diff takes its removed lines."""
        if cited not in self._earlier_secrets:
            earlier = self._versions.as_cited(cited)
            self._earlier_secrets[cited] = _find_secret(earlier.source.data) if earlier else None
        return self._earlier_secrets[cited]


def _find_secret(data: bytes) -> str | None:
    return secrets.find(data.decode("utf-8", "replace"))


def _publishable(drift: Drift, files: _Files, *, quotes: bool) -> CitedCode:
    path = CitedCode(drift, is_tracked=False).now.path
    lacks_cited_version = drift.diff == UNKNOWN_VERSION
    if lacks_cited_version:
        drift = drift._replace(diff="")
    whole = CitedCode(drift, files.is_tracked(path), lacks_cited_version=lacks_cited_version)
    without_text = whole._replace(drift=drift._replace(code="", diff=""))
    if not quotes or not (drift.code or drift.diff):
        return without_text
    # Code that a commit took away was tracked until then.
    was_tracked = drift.sighting.state == "gone" and drift.cause and drift.cause.commit
    if not (whole.is_tracked or was_tracked):
        return without_text._replace(withheld="git does not track this file")
    if kind := files.secret_in(path) or secrets.find(f"{drift.code}\n{drift.diff}"):
        return without_text._replace(withheld=f"it may hold a secret ({kind})")
    if drift.diff and (kind := files.secret_when_cited(whole.cited)):
        withheld = f"the version that was cited may hold a secret ({kind})"
        return whole._replace(drift=drift._replace(diff=""), withheld=withheld)
    return whole

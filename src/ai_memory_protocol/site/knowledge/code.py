"""Cited code: its state, and as much of its text as may be published."""

import os
import posixpath
from collections import Counter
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
from .commits import later_changes

Identity = tuple[str, str]


def identity(memory: Memory) -> Identity:
    """Return what tells entries apart: a merge can repeat an ID, and ``needimport`` a place."""
    return memory.id, memory.place


class CitedCode(NamedTuple):
    """One citation of a memory, or a path that its text names and that is gone."""

    #: What the commands say about it. Its code and diff are empty unless they may be published.
    drift: Drift
    is_tracked: bool
    #: Why no code is quoted, where a reader would expect some.
    withheld: str = ""
    #: Whether git lacks the version that was cited, so that there is no diff.
    lacks_cited_version: bool = False
    #: Each commit that changed the code or took it away, the oldest first.
    causes: Sequence[Cause] = ()

    @property
    def cited(self) -> Citation:
        """The citation as the memory has it."""
        return self.drift.status.citation

    @property
    def now(self) -> Citation:
        """The citation as it would be written today, as far as that is known."""
        if self.cited.is_pattern:
            return self.cited
        return self.drift.successor or self.drift.status.now

    @property
    def state(self) -> str:
        """What became of the code, in a word or two."""
        if self.cited.is_named and self.drift.successor:
            return "renamed"
        if self.drift.status.state != "intact":
            return self.drift.status.state.replace("_", " ")
        if self.cited.is_pattern:
            return "applies"
        if self.drift.status.quotes_hold:
            return "changed, quotes hold"
        if self.drift.notice:
            return "renamed"
        return "unchanged" if self.now.span == self.cited.span else "moved"

    @property
    def summary(self) -> str:
        """One line on what happened, and in which commits."""
        if len(self.causes) < 2:
            return self.drift.summary
        commits = (f"{cause.commit[:8]} {cause.subject[:100]}".strip() for cause in self.causes)
        return f"{self.drift._replace(cause=None).summary} ({'; '.join(commits)})"

    @property
    def folder(self) -> str:
        """The folder whose page lists the memory; empty for the top of the project."""
        if self.cited.is_pattern:
            return citation.fixed_folder(self.cited.path).removeprefix("./").rstrip("/")
        return posixpath.dirname(self.now.path.rstrip("/"))


def cited_code(
    transaction: Transaction, memories: Sequence[Memory], *, shows_code: bool
) -> dict[Identity, list[CitedCode]]:
    """Return the citations of each memory that has any."""
    citing = [memory for memory in memories if citation.has_references(memory)]
    counts = Counter(memory.id for memory in citing)
    # The answer comes by ID, so entries that share one are asked about apart.
    batches = [[memory for memory in citing if counts[memory.id] == 1]]
    batches += [[memory] for memory in citing if counts[memory.id] > 1]
    found: dict[Identity, list[Drift]] = {}
    for batch in batches:
        by_id = examine(transaction, batch)
        found |= {identity(memory): by_id[memory.id] for memory in batch if by_id[memory.id]}
    if not found:
        return {}
    files = _Files(transaction.top)
    return {
        key: [_publishable(drift, files, shows_code=shows_code) for drift in drifts]
        for key, drifts in found.items()
    }


class _Files:
    """Which of the project's files may be quoted, and which commits changed them."""

    def __init__(self, top: str) -> None:
        self._project = Project(top)
        self._versions = Files(self._project)
        listed = command.attempt(top, "ls-files", "-z", "--recurse-submodules").split("\0")
        self._tracked = set(map(citation.path_key, listed))
        self._secrets: dict[str, str | None] = {}
        self._earlier_secrets: dict[Citation, str | None] = {}
        self._later_changes: dict[tuple[Citation, Cause], list[Cause]] = {}

    def causes(self, drift: Drift) -> list[Cause]:
        """Return the commits behind a drift. The commands name only the first."""
        first, now, cited = drift.cause, drift.successor, drift.status.citation
        if not first:
            return []
        if not (first.commit and now) or cited.is_named or cited.quote:
            return [first]
        if (now, first) not in self._later_changes:
            self._later_changes[now, first] = later_changes(self._project, now, first)
        return [first, *self._later_changes[now, first]]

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


def _publishable(drift: Drift, files: _Files, *, shows_code: bool) -> CitedCode:
    if drift.status.citation.quote and not shows_code:
        without_quote = drift.status.citation._replace(quote="…")
        drift = drift._replace(sighting=drift.status._replace(citation=without_quote))
    path = CitedCode(drift, is_tracked=False).now.path
    lacks_cited_version = drift.diff == UNKNOWN_VERSION
    if lacks_cited_version:
        drift = drift._replace(diff="")
    whole = CitedCode(
        drift,
        is_tracked=files.is_tracked(path),
        lacks_cited_version=lacks_cited_version,
        causes=files.causes(drift),
    )
    without_text = whole._replace(drift=drift._replace(code="", diff=""))
    if not shows_code or not (drift.code or drift.diff):
        return without_text
    # Code that a commit took away was tracked until then.
    was_tracked = drift.status.state == "gone" and drift.cause and drift.cause.commit
    if not (whole.is_tracked or was_tracked):
        return without_text._replace(withheld="git does not track this file")
    if kind := files.secret_in(path) or secrets.find(f"{drift.code}\n{drift.diff}"):
        return without_text._replace(withheld=f"it may hold a secret ({kind})")
    if drift.diff and (kind := files.secret_when_cited(whole.cited)):
        withheld = f"the version that was cited may hold a secret ({kind})"
        return whole._replace(drift=drift._replace(diff=""), withheld=withheld)
    return whole

"""Finding the commit that changed or removed cited code."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from ..model.citation import Citation, fixed_folder, path_key
from . import patterns
from .code import Code
from .repository import UNCOMMITTED, Cause, Version
from .status import CitationStatus

_MOST_MERGES = 5
_VERSIONS_PARSED = 10
_FETCHED_AT_ONCE = 20


def cause_of(code: Code, status: CitationStatus) -> Cause | None:
    """Return the commit after which a flagged citation no longer held, if history tells."""
    cited = status.citation
    if cited.is_named:
        # A file that was renamed and later deleted is gone through the deletion.
        path = status.now.path
        last_name = next(iter(code.repository.renames(path)), "")
        if last_name and not code.project.exists(last_name):
            path = last_name
        return _deletion(code, pattern=path, folder=path)
    if cited.is_pattern:
        return _deletion(code, cited.path, fixed_folder(cited.path))
    if cause := _cause_in_history(code, status):
        return cause
    is_uncommitted = status.now.path in code.repository.changes_since("HEAD").present
    return UNCOMMITTED if is_uncommitted else None


def last_commit_with(code: Code, gone: CitationStatus) -> str:
    """Return the last commit that had a quote; empty if no commit of this clone has it."""
    cause = _cause_in_history(code, gone)
    if cause is None:
        return ""
    return f"{cause.commit}^" if cause.commit else "HEAD"


def held_at(code: Code, status: CitationStatus, commit: str) -> bool:
    """Whether a flagged citation still held at a commit, or had yet to be written."""
    cited = status.citation
    if cited.is_named or cited.is_pattern:
        applies = patterns.matcher(status.now.path).match
        removed = code.repository.changes_since(commit).removed
        return any(applies(path_key(path)) for path in removed)
    changes = code.repository.changes_since(commit)
    paths = [
        p for p in {cited.path, status.now.path} if p in changes.removed or p in changes.present
    ]
    sources = [s for path in paths if (s := code.files.source(path, f"{commit}:{path}"))]
    return bool(paths) and (not sources or any(code.holds_in(s, cited) for s in sources))


def _cause_in_history(code: Code, status: CitationStatus) -> Cause | None:
    cited = status.citation
    renames = [] if code.project.stamp(cited.path) else code.repository.renames(cited.path)
    for path in dict.fromkeys((status.now.path, *renames, cited.path)):
        if cause := _cause_in(code, status, path):
            return cause
    return None


def _deletion(code: Code, pattern: str, folder: str) -> Cause | None:
    applies = patterns.matcher(pattern).match
    deletions = code.repository.deletions(within=folder)
    return next((cause for path, cause in deletions if applies(path_key(path))), None)


def _cause_in(code: Code, status: CitationStatus, path: str) -> Cause | None:
    def holds(version: Version) -> bool:
        source = code.files.source(path, version.blob) if version.blob else None
        return bool(source and code.holds_in(source, status.citation))

    versions = code.repository.versions(path)
    last_held = _last_holding(versions, _latest_exact(code, status.citation, path, versions), holds)
    if last_held is None:
        return None
    if last_held == 0:
        return UNCOMMITTED
    culprit = versions[last_held - 1]
    # A merge only brought the change, so look for it on the branch that was merged.
    for _ in range(_MOST_MERGES):
        if len(culprit.parents) < 2:
            break
        branch = code.repository.versions(path, "..".join(culprit.parents[:2]))
        if not branch or holds(branch[0]):
            break
        culprit = branch[bisect_left(branch, True, key=holds) - 1]
    return culprit.cause


def _latest_exact(
    code: Code, cited: Citation, path: str, versions: Sequence[Version]
) -> int | None:
    """Return the latest version with the exact text, which is quick to tell, or with the quote."""
    for at, version in enumerate(versions):
        if at % _FETCHED_AT_ONCE == 0:
            code.repository.fetch(each.blob for each in versions[at : at + _FETCHED_AT_ONCE])
        source = code.files.source(path, version.blob) if version.blob else None
        if source and (code.holds_in(source, cited) if cited.quote else source.locate(cited)):
            return at
    return None


def _last_holding(
    versions: Sequence[Version], exact: int | None, holds: Callable[[Version], bool]
) -> int | None:
    """Return the index of the latest version in which the citation holds."""
    if exact is not None:
        # The text of a symbol is still there when lines were added at its end, so look further.
        tried = range(exact, len(versions))
    else:
        # The code may have been reformatted between being cited and being committed.
        tried = range(min(_VERSIONS_PARSED, len(versions)))
    held = next((at for at in tried if holds(versions[at])), None)
    return None if held is None else bisect_left(versions, True, hi=held, key=holds)

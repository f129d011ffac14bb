"""The paths that a memory names in its text, which count only if they were there at the time."""

import os
from functools import cached_property
from typing import NamedTuple

from ..model import dates
from ..model.citation import Citation, ends_in, is_surely_a_path, path_key
from .code import Code
from .repository import Cause
from .status import CitationStatus, NamedPath


class _Deletion(NamedTuple):
    path: str
    cause: Cause


class Names:
    """Checks named paths. ``root`` is the workspace, and ``since`` the day of the oldest memory."""

    def __init__(self, code: Code, root: str = "", since: str = "") -> None:
        self._code, self._root, self._since = code, root, since

    def meant(self, name: str) -> list[str]:
        """Return the files or folders that a name can stand for, checked out or not."""
        if self._is_present(name):
            return [name]
        if not is_surely_a_path(name):
            return []
        paths = {_cut_after(path, name) for path in self._files.get(_last_part(name), ())}
        return sorted(path for path in paths if path and self._is_present(path))

    def _is_present(self, path: str) -> bool:
        return self._code.project.exists(path) or self._code.is_left_out(path)

    def find(self, named: NamedPath) -> CitationStatus:
        """Return what became of a named path. One that never was there is intact."""
        name, repository = named.name, self._code.repository
        cited = Citation(name, is_named=True)
        path = named.recorded or self._deleted_since(named)
        # "auth.py" is still right after a move to another folder, but "src/auth.py" is not.
        if path != name and (present := self.meant(name)):
            return CitationStatus(cited, "intact", Citation(present[0]))
        if not path:
            return CitationStatus(cited, "intact", Citation(""))
        if repository.is_left_out(path):
            return CitationStatus(cited, "not_checked_out", Citation(path))
        return CitationStatus(cited, "gone", Citation(path))

    def _deleted_since(self, named: NamedPath) -> str:
        """Ask git, for a memory that has no record of what was there when it was written."""
        for path, cause in self._deletions.get(_last_part(named.name), ()):
            old_path, day = _cut_after(path, named.name), cause.date or dates.today()
            if not old_path or day <= named.verified or day < named.created:
                continue
            before = f"{cause.commit}^" if cause.commit else "HEAD"
            is_older_than_deletion = bool(named.created) and named.created < day
            if is_older_than_deletion or self._was_written(named, before):
                return old_path
        return ""

    def _was_written(self, named: NamedPath, commit: str) -> bool:
        folder = os.path.relpath(self._root, self._code.project.top)
        return self._code.repository.had_word(commit, folder, named.memory_id)

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """The project's files, by each part of their paths."""
        files: dict[str, list[str]] = {}
        for path in self._code.repository.files if self._code.repository.exists else ():
            for part in path_key(path).split("/"):
                files.setdefault(part, []).append(path)
        return files

    @cached_property
    def _deletions(self) -> dict[str, list[_Deletion]]:
        deletions: dict[str, list[_Deletion]] = {}
        for path, cause in self._code.repository.deletions(since=self._since):
            for part in path_key(path).split("/"):
                deletions.setdefault(part, []).append(_Deletion(path, cause))
        return deletions


def _last_part(name: str) -> str:
    return path_key(name).rstrip("/").rpartition("/")[2]


def _cut_after(path: str, name: str) -> str:
    """Return the path, or the folder on it, that ends in the name; else an empty string."""
    while path and not ends_in(path, name):
        path = path.rpartition("/")[0]
    return f"{path}/" if path and name.endswith("/") else path

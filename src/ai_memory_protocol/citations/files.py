"""The project's files as they are now, and as they were when they were cited."""

from typing import NamedTuple

from ..model.citation import Citation
from .content.source import Source
from .project import Project
from .repository import Repository

_VERSIONS_TRIED = 50
# A parsed file takes a hundred times its size, so only so many are kept.
_MOST_KEPT = 64


class CitedVersion(NamedTuple):
    """A file as it was cited, and the citation's place in it."""

    source: Source
    place: Citation

    @property
    def text(self) -> list[bytes]:
        """The cited lines."""
        return self.source.text(self.place.start, self.place.end)


class Files:
    """Reads each version of a file once. Make one of these for each command."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.repository = Repository(project.top)
        self._sources: dict[tuple[str, str], Source | None] = {}

    def source(self, path: str, version: str = "") -> Source | None:
        """Return a file as it is now, or as the git object of the given name has it."""
        key = (path, version)
        if key not in self._sources:
            if len(self._sources) >= _MOST_KEPT:
                del self._sources[next(iter(self._sources))]
            data = self.repository.blob(version) if version else self.project.read(path)
            self._sources[key] = None if data is None else Source(data, path)
        return self._sources[key]

    def current_path(self, path: str) -> str:
        """Return the name that git knows a file by now."""
        if self.project.stamp(path):
            return path
        return next(filter(self.project.stamp, self.repository.renames(path)), path)

    def as_cited(self, cited: Citation) -> CitedVersion | None:
        """Return the version that was cited, or else the latest one with the cited text."""
        if not cited.digest:
            return None
        if cited.blob.isalnum() and (exact := self._holding(cited, cited.blob)):
            return exact
        history = self.repository.versions(cited.path)[:_VERSIONS_TRIED]
        names = [f":0:{cited.path}", *(version.blob for version in history if version.blob)]
        self.repository.fetch(names)
        return next(filter(None, (self._holding(cited, name) for name in names)), None)

    def _holding(self, cited: Citation, version: str) -> CitedVersion | None:
        source = self.source(cited.path, version)
        place = source.locate(cited) if source else None
        return CitedVersion(source, place) if source and place else None

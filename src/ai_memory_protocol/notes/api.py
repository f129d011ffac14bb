"""The public interface to a workspace's notes."""

from collections.abc import Mapping
from typing import Any

from ..model.values import Items
from ..transaction.storage import Storage
from . import reading, search, writing
from .edits import Operation
from .note import Note
from .reading import PAGE_SIZE, Context, Page
from .search import Matches, Search
from .writing import Saved


class Notes:
    """Markdown notes, as in Basic Memory. Get one from :attr:`Workspace.notes`.

    An identifier is a title, permalink, path, ID or ``memory://`` URL. ``project`` is a further
    name that a URL may begin with.
    """

    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def write(
        self,
        title: str,
        content: str,
        directory: str = "",
        *,
        tags: Items = (),
        note_type: str = "note",
        metadata: Mapping[str, Any] | None = None,
        overwrite: bool = False,
        expected_checksum: str = "",
        allow_secrets: bool = False,
    ) -> Saved:
        """Write a note. Overwriting replaces the body, and keeps other front matter keys."""
        return writing.write(
            self._storage,
            title,
            content,
            directory,
            note_tags=tags,
            note_type=note_type,
            metadata=metadata,
            overwrite=overwrite,
            expected_checksum=expected_checksum,
            allow_secrets=allow_secrets,
        )

    def read(self, identifier: str, *, project: str = "") -> Note:
        """Return a note, or a typed memory in the form of one."""
        return self._storage.read(lambda view: reading.read(view, identifier, project))

    def edit(
        self,
        identifier: str,
        operation: Operation,
        *,
        metadata: Mapping[str, Any] | None = None,
        expected_checksum: str = "",
        project: str = "",
        allow_secrets: bool = False,
    ) -> Saved:
        """Change part of a note. Appending or prepending to a missing note creates it."""
        return writing.change(
            self._storage,
            identifier,
            operation,
            metadata=metadata,
            expected_checksum=expected_checksum,
            project=project,
            allow_secrets=allow_secrets,
        )

    def move(
        self, identifier: str, path: str = "", *, folder: str = "", project: str = ""
    ) -> Saved:
        """Give a note another path, or put it into a folder. Its permalink and its ID stay."""
        return writing.move(self._storage, identifier, path, folder=folder, project=project)

    def move_directory(self, directory: str, destination: str) -> list[Note]:
        """Move every note in and below a directory, or none."""
        return writing.move_directory(self._storage, directory, destination)

    def search(self, asked: Search, *, page: int = 1, page_size: int = PAGE_SIZE) -> Matches:
        """Return one page of the notes, observations or relations that match, best first."""
        wanted = Page(page, page_size)
        return self._storage.read(lambda view: search.search(view, asked, wanted))

    def context(
        self,
        url: str,
        *,
        depth: int = 1,
        page: int = 1,
        page_size: int = PAGE_SIZE,
        max_related: int = PAGE_SIZE,
        project: str = "",
    ) -> Context:
        """Return the notes that a URL names, each with the memories within ``depth`` links."""
        wanted = Page(page, page_size)
        return self._storage.read(
            lambda view: reading.context(
                view, url, depth=depth, page=wanted, max_related=max_related, project=project
            )
        )

"""Opening a workspace's storage with the rules that apply to every write."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..transaction.storage import Storage

if TYPE_CHECKING:
    from ..transaction.edit import Edit


def open_storage(root: str, working_directory: str | None = None) -> Storage:
    """Return the storage of the workspace at a real path."""
    return Storage(root, before_commit=_update_note_links, working_directory=working_directory)


def _update_note_links(edit: Edit) -> None:
    from ..notes.links import follow_relations

    follow_relations(edit)

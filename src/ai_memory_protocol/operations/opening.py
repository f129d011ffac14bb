"""Opening a workspace's storage with the rules that apply to every write."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..store.lock import PATIENCE_SECONDS
from ..transaction.storage import Storage

if TYPE_CHECKING:
    from ..transaction.edit import Edit


def open_storage(
    root: str,
    working_directory: str | None = None,
    patience: float = PATIENCE_SECONDS,
    *,
    project_root: str = "",
) -> Storage:
    """Return the storage of the workspace at a real path. See :class:`Storage`."""
    return Storage(
        root,
        before_commit=_update_note_links,
        working_directory=working_directory,
        patience=patience,
        project_root=project_root,
    )


def _update_note_links(edit: Edit) -> None:
    has_new_note = any(memory.type == "note" for memory in edit.written.values())
    if has_new_note or (edit.written and edit.catalog.has_type("note")):
        from ..notes.links import follow_relations

        follow_relations(edit)

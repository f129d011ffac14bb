"""Opening a workspace's storage with the rules that apply to every write."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from ..model import ids
from ..model.errors import InvalidInputError, NotFoundError
from ..model.memory import Memory, layer_links
from ..store import location
from ..store.lock import PATIENCE_SECONDS
from ..transaction.storage import Storage

if TYPE_CHECKING:
    from ..transaction.edit import Edit


def find_workspace(directory: str | None) -> str:
    """Like :func:`location.find`, but say so if the workspace is only not checked out."""
    try:
        return location.find(directory)
    except NotFoundError as error:
        from ..git import tracking

        for place in _places_searched(directory):
            parts = (os.path.join(place, name) for name in (location.CONF, "memory"))
            if any(map(tracking.left_out, parts)):
                raise NotFoundError(
                    f"This sparse checkout leaves out the workspace {place}. "
                    f"Bring it in with: {tracking.widening(place)}"
                ) from error
        raise


def _places_searched(directory: str | None) -> list[str]:
    if named := directory or os.environ.get("MEMORY_DIR"):
        folder = os.path.expanduser(named)
        return [os.path.join(folder, location.FOLDER), folder]
    return [os.path.join(folder, location.FOLDER) for folder in location.with_parents(os.getcwd())]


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
        refuse_leaks=_refuse_links_to_personal,
        working_directory=working_directory,
        patience=patience,
        project_root=project_root,
    )


def personal_links(project: Storage, memories: Iterable[Memory]) -> list[tuple[Memory, str, str]]:
    """Return each of the project's memories that links to a personal one, with type and target."""
    links = [(memory, kind, to) for memory in memories for kind, to in layer_links(memory)]
    if not links:
        return []
    personal_keys: set[str] = set()
    for layer in project.find_layers().layers:
        if layer.is_personal:
            with closing(open_storage(layer.root, project_root=project.root)) as storage:
                personal_keys.update(map(ids.key, storage.read(lambda view: view.catalog.ids())))
    return [(memory, kind, to) for memory, kind, to in links if ids.key(to) in personal_keys]


def link_refusal(personal_id: str) -> InvalidInputError:
    """Return the error for a link from a committed memory to a personal one."""
    return InvalidInputError(
        f"{personal_id} is personal, and a committed memory cannot link to it. "
        f"Link the other way round, with: memory update {personal_id}"
    )


def _refuse_links_to_personal(storage: Storage, edit: Edit) -> None:
    """Keep personal IDs out of tracked files, whichever command or importer is writing."""
    for memory, kind, target in personal_links(storage, edit.written.values()):
        stored = edit.catalog.load(edit.catalog.rows_with_id(memory.id))
        if not any((kind, target) in layer_links(each) for each in stored):
            raise link_refusal(target)


def _update_note_links(edit: Edit) -> None:
    has_new_note = any(memory.type == "note" for memory in edit.written.values())
    if has_new_note or (edit.written and edit.catalog.has_type("note")):
        from ..notes.links import follow_relations

        follow_relations(edit)

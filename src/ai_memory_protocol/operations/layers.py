"""Writing when there are several layers: which one a write goes to, and links between them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from ..model import ids, values
from ..model.errors import InvalidInputError, one_of
from ..model.memory import EVERYWHERE, PERSONAL, Memory, layer_links
from ..model.outcomes import Written
from ..model.results import Problem
from ..model.schema import FORMAT_VERSION
from ..store import location
from ..textfile import read_bytes
from ..transaction import personal as personal_folders
from ..transaction.reading import Transaction
from ..transaction.storage import Storage
from .opening import link_refusal, open_storage

if TYPE_CHECKING:
    from ..transaction.edit import Edit  # Imported late to keep hooks fast.

Links = Mapping[str, values.Items]
#: Only a link that is given as one is checked for leading to a personal memory.
SET_AS_FIELD = "The field layer_links cannot be set directly. Give the link as: --link TYPE=ID"


class Target(NamedTuple):
    """The layer that a write goes to."""

    #: The project's own storage, through which all the layers are read.
    project: Storage
    storage: Storage
    origin: str = ""

    def labelled(self, writes: Sequence[Written]) -> list[Written]:
        """Return the writes, each memory with its origin."""
        return [w._replace(memory=w.memory._replace(origin=self.origin)) for w in writes]

    def split_links(self, links: Links) -> tuple[Links, list[str]]:
        """Return the links within this layer, and those to farther ones as ``TYPE:ID``."""
        named = [target for targets in links.values() for target in values.items(targets)]
        if not named or not self.project.find_layers().layers:
            return links, []
        missing = self.storage.read(
            lambda view: [t for t in named if not view.catalog.rows_named(t)]
        )
        found = self.project.read(lambda view: self._farther(view, missing), layered=True)
        kinds = self.storage.read(lambda view: view.schema.links)
        inner = {k: [t for t in values.items(ts) if t not in found] for k, ts in links.items()}
        outer = [
            f"{one_of('link type', kind, kinds)}:{found[target]}"
            for kind, targets in links.items()
            for target in values.items(targets)
            if target in found
        ]
        return inner, outer

    def _farther(self, view: Transaction, names: Sequence[str]) -> dict[str, str]:
        """Return the ID for each name that another layer has, or refuse a link to that layer."""
        found = {}
        for name, memory in _find(view, names).items():
            if not self.origin and memory.is_personal:
                raise link_refusal(memory.id)
            if self.origin == EVERYWHERE:
                raise InvalidInputError(
                    f"{memory.id} belongs to this project, so a memory for every project cannot "
                    "link to it. Use --personal without --everywhere."
                )
            found[name] = memory.id
        return found

    def shadow_notices(self, memory: Memory) -> tuple[Problem, ...]:
        """Return a notice if a memory that was just added here has the ID of another layer's."""
        found = self.project.find_layers().layers
        if not found:
            return ()
        holders = self.project.read(lambda view: view.catalog.layers_with(memory.id), layered=True)
        if len(holders) < 2:
            return ()
        nearest, *hidden = (found[number].origin or "the project" for number in holders)
        message = (
            f"this ID is used in more than one layer. Recall shows the memory from {nearest}, "
            f"and hides the one from {' and from '.join(hidden)}"
        )
        return (Problem("layer_notice", message, id=memory.id),)


@contextmanager
def chosen(
    project: Storage, *, personal: bool, everywhere: bool, dry_run: bool
) -> Iterator[Target]:
    """Yield the project's workspace or the user's own, which is created on its first use."""
    if not (personal or everywhere):
        yield Target(project, project)
        return
    origin = EVERYWHERE if everywhere else PERSONAL
    if location.contains(project.root, personal_folders.data_folder()):
        raise InvalidInputError(
            "MEMORY_HOME is inside the project's workspace, where memories are shared. "
            "Point it to a folder outside."
        )
    if everywhere:
        folder: str | None = personal_folders.everywhere_folder()
    else:
        folder = personal_folders.project_folder(project.root)
    with ExitStack() as stack:
        if dry_run:
            root = stack.enter_context(_scratch_copy(folder))
        else:
            root = _created(folder or personal_folders.new_project_folder(project.root))
        yield stack.enter_context(_opened(project, root, origin))


def _created(folder: str) -> str:
    """Return the real path of a personal workspace, which is made if it is not there yet."""
    if location.is_workspace(folder):
        return os.path.realpath(folder)
    from ..sphinx import scaffold

    # Another process may be making it just now, and begins with the .gitignore.
    contents = os.listdir(folder) if os.path.isdir(folder) else []
    if contents and read_bytes(folder, ".gitignore") not in (b"*\n", b""):
        raise InvalidInputError(
            f"{folder} holds other files, so personal memories cannot go there. "
            "Point MEMORY_HOME to another folder."
        )
    return scaffold.create(personal_folders.prepare(folder), name="Personal memory")


@contextmanager
def _scratch_copy(folder: str | None) -> Iterator[str]:
    """Yield a stand-in for a personal workspace, which a dry run may create and upgrade."""
    import shutil
    import tempfile

    from ..sphinx import scaffold

    with tempfile.TemporaryDirectory() as scratch:
        if folder and location.is_workspace(folder):
            working_files = shutil.ignore_patterns("_build", ".state")
            shutil.copytree(folder, scratch, ignore=working_files, dirs_exist_ok=True)
        yield scaffold.create(scratch)


@contextmanager
def holding(project: Storage, memory_ids: Sequence[str]) -> Iterator[Target]:
    """Yield the layer that holds these memories, if it is one layer and can be written to."""
    found = project.find_layers().layers
    memories = project.read(lambda view: _writable(view, memory_ids), layered=True) if found else {}
    origins = {memory.origin: memory for memory in memories.values()}
    if len(origins) > 1:
        first, second, *_ = origins.values()
        raise InvalidInputError(
            f"{first.id} and {second.id} are in different layers. Change one at a time."
        )
    layer = next((layer for layer in found if layer.origin and layer.origin in origins), None)
    if layer is None:
        yield Target(project, project)
        return
    with _opened(project, layer.root, layer.origin) as target:
        yield target


def by_layer(project: Storage, memory_ids: Sequence[str]) -> list[list[str]]:
    """Return the IDs in one group for each layer. An unknown one counts as the project's own."""
    if not (memory_ids and project.find_layers().layers):
        return [list(memory_ids)]
    found = project.read(lambda view: _writable(view, memory_ids), layered=True)
    groups: dict[str, list[str]] = {}
    for name in memory_ids:
        groups.setdefault(found[name].origin if name in found else "", []).append(name)
    return list(groups.values())


def personal_targets(project: Storage) -> Iterator[Target]:
    """Yield each of the user's own layers that exists."""
    for layer in project.find_layers().layers:
        if layer.is_personal:
            with _opened(project, layer.root, layer.origin) as target:
                yield target


def forget_removed_text(project: Storage) -> None:
    """Delete the working files that may still hold the text of a removed personal memory."""
    from ..store import late_appends
    from ..transaction import layer_indexes

    project.close()
    layer_indexes.forget_personal_text()
    for target in personal_targets(project):
        target.storage.index.discard()
        late_appends.forget(target.storage.root)


def dir_option(view: Transaction, memory: Memory) -> str:
    """Return the ``--dir`` that a command needs to change a read-only memory; else nothing."""
    if not memory.origin or memory.is_personal:
        return ""
    import shlex

    root = next(layer.root for layer in view.layers if layer.origin == memory.origin)
    return f"--dir {shlex.quote(root.replace(os.sep, '/'))}"


def all_elsewhere(project: Storage, memory_ids: Sequence[str], *, than: str) -> tuple[Memory, ...]:
    """Return these memories if all are in other layers than the memory ``than``; else none."""
    if not (than and memory_ids and project.find_layers().layers):
        return ()
    found = project.read(lambda view: _find(view, [*memory_ids, than]), layered=True)
    if not found.keys() >= {*memory_ids, than}:
        return ()
    memories = tuple(found[name] for name in memory_ids)
    return memories if all(memory.origin != found[than].origin for memory in memories) else ()


def links_field(
    edit: "Edit", old: Memory | None, added: Sequence[str], removed: Links
) -> dict[str, str]:
    """Return the ``layer_links`` field with links added and removed, if there is any change."""
    before = [f"{kind}:{target}" for kind, target in layer_links(old)] if old else []
    gone = {ids.key(f"{kind}:{to}") for kind in removed for to in values.items(removed[kind])}
    after = [link for link in dict.fromkeys((*before, *added)) if ids.key(link) not in gone]
    if after == before:
        return {}
    edit.schema.require_format(2, "A link to another workspace's memory")
    return {"layer_links": ", ".join(after)}


def without_layer_links(old: Memory, links: Links) -> Links:
    """Return the links to remove, less those that lead to other layers."""
    outer = {ids.key(f"{kind}:{target}") for kind, target in layer_links(old)}
    return {
        kind: [to for to in values.items(targets) if ids.key(f"{kind}:{to}") not in outer]
        for kind, targets in links.items()
    }


@contextmanager
def _opened(project: Storage, root: str, origin: str) -> Iterator[Target]:
    """Open a personal workspace for writing. It has no reviewers, so it is upgraded unasked."""
    storage = open_storage(root, project.working_directory, project_root=project.root)
    with closing(storage):
        if storage.read(lambda view: view.schema.version) < FORMAT_VERSION:
            from ..sphinx.upgrade import upgrade

            storage.write(upgrade)
        yield Target(project, storage, origin)


def _writable(view: Transaction, names: Sequence[str]) -> dict[str, Memory]:
    """Like :func:`_find`, but refuse a memory of a layer that is only read."""
    found = _find(view, names)
    for memory in found.values():
        if option := dir_option(view, memory):
            raise InvalidInputError(
                f"{memory.id} belongs to {memory.origin}, which is read-only here. To change it "
                f"there, run the memory command in a shell with: {option}\n"
                f"To overrule it here, add a memory with: --supersedes {memory.id}"
            )
    return found


def _find(view: Transaction, names: Sequence[str]) -> dict[str, Memory]:
    rows = {name: view.catalog.rows_named(name) for name in names}
    return {name: view.catalog.load(found)[0] for name, found in rows.items() if found}

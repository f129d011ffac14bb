"""Writing every memory out as Markdown that Basic Memory and Obsidian read."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from ..model import ids
from ..model.errors import InvalidInputError, StorageError
from ..model.memory import Memory
from ..model.outcomes import Exported
from ..model.results import Progress
from ..model.schema import CLOSED_STATUSES
from ..store.location import contains
from ..textfile import decode, read_bytes, replace_file
from . import front_matter, paths
from .front_matter import FrontMatter
from .note import Note

#: The fields that hold a memory to the code. They need its citations beside them.
RULE_FIELDS = ("quotes", "on_command", "on_code", "enforce")
#: The fields that an export writes to the front matter, and that an import reads from it.
CARRIED_FIELDS = ("when", *RULE_FIELDS, "cites")


class Document(NamedTuple):
    """A memory, and its place in an export."""

    memory: Memory
    path: str
    #: For a typed memory, its links as lines of Markdown.
    relations: Sequence[str]

    def text(self) -> str:
        """Return the file's content."""
        note = Note(self.memory)
        front, body = note.front | FrontMatter.of(_beyond_the_note(note)), note.body
        if self.relations:
            body += "\n\n## Relations\n\n" + "".join(self.relations)
        return front_matter.join(front, body)


def _beyond_the_note(note: Note) -> dict[str, object]:
    """Return what the memory knows and its front matter does not say: its standing, and more."""
    memory = note.memory
    found: dict[str, object] = {}
    if memory.type == "note":
        carried = CARRIED_FIELDS if any(map(memory.field, RULE_FIELDS)) else ("when",)
        found = {name: memory.field(name) for name in carried if memory.field(name)}
        found = {name: value for name, value in found.items() if note.own.word(name) != value}
    if memory.status in CLOSED_STATUSES and "status" not in note.front:
        found["status"] = memory.status
    if note.standing != "current":
        found["standing"] = note.standing
    if successors := memory.backlinks.get("supersedes"):
        found["superseded_by"] = list(successors)
    return found


def documents(memories: Sequence[Memory]) -> list[Document]:
    """Give each memory a path of its own, even where letter case does not tell files apart."""
    permalinks = {ids.key(memory.id): paths.permalink_of(memory) for memory in memories}
    taken: set[str] = set()
    found = []
    for memory in sorted(memories, key=lambda memory: not memory.field("note_path")):
        path = wanted = paths.path_of(memory)
        number = 0
        while ids.key(path) in taken:
            number += 1
            path = f"{paths.stem(wanted)}-{number}.md"
        taken.add(ids.key(path))
        relations = [
            f"- {kind} [[{permalinks.get(ids.key(to), to)}]]\n"
            for kind, targets in memory.links.items()
            for to in targets
        ]
        found.append(Document(memory, path, () if memory.type == "note" else relations))
    return found


def export_folder(
    memories: Sequence[Memory],
    path: str,
    *,
    overwrite: bool,
    progress: Progress,
) -> Exported:
    """Write a file for each memory. All paths are checked before the first file is written."""
    if not path or (os.path.exists(path) and not os.path.isdir(path)):
        raise InvalidInputError("A Markdown export goes into a folder. Name one, new or existing.")
    top = os.path.realpath(path)
    planned = documents(memories)
    pending, unchanged, differing = {}, [], []
    for done, document in enumerate(planned, 1):
        name, text = _checked(top, document), document.text()
        present = read_bytes(top, name)
        if present is not None and decode(present).text == text:
            unchanged.append(name)
        else:
            pending[name] = text
            if present is not None:
                differing.append(name)
        progress(done, len(planned))
    if differing and not overwrite:
        listed = ", ".join(differing[:10]) + (", …" if len(differing) > 10 else "")
        raise StorageError(
            f"{path} holds other text in: {listed}. Nothing was exported. "
            "Choose another folder, or pass --force to replace those files."
        )
    for name, text in pending.items():
        replace_file(os.path.join(top, name), text.encode())
    return Exported(list(pending), unchanged, memories=len(planned))


def _checked(top: str, document: Document) -> str:
    try:
        name = paths.checked_file(document.path)
    except InvalidInputError as error:
        raise InvalidInputError(
            f"{document.memory.place}: {error} Set it with: memory note move {document.memory.id}"
        ) from None
    target = os.path.join(top, name)
    if not contains(top, target):
        raise StorageError(
            f"{name} leads outside {top} over a symlink, so nothing was exported. Remove the link."
        )
    target = os.path.dirname(target)
    while not os.path.exists(target):
        target = os.path.dirname(target)
    if not os.path.isdir(target):
        raise StorageError(f"{target} is a file where {name} needs a folder. Move it away.")
    return name

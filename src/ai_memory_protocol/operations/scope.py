"""A memory's scope, which is either a folder of the project or free text."""

import os
import re
from collections.abc import Iterable, Iterator

from ..citations.project import Project
from ..model.errors import InvalidInputError, shown
from ..model.memory import Memory
from ..model.results import Problem
from ..transaction.reading import Transaction

DEFAULT = "global"


def scope_of(memory: Memory) -> str:
    """Return a memory's scope; empty for the default."""
    scope = memory.field("scope").strip()
    return "" if scope == DEFAULT else scope


def folder_of(transaction: Transaction, memory: Memory) -> str:
    """Return the folder that a memory's scope names; empty if it names none."""
    return transaction.scope_folder(memory)


def to_store(transaction: Transaction, given: str) -> str:
    """Return an existing folder as a path from the project's top, and any other scope as given."""
    path = given.strip()
    if path in ("", DEFAULT):
        return given
    project = Project(transaction.top)
    try:
        folder = project.relative(path, transaction.working_directory)
    except InvalidInputError:
        return given
    if not os.path.isdir(project.on_disk(folder)):
        return given
    if folder == ".":
        return DEFAULT
    return given if path == f"{folder}/" else folder


def missing_folders(transaction: Transaction, memories: Iterable[Memory]) -> Iterator[Problem]:
    """Yield a notice for each current memory whose scope looks like a path but names no folder."""
    for memory in memories:
        scope = scope_of(memory)
        if (
            _looks_like_a_path(scope)
            and memory.standing(transaction.today) == "current"
            and not folder_of(transaction, memory)
        ):
            yield Problem.at(
                memory,
                "scope_notice",
                f"its scope {shown(scope)} is no folder in the project, so it applies everywhere",
                f"memory update {memory.id} --scope FOLDER",
            )


def _looks_like_a_path(scope: str) -> bool:
    """Text with a space or a prefix, such as ``repo:acme/api``, is not taken for a path."""
    if os.path.isabs(scope) or scope in (".", ".."):
        return True
    return bool(re.search(r"[/\\]", scope)) and not re.search(r"[\s:]", scope)

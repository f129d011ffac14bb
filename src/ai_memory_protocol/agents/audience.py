"""Which memories an agent needs to be told, given where it works and what its client loads."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from ..model import ids
from ..model.citation import split_span
from ..model.memory import Memory
from ..model.results import Hit
from ..operations import scope
from ..store import location
from ..transaction.reading import Transaction
from . import lines

if TYPE_CHECKING:
    from .client import Client

_LONGEST_SCOPE = 80
#: An ID this short costs about as much as its handle, and says more.
_LONGEST_ID = 8


class Audience:
    """An agent in a folder, and perhaps in a known client."""

    def __init__(self, transaction: Transaction, client: "Client | None" = None) -> None:
        self._transaction, self._client = transaction, client

    def name(self, memory: Memory) -> str:
        """Return the shortest name by which the agent can get a memory."""
        handle = ids.handle(memory.id)
        if len(memory.id) <= _LONGEST_ID or self._transaction.catalog.rows_with_id(handle):
            return memory.id
        return handle

    def line(self, hit: Hit, *, longest: int = 0) -> str:
        """Return a memory's line in the opening list, cut to ``longest`` bytes if given."""
        memory = hit.memory
        return lines.line(
            self.name(memory),
            hit,
            scope=self.scope_note(memory),
            is_due=memory.is_due(self._transaction.today),
            longest=longest,
        )

    def scope_note(self, memory: Memory) -> str:
        """Return the words that say where a memory applies; none for the default scope."""
        if folder := scope.folder_of(self._transaction, memory):
            return f"in {folder}/"
        text = scope.scope_of(memory)
        return f"scope: {lines.clipped(text, _LONGEST_SCOPE)}" if text else ""

    def is_in_scope(self, memory: Memory) -> bool:
        """Whether the agent works in or under the memory's folder, if it has one."""
        if not (named := scope.folder_of(self._transaction, memory)):
            return True
        folder = os.path.realpath(os.path.join(self._transaction.top_of(memory), named))
        return location.contains(folder, self._folder)

    def has_loaded(self, memory: Memory) -> bool:
        """Whether a memory was imported from a file that the client gives the agent anyway."""
        source = source_file(memory)
        if not self._client or not source or memory.origin:
            return False
        if not source.startswith((*self._client.rules,)) and source not in self._instructions:
            return False
        return os.path.isfile(os.path.join(self._transaction.top, source))

    @cached_property
    def _folder(self) -> str:
        transaction = self._transaction
        folder = transaction.working_directory
        if folder and location.contains(transaction.top, folder):
            return folder
        return os.path.dirname(transaction.root)

    @cached_property
    def _instructions(self) -> list[str]:
        from . import instruction_files

        assert self._client
        top = self._transaction.top
        return instruction_files.loaded(self._client, top, instruction_files.from_disk(top))


def source_file(memory: Memory) -> str:
    """Return the file that an imported rule came from; empty for any other memory."""
    if ":" not in (source := memory.field("source")):
        return ""
    path, line, _ = split_span(source)
    return path if line else ""

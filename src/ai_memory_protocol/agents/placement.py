"""Choosing the files for our instructions, so that each client reads them once."""

from collections.abc import Collection, Sequence

from . import instruction_files, instructions
from .client import Client
from .config.settings import OpenFiles


class Placement:
    """Moves the block of instructions among a project's files."""

    def __init__(self, files: OpenFiles, folder: str) -> None:
        """``folder`` is the workspace's path from the top of the project."""
        self._files, self._folder = files, folder

    def reads_block(self, client: Client) -> bool:
        """Whether a client loads a file that holds the block."""
        return bool(self.homes_of(client))

    def homes_of(self, client: Client) -> list[str]:
        """Return the files that a client loads and that hold the block."""
        return list(filter(self._has_block, self._loaded(client)))

    def put(self, readers: Sequence[Client]) -> list[str]:
        """Give these clients the present block. Return what the user should know."""
        own_rules = {client.name: self._loaded_with(client, homes=[]) for client in readers}
        homes = self._choose(readers)
        self._clear(readers, homes)
        warnings = [warning for name in homes for warning in self._write(name, readers)]
        for client in readers:
            now = self._loaded(client)
            if lost := [name for name in own_rules[client.name] if name not in now]:
                warnings.append(
                    f"{client.label} reads {now[0]} now, and no longer {lost[0]}. "
                    f"Move the rules that it needs into {now[0]}."
                )
        return warnings

    def take_from(self, leaving: Sequence[Client], readers: Sequence[Client]) -> dict[str, Client]:
        """Take the block from some clients. Return each of their files that a reader keeps."""
        real = self._files.real
        theirs = {real(name): name for client in leaving for name in self._loaded(client)}
        homes, kept = self._choose(readers), {}
        self._clear(leaving, homes)
        for name, reader in homes.items():
            if not self._has_block(name):
                self._write(name, readers)
            elif real(name) in theirs:
                kept[theirs[real(name)]] = reader
        return kept

    def _choose(self, readers: Sequence[Client]) -> dict[str, Client]:
        """Return the files for the block, each with the first client that needs it.

        A file that exists is preferred, since a new one can make a client stop reading it.
        """
        homes: dict[str, Client] = {}
        for client in sorted(readers, key=_freedom):
            loaded = self._loaded_with(client, homes)
            if not client.instructions or any(self._is_among(name, homes) for name in loaded):
                continue
            if loaded and not client.reads_all_instructions:
                homes[loaded[0]] = client
            else:
                homes[self._candidates(client)[0]] = client
        return homes

    def _clear(self, clients: Sequence[Client], homes: Collection[str]) -> None:
        """Take the block out of the clients' other files."""
        for client in clients:
            candidates = self._candidates(client)
            for name in (*candidates, *self._loaded(client)):
                # The client's usual file is always opened, so that damage to it is reported.
                may_hold_block = name in candidates[:1] or self._has_block(name)
                if may_hold_block and not self._is_among(name, homes):
                    file = self._files.open(name)
                    file.text = instructions.delete(name, file.text)

    def _write(self, name: str, readers: Sequence[Client]) -> list[str]:
        limited = [
            client
            for client in readers
            if client.instructions_limit and self._is_among(name, self._candidates(client))
        ]
        limit = min((client.instructions_limit for client in limited), default=0)
        file = self._files.open(name)
        file.text = instructions.put(
            name, file.text, file.newline, folder=self._folder, limit=limit
        )
        return [
            f"{client.label} reads only {client.instructions_limit:,} bytes of {name}. Our block "
            "is within them, but the end of the file is not. Shorten it."
            for client in limited
            if len(file.text.encode()) > client.instructions_limit
        ]

    def _candidates(self, client: Client) -> list[str]:
        return instruction_files.candidates(client, self._files.top)

    def _loaded(self, client: Client) -> list[str]:
        return instruction_files.shared(client, self._files.top, self._files.text)

    def _loaded_with(self, client: Client, homes: Collection[str]) -> list[str]:
        """Return what a client would load if the block stood in these files and in no other."""

        def read(name: str) -> str | None:
            text = self._files.text(name)
            if self._is_among(name, homes):
                return text or ""
            if text and instructions.has_block(text):
                rest = instructions.delete(name, text)
                return rest if rest.strip() else None
            return text

        return instruction_files.shared(client, self._files.top, read)

    def _has_block(self, name: str) -> bool:
        return instructions.has_block(self._files.text(name) or "")

    def _is_among(self, name: str, others: Collection[str]) -> bool:
        return self._files.real(name) in map(self._files.real, others)


def _freedom(client: Client) -> tuple[bool, bool, int, str]:
    """Order clients so that those with the least choice of files choose first."""
    return (
        client.reads_all_instructions,
        client.follows_imports,
        len(client.instructions),
        client.name,
    )

"""A project's files for its clients, changed in memory to connect or disconnect some of them."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress

from ..model.errors import InvalidInputError, MemoryProtocolError
from ..sphinx.templates import TEMPLATES
from . import hook_settings, instruction_files, instructions, servers
from .client import Client
from .clients import every
from .settings import ProjectFile, Settings

#: What the first line of a plugin of ours says.
_PLUGIN_MARK = "memory setup rewrites this file"


class Files:
    """The files of one project. Clients share some, so each is read once and changed in turn."""

    def __init__(self, top: str, root: str) -> None:
        self._top, self._root = top, root
        self._opened: dict[str, Settings] = {}
        #: What the user should know about the changes.
        self.warnings: list[str] = []
        #: After :meth:`take_out`, each file that was left for another client, with that client.
        self.shared: dict[str, Client] = {}

    def changed(self) -> list[ProjectFile]:
        """Return the files that now differ from the disk."""
        return [file for file in self._opened.values() if file.after != file.before]

    def settings_of(self, client: Client) -> Settings:
        """Return the file that lists a client's MCP servers."""
        if not client.personal_folder:
            return self._open(client.settings)
        folder = client.personal_folder()
        path = os.path.realpath(os.path.join(folder, client.settings))
        if path not in self._opened:
            self._opened[path] = Settings(os.path.dirname(path), path)
        return self._opened[path]

    def server_of(self, client: Client) -> tuple[Settings, servers.Server] | None:
        """Return the entry that starts our program for a client, and the file that holds it."""
        for described in filter(None, (client, servers.formerly(client))):
            settings = self.settings_of(described)
            if server := servers.find(described, settings, self._root):
                return settings, server
        return None

    def hooked_events(self, client: Client) -> list[str]:
        """Return the events for which a client runs a hook of ours."""
        if not (hooks := client.hooks):
            return []
        file = self._open(hooks.file)
        if hooks.plugin:
            return list(hooks.events) if _PLUGIN_MARK in file.text else []
        return hook_settings.events_in(client, hooks, file) if "memory " in file.text else []

    def connected(self) -> list[Client]:
        """Return the clients that are set up in the project."""
        found = []
        for client in every():
            with suppress(MemoryProtocolError):  # The client cannot use such a file either.
                if not client.personal_folder and self._is_connected(client):
                    found.append(client)
        return found

    def put_in(self, clients: Sequence[Client]) -> None:
        """Connect clients, or bring their setup up to date."""
        others = self._others(clients)
        for client in clients:
            self._put_server(client)
            if hooks := client.hooks:
                file = self._open(hooks.file)
                if hooks.plugin:
                    self._put_plugin(file, hooks.plugin)
                else:
                    hook_settings.put(client, hooks, file)
        readers = [*clients, *filter(self._reads_block, others)]
        before = {client.name: self._loaded(client, []) for client in readers}
        homes = self._move_block(readers, leaving=readers)
        limit = min((c.instructions_limit for c in readers if c.instructions_limit), default=0)
        for name in homes:
            self._put_block(name, limit if any(self._is_limited(c, name) for c in readers) else 0)
        for client in readers:
            now = self._loaded(client, homes)
            if lost := [name for name in before[client.name] if name not in now]:
                self.warnings.append(
                    f"{client.label} reads {now[0]} now, and no longer {lost[0]}. "
                    f"Move the rules that it needs into {now[0]}."
                )

    def take_out(self, clients: Sequence[Client]) -> None:
        """Disconnect clients. What another client needs stays."""
        others = self._others(clients)
        readers = list(filter(self._reads_block, others))
        for client in clients:
            if hooks := client.hooks:
                file = self._open(hooks.file)
                if not hooks.plugin:
                    hook_settings.delete(client, hooks, file)
                elif _PLUGIN_MARK in file.text:
                    file.text = ""
            for described in filter(None, (client, servers.formerly(client))):
                settings = self.settings_of(described)
                users = [other for other in others if self.settings_of(other) is settings]
                if users and servers.find(described, settings):
                    self.shared[settings.name] = users[0]
                else:
                    servers.delete(described, settings, self._root)
        theirs = {self._real(n): n for client in clients for n in self._loaded_now(client)}
        for name, reader in self._move_block(readers, leaving=clients).items():
            if not instructions.has_block(self._open(name).text):
                self._put_block(name, reader.instructions_limit)
            elif self._real(name) in theirs:
                self.shared[theirs[self._real(name)]] = reader

    def _open(self, name: str) -> Settings:
        path = self._real(name)
        if path not in self._opened:
            self._opened[path] = Settings(self._top, name)
        return self._opened[path]

    def _real(self, name: str) -> str:
        return os.path.realpath(os.path.join(self._top, name))

    def _others(self, clients: Sequence[Client]) -> list[Client]:
        return [other for other in self.connected() if other not in clients]

    def _is_connected(self, client: Client) -> bool:
        if self.hooked_events(client):
            return True
        # An entry in a file that several clients read does not say which of them it is for.
        if any(other.settings == client.settings for other in every() if other != client):
            return False
        server = servers.find(client, self.settings_of(client))
        return bool(server and server.is_ours)

    def _put_server(self, client: Client) -> None:
        settings = self.settings_of(client)
        if former := servers.formerly(client):
            old_settings = self.settings_of(former)
            if old := servers.find(former, old_settings):
                entry = old_settings.get(former.servers, old.name)
                # Other clients read the new file, and do not know this one's variables.
                if not old.is_ours or "${" in str(entry).replace(old.variables["MEMORY_DIR"], ""):
                    return
                taken = settings.get(client.servers)
                if not servers.find(client, settings) and old.name not in taken:
                    settings.put((client.servers, old.name), entry)
                servers.delete(former, old_settings, self._root)
        servers.put(client, settings, self._top, self._root)

    def _put_plugin(self, file: ProjectFile, template: str) -> None:
        if file.text.strip() and _PLUGIN_MARK not in file.text:
            raise InvalidInputError(f"{file.name} is not ours. Rename it, then try again.")
        file.text = (TEMPLATES / template).read_text(encoding="utf-8").replace("\n", file.newline)

    # The block of instructions

    def _text(self, name: str) -> str | None:
        """Return a file's text as it now stands in memory; ``None`` if it does not exist."""
        if file := self._opened.get(self._real(name)):
            return None if file.after is None else file.text
        return instruction_files.from_disk(self._top)(name)

    def _loaded_now(self, client: Client) -> list[str]:
        return instruction_files.loaded(client, self._top, self._text)

    def _reads_block(self, client: Client) -> bool:
        return any(instructions.has_block(self._text(n) or "") for n in self._loaded_now(client))

    def _is_limited(self, client: Client, name: str) -> bool:
        names = instruction_files.candidates(client, self._top)
        return bool(client.instructions_limit) and self._real(name) in map(self._real, names)

    def _loaded(self, client: Client, homes: Collection[str]) -> list[str]:
        """Return what a client would load if our block stood in these files and in no other."""

        def read(name: str) -> str | None:
            text = self._text(name)
            if self._real(name) in map(self._real, homes):
                return text or ""
            if text and instructions.has_block(text):
                rest = instructions.delete(name, text)
                return rest if rest.strip() else None
            return text

        return instruction_files.loaded(client, self._top, read)

    def _move_block(
        self, readers: Sequence[Client], leaving: Sequence[Client]
    ) -> dict[str, Client]:
        """Choose the fewest files that give each reader the block, and clear the leavers' others.

        A file that exists is preferred, since a new one can make a client stop reading it.
        """
        homes: dict[str, Client] = {}
        for client in sorted(readers, key=_freedom):
            loaded = self._loaded(client, homes)
            if client.instructions and not {*map(self._real, loaded)} & {*map(self._real, homes)}:
                usual = instruction_files.candidates(client, self._top)[0]
                homes[usual if client.reads_all_instructions or not loaded else loaded[0]] = client
        for client in leaving:
            names = instruction_files.candidates(client, self._top)
            for name in dict.fromkeys((*names, *self._loaded_now(client))):
                may_hold = name in names[:1] or instructions.has_block(self._text(name) or "")
                if may_hold and self._real(name) not in map(self._real, homes):
                    file = self._open(name)
                    file.text = instructions.delete(name, file.text)
        return homes

    def _put_block(self, name: str, limit: int) -> None:
        file = self._open(name)
        file.text = instructions.put(name, file.text, file.newline, limit=limit)
        if limit and len(file.text.encode()) > limit:
            self.warnings.append(
                f"{name} is longer than the {limit:,} bytes that a client reads of it. Our block "
                "is within them, but the end of the file is not. Shorten it."
            )


def _freedom(client: Client) -> tuple[bool, bool, int, str]:
    """Order clients so that those with the least choice of files choose first."""
    return (
        client.reads_all_instructions,
        client.follows_imports,
        len(client.instructions),
        client.name,
    )

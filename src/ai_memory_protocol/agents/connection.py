"""Connecting and disconnecting clients, in memory: nothing here writes a file."""

import os
from collections.abc import Sequence
from contextlib import suppress

from ..model.errors import InvalidInputError, MemoryProtocolError
from ..sphinx.templates import TEMPLATES
from . import cloud, obstacles, project
from .client import Client, Hooks
from .clients import every
from .config import hook_settings, servers
from .config.settings import OpenFiles, ProjectFile, Settings
from .placement import Placement

#: What the first line of a plugin of ours says.
_PLUGIN_MARK = "memory setup rewrites this file"


class Connections:
    """Which clients a project's files connect to a workspace."""

    def __init__(self, top: str, root: str) -> None:
        self.files = OpenFiles(top)
        self._top, self._root = top, root
        self._placement = Placement(self.files, project.folder_of(root, top))

    def settings_of(self, client: Client) -> Settings:
        """Return the file that lists a client's MCP servers."""
        if client.personal_folder:
            return self.files.open(os.path.join(client.personal_folder(), client.settings))
        if not client.other_settings:
            return self.files.open(client.settings)
        names = (client.settings, *client.other_settings)
        files = [file for file in map(self.files.open, names) if file.after is not None]
        with_entry = [file for file in files if servers.find(client, file)]
        return next(iter(with_entry or files), self.files.open(client.settings))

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
        file = self.files.open(hooks.file)
        if hooks.plugin:
            return list(hooks.events) if _PLUGIN_MARK in file.text else []
        events = hook_settings.events_in(client, hooks, file) if "hook " in file.text else []
        if hooks.former_file and not events:
            return hook_settings.events_in(client, hooks, self.files.open(hooks.former_file))
        return events

    def files_of(self, clients: Sequence[Client]) -> list[str]:
        """Return the project's files that connect some clients, which teammates need too."""
        names = []
        for client in clients:
            if not client.personal_folder:
                names += [self.settings_of(client).name, *self._placement.homes_of(client)]
            if client.hooks:
                names.append(client.hooks.file)
            if client.has_cloud_agent and self.files.text(cloud.WORKFLOW):
                names.append(cloud.WORKFLOW)
        return list(dict.fromkeys(names))

    def obstacles_for(self, client: Client) -> list[str]:
        """Return a warning for each file or setting that keeps a client from what we wrote."""
        return obstacles.find(client, self._placement.homes_of(client), self.files)

    def connected(self) -> list[Client]:
        """Return the clients that are set up in the project."""
        found = []
        for client in every():
            with suppress(MemoryProtocolError):  # The client cannot use such a file either.
                if not client.personal_folder and self._is_connected(client):
                    found.append(client)
        return found

    def put_in(self, clients: Sequence[Client]) -> list[str]:
        """Connect clients, or bring their setup up to date. Return what the user should know."""
        others = self._others(clients)
        for client in clients:
            self._put_server(client)
            if hooks := client.hooks:
                file = self.files.open(hooks.file)
                if hooks.plugin:
                    self._put_plugin(file, hooks.plugin)
                else:
                    self._move_hooks(client, hooks)
                    hook_settings.put(client, hooks, file)
        warnings = self._placement.put([*clients, *filter(self._placement.reads_block, others)])
        return warnings + [each for client in clients for each in self.obstacles_for(client)]

    def take_out(self, clients: Sequence[Client]) -> dict[str, Client]:
        """Disconnect clients. Return each file that stays for another client, with that client."""
        others, shared = self._others(clients), {}
        readers = list(filter(self._placement.reads_block, others))
        for client in clients:
            if hooks := client.hooks:
                file = self.files.open(hooks.file)
                if hooks.plugin:
                    if _PLUGIN_MARK in file.text:
                        file.text = ""
                else:
                    for name in filter(None, (hooks.file, hooks.former_file)):
                        hook_settings.delete(client, hooks, self.files.open(name))
                    for other in others:
                        if other.name in hook_settings.set_up_for(client, hooks, file):
                            shared[file.name] = other
            if client.has_cloud_agent:
                cloud.delete(self.files.open(cloud.WORKFLOW))
            for described in filter(None, (client, servers.formerly(client))):
                settings = self.settings_of(described)
                users = [other for other in others if self.settings_of(other) is settings]
                if users and servers.find(described, settings):
                    shared[settings.name] = users[0]
                else:
                    servers.delete(described, settings, self._root)
        return shared | self._placement.take_from(clients, readers)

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
        former = servers.formerly(client)
        if not former or self._move_server(former, client):
            servers.put(client, self.settings_of(client), self._top, self._root)

    def _move_hooks(self, client: Client, hooks: Hooks) -> None:
        """Move the hooks from the file of an earlier release, or each would run twice."""
        if hooks.former_file:
            former, file = self.files.open(hooks.former_file), self.files.open(hooks.file)
            hook_settings.move(client, hooks, former, file)

    def _move_server(self, former: Client, client: Client) -> bool:
        """Take our entry from the file of an earlier release. Return False if it must stay."""
        old_settings, settings = self.settings_of(former), self.settings_of(client)
        if not (old := servers.find(former, old_settings)):
            return True
        entry = old_settings.get(former.servers, old.name)
        # Other clients read the new file, and do not know this one's variables.
        if not old.is_ours or "${" in str(entry).replace(old.variables["MEMORY_DIR"], ""):
            return False
        if entry.keys() - {"type", "command", "env"} or len(entry["env"]) > 1:
            if servers.find(client, settings) or old.name in settings.get(client.servers):
                return False  # There is no place for what the user added.
            settings.put((client.servers, old.name), entry)
        servers.delete(former, old_settings, self._root)
        return True

    def _put_plugin(self, file: ProjectFile, template: str) -> None:
        if file.text.strip() and _PLUGIN_MARK not in file.text:
            raise InvalidInputError(f"{file.name} is not ours. Rename it, then try again.")
        file.text = (TEMPLATES / template).read_text(encoding="utf-8").replace("\n", file.newline)

"""One of a client's files in a project, changed in memory."""

import os
from types import ModuleType
from typing import Any

from ...model.errors import InvalidInputError, StorageError
from ...store import location
from ...textfile import decode, read_bytes
from ..project_text import text_on_disk
from . import jsonc
from .jsonc import Path


class ProjectFile:
    """A text file, with its encoding and line ending remembered."""

    def __init__(self, top: str, name: str) -> None:
        self.name = name
        #: The real path, which two names share if one is a symlink to the other.
        self.path = location.inside(top, name)
        if ".git" in os.path.relpath(self.path, top).lower().split(os.sep):
            raise StorageError(f"{name} leads into .git. Replace the symlink with a real file.")
        self.before = read_bytes(top, name)
        self._file = decode(self.before or b"").checked(name)
        self.text, self.newline = self._file.text, self._file.newline

    @property
    def after(self) -> bytes | None:
        """The bytes as they should now be. A file from which everything was taken goes."""
        if self.text == self._file.text:
            return self.before
        return self._file.encode(self.text) if self.text.strip() else None


class Settings(ProjectFile):
    """A file of JSON, with or without comments, or of TOML."""

    def __init__(self, top: str, name: str) -> None:
        super().__init__(top, name)
        self._syntax: ModuleType = jsonc
        if name.endswith(".toml"):
            from . import toml

            self._syntax = toml

    def get(self, *keys: str, kind: type = dict) -> Any:
        """Return the object or list under some keys; an empty one if there is none."""
        value = self._syntax.load(self.name, self.text)
        for depth, key in enumerate(keys, 1):
            wanted = kind if depth == len(keys) else dict
            if not isinstance(value := value.get(key, wanted()), wanted):
                line = self._syntax.line_of(self.text, keys[:depth])
                shape = "a list" if wanted is list else "a set of named values"
                raise InvalidInputError(
                    f"{self.name}:{line}: {key} is not {shape}. Correct it, then try again."
                )
        return value

    def put(self, path: Path, value: object) -> None:
        """Set a value."""
        self.text = self._syntax.put(self.text, path, value, self.newline)

    def delete(self, path: Path) -> None:
        """Take a value out."""
        self.text = self._syntax.delete(self.text, path)
        if "".join(self.text.split()) == "{}":
            self.text = ""


class OpenFiles:
    """The files of one project. Clients share some, so each is read once and changed in turn."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._by_path: dict[str, Settings] = {}

    def real(self, name: str) -> str:
        """Return a file's real path."""
        return os.path.realpath(os.path.join(self.top, name))

    def is_open(self, name: str) -> bool:
        """Whether a file has been read."""
        return self.real(name) in self._by_path

    def open(self, name: str) -> Settings:
        """Return a file of the project, or by its absolute path one of the user's own."""
        path = self.real(name)
        if path not in self._by_path:
            folder = os.path.dirname(path) if os.path.isabs(name) else self.top
            self._by_path[path] = Settings(folder, name)
        return self._by_path[path]

    def text(self, name: str) -> str | None:
        """Return a file's text as it now stands in memory; ``None`` if it does not exist."""
        if not self.is_open(name):
            return text_on_disk(self.top, name)
        file = self.open(name)
        return None if file.after is None else file.text

    def changed(self) -> list[ProjectFile]:
        """Return the files that now differ from the disk."""
        return [file for file in self._by_path.values() if file.after != file.before]

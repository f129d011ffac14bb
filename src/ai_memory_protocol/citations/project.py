"""The project's files by their paths from its top, however the system spells them."""

import os
from contextlib import suppress
from functools import cached_property

from ..model.citation import path_key
from ..model.errors import InvalidInputError, StorageError, shown
from ..store import scan
from ..store.location import contains


def for_system(path: str) -> str:
    """Return a path as this system's calls take it: as UTF-8, under any locale."""
    return path if path.isascii() else os.fsdecode(path.encode("utf-8", "surrogateescape"))


def from_system(name: str) -> str:
    """Undo :func:`for_system`. A name that is not UTF-8 gets replacement characters."""
    if name.isascii():
        return name
    try:
        return os.fsencode(name).decode("utf-8", "replace")
    except UnicodeEncodeError:
        return name.encode("utf-8", "replace").decode()


class Project:
    """Caches each file's stamp, so make a new one for each command."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._stamps: dict[str, str] = {}

    def relative(self, path: str, base: str | None = None) -> str:
        """Return a path from the top. It is tried from ``base`` first, then from the top."""
        if "\0" in path:
            raise InvalidInputError(f"{shown(path)} is not a path. Remove the null character.")
        options = [_spelled(folder, from_system(path)) for folder in (base, self.top) if folder]
        inside = [option for option in options if contains(self.top, option)]
        if not inside:
            raise InvalidInputError(
                f"{shown(path)} is outside the repository at {self.top}. Give a path inside it."
            )
        chosen = os.path.realpath(next(filter(os.path.exists, inside), inside[0]))
        return from_system(os.path.relpath(chosen, self.top)).replace(os.sep, "/")

    def as_typed(self, path: str, base: str | None = None) -> str:
        """Like :meth:`relative`, for a path that someone typed: in the letter case of the disk.

        Windows and macOS open a file in any case, but the stored path has to work on Linux too.
        """
        options = [self.relative(path, base)]
        if not self.stamp(options[0]):
            with suppress(InvalidInputError):
                options.append(self.relative(path))
        recased = [self._recased(option) for option in options]
        return next(filter(self.stamp, recased), recased[0])

    def _recased(self, path: str) -> str:
        parts = path.split("/")
        for at, part in enumerate(parts):
            try:
                names = list(map(from_system, os.listdir(self.on_disk("/".join(parts[:at])))))
            except (OSError, ValueError):
                break
            alike = [n for n in names if path_key(n).casefold() == path_key(part).casefold()]
            if len(alike) == 1:
                parts[at] = alike[0]
        recased = "/".join(parts)
        return recased if contains(self.top, self.on_disk(recased)) else path

    def on_disk(self, path: str) -> str:
        """Return the full path to give to the system."""
        return f"{self.top}/{path}" if path.isascii() else _spelled(self.top, path)

    def exists(self, path: str) -> bool:
        """Whether there is such a file, or a folder that holds more than ``__pycache__``."""
        if not self.stamp(path):
            return False
        try:
            return bool(set(os.listdir(self.on_disk(path))) - {"__pycache__"})
        except OSError:
            return True

    def read(self, path: str) -> bytes | None:
        """Return a file of the project; never one outside it, whatever a citation says."""
        from ..textfile import read_bytes

        # A stamp that is older than the content can only cause one more reading.
        self.stamp(path)
        full = self.on_disk(path)
        if ".git" in path.split("/") or not os.path.isfile(full) or not contains(self.top, full):
            return None
        try:
            return read_bytes("", full)
        except StorageError:
            return None

    def stamp(self, path: str) -> str:
        """Return a text that changes when the file does; empty if there is no such file."""
        if path not in self._stamps:
            self._stamps[path] = _stamp(self.on_disk(path))
        return self._stamps[path]

    @cached_property
    def git_stamp(self) -> str:
        """A text that changes when anything is staged or committed, or HEAD moves."""
        from ..git import checkout

        here = checkout.find(self.top)
        if here is None:
            return ""
        names = ("index", "HEAD", "logs/HEAD", "shallow")
        return " ".join(_stamp(os.path.join(here.git_dir, name)) for name in names)


def _stamp(full: str) -> str:
    try:
        return scan.stamp(os.stat(full))
    except (OSError, ValueError):
        return ""


def _spelled(folder: str, path: str) -> str:
    """Join a path to a folder, with each accent composed or not as it is on this disk."""
    full = os.path.join(folder, for_system(path))
    if path.isascii() or os.path.lexists(full):
        return full
    found = os.sep if os.path.isabs(path) else folder
    for part in filter(None, path.split("/")):
        name = for_system(part)
        if not os.path.lexists(os.path.join(found, name)):
            try:
                names = os.listdir(found)
            except (OSError, ValueError):
                return full
            name = next((n for n in names if path_key(from_system(n)) == path_key(part)), name)
        found = os.path.join(found, name)
    return found

"""Which files of instructions a client loads in a project."""

import os
import posixpath
import re
from collections.abc import Callable

from ..model.errors import MemoryProtocolError
from ..store import location
from ..textfile import decode, read_bytes
from .client import Client

#: Returns the text of a file of the project, or ``None`` if there is no such file.
Reader = Callable[[str], str | None]
_MOST_FILES = 50


def from_disk(top: str) -> Reader:
    """Return a reader of the files as they are. One that cannot be read counts as empty."""

    def read(name: str) -> str | None:
        path = os.path.join(top, name)
        if not os.path.isfile(path):
            return None
        try:
            return decode(read_bytes(top, name) or b"").text if location.contains(top, path) else ""
        except MemoryProtocolError:
            return ""

    return read


def candidates(client: Client, top: str) -> list[str]:
    """Return the files that the client looks for, which its settings may name."""
    keys = client.instructions_setting
    if not keys or keys[-1] not in (from_disk(top)(client.settings) or ""):
        return list(client.instructions)
    from .settings import Settings

    named = Settings(top, client.settings).get(*keys[:-1]).get(keys[-1])
    names = named if isinstance(named, list) else [named]
    usable = [name for name in names if name and isinstance(name, str) and not os.path.isabs(name)]
    return usable or list(client.instructions)


def loaded(client: Client, top: str, read: Reader) -> list[str]:
    """Return the files that the client loads, and then those that they take in."""
    names = [name for name in candidates(client, top) if read(name) is not None]
    if not (client.reads_all_instructions or client.instructions_setting):
        del names[1:]
    for name in names:  # The list grows, so that an import's own imports are followed too.
        if client.follows_imports and len(names) < _MOST_FILES:
            imported = dict.fromkeys(_imports(name, read(name) or ""))
            names += [path for path in imported if path not in names and read(path) is not None]
    return names


def _imports(name: str, text: str) -> list[str]:
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text) if "@" in text else ""
    targets = re.findall(r"(?<!\S)@([\w./-]*\.md)\b", prose)
    paths = (posixpath.normpath(posixpath.join(posixpath.dirname(name), to)) for to in targets)
    return [path for path in paths if not path.startswith(("/", "../"))]

"""Which files of instructions a client loads in a project."""

import os
import posixpath
import re
from collections.abc import Callable, Sequence

from .client import Client
from .project_text import text_on_disk

#: Returns the text of a file of the project, or ``None`` if there is no such file.
Reader = Callable[[str], str | None]
_MOST_FILES = 50


def from_disk(top: str) -> Reader:
    """Return a reader of the files as they are."""
    return lambda name: text_on_disk(top, name)


def candidates(client: Client, top: str) -> list[str]:
    """Return the files that the client looks for, which its settings may name."""
    if client.fallback_setting:
        return [*client.instructions, *_named_by(client, top, (client.fallback_setting,))]
    return _named_by(client, top, client.instructions_setting) or list(client.instructions)


def shared(client: Client, top: str, read: Reader) -> list[str]:
    """Return the team's files that the client loads, and then those that they take in."""
    names = [name for name in candidates(client, top) if read(name) is not None]
    if not (client.reads_all_instructions or client.instructions_setting):
        del names[1:]
    return _with_imports(client, names, read)


def loaded(client: Client, top: str, read: Reader) -> list[str]:
    """Like :func:`shared`, less the files that another one has taken the place of."""
    return [
        name
        for name in shared(client, top, read)
        if all(read(other) is None for other in client.overrides.get(name, ()))
        or is_imported(client, name, read)
    ]


def is_imported(client: Client, name: str, read: Reader) -> bool:
    """Whether a file is taken in by another that the client reads in its place."""
    others = [*client.overrides.get(name, ()), *client.instructions]
    present = [other for other in others if other != name and read(other) is not None]
    return name in _with_imports(client, present, read)


def _with_imports(client: Client, names: list[str], read: Reader) -> list[str]:
    for name in names:  # The list grows, so that an import's own imports are followed too.
        if client.follows_imports and len(names) < _MOST_FILES:
            imported = dict.fromkeys(_imports(name, read(name) or ""))
            names += [path for path in imported if path not in names and read(path) is not None]
    return names


def _named_by(client: Client, top: str, keys: Sequence[str]) -> list[str]:
    """Return the files that one of the client's settings names."""
    if not keys or keys[-1] not in (text_on_disk(top, client.settings) or ""):
        return []
    from .config.settings import Settings

    named = Settings(top, client.settings).get(*keys[:-1]).get(keys[-1])
    names = named if isinstance(named, list) else [named]
    return [name for name in names if name and isinstance(name, str) and not os.path.isabs(name)]


def _imports(name: str, text: str) -> list[str]:
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text) if "@" in text else ""
    targets = re.findall(r"(?<!\S)@([\w./-]*\.md)\b", prose)
    paths = (posixpath.normpath(posixpath.join(posixpath.dirname(name), to)) for to in targets)
    return [path for path in paths if not path.startswith(("/", "../"))]

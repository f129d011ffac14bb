"""Telling git to merge memory files through us."""

import os
import shlex
import sys

from ..store.location import inside
from ..textfile import decode, read_bytes
from . import checkout, command, tracking

_ATTRIBUTE = "*.rst merge=memory"
_SETTING = "merge.memory.driver"


def install(root: str) -> None:
    """Name the driver in the workspace's ``.gitattributes``, and define it in this clone."""
    checkout.require_repository(root, "The merge driver")
    if not is_named(root):
        tracking.refuse_left_out(os.path.join(root, ".gitattributes"))
        file = decode(read_bytes(root, ".gitattributes") or b"")
        gap = file.newline if file.text and not file.text.endswith("\n") else ""
        with open(inside(root, ".gitattributes"), "ab") as attributes:
            attributes.write(f"{gap}{_ATTRIBUTE}{file.newline}".encode())
    # The clone's own settings are not committed, so they can name this very Python. -P keeps a
    # package in the repository from being imported in our place.
    python = shlex.quote(sys.executable.replace(os.sep, "/")).replace("%", "%%")
    command.run(root, "config", "merge.memory.name", "Merge memories by ID and by field")
    command.run(
        root, "config", _SETTING, f"{python} -P -m ai_memory_protocol git merge -- %O %A %B %P"
    )


def is_named(root: str) -> bool:
    """Whether the workspace asks for the driver."""
    return _ATTRIBUTE in decode(read_bytes(root, ".gitattributes") or b"").text.splitlines()


def is_defined(root: str) -> bool:
    """Whether this clone knows the driver, and the Python that it names still exists."""
    words = shlex.split(command.attempt(root, "config", _SETTING))
    return bool(words) and os.path.exists(words[0].replace("%%", "%"))

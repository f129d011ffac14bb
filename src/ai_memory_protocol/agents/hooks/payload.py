"""What a client sends to a hook."""

import codecs
import json
import os

from ..client import Json


class Payload:
    """The JSON on a hook's standard input. A field of the wrong type counts as missing."""

    def __init__(self, given: bytes) -> None:
        # PowerShell puts one or two byte-order marks before what it pipes.
        text = given.lstrip(codecs.BOM_UTF8).decode("utf-8", "replace")
        parsed = json.loads(text) if text.strip() else {}
        self.values: Json = parsed if isinstance(parsed, dict) else {}
        self.size = len(given)

    def text(self, name: str) -> str:
        """Return a field that holds text."""
        value = self.values.get(name)
        return value.encode("utf-8", "replace").decode() if isinstance(value, str) else ""

    def folder(self) -> str:
        """Return the real path of the folder that the agent works in."""
        roots = self.values.get("workspace_roots")
        for given in (self.text("cwd"), *(roots if isinstance(roots, list) else ())):
            if isinstance(given, str) and os.path.isdir(path := _native(given)):
                return os.path.realpath(path)
        return os.path.realpath(os.getcwd())


def _native(path: str) -> str:
    """Drop the slash that Cursor puts before a drive letter."""
    return path[1:] if path[:1] == "/" and path[2:3] == ":" else path

"""Looking into a project's files without changing them."""

import os

from ..model.errors import MemoryProtocolError
from ..store import location
from ..textfile import decode, read_bytes


def text_on_disk(top: str, name: str) -> str | None:
    """Return a file's text, or ``None`` if it is missing. An unreadable one counts as empty."""
    path = os.path.join(top, name)
    if not os.path.isfile(path):
        return None
    try:
        return decode(read_bytes(top, name) or b"").text if location.contains(top, path) else ""
    except MemoryProtocolError:
        return ""

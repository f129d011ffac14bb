"""The suggestions that were declined. The lists are committed, so nobody is asked twice."""

import os
from collections.abc import Sequence
from glob import glob

from ..model import ids
from ..textfile import decode, read_bytes
from ..transaction.edit import Edit
from .suggestion import Suggestion

_FOLDER = "declined"


def read(root: str) -> set[str]:
    """Return the declined IDs."""
    found: set[str] = set()
    for name in glob(os.path.join(_FOLDER, "*.txt"), root_dir=root):
        lines = decode(read_bytes(root, name) or b"").text.splitlines()
        found.update(line.partition(" ")[0] for line in lines)
    return found


def record(edit: Edit, suggestions: Sequence[Suggestion]) -> None:
    """List suggestions in a new file, so that two branches never change the same one."""
    lines = sorted(f"{each.id} {' '.join(each.title.split())}\n" for each in suggestions)
    if text := "".join(lines):
        edit.files.put(f"{_FOLDER}/{ids.fingerprint(text)}.txt", text.encode())

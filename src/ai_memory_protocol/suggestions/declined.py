"""The suggestions that were declined. The lists are committed, so nobody is asked twice.

A private note that was declined is listed in the user's personal layer instead.
"""

import os
from collections.abc import Sequence
from glob import glob

from ..model import ids
from ..textfile import decode, read_bytes
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from .suggestion import Suggestion

_FOLDER = "declined"


def read_all(transaction: Transaction) -> set[str]:
    """Return the IDs that the team has declined, and those that the user has."""
    roots = [layer.root for layer in transaction.layers if layer.is_personal]
    return set[str]().union(*map(read, (transaction.root, *roots)))


def read(root: str) -> set[str]:
    """Return the IDs that one workspace lists as declined."""
    found: set[str] = set()
    for name in glob(os.path.join(_FOLDER, "*.txt"), root_dir=root):
        lines = decode(read_bytes(root, name) or b"").text.splitlines()
        found.update(line.partition(" ")[0] for line in lines)
    return found


def record(edit: Edit, suggestions: Sequence[Suggestion]) -> None:
    """List suggestions in a new file, so that two branches never change the same one."""
    earlier = read(edit.root)
    new = (each for each in suggestions if each.id not in earlier)
    lines = sorted(f"{each.id} {' '.join(each.title.split())}\n" for each in new)
    if text := "".join(lines):
        edit.files.put(f"{_FOLDER}/{ids.fingerprint(text)}.txt", text.encode())

"""Git's record of how HEAD has moved, read from its file: no process is started."""

import os

from .checkout import Checkout

#: How the entries of newly written commits begin. A pull, a merge, a rebase or a switch differs.
_NEW_COMMITS = (b"commit:", b"commit (amend):", b"revert:")


def size(here: Checkout | None) -> int:
    """Return the record's length in bytes, which marks the present moment in it."""
    try:
        return os.path.getsize(_file(here)) if here else 0
    except OSError:
        return 0


def commits_made(here: Checkout | None, start: int) -> list[tuple[str, str]]:
    """Return HEAD before and after each commit that was made here since :func:`size` was so."""
    if not here or size(here) <= start:
        return []
    with open(_file(here), "rb") as file:
        file.seek(start)
        entries = [line.partition(b"\t") for line in file]
    moves = (move.split() for move, _, action in entries if action.startswith(_NEW_COMMITS))
    return [
        (move[0].decode(), move[1].decode())
        for move in moves
        # Git may have shortened the record since, so the first entry can be a fragment.
        if len(move) > 2 and move[0].isalnum() and len(move[0]) == len(move[1])
    ]


def _file(here: Checkout) -> str:
    return os.path.join(here.git_dir, "logs", "HEAD")

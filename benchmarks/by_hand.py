"""A person who settles part of a conflict in an editor, for the trials of merging."""

import re
from pathlib import Path

from ai_memory_protocol import Workspace

from .repository import git

_CONFLICT = re.compile(r"^<{7} .*?^={7}\n(.*?)^>{7} .*?\n", re.M | re.S)


def settle_first_conflict(folder: Path) -> Path | None:
    """Accept the incoming side of one conflict by deleting lines. Return the file, if any."""
    for name in git(folder, "diff", "--name-only", "--diff-filter=U").splitlines():
        path = folder / name
        text = path.read_text("utf-8") if path.exists() else ""
        if _CONFLICT.search(text):
            path.write_text(_CONFLICT.sub(r"\1", text, count=1), "utf-8")
            return path
    return None


def is_left_alone(workspace: Workspace, folder: Path, path: Path) -> bool:
    """Ask for the opposite choice, and return whether the file stays as it is, unstaged."""
    before = path.read_bytes()
    workspace.resolve_conflicts(ours=True)
    return path.read_bytes() == before and bool(git(folder, "ls-files", "--unmerged", path))

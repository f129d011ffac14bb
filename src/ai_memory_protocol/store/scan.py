"""Listing a workspace's files, with a stamp that changes whenever a file does."""

import os
import re
import zlib
from collections.abc import Mapping, Sequence
from functools import cache

from .location import CONF, contains

#: The stamp of a symlink that leads out of the workspace, which is never followed.
OUTSIDE = "outside"
#: The stamp of a file whose name is not UTF-8. It is listed with that name made printable.
BAD_NAME = "bad name"
# Below memory/, we read whatever Sphinx does. Elsewhere these belong to tools, and can be huge.
_TOOL_FOLDERS = frozenset(("_build", "__pycache__", "node_modules", "venv"))
# Elsewhere st_ctime is the time of the last change, which a tool that copies cannot set back.
_CTIME_IS_CREATION = os.name == "nt"


def stamp(status: os.stat_result) -> str:
    """Summarise a file's state: its two times and its size."""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def changed_ns(file_stamp: str) -> int:
    """Return when the file with this :func:`stamp` last changed, in nanoseconds."""
    mtime, ctime, _ = map(int, file_stamp.split())
    # On Windows, a copy is created now and keeps the older modification time of its source.
    return max(mtime, ctime) if _CTIME_IS_CREATION else ctime


def size(file_stamp: str) -> int:
    """Return the size of the file with this stamp, or 0 if it is one that is not read."""
    return 0 if file_stamp in (OUTSIDE, BAD_NAME) else int(file_stamp.rpartition(" ")[2])


def is_settled(file_stamp: str, now_ns: int) -> bool:
    """Whether a further change to the file is sure to give it another stamp.

    File times move in ticks, so a file written twice in one tick can keep its stamp.
    """
    if file_stamp in (OUTSIDE, BAD_NAME):
        return True
    changed = changed_ns(file_stamp)
    tick = 2_000_000_000 if changed % 1_000_000_000 == 0 else 20_000_000
    return abs(now_ns - changed) > tick


def is_source(name: str, excluded: Sequence[str]) -> bool:
    """Whether Sphinx would read the file at this path from the workspace."""
    parts = name.split("/")
    if not name.endswith(".rst") or any(_is_skipped(parts[0] == "memory", part) for part in parts):
        return False
    paths = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)] if excluded else []
    return not any(_compiled(pattern).fullmatch(path) for path in paths for pattern in excluded)


def _is_skipped(is_in_memory_folder: bool, name: str) -> bool:
    if is_in_memory_folder:
        return name.startswith(".#") or name in ("_sources", ".git")
    return name.startswith(".") or name in _TOOL_FOLDERS


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Translate one of ``exclude_patterns``, in which only ``**`` crosses a slash."""
    wildcards = {"**": ".*", "*": "[^/]*", "?": "[^/]"}
    translated = ""
    for piece in re.findall(r"\*\*|\[!?\]?[^\]]*\]|.", pattern, re.S):
        if len(piece) > 2:
            members = re.escape(piece[1:-1].removeprefix("!")).replace("\\-", "-")
            translated += f"[^/{members}]" if piece[1] == "!" else f"[{members}]"
        else:
            translated += wildcards.get(piece) or re.escape(piece)
    try:
        return re.compile(translated)
    except re.error:
        return re.compile(re.escape(pattern))


def scan(root: str) -> dict[str, str]:
    """Return the stamps of the settings and of every RST file, by path from the workspace."""
    stamps: dict[str, str] = {}
    pending = [""]
    while pending:
        folder = pending.pop()
        is_in_memory_folder = folder.startswith("memory/")
        with os.scandir(os.path.join(root, folder)) as entries:
            for entry in entries:
                name = entry.name
                if _is_skipped(is_in_memory_folder, name):
                    continue
                wanted = name.endswith((".rst", ".toml")) or folder + name == CONF
                try:
                    if not name.isascii() and (printable := _printable(name)) != name:
                        if wanted or entry.is_dir():
                            stamps[folder + printable] = BAD_NAME
                    elif entry.is_symlink() and not contains(root, entry.path):
                        if wanted or entry.is_dir():
                            stamps[folder + name] = OUTSIDE
                    elif entry.is_dir(follow_symlinks=False):
                        pending.append(f"{folder}{name}/")
                    elif wanted and entry.is_file():
                        stamps[folder + name] = stamp(entry.stat())
                except FileNotFoundError:
                    continue  # An editor or git replaced it just now; the next scan sees it.
    return stamps


def _printable(name: str) -> str:
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def summary(stamps: Mapping[str, str]) -> str:
    """Return a short text that differs whenever a scan does."""
    joined = "\n".join((*stamps, *stamps.values())).encode("utf-8", "replace")
    return f"{len(joined)} {zlib.crc32(joined)} {zlib.adler32(joined)}"

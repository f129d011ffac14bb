"""Which files a tool call opens or edits."""

import os
from collections.abc import Iterator
from typing import Any

from ..client import EDITS, PATCHES, READS, RUNS, Tool

#: A shell command named the file, and may have changed it.
NAMES = "names"
LAST_LINE = 10**9
_MOST = 100
_MOST_LINES_READ, _USUAL_LINE_BYTES = 2_000, 50
_PATCH_START = "*** Begin Patch"
_PATCH_HEADERS = ("*** Update File: ", "*** Delete File: ", "*** Add File: ", "*** Move to: ")


class Touch:
    """One file in a tool call. The action is ``READS``, ``EDITS`` or ``NAMES``."""

    def __init__(
        self,
        action: str,
        path: str,
        *,
        lines: tuple[int, int] | None = None,
        old_text: str = "",
        new_text: str = "",
    ) -> None:
        self.action = action
        #: Absolute.
        self.path = path
        self.lines = lines
        #: For an edit, text that stands at the place before it and after it.
        self.old_text, self.new_text = old_text, new_text

    def lines_in_hand(self) -> tuple[int, int] | None:
        """Return the lines that were read or written; ``None`` for the whole file."""
        return self.lines or self.lines_of(self.new_text)

    def size(self) -> int:
        """Estimate the bytes of the lines that were read."""
        first, last = self.lines or (1, LAST_LINE)
        whole = os.path.getsize(self.path) if os.path.isfile(self.path) else 0
        return min(whole, min(last - first + 1, _MOST_LINES_READ) * _USUAL_LINE_BYTES)

    def lines_of(self, piece: str) -> tuple[int, int] | None:
        """Return the first lines of the file that hold a piece of text."""
        if not piece.strip():
            return None
        from ...textfile import decode, read_bytes

        data = read_bytes("", self.path) if os.path.isfile(self.path) else None
        text = decode(data or b"").text.replace("\r\n", "\n")
        at = text.find(piece.replace("\r\n", "\n"))
        if at < 0:
            return None
        first = text.count("\n", 0, at) + 1
        return first, first + piece.rstrip("\n").count("\n")


def command_of(tool: Tool, arguments: Any) -> str:
    """Return the command line of a shell tool's call; empty for any other call."""
    command = arguments.get(tool.subjects[0]) if isinstance(arguments, dict) else arguments
    return command if tool.action == RUNS and isinstance(command, str) else ""


def touches(tool: Tool, arguments: Any, folder: str) -> list[Touch]:
    """Return the files of a call, whose relative paths start at a folder."""
    if isinstance(arguments, str):  # A tool of one argument may get it bare.
        arguments = {tool.subjects[0]: arguments}
    found = [
        touch
        for part in _parts(arguments)
        for key in tool.subjects
        if isinstance(subject := part.get(key), str)
        for touch in _touches(tool, subject, part, folder)
        if touch.path.isprintable()
    ]
    return found[:_MOST]


def _parts(arguments: Any) -> Iterator[dict[str, Any]]:
    """Yield the arguments, and each of several edits that they list."""
    if isinstance(arguments, dict):
        yield arguments
        for value in arguments.values():
            if isinstance(value, list):
                yield from (item for item in value[:_MOST] if isinstance(item, dict))


def _touches(tool: Tool, subject: str, arguments: dict[str, Any], folder: str) -> Iterator[Touch]:
    if tool.action == PATCHES or _PATCH_START in subject:
        yield from _patched(subject, folder)
    elif tool.action == RUNS:
        from .shell import named_files

        within = _first_text(arguments, "workdir", "dir_path", "working_directory")
        for path, is_shown, lines in named_files(subject, os.path.join(folder, within)):
            yield Touch(READS if is_shown else NAMES, path, lines=lines)
    else:
        yield Touch(
            tool.action,
            os.path.join(folder, subject),
            lines=_lines(tool, arguments),
            old_text=_first_text(arguments, tool.old_text),
            new_text=_first_text(arguments, tool.new_text),
        )


def _first_text(arguments: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := arguments.get(key), str)), "")


def _lines(tool: Tool, arguments: dict[str, Any]) -> tuple[int, int] | None:
    # VS Code's read_file takes a first and a last line, or with some models an offset and a limit.
    first = arguments.get(tool.first, arguments.get("offset"))
    last, count = arguments.get(tool.last), arguments.get(tool.count)
    if isinstance(first, list) and len(first) == 2:
        first, last = first
    start = max(first, 1) if isinstance(first, int) else 1
    if isinstance(last, int) and last >= start:
        return start, last
    if isinstance(count, int) and count > 0:
        return start, start + count - 1
    return (start, LAST_LINE) if start > 1 else None


def _patched(patch: str, folder: str) -> list[Touch]:
    """Read the patches of OpenAI's models, which give no line numbers."""
    found: list[Touch] = []
    for line in patch.splitlines():
        if line.startswith(_PATCH_HEADERS):
            found.append(Touch(EDITS, os.path.join(folder, line.partition(": ")[2].strip())))
        elif found and line.startswith("+"):
            # The longest line is the least likely to stand twice.
            found[-1].new_text = max(found[-1].new_text, line[1:], key=len)
        elif found and line.startswith("-"):
            found[-1].old_text = max(found[-1].old_text, line[1:], key=len)
    return found

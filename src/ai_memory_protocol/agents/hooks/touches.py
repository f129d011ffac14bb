"""Which files a tool call opened or edited."""

import os
from collections.abc import Iterator
from typing import Any

from ..client import EDITS, PATCHES, READS, RUNS, Tool

#: A shell command named the file, and may have changed it.
NAMES = "names"
LAST_LINE = 10**9
_MOST = 100
_PATCH_HEADERS = ("*** Update File: ", "*** Delete File: ", "*** Add File: ", "*** Move to: ")


class Touch:
    """One file in a tool call. The action is ``READS``, ``EDITS`` or ``NAMES``."""

    def __init__(
        self, action: str, path: str, *, lines: tuple[int, int] | None = None, new_text: str = ""
    ) -> None:
        self.action = action
        #: Absolute.
        self.path = path
        self.lines = lines
        #: For an edit, text that now stands at the place.
        self.new_text = new_text

    def lines_in_hand(self) -> tuple[int, int] | None:
        """Return the lines that were read or written; ``None`` for the whole file."""
        if self.lines or not self.new_text.strip():
            return self.lines
        from ...textfile import decode, read_bytes

        data = read_bytes("", self.path) if os.path.isfile(self.path) else None
        text = decode(data or b"").text.replace("\r\n", "\n")
        at = text.find(self.new_text.replace("\r\n", "\n"))
        if at < 0:
            return None
        first = text.count("\n", 0, at) + 1
        return first, first + self.new_text.rstrip("\n").count("\n")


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
    if tool.action == PATCHES or (tool.action == RUNS and "*** Begin Patch" in subject):
        yield from _patched(subject, folder)
    elif tool.action == RUNS:
        from .shell import named_files

        within = arguments.get("workdir") or arguments.get("dir_path")
        start = os.path.join(folder, within) if isinstance(within, str) else folder
        for path, is_shown, lines in named_files(subject, start):
            yield Touch(READS if is_shown else NAMES, path, lines=lines)
    else:
        text = arguments.get(tool.new_text)
        yield Touch(
            tool.action,
            os.path.join(folder, subject),
            lines=_lines(tool, arguments),
            new_text=text if isinstance(text, str) else "",
        )


def _lines(tool: Tool, arguments: dict[str, Any]) -> tuple[int, int] | None:
    first, last, count = (arguments.get(key) for key in (tool.first, tool.last, tool.count))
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
        elif found and line.startswith("+") and len(line) - 1 > len(found[-1].new_text):
            found[-1].new_text = line[1:]  # The longest line is the least likely to stand twice.
    return found

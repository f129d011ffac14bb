"""Reading git's conflict markers.

They have seven characters, or more in a conflict that git nests inside another merge, and where
the ``conflict-marker-size`` attribute says so.
"""

import re
from collections.abc import Iterable


def first_line(text: str) -> int:
    """Return the line of the first marker, or 0."""
    found = re.search(r"^(<{7,}|>{7,}) ", text, re.M) if "<<<<" in text or ">>>>" in text else None
    return text.count("\n", 0, found.start()) + 1 if found else 0


def sides(lines: Iterable[str]) -> tuple[list[int], list[int]]:
    """Return the indexes of the lines that stay if all is settled our way, and their way."""
    ours, theirs = [], []
    last_markers: list[str] = []  # One for each open conflict, with the innermost at the end.
    for number, line in enumerate(line.rstrip() for line in lines):
        last = last_markers[-1] if last_markers else ""
        if opening := re.match(r"(<{7,})( |$)", line):
            last_markers.append(opening[1])
        elif re.match(r">{7,}( |$)", line):
            del last_markers[-1:]
        # Equals signs of any other length are the underline of a heading.
        elif last.startswith(("<", "|")) and line == "=" * len(last):
            last_markers[-1] = line
        elif last.startswith("<") and line.partition(" ")[0] == "|" * len(last):
            last_markers[-1] = "|" * len(last)
        else:
            if last[:1] in ("", "<"):
                ours.append(number)
            if last[:1] in ("", "="):
                theirs.append(number)
    return ours, theirs

"""Changes to whole files, as text."""

import difflib

from ..textfile import decode


def change_line(name: str, before: bytes | None, after: bytes | None, *, dry_run: bool) -> str:
    """Return a line such as ``Created conf.py``. ``None`` means that the file does not exist."""
    if before is None:
        verb = "create"
    elif after is None:
        verb = "delete"
    else:
        verb = "change"
    return f"Would {verb} {name}" if dry_run else f"{verb.title()}d {name}"


def diff(name: str, before: bytes | None, after: bytes | None, *, context: int = 3) -> str:
    """Return a unified diff with so many lines of context."""
    old, new = (decode(data or b"").text.splitlines() for data in (before, after))
    return "\n".join(difflib.unified_diff(old, new, name, name, n=context, lineterm=""))

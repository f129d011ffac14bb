"""Telling a conflicted file as a merge left it from one that a person has begun to resolve."""

from collections.abc import Iterator

from ...git import command, merge
from ...store import conflicts
from ...textfile import decode, split_lines


def is_untouched(root: str, name: str, now: bytes, stages: tuple[bytes, bytes, bytes]) -> bool:
    """Whether both sides of every conflict, and all between them, are as git wrote them."""
    return any(_sides(now) == _sides(written) for written in _as_git_writes(root, name, stages))


def has_same_lines(first: bytes, second: bytes) -> bool:
    """Whether two files agree but for their line endings and encoding."""
    return decode(first).text.splitlines() == decode(second).text.splitlines()


def _as_git_writes(root: str, name: str, stages: tuple[bytes, bytes, bytes]) -> Iterator[bytes]:
    # Newer versions of git keep what they wrote. Otherwise it is merged again, in each style.
    (recorded,) = command.blobs(root, [f"AUTO_MERGE:./{name}"])
    if recorded:
        yield recorded
    for style in ("--no-diff3", "--diff3"):
        yield merge.merge_text(*stages, style).data


def _sides(data: bytes) -> tuple[list[str], list[str]]:
    """Return the lines with every conflict settled our way, and their way."""
    lines = [line.rstrip() for line in split_lines(decode(data).text)]
    ours, theirs = (
        [lines[number] for number in side if lines[number]] for side in conflicts.sides(lines)
    )
    return ours, theirs

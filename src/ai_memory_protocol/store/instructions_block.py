"""The block that ``memory setup`` keeps in a file of instructions for agents."""

from collections.abc import Sequence

from ..model.errors import InvalidInputError

START = "<!-- ai-memory-protocol: start. memory setup rewrites this block. -->"
END = "<!-- ai-memory-protocol: end -->"


def find(name: str, lines: Sequence[str]) -> range:
    """Return the lines of the block, counted from 0; none if the file has no block."""
    marks = [(at, line.rstrip()) for at, line in enumerate(lines) if line.rstrip() in (START, END)]
    if not marks:
        return range(0)
    if [mark for _, mark in marks] != [START, END]:
        raise InvalidInputError(
            f"{name}:{marks[-1][0] + 1}: the ai-memory-protocol markers are not one start and one "
            "end. Delete them and the block between them, then try again."
        )
    return range(marks[0][0], marks[1][0] + 1)

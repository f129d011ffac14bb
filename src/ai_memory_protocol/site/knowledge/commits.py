"""The commits that went on changing cited code after the one that first made it drift."""

from difflib import SequenceMatcher

from ...citations.project import Project
from ...citations.repository import UNCOMMITTED, Cause
from ...git import command
from ...model.citation import Citation


def later_changes(project: Project, now: Citation, first: Cause) -> list[Cause]:
    """Return what changed the code after a commit, the oldest first. The last may be uncommitted.

    ``now`` is the place that the code has in the working tree.
    """
    committed = command.attempt(project.top, "cat-file", "blob", f"HEAD:./{now.path}").splitlines()
    present = (project.read(now.path) or b"").decode("utf-8", "replace").splitlines()
    start, end = (now.start, now.end) if now.start else (1, len(present))
    lines = _lines_before(committed, present, start, end)
    found = []
    if lines:
        scope = (f"-L{lines[0] + 1},{lines[-1] + 1}:{now.path}",) if now.start else ("--", now.path)
        options = ("--no-patch", "--no-merges", "--no-show-signature", "--format=%H %s")
        log = command.attempt(project.top, "log", *options, f"{first.commit}..HEAD", *scope)
        for line in reversed(log.splitlines()):
            commit, _, subject = line.partition(" ")
            if commit:
                found.append(Cause(commit, subject))
    if [committed[line] for line in lines] != present[start - 1 : end]:
        found.append(UNCOMMITTED)
    return found


def _lines_before(before: list[str], after: list[str], start: int, end: int) -> list[int]:
    """Return the indexes of the earlier lines that became the lines ``start`` to ``end``."""
    if before == after:
        return list(range(start - 1, min(end, len(before))))
    found: list[int] = []
    opcodes = SequenceMatcher(None, before, after).get_opcodes()
    for kind, old_start, old_end, new_start, new_end in opcodes:
        if new_start >= end or new_end < start:
            continue
        if kind == "equal":
            shift = old_start - new_start
            found += range(max(new_start, start - 1) + shift, min(new_end, end) + shift)
        else:
            found += range(old_start, old_end)
    return found

"""What changed in cited code, worked out from the version that was cited."""

import difflib
from typing import NamedTuple

from ..git import command
from ..model.citation import Citation
from .code import Code, Sighting, Source

_VERSIONS_TRIED = 50
_LINES_SHOWN = 40


class Drift(NamedTuple):
    """A citation whose code changed or is gone."""

    sighting: Sighting
    #: The lines that now stand in the cited ones' place, if that can be told.
    successor: Citation | None
    diff: str


def explain(code: Code, sighting: Sighting) -> Drift:
    """Compare the cited code with what is there now."""
    current = code.source(sighting.now.path) if sighting.state == "changed" else None
    earlier = _cited_version(code.top, sighting.citation)
    cited = sighting.now
    if earlier is None:
        whole = cited if current and not cited.start else None
        return Drift(sighting, whole, "The cited version is not in this clone's history.")
    source, was = earlier
    old = source.lines[was.start - 1 : was.end] if was.start else source.lines
    if current is None:
        return Drift(sighting, None, _diff(old, []))
    if not was.start:
        return Drift(sighting, cited, _diff(old, current.lines))
    start, end = _follow(source.lines, current.lines, was.start - 1, was.end)
    successor = cited._replace(start=start + 1, end=end) if end > start else None
    return Drift(sighting, successor, _diff(old, current.lines[start:end]))


def _cited_version(top: str, citation: Citation) -> tuple[Source, Citation] | None:
    """Return the file as it was cited: by its blob, or else from the file's history."""
    if "\n" in citation.path or not citation.digest:
        return None
    log = command.attempt(top, "rev-list", f"-{_VERSIONS_TRIED}", "HEAD", "--", citation.path)
    in_history = [f"{commit}:{citation.path}" for commit in log.split()]
    for names in ([citation.blob] * citation.blob.isalnum(), [f":0:{citation.path}", *in_history]):
        try:
            versions = command.blobs(top, names)
        except command.GitError:
            return None
        for source in (Source(data) for data in versions if data is not None):
            if found := source.locate(citation):
                return source, found
    return None


def _follow(old: list[bytes], new: list[bytes], start: int, end: int) -> tuple[int, int]:
    """Map a range of old lines to the new lines in their place."""
    touched = []
    for tag, old_from, old_to, new_from, new_to in difflib.SequenceMatcher(
        None, old, new
    ).get_opcodes():
        if old_from < end and old_to > start:
            shift = new_from - old_from
            kept = (max(old_from, start) + shift, min(old_to, end) + shift)
            touched.append(kept if tag == "equal" else (new_from, new_to))
    return (touched[0][0], touched[-1][1]) if touched else (0, 0)


def _diff(old: list[bytes], new: list[bytes]) -> str:
    sides = [[line.decode("utf-8", "replace")[:200] for line in side] for side in (old, new)]
    changes = list(difflib.unified_diff(sides[0], sides[1], n=2, lineterm=""))[3:]
    lines = ["…" if line.startswith("@@") else line for line in changes]
    if len(lines) > _LINES_SHOWN:
        lines[_LINES_SHOWN:] = [f"… {len(lines) - _LINES_SHOWN} more lines"]
    return "\n".join(lines)

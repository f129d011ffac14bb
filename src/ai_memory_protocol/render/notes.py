"""What the note calls return, as JSON records under Basic Memory's field names and as text."""

from typing import Any

from ..notes.markdown import Observation
from ..notes.note import Note
from ..notes.paths import permalink_of
from ..notes.reading import Context, Surroundings
from ..notes.search import Match, Matches
from ..notes.writing import Saved

Record = dict[str, Any]


def saved_record(saved: Saved) -> Record:
    """Describe a write."""
    return saved.note.summary() | {
        "checksum": saved.note.checksum,
        "action": "created" if saved.is_new else "updated",
        "unresolved": list(saved.unresolved),
        "warnings": list(map(str, saved.warnings)),
    }


def saved_text(saved: Saved, verb: str = "Updated") -> str:
    """Describe a write."""
    note = saved.note
    lines = [
        f"{'Created' if saved.is_new else verb} note {note.memory.id}",
        f"file_path: {note.path}",
        f"permalink: {note.permalink}",
        f"checksum: {note.checksum}",
        f"observations: {len(note.outline.observations)}, relations: {len(note.relations)}",
        *(f"warning: {problem}" for problem in saved.warnings),
    ]
    if saved.unresolved:
        lines.append("linked once written: " + ", ".join(f"[[{to}]]" for to in saved.unresolved))
    return "\n".join(lines)


def matches_record(found: Matches, compact: bool = False) -> Record:
    """Describe a page of search results; ``compact`` leaves out the text of whole notes."""
    return {
        "results": [_match_record(match, compact) for match in found.results],
        "current_page": found.page.number,
        "page_size": found.page.size,
        "total": found.total,
        "has_more": found.has_more,
    }


def matches_text(found: Matches, compact: bool = False) -> str:
    """Describe a page of search results."""
    if not found.total:
        return "No results. Try fewer words or filters."
    entries = []
    for note, part, excerpt, weak in found.results:
        detail = "" if compact else " ".join(excerpt.split())
        mark = " (weak match)" if weak else ""
        entries.append(
            f"### {_titled(note)}{mark}\npermalink: {note.permalink}\n{part or detail}".rstrip()
        )
    more = f"; ask for page {found.page.number + 1}" if found.has_more else ""
    return "\n\n".join((f"{len(entries)} of {found.total} results{more}.", *entries))


def context_record(context: Context, compact: bool = False) -> Record:
    """Describe notes and their surroundings; ``compact`` leaves out bodies and observations."""
    return {
        "results": [_surroundings_record(result, compact) for result in context.results],
        "total": context.total,
        "has_more": context.has_more,
        "related_left_out": context.omitted,
    }


def context_text(context: Context, compact: bool = False) -> str:
    """Describe notes and their surroundings."""
    if not context.total:
        return "No note fits that URL. Try a wider pattern, such as memory://*."
    more = "; ask for the next page" if context.has_more else ""
    parts = [f"{len(context.results)} of {context.total} notes{more}."]
    if context.omitted:
        parts[0] += f" {context.omitted} related left out; raise max_related."
    for note, related, edges in context.results:
        parts.append(f"# {_titled(note)}\npermalink: {note.permalink}")
        if related:
            parts.append(
                "Related:\n" + "\n".join(f"- {_titled(n)} ({n.permalink})" for n in related)
            )
        if edges:
            parts.append("Relations:\n" + "\n".join(map(str, edges)))
        parts.append("" if compact else note.body.strip())
    return "\n\n".join(filter(None, parts))


def _titled(note: Note) -> str:
    return note.title if note.standing == "current" else f"{note.title} [{note.standing}]"


def _match_record(match: Match, compact: bool) -> Record:
    note, part = match.note, match.part
    record: Record = {"type": "entity", **note.summary()}
    if match.weak:
        record["weak"] = True
    if part is None:
        return record if compact else record | {"content": match.excerpt}
    record["entity"] = note.permalink
    if isinstance(part, Observation):
        return record | {"type": "observation", **part.to_record()}
    target = permalink_of(part.target) if part.target else None
    return record | part.to_record() | {"from_entity": note.permalink, "to_entity": target}


def _surroundings_record(result: Surroundings, compact: bool) -> Record:
    note = result.note
    primary = {"type": "entity", **note.summary()}
    related = [{"type": "entity", **other.summary()} for other in result.related]
    return {
        "primary_result": primary if compact else primary | {"content": note.body},
        "observations": [] if compact else [o.to_record() for o in note.outline.observations],
        "related_results": related + [edge.to_record() for edge in result.edges],
    }

"""What held on a given day, as far as is known today."""

from collections.abc import Collection, Sequence

from ..model.memory import Memory
from ..model.results import Hit
from ..model.schema import CLOSED_STATUSES
from ..search.catalog import Catalog, Filter

_SHOWN = 5
_WIDTH = 200


def rows_valid_at(catalog: Catalog, day: str, among: Collection[int] | None = None) -> set[int]:
    """Return the rows of the memories that held on an ISO date.

    A memory holds from ``valid_from``, or else ``created_at``. It ends when it expires or when its
    first successor begins; one closed with no successor ends on its last update. A note with
    dated observations holds while one of them does, whenever it was written.
    """
    rows = catalog.rows(Filter(rows=among))
    links = catalog.links_to(rows)
    succession = [(newer, older) for newer, kind, older in links if kind == "supersedes"]
    wanted = list({*rows, *(newer for newer, _ in succession)})
    memories = dict(zip(wanted, catalog.load(wanted), strict=True))
    ends: dict[int, list[str]] = {}
    for newer, older in succession:
        ends.setdefault(older, []).append(_start(memories[newer]))
    return {row for row in rows if _holds(memories[row], day, ends.get(row, []))}


def with_valid_passages(hits: Sequence[Hit], day: str) -> list[Hit]:
    """Return the hits, each note showing the observations that held on the day."""
    return [_with_passage(hit, _observations_on(hit.memory, day)) for hit in hits]


def _with_passage(hit: Hit, lines: list[str] | None) -> Hit:
    if not lines:
        return hit
    # The line that matched the question may not have held, but its words show what was asked.
    asked = set(hit.passage.lower().split())
    lines.sort(key=lambda line: -len(asked.intersection(line.lower().split())))
    shown = [line if len(line) <= _WIDTH else line[:_WIDTH] + "…" for line in lines[:_SHOWN]]
    if len(lines) > _SHOWN:
        shown.append(f"… and {len(lines) - _SHOWN} more that held")
    return hit._replace(passage="\n".join(shown))


def _observations_on(memory: Memory, day: str) -> list[str] | None:
    """Return the observations that held on the day, or ``None`` if the memory dates none."""
    if memory.type != "note" or "@" not in memory.body:
        return None
    from ..notes.markdown import outline
    from ..notes.valid_time import asked_at

    asked = asked_at(day)
    dated = [(seen, seen.time.span) for seen in outline(memory.body).observations if seen.time]
    return [str(seen) for seen, span in dated if span.overlaps(asked)] if dated else None


def _start(memory: Memory) -> str:
    return (memory.field("valid_from") or memory.field("created_at"))[:10]


def _holds(memory: Memory, day: str, ends: list[str]) -> bool:
    if memory.status in CLOSED_STATUSES and not ends:
        ends = [memory.field("updated_at")[:10]]
    held = _observations_on(memory, day)
    has_begun = _start(memory) <= day if held is None else bool(held)
    return has_begun and not memory.is_expired(day) and all(day < end for end in ends)

"""The report on a write: each memory as stored, and the gates that it fails."""

import unicodedata
from collections.abc import Container, Iterator, Sequence

from ..model import gates
from ..model.memory import Memory, own_values
from ..model.outcomes import Written
from ..model.results import Problem
from ..model.visible import first_hidden
from ..search.catalog import Catalog
from ..store import verbatim


def gate_failures(memories: Sequence[Memory], catalog: Catalog) -> list[Problem]:
    """Return the gates that these memories would fail in a build."""
    return list(gates.failures(memories, catalog.schema, lambda m: verbatim.encode_body(m.body)))


def invisible_text(character: str, file: str, line: int, memory_id: str) -> Problem:
    """Describe a character that an agent would read and a reviewer cannot see."""
    name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()
    remedy = f"remove it; memory get {memory_id} shows where" if memory_id else "remove it"
    return Problem(
        "invisible_text", f"{name} is invisible in review", file, line, memory_id, remedy
    )


def _hidden(memories: Sequence[Memory]) -> Iterator[Problem]:
    """Yield what ``check`` will say. A control character is stored as an escape, and is seen."""
    for memory in memories:
        texts = [text for text in own_values(memory).values() if not text.isascii()]
        if character := first_hidden("\n".join(map(verbatim.encode_value, texts))):
            yield invisible_text(character, memory.file, memory.line, memory.id)


def report(
    written: Sequence[Memory],
    catalog: Catalog,
    *,
    notices: Sequence[Problem] = (),
    unchanged: Container[str] = (),
) -> list[Written]:
    """Return memories as they now stand, each with the gates that it fails."""
    stored = catalog.with_ids(memory.id for memory in written)
    now = [stored.get(memory.id, memory) for memory in written]
    warnings: dict[str, list[Problem]] = {}
    # A notice that names no memory is about the whole write, and is given with its first.
    notices = [notice if notice.id else notice._replace(id=now[0].id) for notice in notices if now]
    for problem in (*notices, *gate_failures(now, catalog), *_hidden(now), *catalog.problems()):
        warnings.setdefault(problem.id, []).append(problem)
    return [
        Written(memory, tuple(warnings.get(memory.id, ())), changed=memory.id not in unchanged)
        for memory in now
    ]

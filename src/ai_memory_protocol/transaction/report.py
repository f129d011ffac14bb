"""The report on a write: each memory as stored, and the gates that it fails."""

from collections.abc import Container, Sequence

from ..model import gates
from ..model.memory import Memory
from ..model.results import Problem, Written
from ..search.catalog import Catalog
from ..store import verbatim


def gate_failures(memories: Sequence[Memory], catalog: Catalog) -> list[Problem]:
    """Return the verdicts that a build would give on these memories."""
    return list(gates.judge(memories, catalog.schema, lambda m: verbatim.encode_body(m.body)))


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
    for problem in (*notices, *gate_failures(now, catalog), *catalog.problems()):
        warnings.setdefault(problem.id, []).append(problem)
    return [
        Written(memory, tuple(warnings.get(memory.id, ())), changed=memory.id not in unchanged)
        for memory in now
    ]

"""Everything that a build would object to, and more, found without Sphinx."""

from collections.abc import Iterator, Sequence

from ..citations.problems import drift_problems
from ..model import ids, secrets
from ..model.errors import StorageError
from ..model.memory import Memory
from ..model.results import Problem
from ..search.catalog import Catalog, Filter
from ..store import scan
from ..store.location import contains
from ..textfile import decode, read_bytes, split_lines
from ..transaction.reading import Transaction
from ..transaction.report import gate_failures

ALLOWED_SECRET = "secret:allowed"


def check(transaction: Transaction, *, drift: bool) -> list[Problem]:
    """Return the problems of a workspace, in file order."""
    root, catalog = transaction.root, transaction.catalog
    memories = catalog.select(Filter())
    problems = [
        *catalog.problems(),
        *gate_failures(memories, catalog),
        *_broken_links(memories),
        *_cycles(memories),
        *_secrets(root, catalog, memories),
        *(drift_problems(transaction) if drift else ()),
    ]
    return sorted(problems, key=lambda problem: (problem.file, problem.line))


def _broken_links(memories: Sequence[Memory]) -> Iterator[Problem]:
    known = {memory.id for memory in memories}
    spellings = {ids.key(memory_id): memory_id for memory_id in known}
    for memory in memories:
        for kind, targets in memory.links.items():
            # A link may name a part of a need, or carry a condition in brackets.
            for target in (
                t for t in targets if t.partition("[")[0].partition(".")[0] not in known
            ):
                remedy = f"memory update {memory.id} --unlink {kind}={target}"
                if meant := spellings.get(ids.key(target)):
                    remedy += f" --link {kind}={meant}"
                yield Problem.at(
                    memory, "broken_link", f"{kind} names {target}, which is no ID", remedy
                )


def _cycles(memories: Sequence[Memory]) -> Iterator[Problem]:
    from graphlib import CycleError, TopologicalSorter

    by_id = {memory.id: memory for memory in memories if "supersedes" in memory.links}
    older = {memory.id: set(memory.links["supersedes"]) for memory in by_id.values()}
    for _ in range(100):
        try:
            TopologicalSorter(older).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            older[cycle[0]].remove(cycle[1])
            remedy = f"memory update {cycle[0]} --unlink supersedes={cycle[1]}"
            yield Problem.at(by_id[cycle[0]], "supersede_cycle", " supersedes ".join(cycle), remedy)
        else:
            return


def _secrets(root: str, catalog: Catalog, memories: Sequence[Memory]) -> Iterator[Problem]:
    """Search whole files: a comment gets pushed just as a memory does."""
    remedy = f"remove it and revoke it; if it is no secret, tag the memory {ALLOWED_SECRET}"
    for name in catalog.files():
        if not scan.is_source(name, catalog.schema.excluded) or not contains(
            root, f"{root}/{name}"
        ):
            continue
        try:
            text = decode(read_bytes(root, name) or b"").text
        except StorageError:
            continue  # The catalog has reported that it cannot be read.
        if not secrets.find(text):
            continue
        here = [memory for memory in memories if memory.file == name]
        for number, line in enumerate(split_lines(text), 1):
            if kind := secrets.find(line):
                owner = next((memory for memory in reversed(here) if memory.line <= number), None)
                if not (owner and ALLOWED_SECRET in owner.tags):
                    yield Problem(
                        "secret", f"this line holds a {kind}", name, number, remedy=remedy
                    )

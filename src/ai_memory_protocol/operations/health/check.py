"""Everything that a build would object to, and more, found without Sphinx."""

from collections.abc import Iterator, Sequence

from ...citations.problems import drift_problems, rival_problems
from ...model import ids, secrets
from ...model.errors import StorageError
from ...model.memory import Memory
from ...model.results import SPHINX_ONLY, Problem
from ...model.visible import first_hidden
from ...search.catalog import Filter
from ...store import scan
from ...store.location import contains
from ...textfile import decode, read_bytes, split_lines
from ...transaction.reading import Transaction
from ...transaction.report import gate_failures, invisible_text
from ...triggers.problems import broken_rules, faulty_triggers
from ..history import renamed_to
from ..merging import doubles
from ..scope import missing_folders
from .markup import markup_problems
from .merges import wrong_merges

ALLOWED_SECRET = "secret:allowed"
# A file with a problem of these kinds has to be fixed before its markup can be judged.
_UNREADABLE = ("unreadable", "syntax", "merge_conflict", "encoding")


def check(transaction: Transaction, *, drift: bool, since: str = "") -> list[Problem]:
    """Return the problems of a workspace, in file order. ``since`` adds the rules broken."""
    catalog = transaction.catalog
    memories = catalog.select(Filter())
    problems = [
        *catalog.problems(),
        *gate_failures(memories, catalog),
        *_broken_links(transaction, memories),
        *_cycles(memories),
        *_file_problems(transaction, memories),
        *rival_problems(transaction),
        *missing_folders(transaction, memories),
        *wrong_merges(transaction),
        *doubles.problems(transaction, memories),
        *faulty_triggers(transaction, memories),
        *(broken_rules(transaction, since) if since else ()),
        *(drift_problems(transaction) if drift else ()),
    ]
    return sorted(problems, key=lambda problem: (problem.file, problem.line))


def _broken_links(transaction: Transaction, memories: Sequence[Memory]) -> Iterator[Problem]:
    known = {memory.id: memory for memory in memories}
    spellings = {ids.key(memory_id): memory_id for memory_id in known}
    linked = {to for memory in memories for targets in memory.links.values() for to in targets}
    unknown = [to for to in linked - known.keys() if not transaction.external_needs.find(to)]
    spellings = renamed_to(transaction, unknown) | spellings
    for memory in memories:
        for kind, targets in memory.links.items():
            for target in (target for target in targets if target not in known):
                # A link may name a part of a need, or carry a condition in brackets.
                whole, _, part = target.partition("[")[0].partition(".")
                need = transaction.external_needs.find(whole)
                if need and need.id == target:
                    continue
                is_part = whole in known and ("[" in target or f"({part})" in known[whole].body)
                may_be_external = not transaction.external_needs.is_complete
                if is_part or may_be_external or (need and need.id == whole):
                    message = f"only Sphinx can judge the link to {target}"
                    yield Problem.at(memory, SPHINX_ONLY, message, "memory rebuild --strict")
                    continue
                remedy = f"memory update {memory.id} --unlink {kind}={target}"
                if meant := (need.id if need else spellings.get(ids.key(whole))):
                    remedy += f" --link {kind}={meant}"
                message = f"{kind} names {target}, which is no ID"
                yield Problem.at(memory, "broken_link", message, remedy)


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


def _file_problems(transaction: Transaction, memories: Sequence[Memory]) -> Iterator[Problem]:
    """Yield the secrets, the invisible text and the faulty markup in each file."""
    root, schema, names = transaction.root, transaction.schema, transaction.catalog.files()
    unreadable = {p.file for p in transaction.catalog.problems() if p.kind in _UNREADABLE}
    by_file: dict[str, list[Memory]] = {}
    for memory in memories:
        by_file.setdefault(memory.file, []).append(memory)
    for name in names:
        if not scan.is_source(name, schema.excluded) or not contains(root, f"{root}/{name}"):
            continue
        try:
            text = decode(read_bytes(root, name) or b"").text
        except StorageError:
            continue  # The catalog has reported that it cannot be read.
        yield from _secrets(name, text, by_file.get(name, []))
        yield from _invisible_text(name, text, by_file.get(name, []))
        if name not in unreadable:
            yield from markup_problems(name, text, by_file.get(name, []), schema, names)


def _secrets(name: str, text: str, memories: Sequence[Memory]) -> Iterator[Problem]:
    """Search the whole file: a comment gets pushed just as a memory does."""
    if not secrets.find(text):
        return
    remedy = f"remove it and revoke it; if it is no secret, tag the memory {ALLOWED_SECRET}"
    for number, line in enumerate(split_lines(text), 1):
        if kind := secrets.find(line):
            owner = _memory_at(number, memories)
            if not (owner and ALLOWED_SECRET in owner.tags):
                yield Problem("secret", f"this line holds a {kind}", name, number, remedy=remedy)


def _invisible_text(name: str, text: str, memories: Sequence[Memory]) -> Iterator[Problem]:
    if not first_hidden(text):
        return
    for number, line in enumerate(split_lines(text), 1):
        if character := first_hidden(line.replace("\f", " ")):
            owner = _memory_at(number, memories)
            yield invisible_text(character, name, number, owner.id if owner else "")


def _memory_at(line: int, memories: Sequence[Memory]) -> Memory | None:
    return next((memory for memory in reversed(memories) if memory.line <= line), None)

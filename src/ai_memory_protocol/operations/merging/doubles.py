"""Joining the two entries of a memory that came twice, as by a second squash or a cherry-pick."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ...git import checkout, command, merge, renames
from ...git.lineage import Lineage, Step
from ...git.renames import version_of
from ...model import ids
from ...model.memory import Memory
from ...model.results import Problem
from ...model.schema import Schema
from ...search.catalog import Filter
from ...store import placement
from ...store.document import Document
from ...transaction.edit import Edit
from ...transaction.reading import Transaction

CHOOSE = "memory git resolve, with --theirs for the branch's value or --ours for the other"


class Double(NamedTuple):
    """One memory in two entries."""

    #: The entry that stays, such as the one that ``tidy`` took out of a branch's file.
    folded: Memory
    #: The entry that came later, such as with the branch's file.
    returned: Memory
    #: The step that made the version from which both descend.
    arrival: Step


def find(view: Transaction, memories: Sequence[Memory]) -> list[Double]:
    """Return the doubles. Two memories that only share an ID or a text are none."""
    candidates = list(_lookalikes(memories, view.schema))
    if not (candidates and checkout.has_commit(view.root)):
        return []
    names = {memory.id for pair in candidates for memory in pair}
    lineage = Lineage(view.root, view.schema, only=names, tips=("HEAD", "--branches", "--remotes"))
    doubles: list[Double] = []
    for folded, returned in candidates:
        if any({folded.place, returned.place} & {a.place, b.place} for a, b, _ in doubles):
            continue
        arrival = _common_ancestor(lineage, folded, returned) or _arrival(lineage, folded, returned)
        if arrival:
            doubles.append(Double(folded, returned, arrival))
    return doubles


def suspects(edit: Edit) -> list[Memory]:
    """Return the memories among which :func:`find` has to look."""
    catalog = edit.catalog
    documents = [edit.files.open(name) for name in catalog.files() if placement.shard_of(name)]
    if documents and edit.schema.version < 3:
        return catalog.select(Filter())  # Only its text tells a renamed memory.
    shared_ids = (each.id for each in catalog.problems() if each.kind == "duplicate_id")
    rows = {row for name in shared_ids for row in catalog.rows_with_id(name)}
    for document in documents:
        for memory in map(document.memory, document.entries):
            for name in (memory.id, *renames.former_ids(memory, edit.schema)):
                rows.update(catalog.rows_with_id(name), catalog.rows_formerly(name))
    return catalog.select(Filter(rows=rows))


def problems(view: Transaction, memories: Sequence[Memory]) -> Iterator[Problem]:
    """Yield a problem for each double."""
    for folded, returned, _ in find(view, memories):
        message = f"it was merged twice, and it also stands at {folded.place}"
        yield Problem.at(returned, "merged_twice", message, "memory git resolve")


def join(edit: Edit, doubles: Sequence[Double], prefer: str) -> list[Double]:
    """Merge each double into its folded entry. Return those that need a choice."""
    undecided = []
    changes: list[tuple[Document, int, int, list[str]]] = []
    for double in doubles:
        home, kept = edit.locate(double.folded)
        shard, extra = edit.locate(double.returned)
        base = _source_at_arrival(edit, double.arrival)
        block = merge.merge_entry(base, home.source(kept), shard.source(extra), edit.schema, prefer)
        if block is None:
            undecided.append(double)
        else:
            changes.append((home, kept.start, kept.end, block))
            has_gap_above = extra.start > 0 and not shard.lines[extra.start - 1].strip()
            changes.append(
                (shard, extra.start - 1 if has_gap_above else extra.start, extra.end, [])
            )
    # From the bottom up, so that the lines above keep their numbers.
    for document, start, end, lines in sorted(changes, key=lambda change: change[1], reverse=True):
        document.replace(start, end, lines)
    return undecided


def _lookalikes(memories: Sequence[Memory], schema: Schema) -> Iterator[tuple[Memory, Memory]]:
    """Yield the pairs that share an ID, present or former. One in a branch's file comes second."""
    branch_files = set(filter(placement.shard_of, {memory.file for memory in memories}))
    earlier: dict[str, list[Memory]] = {}
    by_title: dict[str, list[Memory]] = {}
    for memory in sorted(memories, key=lambda each: each.file in branch_files):
        alike: list[Memory] = []
        for key in map(ids.key, (memory.id, *renames.former_ids(memory, schema))):
            alike += earlier.get(key, ())
            earlier.setdefault(key, []).append(memory)
        # Without former IDs, only its title tells a renamed memory.
        if schema.version < 3 and memory.file in branch_files:
            alike += by_title.get(memory.title, ())
        elif schema.version < 3:
            by_title.setdefault(memory.title, []).append(memory)
        for other in {each.place: each for each in alike if each is not memory}.values():
            if other.field("created_at") == memory.field("created_at"):
                yield other, memory


def _common_ancestor(lineage: Lineage, first: Memory, second: Memory) -> Step | None:
    """Return the step that made the latest version from which both descend, on any branch."""
    parents: dict[Hashable, set[Hashable]] = {}
    made_by: dict[Hashable, Step] = {}
    for step in lineage.steps:
        if step.after:
            made_by.setdefault(version_of(step.after), step)
        if step.after and step.before:
            parents.setdefault(version_of(step.after), set()).add(version_of(step.before))

    def ancestors(start: Hashable) -> set[Hashable]:
        found = [start]
        for version in found:  # The list grows.
            found += parents.get(version, set()).difference(found)
        return set(found)

    common = ancestors(version_of(first)) & ancestors(version_of(second))
    candidates = [version for version in reversed(made_by) if version in common]
    if not candidates:
        return None
    # The dates of commits cannot order them: a rebase renews those of the branch.
    return made_by[max(candidates, key=lambda version: len(ancestors(version)))]


def _arrival(lineage: Lineage, folded: Memory, returned: Memory) -> Step | None:
    """Return the latest addition that led to ``folded``, of a version from the branch's file.

    This needs none of the branch's own commits, which are often deleted after a squash.
    """
    if not placement.shard_of(returned.file) or folded.file == returned.file:
        return None
    in_branch_file = {
        version_of(step.after)
        for step in lineage.steps
        if step.after and step.after.file == returned.file and _is_same(lineage, step, returned)
    }
    ancestors = {version_of(folded)}
    for step in reversed(lineage.steps):
        if not step.after or version_of(step.after) not in ancestors:
            continue
        if step.before:
            ancestors.add(version_of(step.before))
        elif len(step.commit.parents) < 2 and version_of(step.after) in in_branch_file:
            return step
    return None


def _is_same(lineage: Lineage, step: Step, returned: Memory) -> bool:
    """Whether a step in the branch's file is about this memory, and not about a neighbour."""
    if not step.after:
        return False
    if lineage.family(step.after) == lineage.family(returned):
        return True
    # Without the branch's own commits, nothing links the two arrivals but what they say.
    return all(renames.match([step.after], [returned], lineage.schema)[0])


def _source_at_arrival(edit: Edit, arrival: Step) -> list[str]:
    commit, _, memory = arrival
    if not memory:
        return []
    if commit.id:
        (data,) = command.blobs(edit.root, [f"{commit.id}:./{memory.file}"])
    else:
        data = edit.files.read(memory.file)
    document = Document(memory.file, data or b"", edit.schema)
    entry = document.find(memory.id, memory.line)
    return document.source(entry) if entry else []

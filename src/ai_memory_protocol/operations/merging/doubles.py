"""Joining the two entries that one memory has after its branch was squashed, tidied and merged."""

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

    #: The entry that ``tidy`` took out of the branch's file.
    folded: Memory
    #: The entry that came back with the branch's file.
    returned: Memory
    #: The step by which the folded entry came from the branch. Both descend from its result.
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
        is_taken = any(folded == each.folded or returned == each.returned for each in doubles)
        if not is_taken and (arrival := _arrival(lineage, folded, returned)):
            doubles.append(Double(folded, returned, arrival))
    return doubles


def suspects(edit: Edit) -> list[Memory]:
    """Return the memories among which :func:`find` has to look."""
    catalog = edit.catalog
    documents = [edit.files.open(name) for name in catalog.files() if placement.shard_of(name)]
    if documents and edit.schema.version < 3:
        return catalog.select(Filter())  # Only its text tells a renamed memory.
    rows: set[int] = set()
    for document in documents:
        for memory in map(document.memory, document.entries):
            for name in (memory.id, *renames.former_ids(memory, edit.schema)):
                rows.update(catalog.rows_with_id(name), catalog.rows_formerly(name))
    return catalog.select(Filter(rows=rows))


def problems(view: Transaction, memories: Sequence[Memory]) -> Iterator[Problem]:
    """Yield a problem for each double."""
    for folded, returned, _ in find(view, memories):
        message = f"its branch was merged twice, and it also stands at {folded.place}"
        yield Problem.at(returned, "merged_twice", message, "memory git resolve")


def join(edit: Edit, doubles: Sequence[Double], prefer: str) -> list[Double]:
    """Merge each double into its folded entry. Return those that need a choice."""
    undecided = []
    for double in doubles:
        home, kept = edit.locate(double.folded)
        shard, extra = edit.locate(double.returned)
        base = _source_at_arrival(edit, double.arrival)
        block = merge.merge_entry(base, home.source(kept), shard.source(extra), edit.schema, prefer)
        if block is None:
            undecided.append(double)
        else:
            home.replace(kept.start, kept.end, block)
            shard.remove(extra)
    return undecided


def _lookalikes(memories: Sequence[Memory], schema: Schema) -> Iterator[tuple[Memory, Memory]]:
    """Yield each memory of another file that shares an ID or its text with one of a branch's."""

    def signatures(memory: Memory) -> set[Hashable]:
        names = (memory.id, *renames.former_ids(memory, schema))
        found: set[Hashable] = set(map(ids.key, names))
        if schema.version < 3:
            found.add(("title", memory.title))
        return found

    branch_files = set(filter(placement.shard_of, {memory.file for memory in memories}))
    if not branch_files:
        return
    from_branches: dict[Hashable, list[Memory]] = {}
    for memory in memories:
        if memory.file in branch_files:
            for signature in signatures(memory):
                from_branches.setdefault(signature, []).append(memory)
    for memory in memories:
        if memory.file in branch_files:
            continue
        alike = {
            other.place: other
            for signature in signatures(memory)
            for other in from_branches.get(signature, ())
            if other.field("created_at") == memory.field("created_at")
        }
        for place in sorted(alike):
            yield memory, alike[place]


def _arrival(lineage: Lineage, folded: Memory, returned: Memory) -> Step | None:
    """Return the latest addition that led to ``folded``, of a version from the branch's file."""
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

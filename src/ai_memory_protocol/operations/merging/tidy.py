"""Folding the files of merged branches into the numbered files."""

from typing import NamedTuple

from ...git import checkout, tracking
from ...model import ids
from ...model.errors import InvalidInputError, StorageError
from ...model.schema import MemoryType
from ...store import placement
from ...store.document import Document
from ...textfile import decode, split_lines
from ...transaction.edit import Edit
from ...transaction.storage import Storage
from ..rename import follow_renames
from . import doubles


class Fold(NamedTuple):
    """A branch's file that was folded into the numbered files."""

    shard: str
    memories: int


def tidy_up(storage: Storage, *, dry_run: bool) -> list[Fold]:
    """Fold the files of merged branches, and then point links at renamed memories."""
    folds = storage.write(tidy, dry_run=dry_run)
    if not dry_run:
        storage.write(follow_renames)
    return folds


def tidy(edit: Edit) -> list[Fold]:
    """Move the memories of merged branches into the numbered files, as they are written."""
    here = checkout.find(edit.root)
    if here and (operation := here.operation()):
        raise InvalidInputError(f"A {operation} is in progress. Finish or abort it, then tidy.")
    if here and here.shard():
        default = (
            here.default_branch() or "the default branch (git remote set-head origin NAME sets it)"
        )
        raise InvalidInputError(
            "Tidying changes files that other branches change too, so it runs only on the default "
            f"branch. Switch to {default}, then try again."
        )

    folds = []
    _drop_copies(edit)
    for name in sorted(edit.catalog.files("memory/")):
        if not (shard := placement.shard_of(name)):
            continue
        for kind in edit.schema.types.values():
            if number := placement.number_in(name, kind, shard):
                heading = placement.heading(kind, shard, number)
                folds.append(Fold(name, _fold(edit, edit.files.open(name), kind, heading)))
                edit.files.put(name, None)
                break
    kept = [name for name, change in edit.files.replacements().items() if change.after is not None]
    for notice in tracking.ignore_notices(edit.root, kept):
        # The commit would delete the branches' files, and not have the file that replaces them.
        raise InvalidInputError(f"Nothing was folded: {notice.message}. Narrow that rule first.")
    return folds


def _drop_copies(edit: Edit) -> None:
    """Leave one entry of each memory whose branch was merged twice. Refuse other duplicate IDs."""
    found = doubles.find(edit, doubles.suspects(edit))
    if undecided := doubles.join(edit, found, prefer=""):
        folded, returned, _ = undecided[0]
        raise InvalidInputError(
            f"{folded.id} was merged twice, and {folded.place} and {returned.place} changed the "
            f"same value. First run: {doubles.CHOOSE}"
        )
    joined = {ids.key(double.returned.id) for double in found}
    for problem in reversed(edit.catalog.problems()):
        if ids.key(problem.id) in joined:
            continue
        if problem.kind == "duplicate_id" and not edit.catalog.is_copy(problem):
            # Which duplicate a link means is known only while each is in its branch's file.
            raise InvalidInputError(f"{problem}. Then tidy again.")
        if problem.kind == "duplicate_id":
            document = edit.files.open(problem.file)
            if entry := document.find(problem.id, problem.line):
                document.remove(entry)


def _fold(edit: Edit, document: Document, kind: MemoryType, heading: bytes) -> int:
    """Move each memory over with the comments and prose above it; only our heading is dropped."""
    if document.obstacle:
        raise StorageError(document.obstacle)
    lines = [line.rstrip("\r\n") for line in document.lines]
    ours = [line.rstrip() for line in split_lines(decode(heading).text)]
    at = len(ours) if lines[: len(ours)] == ours else 0
    ends = [entry.end for entry in document.entries if lines[entry.start].startswith("..")]
    for end in (*ends, len(lines)):
        block = lines[at:end]
        while block and not block[0].strip():
            del block[0]
        if block:
            edit.files.adopt(
                kind, block, sum(at <= entry.start < end for entry in document.entries)
            )
        at = max(at, end)
    return len(document.entries)

"""Resolving the conflicts that stock git left, by memory and by field. No driver is needed."""

import re
from typing import NamedTuple

from ...git import checkout, command, merge, renames, squashes
from ...model.errors import InvalidInputError
from ...model.memory import Memory
from ...search.catalog import Filter
from ...store import conflicts, reader, scan
from ...store.document import Document
from ...textfile import decode
from ...transaction.edit import Edit
from ...transaction.storage import Storage
from ..rename import follow_renames
from . import doubles, hand_edits

#: A file's base, our and their version; ``None`` where that side does not have it.
_Stages = list[bytes | None]
# Where git takes one branch's file for another that was renamed, it merges twice. It can then
# keep the first merge's markers as one side's version, or even stage them as the result.
_NO_VERSIONS = (
    "git does not have its three versions; remove the markers by hand. "
    "If they name two different files, you can instead undo the merge, "
    "and repeat it with -s recursive -X no-renames"
)


class Resolution(NamedTuple):
    """What became of one file that git could not merge."""

    file: str
    #: Why it still needs a person; empty if it is resolved and staged.
    obstacle: str = ""


def resolve_conflicts(storage: Storage, prefer: str) -> list[Resolution]:
    """Merge each conflicted file again from git's three versions, and stage those that merge."""
    checkout.require_repository(storage.root, "Resolving conflicts")
    unmerged = _unmerged(storage.root)
    on_both_sides = {name: stages for name, stages in unmerged.items() if None not in stages[1:]}
    on_one_side = {name: stages for name, stages in unmerged.items() if None in stages[1:]}
    # The memories of a file that one side deleted may have moved to one of the first kind.
    results = _resolve_files(storage, on_both_sides, prefer, unmerged=set(unmerged))
    if on_one_side:
        waiting = {result.file for result in results if result.obstacle}
        results += _resolve_files(storage, on_one_side, prefer, unmerged=waiting)
    if not any(result.obstacle for result in results):
        staged = {Resolution(result.file) for result in results}
        results += [each for each in _reconcile(storage, prefer) if each not in staged]
    return results + [
        Resolution(name, _NO_VERSIONS) for name in sorted(_marked_files(storage) - unmerged.keys())
    ]


def _reconcile(storage: Storage, prefer: str) -> list[Resolution]:
    """Fix what git merged without a conflict: a memory that came twice, and links to old IDs."""

    def join(edit: Edit) -> tuple[list[doubles.Double], set[str]]:
        memories = [each for each in edit.catalog.select(Filter()) if each.file not in marked]
        undecided = doubles.join(edit, doubles.find(edit, memories), prefer)
        return undecided, set(edit.files.replacements())

    def relink(edit: Edit) -> set[str]:
        follow_renames(edit)
        return set(edit.files.replacements())

    marked = _marked_files(storage)
    undecided, changed = storage.write(join)
    changed |= storage.write(relink)
    if changed:
        _stage(storage.root, changed)
    waiting = {double.returned.file for double in undecided}
    return [_verdict(name, has_conflict=name in waiting) for name in sorted(changed | waiting)]


def _marked_files(storage: Storage) -> set[str]:
    problems = storage.read(lambda view: view.catalog.problems())
    return {problem.file for problem in problems if problem.kind == reader.CONFLICT}


def _stage(root: str, names: set[str]) -> None:
    # Unlike git add, this takes a file that is outside a sparse checkout or is gone.
    command.run(root, "update-index", "--add", "--remove", "--", *sorted(names))


def _resolve_files(
    storage: Storage, files: dict[str, _Stages], prefer: str, *, unmerged: set[str]
) -> list[Resolution]:
    """Resolve the files in one write. Of the ``unmerged`` ones, stage only what this resolves."""

    def work(edit: Edit) -> tuple[list[Resolution], set[str]]:
        wanted = [name for name in files if scan.is_source(name, edit.schema.excluded)]
        results = [_resolve(edit, name, files[name], prefer, unmerged=unmerged) for name in wanted]
        # Where a memory had moved, another file has changed too.
        changed = {*wanted, *(edit.files.replacements().keys() - unmerged)}
        return results, changed - {result.file for result in results if result.obstacle}

    results, resolved = storage.write(work)
    if resolved:
        _stage(storage.root, resolved)
    return results


def _unmerged(root: str) -> dict[str, _Stages]:
    listed = command.text(root, "ls-files", "--unmerged", "-z").split("\0")[:-1]
    entries = [re.split(r"[ \t]", line, maxsplit=3) for line in listed]
    contents = command.blobs(root, [blob for _, blob, _, _ in entries])
    stages: dict[str, _Stages] = {}
    for (_, _, stage, name), data in zip(entries, contents, strict=True):
        stages.setdefault(name, [None, None, None])[int(stage) - 1] = data
    return stages


def _resolve(
    edit: Edit, name: str, stages: _Stages, prefer: str, *, unmerged: set[str]
) -> Resolution:
    base, ours, theirs = stages
    now = edit.files.read(name)
    if ours is None or theirs is None:
        return _resolve_deleted(edit, name, stages, prefer, unmerged=unmerged)
    if now is None or not conflicts.first_line(decode(now).text):
        return Resolution(name, "it has no markers any more; if it is right, git add it")
    if any(conflicts.first_line(decode(side).text) for side in (ours, theirs)):
        return Resolution(name, _NO_VERSIONS)
    base, schema = base or b"", edit.schema
    shared = squashes.better_base(edit.root, name, base, theirs, schema)
    merged = merge.merge(shared, ours, theirs, schema)
    unmoved = _without_moved(edit, name, shared, (ours, theirs)) if merged.has_conflict else shared
    # The other two are what the driver, and an earlier run of this command, leave.
    if not (
        hand_edits.is_untouched(edit.root, name, now, (base, ours, theirs))
        or hand_edits.has_same_lines(now, merged.data)
        or hand_edits.has_same_lines(now, merge.merge(unmoved, ours, theirs, schema).data)
    ):
        return _edited_by_hand(name)
    if merged.has_conflict:
        merged = merge.merge(unmoved, ours, theirs, schema, prefer)
    text = decode(merged.data)
    # Git's versions may have other line endings than the working tree.
    edit.files.put(name, text.encode(text.text.replace(text.newline, decode(now).newline)))
    return _verdict(name, merged.has_conflict)


def _without_moved(edit: Edit, name: str, base: bytes, sides: tuple[bytes, bytes]) -> bytes:
    """Take out of the base each memory that one side has moved to another file.

    That is no removal, so the other side's entry is kept, and is joined with the moved one later.
    Git gives such a base when it takes a folded file for a renamed one.
    """
    document = Document(name, base, edit.schema)
    originals = _memories(document)
    ours, theirs = (
        _later_versions(originals, _memories(Document(name, side, edit.schema)), edit)
        for side in sides
    )
    missing = [memory for memory in originals if (memory.line in ours) != (memory.line in theirs)]
    if not missing or document.obstacle:
        return base
    outside = [memory for memory in edit.catalog.select(Filter()) if memory.file != name]
    moved = _later_versions(missing, outside, edit)
    for memory in reversed(missing):
        if memory.line in moved and (entry := document.find(memory.id, memory.line)):
            document.remove(entry)
    return document.to_bytes()


def _resolve_deleted(
    edit: Edit, name: str, stages: _Stages, prefer: str, *, unmerged: set[str]
) -> Resolution:
    """One side changed a file that the other does not have, as after tidy or in a cherry-pick.

    A memory that lives in another file by now gets the change there. New ones stay in this file.
    """
    base, ours, theirs = stages
    kept = ours if theirs is None else theirs
    if kept is None or base is None:
        return Resolution(name, "git could not tell what became of it; git add or git rm it")
    now = edit.files.read(name)
    if now is None:
        return Resolution(name, "it was deleted since the conflict; if that is right, git rm it")
    if not hand_edits.has_same_lines(now, kept):
        return _edited_by_hand(name)
    before, survivor = Document(name, base, edit.schema), Document(name, kept, edit.schema)
    originals = _memories(before)
    outside = [memory for memory in edit.catalog.select(Filter()) if memory.file != name]
    stayed = _later_versions(originals, _memories(survivor), edit)
    left = _later_versions(originals, outside, edit)
    moves = []
    for entry, original in zip(before.entries, originals, strict=True):
        staying, elsewhere = stayed.get(original.line), left.get(original.line)
        here = survivor.find(staying.id, staying.line) if staying else None
        # A file that is still unmerged may hold choices that a person has made by hand.
        if elsewhere and (elsewhere.file in unmerged or edit.files.open(elsewhere.file).obstacle):
            return Resolution(name, f"its memories are in {elsewhere.file}; resolve that first")
        home = edit.locate(elsewhere) if elsewhere else None
        changed, moved = (
            survivor.source(here) if here else [],
            home[0].source(home[1]) if home else [],
        )
        sides = (changed, moved) if theirs is None else (moved, changed)
        block = merge.merge_entry(before.source(entry), *sides, edit.schema, prefer)
        if block is None:
            return _verdict(name, has_conflict=True)
        moves.append((staying, elsewhere, block))
    for staying, elsewhere, block in moves:
        if elsewhere:
            document, there = edit.locate(elsewhere)
            document.replace(there.start, there.end, block)
        is_leaving = staying and (elsewhere or not block)
        if staying and is_leaving and (here := survivor.find(staying.id, staying.line)):
            survivor.remove(here)
    has_more = survivor.entries or _prose(survivor) != _prose(before)
    edit.files.put(name, survivor.to_bytes() if has_more else None)
    return Resolution(name)


def _memories(document: Document) -> list[Memory]:
    return [document.memory(entry) for entry in document.entries]


def _later_versions(originals: list[Memory], later: list[Memory], edit: Edit) -> dict[int, Memory]:
    """Return what became of each of a file's memories, by its line there."""
    pairs = renames.match(originals, later, edit.schema)
    return {old.line: new for old, new in pairs if old and new}


def _prose(document: Document) -> list[str]:
    """Return the lines of a file that belong to no entry."""
    taken = {number for entry in document.entries for number in range(entry.start, entry.end)}
    lines = (line.strip() for number, line in enumerate(document.lines) if number not in taken)
    return [line for line in lines if line]


def _edited_by_hand(name: str) -> Resolution:
    return Resolution(
        name,
        "it was edited since the conflict, so it is left for you to finish "
        "(git checkout --merge on it discards those edits)",
    )


def _verdict(name: str, has_conflict: bool) -> Resolution:
    if not has_conflict:
        return Resolution(name)
    return Resolution(
        name, "both sides changed the same value; choose with --ours or --theirs, or edit it"
    )


def preference(*, ours: bool, theirs: bool) -> str:
    """Return the side that wins a true conflict, if one is named."""
    if ours and theirs:
        raise InvalidInputError("Both sides are preferred. Give --ours or --theirs.")
    if ours:
        return "ours"
    return "theirs" if theirs else ""

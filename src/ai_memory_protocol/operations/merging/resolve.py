"""Resolving the conflicts that stock git left, by memory and by field. No driver is needed."""

import re
from typing import NamedTuple

from ...git import checkout, command, merge
from ...model.errors import InvalidInputError
from ...search.catalog import Filter
from ...store import reader, scan
from ...store.document import Document
from ...textfile import decode
from ...transaction.edit import Edit
from ...transaction.storage import Storage

_MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})( |$)")
#: A file's base, our and their version; ``None`` where that side does not have it.
_Stages = list[bytes | None]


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
    problems = storage.read(lambda view: view.catalog.problems())
    marked = {problem.file for problem in problems if problem.kind == reader.CONFLICT}
    return results + [
        Resolution(name, "git no longer has its three versions; remove the markers by hand")
        for name in sorted(marked - unmerged.keys())
    ]


def _resolve_files(
    storage: Storage, files: dict[str, _Stages], prefer: str, *, unmerged: set[str]
) -> list[Resolution]:
    """Resolve the files in one write. Of the ``unmerged`` ones, stage only what this resolves."""

    def work(edit: Edit) -> tuple[list[Resolution], set[str]]:
        wanted = [name for name in files if scan.is_source(name, edit.schema.excluded)]
        results = [_resolve(edit, name, files[name], prefer) for name in wanted]
        # Where a memory had moved, another file has changed too.
        changed = {*wanted, *(edit.files.replacements().keys() - unmerged)}
        return results, changed - {result.file for result in results if result.obstacle}

    results, resolved = storage.write(work)
    if resolved:
        command.run(storage.root, "add", "--all", "--", *sorted(resolved))
    return results


def _unmerged(root: str) -> dict[str, _Stages]:
    listed = command.text(root, "ls-files", "--unmerged", "-z").split("\0")[:-1]
    entries = [re.split(r"[ \t]", line, maxsplit=3) for line in listed]
    contents = command.blobs(root, [blob for _, blob, _, _ in entries])
    stages: dict[str, _Stages] = {}
    for (_, _, stage, name), data in zip(entries, contents, strict=True):
        stages.setdefault(name, [None, None, None])[int(stage) - 1] = data
    return stages


def _resolve(edit: Edit, name: str, stages: _Stages, prefer: str) -> Resolution:
    base, ours, theirs = stages
    now = edit.files.read(name)
    if ours is None or theirs is None:
        return _resolve_deleted(edit, name, stages, prefer)
    if now is None or not reader.conflict_line(decode(now).text):
        return Resolution(name, "it has no markers any more; if it is right, git add it")
    versions = (base or b"", ours, theirs)
    merged = merge.merge(*versions, edit.schema, prefer)
    if _is_edited(now, [*versions, merge.merge(*versions, edit.schema).data]):
        return _edited_by_hand(name)
    text = decode(merged.data)
    # Git's versions may have other line endings than the working tree.
    edit.files.put(name, text.encode(text.text.replace(text.newline, decode(now).newline)))
    return _verdict(name, merged.has_conflict)


def _resolve_deleted(edit: Edit, name: str, stages: _Stages, prefer: str) -> Resolution:
    """One side changed a file that the other does not have, as after tidy or in a cherry-pick.

    A memory that lives in another file by now gets the change there. New ones stay in this file.
    """
    base, ours, theirs = stages
    kept = ours if theirs is None else theirs
    if kept is None or base is None:
        return Resolution(name, "git could not tell what became of it; git add or git rm it")
    if _is_edited(edit.files.read(name) or b"", [kept]):
        return _edited_by_hand(name)
    before, survivor = Document(name, base, edit.schema), Document(name, kept, edit.schema)
    moves = []
    for entry in before.entries:
        memory_id = reader.id_of(entry, edit.schema)
        here = survivor.find(memory_id)
        homes = edit.catalog.select(Filter(rows=edit.catalog.rows_with_id(memory_id)))
        elsewhere = next((memory for memory in homes if memory.file != name), None)
        if elsewhere and edit.files.open(elsewhere.file).obstacle:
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
        moves.append((memory_id, home[0] if home else None, block))
    for memory_id, document, block in moves:
        if document and (there := document.find(memory_id)):
            document.replace(there.start, there.end, block)
        if (document or not block) and (here := survivor.find(memory_id)):
            survivor.remove(here)
    has_more = survivor.entries or _prose(survivor) != _prose(before)
    edit.files.put(name, survivor.to_bytes() if has_more else None)
    return Resolution(name)


def _prose(document: Document) -> list[str]:
    """Return the lines of a file that belong to no entry."""
    taken = {number for entry in document.entries for number in range(entry.start, entry.end)}
    lines = (line.strip() for number, line in enumerate(document.lines) if number not in taken)
    return [line for line in lines if line]


def _is_edited(now: bytes, versions: list[bytes]) -> bool:
    """Whether a file has a line that neither git nor we put there."""
    known = {line for data in versions for line in decode(data).text.splitlines()}
    lines = decode(now).text.splitlines()
    return any(line.strip() and line not in known and not _MARKER.match(line) for line in lines)


def _edited_by_hand(name: str) -> Resolution:
    return Resolution(name, "it was edited since the conflict, so it is left for you to finish")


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

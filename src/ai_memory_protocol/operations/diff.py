"""How the memories differ from those of a base revision."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..citations import comparison
from ..citations.causes import held_at
from ..citations.checker import Checker
from ..citations.code import Code
from ..citations.drift_checks import rows_about
from ..citations.patterns import matcher
from ..citations.status import CitationStatus
from ..git import checkout, renames, revisions
from ..model import ids
from ..model.citation import Citation, citations_of, path_key
from ..model.memory import Memory, own_values
from ..model.results import Problem
from ..search.catalog import Filter
from ..store import reader, scan
from ..textfile import read_bytes
from ..transaction.reading import Transaction
from ..triggers.code import workspace_files
from ..triggers.tree import matches_since
from .history import Changes, changes_between

_LONGEST_LINE = 200


class Verification(NamedTuple):
    """A citation before and after its memory was verified, and how their code differs."""

    before: Citation | None
    after: Citation | None
    diff: str


class Diff(NamedTuple):
    """How the working tree's memories differ from a base."""

    added: list[Memory]
    changed: list[tuple[Memory, Changes]]
    deprecated: list[Memory]
    removed: list[Memory]
    #: Memories with citations, given as labels, whose code the change touches.
    touched: list[tuple[Memory, list[str]]]
    warnings: tuple[Problem, ...] = ()
    #: Each memory that was superseded, with its successor.
    superseded: Sequence[tuple[Memory, Memory]] = ()
    #: The memories that were verified. They are also among the changed ones.
    verified: Sequence[tuple[Memory, list[Verification]]] = ()
    #: Rules whose ``on_code`` pattern the change newly matches, with each ``path:line: text``.
    broken: Sequence[tuple[Memory, list[str]]] = ()
    #: Other memories that cite what the change touches, such as by a glob, with those citations.
    relevant: Sequence[tuple[Memory, list[str]]] = ()


def diff(transaction: Transaction, base: str) -> Diff:
    """Compare the working tree with the point where it left ``base``, as a pull request does."""
    root = transaction.root
    commit = revisions.fork_point(root, revisions.resolve(root, base, "A diff")[0])
    now = transaction.catalog.select(Filter())
    pairs = renames.match(_memories_at(transaction, commit, now), now, transaction.schema)
    earlier = {memory.place: was for was, memory in pairs if was and memory}
    removed = [was for was, memory in pairs if was and not memory]
    checker = Checker(transaction, thorough=True)
    verified = [
        (memory, _verifications(checker.cache().code, was, memory))
        for memory in now
        if (was := earlier.get(memory.place)) and _was_verified(was, memory)
    ]
    # If the workspace is a repository of its own, the commit says nothing about the code.
    has_code = checkout.find(transaction.top) == checkout.find(transaction.root)
    touched = _touched(checker, commit) if has_code else []
    listed = {memory.id for memory, _ in (*touched, *verified)}
    relevant = _relevant(checker, commit) if has_code else []
    result = Diff(
        added=[],
        changed=[],
        deprecated=[],
        removed=removed,
        touched=touched,
        warnings=transaction.warnings,
        superseded=_supersessions(now, earlier, removed),
        verified=verified,
        broken=_broken(transaction, commit) if has_code else [],
        relevant=[
            (memory, labels)
            for memory, labels in relevant
            if memory.place in earlier and memory.id not in listed
        ],
    )
    for memory in sorted(now, key=lambda memory: len(memory.file)):
        was = earlier.get(memory.place)
        if was is None:
            result.added.append(memory)
        elif memory.status == "deprecated" and was.status != "deprecated":
            result.deprecated.append(memory)
        elif was is not memory and (changes := changes_between(_values(was), _values(memory))):
            result.changed.append((memory, changes))
    return result


def _memories_at(transaction: Transaction, commit: str, now: Sequence[Memory]) -> list[Memory]:
    """Return the memories of a commit. Those of a file that is still the same come from ``now``."""
    root, schema = transaction.root, transaction.schema
    by_file: dict[str, list[Memory]] = {}
    for memory in now:
        by_file.setdefault(memory.file, []).append(memory)
    found: list[Memory] = []
    for name, data in revisions.files_at(root, commit).items():
        if name in by_file and read_bytes(root, name) == data:
            found += by_file[name]
        elif scan.is_source(name, schema.excluded):
            found += reader.read(name, data, schema).memories
    return found


def _values(memory: Memory) -> dict[str, str]:
    return {"id": memory.id, **own_values(memory)}


def _supersessions(
    now: Sequence[Memory], earlier: Mapping[str, Memory], removed: Sequence[Memory]
) -> list[tuple[Memory, Memory]]:
    """Return each new ``supersedes`` link. ``earlier`` has the base's memories by today's place."""
    by_key = {ids.key(memory.id): memory for memory in (*removed, *now)}
    found = []
    for memory in now:
        was = earlier.get(memory.place)
        known = set(map(ids.key, was.links.get("supersedes", ()))) if was else set()
        for key in map(ids.key, memory.links.get("supersedes", ())):
            if target := by_key.get(key):
                # A link that only followed a rename is not new.
                former_key = ids.key(earlier.get(target.place, target).id)
                if not {key, former_key} & known:
                    found.append((target, memory))
    return found


def _was_verified(was: Memory, memory: Memory) -> bool:
    if was.field("verified_at") != memory.field("verified_at"):
        return bool(memory.field("verified_at"))
    # A second verification on one day shows only in the citations.
    is_same_day = "" < memory.field("verified_at") == memory.field("updated_at")
    return is_same_day and was.field("cites") != memory.field("cites")


def _verifications(code: Code, was: Memory, memory: Memory) -> list[Verification]:
    before, after = citations_of(was), citations_of(memory)
    dropped = [cited for cited in before if cited not in after]
    pinned = [cited for cited in after if cited not in before]
    # Verifying keeps the order of a memory's citations.
    return [
        Verification(old, new, comparison.between(code, old, new))
        for old, new in zip_longest(dropped, pinned)
    ]


def _touched(checker: Checker, commit: str) -> list[tuple[Memory, list[str]]]:
    code, flagged, touched = checker.cache().code, checker.flagged_rows(), []
    memories = checker.transaction.catalog.load(list(flagged))
    for memory, flags in zip(memories, flagged.values(), strict=True):
        # Code that had drifted before the base is not this change's doing.
        if labels := [flag.citation.label for flag in flags if held_at(code, flag, commit)]:
            touched.append((memory, labels))
    return touched


def _relevant(checker: Checker, commit: str) -> list[tuple[Memory, list[str]]]:
    """Return the memories whose folder or glob takes in a changed file, or whose code changed."""
    transaction = checker.transaction
    is_stored = workspace_files(transaction)
    changed = revisions.changed_paths(transaction.top, commit)
    paths = [path_key(path) for path in changed if not is_stored(path)]
    rows = rows_about(transaction, paths)
    memories = transaction.catalog.select(Filter(rows=rows, current_on=transaction.today))

    def is_changed(status: CitationStatus) -> bool:
        if status.citation.is_pattern:
            return any(map(matcher(status.citation.path).match, paths))
        return (status.is_flagged or status.quotes_hold) and path_key(status.path) in paths

    found = []
    for memory, statuses in zip(memories, checker.statuses(memories), strict=True):
        if labels := [status.citation.label for status in statuses if is_changed(status)]:
            found.append((memory, labels))
    return found


def _broken(transaction: Transaction, commit: str) -> list[tuple[Memory, list[str]]]:
    found: dict[str, tuple[Memory, list[str]]] = {}
    for match in matches_since(transaction, commit):
        _, places = found.setdefault(match.rule.memory.id, (match.rule.memory, []))
        places.append(f"{match.path}:{match.line}: {match.text[:_LONGEST_LINE]}")
    return list(found.values())

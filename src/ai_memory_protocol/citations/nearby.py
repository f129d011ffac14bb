"""The memories that concern one file, found fast enough for a hook that runs after every tool."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..model.citation import Citation, path_key, unpack_item
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..model.results import Hit
from ..transaction.reading import Transaction
from .cache import Cache
from .project import Project

_LINES, _WHOLE_FILE, _NAMED, _PATTERN = range(4)


class _Reference(NamedTuple):
    row: int
    #: The packed citation; empty for a path that the text names.
    item: str
    place: Citation


def memories_at(
    transaction: Transaction,
    path: str,
    lines: tuple[int, int] | None = None,
    *,
    skip: Collection[str] = (),
    limit: int = 0,
) -> list[Memory]:
    """Return the current memories that cite, name or apply to a file, less the IDs in ``skip``.

    Cited lines and symbols come first, those nearest to ``lines`` before the others; then the whole
    file, its name in the text, and folders and globs from the narrowest. Neither git nor a parser
    is started, so code that moved here is known only once a command or :func:`follow_moves` has
    found it.
    """
    project = Project(transaction.top)
    references = _references(transaction, project, path)
    if lines and len(references) > 1:
        references = _at_present_lines(project, references)
    references.sort(key=lambda reference: _distance(reference, lines))
    rows = list(dict.fromkeys(reference.row for reference in references))
    loaded = transaction.catalog.load(rows[: limit + len(skip)] if limit else rows)
    # Another layer's paths start from its own project.
    here = [m for m in loaded if m.id not in skip and transaction.top_of(m) == project.top]
    return here[: limit or None]


def follow_moves(transaction: Transaction) -> bool:
    """Look for the code of cited files that are missing, so that :func:`memories_at` knows of it.

    Return False if some of it is in a file that changed too recently for the cache to keep.
    """
    project, catalog = Project(transaction.top), transaction.catalog
    missing = [p for p in catalog.cited_paths() if not p.endswith("/") and not project.stamp(p)]
    references = catalog.references(current_on=transaction.today, paths=missing) if missing else []
    memories = catalog.load([row for row, _, _ in references])
    items = {
        item: path
        for (_, path, item), memory in zip(references, memories, strict=True)
        if item and transaction.top_of(memory) == project.top
    }
    if not items:
        return True
    from .checker import Checker

    cache = Checker(transaction).cache()
    return cache.are_settled(*(status.now.path for status in cache.of_citations(items).values()))


def doubted_by(transaction: Transaction, paths: Sequence[str], *, since: str = "") -> list[Hit]:
    """Return the current memories that are flagged because of these files or folders.

    With a commit as ``since``, those that were flagged there already are left out.
    """
    project = Project(transaction.top)
    rows = {r.row for path in paths for r in _references(transaction, project, path)}
    keys = {key for path in paths if (key := _key(transaction, project, path))}
    if folders := tuple(f"{key}/" for key in keys if not os.path.isfile(project.on_disk(key))):
        everything = transaction.catalog.references(current_on=transaction.today)
        rows.update(row for row, path, _ in everything if path.startswith(folders))
    if not rows:
        return []
    from .checker import Checker
    from .drift_checks import marked

    checker, memories = Checker(transaction, thorough=True), transaction.catalog.load(sorted(rows))
    hits = []
    for memory, flags in zip(memories, checker.flags(memories), strict=True):
        own = [
            status
            for status in flags
            if status.citation.is_pattern
            or any(_is_among(path, keys) for path in (status.citation.path, status.now.path))
        ]
        if own and since:
            from .causes import held_at

            own = [status for status in own if held_at(checker.cache(memory).code, status, since)]
        if own:
            hits.append(marked(Hit(memory), own))
    return hits


def _is_among(path: str, keys: Collection[str]) -> bool:
    return any(f"{path_key(path)}/".startswith(f"{key}/") for key in keys)


def _key(transaction: Transaction, project: Project, path: str) -> str:
    try:
        return path_key(project.relative(path, transaction.working_directory))
    except InvalidInputError:
        return ""


def _references(transaction: Transaction, project: Project, path: str) -> list[_Reference]:
    if not (key := _key(transaction, project, path)):
        return []
    parts = key.split("/")
    folders = ["./", *("/".join(parts[:end]) + "/" for end in range(1, len(parts) + 1))]
    cached_places = {
        item: unpack_item(entry.value)
        for item, entry in Cache(transaction.root, project.top).about([key]).items()
        if unpack_item(item).digest  # Not a folder, a glob or a named path.
    }
    origins = {path_key(unpack_item(item).path) for item in cached_places}
    found = []
    for row, indexed, item in transaction.catalog.references(
        current_on=transaction.today, paths={key, *folders, *origins}
    ):
        if indexed == key or item in cached_places:
            place = cached_places.get(item) or (unpack_item(item) if item else Citation(key))
            found.append(_Reference(row, item, place._replace(path=key)))
        elif item and indexed in folders and _applies(pattern := unpack_item(item), key):
            found.append(_Reference(row, item, pattern))
    return found


def _applies(pattern: Citation, path: str) -> bool:
    from .patterns import matcher

    return matcher(pattern.path).match(path) is not None


def _at_present_lines(project: Project, references: list[_Reference]) -> list[_Reference]:
    """Move each citation to where its exact text is now. Others stay where they were last seen."""
    paths = [reference.place.path for reference in references if reference.place.start]
    if not paths or (data := project.read(paths[0])) is None:
        return references
    from .content.source import Source

    source = Source(data, paths[0])
    return [
        each._replace(place=source.locate(each.place) or each.place) if each.place.start else each
        for each in references
    ]


def _distance(reference: _Reference, lines: tuple[int, int] | None) -> tuple[int, int, int]:
    place = reference.place
    if not reference.item:
        return _NAMED, 0, 0
    if place.start:
        first, last = lines or (0, 0)
        distance = max(0, place.start - last, first - place.end)
        return _LINES, distance, place.end - place.start
    if place.is_pattern:
        return _PATTERN, -place.path.replace("**/", "").count("/"), -len(place.path)
    return _WHOLE_FILE, 0, 0

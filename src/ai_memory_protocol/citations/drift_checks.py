"""What recall and the briefing ask about cited code: which memories drifted, or concern a file."""

from collections.abc import Iterable, Sequence

from ..model import citation
from ..model.citation import Citation, path_key
from ..model.memory import Memory
from ..model.results import Hit
from ..search.catalog import Filter
from ..transaction.reading import Transaction
from .checker import Checker, rows_of_other_projects
from .project import Project
from .status import CitationStatus


def marked(hit: Hit, flags: Iterable[CitationStatus]) -> Hit:
    """Return a hit with the paths of its flags."""
    return hit._replace(drifted=tuple(dict.fromkeys(status.path for status in flags)))


def mark_drift(transaction: Transaction, hits: Iterable[Hit]) -> list[Hit]:
    """Return the hits, each with the paths that have drifted and the memories that contradict it.

    A workspace read at an earlier commit is not checked against today's code.
    """
    hits = list(hits)
    if not transaction.is_past:
        flags = Checker(transaction).flags([hit.memory for hit in hits])
        hits = [marked(hit, own) if own else hit for hit, own in zip(hits, flags, strict=True)]
    for at, hit in enumerate(hits):
        if others := contradicting(transaction, hit.memory):
            hits[at] = hit._replace(contradicts=others)
    return hits


def contradicting(transaction: Transaction, memory: Memory) -> tuple[str, ...]:
    """Return the current memories that contradict a current one, whichever side has the link."""
    named = (*memory.links.get("contradicts", ()), *memory.backlinks.get("contradicts", ()))
    if not named or memory.standing(transaction.today) != "current":
        return ()
    catalog = transaction.catalog
    rows = {row for memory_id in named for row in catalog.rows_with_id(memory_id)}
    others = catalog.select(Filter(rows=rows, current_on=transaction.today))
    return tuple(dict.fromkeys(other.id for other in others if other.id != memory.id))


def drifted_rows(
    transaction: Transaction, *, thorough: bool = True
) -> dict[int, list[CitationStatus]]:
    """Return the flags of each current memory that has any."""
    return {} if transaction.is_past else Checker(transaction, thorough=thorough).flagged_rows()


def stale_rows(transaction: Transaction) -> set[int]:
    """Return what has expired, is due, or has drifted."""
    dated = transaction.catalog.rows(Filter(stale_on=transaction.today))
    return {*dated, *drifted_rows(transaction, thorough=False)}


def paths_asked_about(transaction: Transaction, files: Sequence[str], changed: bool) -> list[str]:
    """Return the paths that ``--file`` and ``--changed`` mean, from the top of the project.

    A file may be given as it is cited, with lines or a symbol.
    """
    project, base, paths = Project(transaction.top), transaction.working_directory, []
    for text in files:
        path = project.as_typed(text, base)
        if not project.stamp(path):
            path = project.as_typed(citation.split_span(text.partition("::")[0])[0], base)
        paths.append(path)
        if not rows_about(transaction, [path]):
            cited = {indexed for _, indexed, item in transaction.catalog.references() if item}
            transaction.warn_of_no_match("file", path, sorted(cited))
    if changed:
        from ..git import checkout, revisions

        checkout.require_repository(transaction.root, "--changed")
        paths += revisions.changed_paths(project.top)
    return paths


def rows_about(transaction: Transaction, paths: Sequence[str]) -> set[int]:
    """Return the memories that cite or apply to these files or folders, or name them."""
    if not paths:
        return set()
    catalog, wanted = transaction.catalog, set(map(path_key, paths))
    references = catalog.references()
    foreign = rows_of_other_projects(transaction, {row for row, _, _ in references})
    references = [(row, path, item) for row, path, item in references if row not in foreign]
    here = {path for _, path, _ in references if _is_within(path.rstrip("/"), wanted)}
    # Only a current memory's code is followed to another file.
    ended = catalog.retired(transaction.today)
    items = {item: path for row, path, item in references if item and row not in ended}
    reaching = {item for _, path, item in references if item and path.endswith("/")}
    reaching = {item for item in reaching if _applies(citation.unpack_item(item), wanted)}
    for item, status in Checker(transaction).cache().displaced(items).items():
        now = path_key(status.now.path)
        if not items[item].endswith("/") and _is_within(now, wanted):
            reaching.add(item)
    rows = {row for row, path, item in references if path in here or item in reaching}
    return rows | _rows_naming(transaction, wanted)


def _is_within(path: str, wanted: set[str]) -> bool:
    while path and path not in wanted:
        path = path.rpartition("/")[0]
    return bool(path) or "." in wanted


def _applies(pattern: Citation, paths: Iterable[str]) -> bool:
    from .patterns import matcher

    return any(map(matcher(pattern.path).match, paths))


def _rows_naming(transaction: Transaction, paths: Iterable[str]) -> set[int]:
    from ..search import tokens

    catalog, rows = transaction.catalog, set()
    for path in paths:
        # A bare folder name such as "src" is too common a word to count as naming it.
        name = path if "/" in path or "." in path else f"{path}/"
        phrase = " ".join(tokens.words(path))
        found = [row for row, _ in catalog.text.bm25(f'"{phrase}"')] if phrase else []
        for row, memory in zip(found, catalog.load(found), strict=True):
            if name in f"{memory.title} {memory.body}":
                rows.add(row)
    return rows

"""Memories and the code they cite."""

from collections.abc import Iterable, Sequence

from ..model import citation
from ..model.citation import Citation, path_key
from ..model.memory import Memory
from ..model.results import Hit
from ..search.catalog import Filter
from ..transaction.reading import Transaction
from .project import Project
from .sighting import Mention, Sighting, State
from .verdicts import Verdicts


class Judge:
    """Judges memories, each against its own project. See :class:`Verdicts` for ``thorough``."""

    def __init__(self, transaction: Transaction, *, thorough: bool = False) -> None:
        self.transaction = transaction
        self._thorough = thorough
        # The steps of one transaction share their verdicts, and so look at each file once.
        self._by_top: dict[str, Verdicts] = transaction.learnt.setdefault((Judge, thorough), {})

    def verdicts(self, memory: Memory | None = None) -> Verdicts:
        """Return the verdicts on a memory's project, or on the workspace's own."""
        top = self.transaction.top_of(memory) if memory else self.transaction.top
        if top not in self._by_top:
            self._by_top[top] = Verdicts(self.transaction.root, top, thorough=self._thorough)
        return self._by_top[top]

    def sightings(self, memories: Sequence[Memory]) -> list[list[Sighting]]:
        """Return for each memory what became of its citations, and of named paths that are gone."""
        found: list[list[Sighting]] = [[] for _ in memories]
        groups: dict[Verdicts, dict[int, Memory]] = {}
        mentions = [_mentions(memory) for memory in memories]
        for at, memory in enumerate(memories):
            if mentions[at] or "cites" in memory.fields:
                groups.setdefault(self.verdicts(memory), {})[at] = memory
        for verdicts, group in groups.items():
            items = {at: citation.items(memory.field("cites")) for at, memory in group.items()}
            cited = {item: citation.unpack_item(item) for each in items.values() for item in each}
            on_items = verdicts.on_citations({i: citation.index_path(c) for i, c in cited.items()})
            missing = verdicts.on_mentions(mention for at in group for mention in mentions[at])
            for at, memory in group.items():
                found[at] = [
                    _as_it_bears(on_items[i].sighting(cited[i]), memory) for i in items[at]
                ]
                flagged = [seen.citation.path for seen in found[at] if seen.is_flagged]
                found[at] += [
                    missing[mention]
                    for mention in mentions[at]
                    if mention in missing
                    and missing[mention].is_flagged
                    and not any(citation.ends_in(path, mention.name) for path in flagged)
                ]
        return found

    def flags(self, memories: Sequence[Memory]) -> list[list[Sighting]]:
        """Return for each memory what has changed or is gone. One that has ended has no flags."""
        today = self.transaction.today
        current = {at: m for at, m in enumerate(memories) if m.standing(today) == "current"}
        found = dict(zip(current, self.sightings(list(current.values())), strict=True))
        return [[s for s in found.get(at, ()) if s.is_flagged] for at in range(len(memories))]

    def flagged_rows(self) -> dict[int, list[Sighting]]:
        """Return the flags of each current memory that has any, loading as few as possible."""
        catalog, verdicts = self.transaction.catalog, self.verdicts()
        references = catalog.references(current_on=self.transaction.today)
        suspects = _rows_of_other_projects(self.transaction, {row for row, _, _ in references})
        own = [reference for reference in references if reference[0] not in suspects]
        unusual = verdicts.unusual({item: path for _, path, item in own if item})
        flagged = {item for item, verdict in unusual.items() if verdict.is_flagged}
        suspects.update(
            row
            for row, path, item in own
            if item in flagged or not (item or verdicts.project.exists(path))
        )
        rows = sorted(suspects)
        found = zip(rows, self.flags(catalog.load(rows)), strict=True)
        return {row: flags for row, flags in found if flags}


def _rows_of_other_projects(transaction: Transaction, rows: set[int]) -> set[int]:
    """Return the rows of included workspaces whose paths start from another top."""
    if not any(layer.origin and not layer.is_personal for layer in transaction.layers):
        return set()
    memories = zip(sorted(rows), transaction.catalog.load(sorted(rows)), strict=True)
    return {row for row, memory in memories if transaction.top_of(memory) != transaction.top}


def _as_it_bears(seen: Sighting, memory: Memory) -> Sighting:
    """Take the flag from a change to a long symbol that lies beside what the memory speaks of."""
    if seen.state != "changed" or not seen.citation.follows_symbol:
        return seen
    from . import bearing

    said = bearing.said_in(memory)
    state: State = "intact" if bearing.is_beside(seen.extent, said) else "changed"
    return seen._replace(state=state, said=tuple(sorted(said)))


def _mentions(memory: Memory) -> list[Mention]:
    created, verified = memory.field("created_at")[:10], memory.field("verified_at")[:10]
    return [
        Mention(name, recorded, memory.id, created, verified)
        for name, recorded in citation.named_paths(memory).items()
        # A personal memory may be about any project, so this one's history says nothing of it.
        if recorded or not memory.origin.startswith("personal")
    ]


def marked(hit: Hit, flags: Iterable[Sighting]) -> Hit:
    """Return a hit with the paths of its flags."""
    return hit._replace(drifted=tuple(dict.fromkeys(seen.path for seen in flags)))


def mark_drift(transaction: Transaction, hits: Iterable[Hit]) -> list[Hit]:
    """Return the hits, each with the paths that have drifted and the memories that contradict it.

    A past workspace is not held to today's code.
    """
    hits = list(hits)
    if not transaction.is_past:
        flags = Judge(transaction).flags([hit.memory for hit in hits])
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


def drifted_rows(transaction: Transaction, *, thorough: bool = True) -> dict[int, list[Sighting]]:
    """Return the flags of each current memory that has any."""
    return {} if transaction.is_past else Judge(transaction, thorough=thorough).flagged_rows()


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
        path = project.relative(text, base)
        if not project.stamp(path):
            path = project.relative(citation.split_span(text.partition("::")[0])[0], base)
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
    foreign = _rows_of_other_projects(transaction, {row for row, _, _ in references})
    references = [reference for reference in references if reference[0] not in foreign]
    here = {path for _, path, _ in references if _is_within(path.rstrip("/"), wanted)}
    # Only a current memory's code is followed to another file.
    ended = catalog.retired(transaction.today)
    items = {item: path for row, path, item in references if item and row not in ended}
    reaching = {item for _, path, item in references if item and path.endswith("/")}
    reaching = {item for item in reaching if _applies(citation.unpack_item(item), wanted)}
    for item, verdict in Judge(transaction).verdicts().unusual(items).items():
        now = path_key(citation.unpack_item(verdict.now).path)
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

"""Checking memories against the code that they cite, quote and name."""

from collections.abc import Sequence

from ..model import citation
from ..model.memory import Memory
from ..transaction.reading import Transaction
from .status import CitationStatus, NamedPath
from .status_cache import StatusCache


class Checker:
    """Checks each memory against its own project. :class:`StatusCache` explains ``thorough``."""

    def __init__(self, transaction: Transaction, *, thorough: bool = False) -> None:
        self.transaction = transaction
        self._thorough = thorough
        # The steps of one transaction share their caches, and so look at each file once.
        self._caches: dict[str, StatusCache] = transaction.learnt.setdefault(
            (Checker, thorough), {}
        )

    def cache(self, memory: Memory | None = None) -> StatusCache:
        """Return the cache for a memory's project, or for the workspace's own."""
        top = self.transaction.top_of(memory) if memory else self.transaction.top
        if top not in self._caches:
            self._caches[top] = StatusCache(self.transaction.root, top, thorough=self._thorough)
        return self._caches[top]

    def statuses(self, memories: Sequence[Memory]) -> list[list[CitationStatus]]:
        """Return for each memory the status of its citations, and of named paths that are gone.

        Where a quote is gone, its status takes the place of its citation's.
        """
        found: list[list[CitationStatus]] = [[] for _ in memories]
        named = [_named_paths(memory) for memory in memories]
        groups: dict[StatusCache, dict[int, dict[str, str]]] = {}
        for at, memory in enumerate(memories):
            if named[at] or "cites" in memory.fields:
                groups.setdefault(self.cache(memory), {})[at] = self._items(memory)
        for cache, group in groups.items():
            # All in one call, so that code that has moved is searched for in one pass.
            cited = cache.of_citations({i: p for own in group.values() for i, p in own.items()})
            missing = cache.of_named_paths(path for at in group for path in named[at])
            for at, items in group.items():
                found[at] = _decided_by_quotes([cited[item] for item in items])
                flagged = [status.citation.path for status in found[at] if status.is_flagged]
                found[at] += [
                    missing[path]
                    for path in named[at]
                    if path in missing
                    and missing[path].is_flagged
                    and not any(citation.ends_in(each, path.name) for each in flagged)
                ]
        return found

    def separate_statuses(self, memory: Memory) -> list[CitationStatus]:
        """Return the status of each citation as if there were no quotes, then of each quote."""
        return list(self.cache(memory).of_citations(self._items(memory)).values())

    def flags(self, memories: Sequence[Memory]) -> list[list[CitationStatus]]:
        """Return for each memory what has changed or is gone. Only current memories have flags."""
        today = self.transaction.today
        current = {at: m for at, m in enumerate(memories) if m.standing(today) == "current"}
        found = dict(zip(current, self.statuses(list(current.values())), strict=True))
        return [
            [status for status in found.get(at, ()) if status.is_flagged]
            for at in range(len(memories))
        ]

    def flagged_rows(self) -> dict[int, list[CitationStatus]]:
        """Return the flags of each current memory that has any, loading as few as possible."""
        catalog, cache = self.transaction.catalog, self.cache()
        references = catalog.references(current_on=self.transaction.today)
        suspects = rows_of_other_projects(self.transaction, {row for row, _, _ in references})
        own = [(row, path, item) for row, path, item in references if row not in suspects]
        displaced = cache.displaced({item: path for _, path, item in own if item})
        flagged = {item for item, status in displaced.items() if status.is_flagged}
        for row, path, item in own:
            is_missing_named_path = not item and not cache.project.exists(path)
            if item in flagged or is_missing_named_path:
                suspects.add(row)
        rows = sorted(suspects)
        found = zip(rows, self.flags(catalog.load(rows)), strict=True)
        return {row: flags for row, flags in found if flags}

    def _items(self, memory: Memory) -> dict[str, str]:
        items = citation.indexed_items(memory)
        if "quotes" not in memory.fields:
            return items
        if self.transaction.schema.version >= 3 and not memory.origin:
            return items
        # The field may be a team's own, from before format 3. Only a pin proves that it is ours.
        cited = {item: citation.unpack_item(item) for item in items}
        return {item: items[item] for item, c in cited.items() if not c.quote or c.quote_pin}


def rows_of_other_projects(transaction: Transaction, rows: set[int]) -> set[int]:
    """Return the rows of included workspaces whose paths start from another repository."""
    if not any(layer.origin and not layer.is_personal for layer in transaction.layers):
        return set()
    memories = zip(sorted(rows), transaction.catalog.load(sorted(rows)), strict=True)
    return {row for row, memory in memories if transaction.top_of(memory) != transaction.top}


def best_per_quote(statuses: Sequence[CitationStatus]) -> dict[str, CitationStatus]:
    """Return one status for each quote. One written by hand is looked for in every cited file."""
    changed = {s.citation for s in statuses if s.is_flagged and not s.citation.quote}

    def rank(status: CitationStatus) -> tuple[bool, bool, bool]:
        # If no file has it, it most likely stood in the one that changed.
        is_elsewhere = status.citation.without_quote not in changed
        return status.is_flagged, status.state != "intact", is_elsewhere

    best: dict[str, CitationStatus] = {}
    for status in sorted((each for each in statuses if each.citation.quote), key=rank):
        best.setdefault(status.citation.quote, status)
    return best


def _decided_by_quotes(statuses: list[CitationStatus]) -> list[CitationStatus]:
    """Return one memory's statuses. A file with quotes is flagged only if a quote is gone."""
    if not any(status.citation.quote for status in statuses):
        return statuses
    quotes = list(best_per_quote(statuses).values())
    decided = []
    for status in statuses:
        cited = status.citation
        if cited.quote:
            continue
        in_file = [quote for quote in quotes if quote.citation.path == cited.path]
        own = [quote for quote in in_file if quote.citation.without_quote == cited]
        if gone := [quote for quote in own if quote.is_flagged]:
            decided += gone
        elif in_file and status.is_flagged:
            is_found = status.state == "changed" and (cited.follows_symbol or not cited.start)
            now = status.now if is_found else (own or in_file)[0].now
            decided.append(CitationStatus(cited, "intact", now, quotes_hold=True))
        else:
            decided.append(status)
    return decided


def _named_paths(memory: Memory) -> list[NamedPath]:
    created, verified = memory.field("created_at")[:10], memory.field("verified_at")[:10]
    return [
        NamedPath(name, recorded=recorded, memory_id=memory.id, created=created, verified=verified)
        for name, recorded in citation.named_paths(memory).items()
        # A personal memory may be about any project, so this one's history says nothing of it.
        if recorded or not memory.is_personal
    ]

"""Digests of what a page is made from, so that a later build renders only the pages that changed.

A template that shows anything more than its entries, the entries that those name, and the values
in :class:`Digests`, must have that added to its digest.
"""

from collections.abc import Iterator, Sequence

from ...model.memory import with_layer_links
from ..knowledge.cache import digest, digest_of_our_code
from ..knowledge.entry import Entry
from .renderer import Renderer


class Digests:
    """The digests of one build."""

    def __init__(self, renderer: Renderer) -> None:
        self._snapshot = snapshot = renderer.snapshot
        remote = snapshot.workspace_remote
        self._of_every_page = digest(
            digest_of_our_code(),
            renderer.settings,
            renderer.addresses.settings,
            snapshot.schema.version,
            snapshot.is_shallow,
            # Only links to code name the commit that is checked out.
            remote and remote._replace(ref=""),
        )
        own = {id(entry): digest(entry) for entry in snapshot.entries}
        self._with_named_entries = {}
        for entry in snapshot.entries:
            named = [
                own[id(other)]
                if (other := snapshot.find(name))
                else snapshot.external_needs.get(name)
                for name in _ids_named_by(entry)
            ]
            code_remote = snapshot.code_remote if entry.code else None
            self._with_named_entries[id(entry)] = digest(own[id(entry)], named, code_remote)

    def of_entry(self, entry: Entry) -> str:
        """Return the digest of an entry and of those that it names."""
        return self._with_named_entries[id(entry)]

    def of_page(self, entries: Sequence[Entry], other_values: object) -> str:
        """Return the digest of a page that shows these entries."""
        return digest(self._of_every_page, list(map(self.of_entry, entries)), other_values)


def _ids_named_by(entry: Entry) -> Iterator[str]:
    memory = with_layer_links(entry.memory)
    for targets in (*memory.links.values(), *memory.backlinks.values()):
        yield from targets
    yield from entry.latest_successors
    yield from entry.link_targets.values()
    yield from (concern.other for concern in entry.concerns if concern.other)

"""The pages that have no RST file: one for each memory, type, topic, folder and tile."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ..knowledge.cache import BuildCache
from ..knowledge.code import Identity, identity
from . import listings
from .digests import Digests
from .listings import Listing
from .menu import Group, Item
from .renderer import Renderer
from .rows import Rows


class Page(NamedTuple):
    """A page, as yet without the theme."""

    name: str
    title: str
    #: The page to select in the menu.
    menu_page: str
    render_body: Callable[[], str]
    #: A digest of all that the body is made from.
    inputs: str


class Contents:
    """Everything that the site adds to the workspace's own pages."""

    def __init__(
        self, renderer: Renderer, prose: Mapping[str, Sequence[str]], cache: BuildCache
    ) -> None:
        """``prose`` has the paragraphs of each document that is more than storage."""
        snapshot, addresses = renderer.snapshot, renderer.addresses
        self._renderer = renderer
        self._digests = Digests(renderer)
        self._rows = Rows(renderer, self._digests, cache)
        types = listings.by_type(snapshot, addresses, renderer.type_labels)
        self.types = [_with_prose(listing, prose) for listing in types]
        #: The documents that a type's page leads to. In the menu, they would double that page.
        self.type_documents = {document for listing in self.types for document in listing.prose}
        sections = {
            Item("Topics", addresses.index("topic")): listings.by_topic(snapshot, addresses),
            Item("Cited code", addresses.index("code")): listings.by_folder(snapshot, addresses),
        }
        self._sections = {index: found for index, found in sections.items() if found}

    def menu(self) -> list[Group]:
        """Return this part of the menu."""
        types = [Item(listing.title, listing.page) for listing in self.types]
        return [Group("Types", types), Group("Browse", list(self._sections))]

    def pages(self, markup: Mapping[Identity, str], overflow: Iterable[Listing]) -> Iterator[Page]:
        """Yield each page.

        ``markup`` has the bodies that Sphinx rendered. ``overflow`` has the full lists of the views
        that were cut short.
        """
        renderer = self._renderer
        addresses = renderer.addresses
        for entries in renderer.snapshot.by_key.values():
            first = entries[0]
            name = addresses.memory(first.memory.id)
            bodies = [markup.get(identity(entry.memory)) for entry in entries]
            yield Page(
                name,
                first.title,
                menu_page=addresses.page("type", first.memory.type),
                render_body=partial(
                    renderer.render, "memory", name, entries=entries, markup=bodies
                ),
                inputs=self._digests.of_page(entries, bodies),
            )
        for index, found in self._sections.items():
            name, title = index.target, index.title
            shown = [(listing.page, listing.title, listing.current_count) for listing in found]
            yield Page(
                name,
                title,
                menu_page=name,
                render_body=partial(renderer.render, "index", name, title=title, listings=found),
                inputs=self._digests.of_page([], shown),
            )
            yield from self._listed(found)
        yield from self._listed(self.types)
        yield from self._listed(listings.behind_tiles(renderer.snapshot, addresses))
        yield from self._listed(overflow)

    def _listed(self, found: Iterable[Listing]) -> Iterator[Page]:
        for listing in found:
            parts = dict(listing.parts())
            counts = {"total": len(listing.entries), "current": listing.current_count}
            values = {"listing": listing, "run": list(parts), **counts}
            for name, entries in parts.items():
                rows = self._rows.html(entries, page=name, lists=listing.lists)
                yield Page(
                    name,
                    listing.title,
                    menu_page=listing.menu_page,
                    render_body=partial(
                        self._renderer.render, "listing", name, here=name, rows=rows, **values
                    ),
                    inputs=self._digests.of_page(entries, (listing._replace(entries=()), counts)),
                )


def _with_prose(listing: Listing, prose: Mapping[str, Sequence[str]]) -> Listing:
    own = {
        document: paragraphs
        for document, paragraphs in sorted(prose.items())
        if document.startswith("memory/")
        and listings.type_stored_in(document, [listing.filters["type"]])
    }
    return listing._replace(prose=own)

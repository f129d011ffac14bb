"""The pages that have no RST file: one for each memory, type, topic, folder and concern."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from . import listings
from .listings import Listing
from .menu import Group, Item
from .renderer import Renderer


class Page(NamedTuple):
    """A page, as yet without the theme."""

    name: str
    title: str
    body: str
    #: The page to select in the menu.
    menu_page: str


class Contents:
    """Everything that the site adds to the workspace's own pages."""

    def __init__(self, renderer: Renderer) -> None:
        snapshot, addresses = renderer.snapshot, renderer.addresses
        self._renderer = renderer
        self.types = listings.by_type(snapshot, addresses, renderer.type_labels)
        sections = {
            Item("Topics", addresses.index("topic")): listings.by_topic(snapshot, addresses),
            Item("Cited code", addresses.index("code")): listings.by_folder(snapshot, addresses),
        }
        self._sections = {index: found for index, found in sections.items() if found}

    def menu(self) -> list[Group]:
        """Return this part of the menu."""
        types = [Item(listing.title, listing.page) for listing in self.types]
        return [Group("Types", types), Group("Browse", list(self._sections))]

    def pages(self, markup: Mapping[str, str], overflow: Iterable[Listing]) -> Iterator[Page]:
        """Yield each page.

        ``markup`` has the bodies that Sphinx rendered, by ID. ``overflow`` has the full lists of
        the views that were cut short.
        """
        renderer = self._renderer
        addresses = renderer.addresses
        for entries in renderer.snapshot.by_key.values():
            memory = entries[0].memory
            name = addresses.memory(memory.id)
            body = renderer.render("memory", name, entries=entries, markup=markup.get(memory.id))
            yield Page(name, memory.title, body, addresses.page("type", memory.type))
        for index, found in self._sections.items():
            body = renderer.render("index", index.target, title=index.title, listings=found)
            yield Page(index.target, index.title, body, index.target)
            yield from self._listed(found)
        yield from self._listed(self.types)
        yield from self._listed(listings.by_concern(renderer.snapshot, addresses))
        yield from self._listed(overflow)

    def _listed(self, found: Iterable[Listing]) -> Iterator[Page]:
        for listing in found:
            parts = dict(listing.parts())
            for name, entries in parts.items():
                body = self._renderer.render(
                    "listing", name, listing=listing, entries=entries, run=list(parts), here=name
                )
                yield Page(name, listing.title, body, listing.menu_page)

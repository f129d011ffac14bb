"""The menu beside every page: the team's own pages, then the types, topics and cited code."""

from collections.abc import Sequence
from typing import NamedTuple

from .renderer import Renderer


class Item(NamedTuple):
    """An entry of the menu."""

    title: str
    #: The name of a page, or the whole address of another site.
    target: str
    children: Sequence["Item"] = ()

    def leads_to(self, page: str) -> bool:
        """Whether the page is this entry's, or that of one below it."""
        return self.target == page or any(child.leads_to(page) for child in self.children)


class Group(NamedTuple):
    """Entries under one caption, which may be empty."""

    caption: str
    items: Sequence[Item]


def render(groups: Sequence[Group], renderer: Renderer, *, page: str, selected: str) -> str:
    """Return the menu in the markup of a toctree, which every theme knows how to show."""
    return renderer.render("menu", page, groups=groups, selected=selected)

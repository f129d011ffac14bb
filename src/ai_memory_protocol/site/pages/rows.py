"""The rows of the long lists.

A memory that joins or leaves a list moves every row below it, and so changes each of its pages.
The rows themselves stay as they were, and are taken from the last build.
"""

from collections.abc import Sequence

from markupsafe import Markup

from ..knowledge.cache import BuildCache
from ..knowledge.entry import Entry
from .digests import Digests
from .renderer import Renderer

_TABLE = "rows"


class Rows:
    """Renders each row once, for all the pages and later builds that show it."""

    def __init__(self, renderer: Renderer, digests: Digests, cache: BuildCache) -> None:
        self._renderer, self._digests = renderer, digests
        self._earlier = cache.earlier(_TABLE)
        self._in_use: dict[str, str] = {}
        cache.store(_TABLE, self._in_use)

    def html(self, entries: Sequence[Entry], *, page: str, lists: tuple[str, ...]) -> Markup:
        """Return the rows of one page. Each says why its memory is in these ``lists``."""
        to = self._renderer.links(page)
        context = self._digests.of_page([], (lists, to.top))
        rows = []
        for entry in entries:
            key = context + self._digests.of_entry(entry)
            if key not in self._in_use:
                self._in_use[key] = self._earlier.get(key) or self._renderer.row(entry, to, lists)
            rows.append(self._in_use[key])
        return Markup("".join(rows))

"""Which pages are out of date although their own files have not changed.

Sphinx writes a page again when its source changes. A card also shows the memories that link to it,
a dashboard shows them all, and the menu shows every page.
"""

import hashlib
import json
from collections import defaultdict

from sphinx.application import Sphinx

from .cards import mentioned
from .catalog import Catalog

_RECORD = ".memory-pages.json"


class Freshness:
    """Compares what each page would show with what it showed when it was written."""

    def __init__(self, app: Sphinx, catalog: Catalog, assets: str) -> None:
        self._path = app.outdir / _RECORD
        try:
            self._before: dict[str, str] = json.loads(self._path.read_bytes())
        except (OSError, ValueError):
            self._before = {}
        self._written: dict[str, str] = {}
        shown = defaultdict(list)
        for memory in catalog.memories.values():
            others = [(m.title, m.type, m.status, m.docname) for m in mentioned(memory, catalog)]
            shown[memory.docname].append((memory, others))
        menu = sorted((page, title.astext()) for page, title in app.env.titles.items())
        frame = _digest(menu, assets)
        self._own = {page: _digest(frame, shown[page]) for page in sorted(app.env.found_docs)}
        self._everything = "all " + _digest(self._own, catalog.today)

    def note(self, page: str, shows_everything: bool) -> None:
        """Record that a page is being written."""
        self._written[page] = self._everything if shows_everything else self._own[page]

    def stale(self) -> set[str]:
        """Return the pages that have yet to be written."""
        return {
            page
            for page, own in self._own.items()
            if page not in self._written and self._before.get(page) not in (own, self._everything)
        }

    def gone(self) -> set[str]:
        """Return the pages whose files no longer exist."""
        return self._before.keys() - self._own.keys()

    def save(self) -> None:
        """Keep the record for the next build."""
        kept = {page: self._written.get(page) or self._before.get(page) for page in self._own}
        self._path.write_text(json.dumps(kept), encoding="utf-8")


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]

"""The theme around the site's own pages.

A theme takes several milliseconds for a page, which is too long for thousands of memories. So it
is run once for each folder and place in the menu, with placeholders for the title and the content.
"""

import posixpath
import re
import tempfile
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sphinx.builders.html import StandaloneHTMLBuilder

from ...model.visible import visible
from ..knowledge.cache import digest

#: The key, in a page's context, of the page to select in the menu.
MENU_PAGE = "memory_menu_page"
_NAME, _TITLE, _BODY = "MEMORY-PAGE-NAME", "MEMORY-PAGE-TITLE", "MEMORY-PAGE-BODY"
_PLACEHOLDER = re.compile(f"({_NAME}|{_TITLE}|{_BODY})")


class _Frame(NamedTuple):
    #: The theme's HTML, with the placeholders between.
    pieces: list[str]
    digest: str


class Frames:
    """Puts content into the theme."""

    def __init__(self, builder: StandaloneHTMLBuilder) -> None:
        self._builder = builder
        self._frames: dict[tuple[str, str], _Frame] = {}

    def around(self, body: str, *, page: str, title: str, menu_page: str) -> str:
        """Return a whole page."""
        name = posixpath.basename(page)
        values = {_NAME: quote(name), _TITLE: escape(visible(title)), _BODY: body}
        return "".join(values.get(piece, piece) for piece in self._frame(page, menu_page).pieces)

    def digest(self, page: str, menu_page: str) -> str:
        """Return a digest of the theme's part of a page."""
        return self._frame(page, menu_page).digest

    def _frame(self, page: str, menu_page: str) -> _Frame:
        folder, name = posixpath.split(page)
        # The dirhtml builder puts an index one folder higher than the pages beside it.
        key = (page if name == "index" else f"{folder}/{_NAME}", menu_page)
        if key not in self._frames:
            html = self._render(*key)
            self._frames[key] = _Frame(_PLACEHOLDER.split(html), digest(html))
        return self._frames[key]

    def _render(self, page: str, menu_page: str) -> str:
        context = {"title": _TITLE, "body": _BODY, MENU_PAGE: menu_page}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "frame.html")
            self._builder.handle_page(page, context, outfilename=file)
            return file.read_text(encoding=self._builder.config.html_output_encoding)

"""Evaluating a view's filter so that it agrees with the commands."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging as sphinx_logging
from sphinx_needs.api import get_needs_view
from sphinx_needs.filter_common import process_filters

from ...model.schema import DATE_FIELDS
from ..knowledge import attention
from ..knowledge.snapshot import Entry, Snapshot


class BrokenViewError(Exception):
    """A view cannot be evaluated. Sphinx has warned about it."""


class Filters:
    """The filters of one build."""

    def __init__(self, app: Sphinx, snapshot: Snapshot) -> None:
        self._app = app
        self._snapshot = snapshot
        self._data: dict[str, Any] = {}
        current = [entry for entry in snapshot.entries if entry.is_current]
        self._placeholders = {"{today}": snapshot.today}
        for name, entries in {"current": current, **snapshot.attention}.items():
            self._placeholders[f"{{{name}}}"] = self.selecting(name, entries)

    def selecting(self, name: str, entries: Iterable[Entry]) -> str:
        """Return a filter that selects these memories."""
        self._data[f"memory_{name}"] = {entry.memory.id for entry in entries}
        return f"(id in memory_{name})"

    @contextmanager
    def agreeing_with_commands(self) -> Iterator[None]:
        """Let filters see dates as the commands read them, such as 22.03.2026 as 2026-03-22.

        The gates and ``needs.json`` come later in the build, and see what the files say.
        """
        config = self._app.config
        own_data = config.needs_filter_data
        self._data |= own_data
        config.needs_filter_data = self._data
        originals = []
        for need in get_needs_view(self._app).values():
            if entry := self._snapshot.find(need["id"]):
                for name in DATE_FIELDS:
                    if need.get(name) and need[name] != entry.memory.field(name):
                        originals.append((need, name, need[name]))
                        need[name] = entry.memory.field(name)
        try:
            yield
        finally:
            config.needs_filter_data = own_data
            for need, name, value in originals:
                need[name] = value

    def fill_in(self, view: nodes.Element) -> tuple[str, ...]:
        """Replace the placeholders in a view's filter, and return the concerns that it names."""
        written = view.get("filter")
        if not written:
            return ()
        for placeholder, value in self._placeholders.items():
            view["filter"] = view["filter"].replace(placeholder, value)
        return tuple(kind for kind in attention.KINDS if f"{{{kind}}}" in written)

    def select(self, view: Any) -> list[Any]:
        """Return the needs that a view selects."""
        # Sphinx-Needs answers a faulty filter with a warning and no needs, which reads as "none".
        warnings = BufferingHandler(capacity=sys.maxsize)
        warnings.setLevel(logging.WARNING)
        logger = logging.getLogger("sphinx.sphinx_needs")
        logger.addHandler(warnings)
        try:
            needs = get_needs_view(self._app)
            found = process_filters(self._app, needs, view.attributes, view.tagname.lower(), view)
        except SyntaxError as error:
            message = self.as_written(f"Filter {view['filter']!r} not valid. Error: {error.msg}.")
            sphinx_logging.getLogger(__name__).warning(message, location=view)
            raise BrokenViewError(message) from error
        finally:
            logger.removeHandler(warnings)
        if warnings.buffer and not found:
            raise BrokenViewError(self.as_written(warnings.buffer[0].getMessage()))
        return found

    def as_written(self, text: str) -> str:
        """Put the placeholders back into a text that quotes a filter."""
        for placeholder, value in self._placeholders.items():
            if placeholder != "{today}":
                text = text.replace(value, placeholder)
        return text

"""Evaluating a view's filter so that it agrees with the commands."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging as sphinx_logging
from sphinx_needs.api import InvalidNeedException, generate_need, get_needs_view

from ...model.memory import Memory
from ...model.schema import DATE_FIELDS
from ..knowledge.entry import Entry
from ..knowledge.snapshot import Snapshot
from ..needs_internals import (
    NeedItem,
    NeedsSphinxConfig,
    NeedsView,
    SphinxNeedsData,
    process_filters,
)

_OTHER_CONDITIONS = ("status", "tags", "types", "filter_code", "filter_func", "sort_by")


class BrokenViewError(Exception):
    """A view cannot be evaluated. Sphinx has warned about it."""


class Selected(NamedTuple):
    """A need that a view selects."""

    need: Any
    #: There is none for an external need, or for a part of a need.
    entry: Entry | None


class Filters:
    """The filters of one build."""

    def __init__(self, app: Sphinx, snapshot: Snapshot) -> None:
        self._app = app
        self._snapshot = snapshot
        self._data: dict[str, Any] = {}
        current = [entry for entry in snapshot.entries if entry.is_current]
        self._lists = {"current": current, **snapshot.lists}
        self._placeholders = {"{today}": snapshot.today}
        for name, entries in self._lists.items():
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
            if not need["is_external"] and (entry := self._snapshot.find(need["id"])):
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
        """Replace the placeholders in a view's filter, and return the lists that it names."""
        written = view.get("filter")
        if not written:
            return ()
        for placeholder, value in self._placeholders.items():
            view["filter"] = view["filter"].replace(placeholder, value)
        return tuple(name for name in self._snapshot.lists if f"{{{name}}}" in written)

    def whole_list(self, view: nodes.Element) -> list[Entry] | None:
        """Return a list if the view selects just that, which spares testing every memory."""
        if any(view[option] for option in _OTHER_CONDITIONS):
            return None
        for name, entries in self._lists.items():
            if view["filter"] == self._placeholders[f"{{{name}}}"]:
                return entries
        return None

    def select(self, view: nodes.Element) -> list[Selected]:
        """Return what a view selects."""
        snapshot = self._snapshot
        found = []
        for need in self._evaluate(view, get_needs_view(self._app)):
            if need["is_external"]:
                found.append(Selected(need, None))
            elif not snapshot.is_shared(need["id_complete"]):
                found.append(Selected(need, snapshot.find(need["id_complete"])))
        # Of entries that share an ID, Sphinx-Needs keeps one. So each is tested by itself.
        for same in snapshot.by_key.values():
            if len(same) > 1:
                for entry in same:
                    found += [Selected(need, entry) for need in self._evaluate_alone(view, entry)]
        return found

    def _evaluate_alone(self, view: nodes.Element, entry: Entry) -> list[Any]:
        memory = entry.memory
        need = self._as_need(memory)
        of_all_entries = dict(self._data)
        for name, entries in self._lists.items():
            self.selecting(name, [each for each in entries if each is entry])
        try:
            return self._evaluate(view, NeedsView._from_needs({memory.id: need}))  # noqa: SLF001
        finally:
            self._data.update(of_all_entries)

    def _as_need(self, memory: Memory) -> NeedItem:
        schema = SphinxNeedsData(self._app.env).get_schema()
        declared = {*schema.iter_extra_field_names(), *schema.iter_link_field_names()}
        values: dict[str, Any] = {**memory.fields, **{k: list(v) for k, v in memory.links.items()}}
        try:
            need = generate_need(
                NeedsSphinxConfig(self._app.config),
                schema,
                need_type=memory.type,
                title=memory.title,
                id=memory.id,
                docname=memory.file.removesuffix(".rst"),
                content=memory.body,
                status=memory.status or None,
                tags=list(memory.tags),
                **{name: value for name, value in values.items() if name in declared},
            )
        except InvalidNeedException as error:
            raise BrokenViewError(f"{memory.place}: {error.message}") from error
        for kind in declared.intersection(memory.backlinks):
            for source in memory.backlinks[kind]:
                need.add_backlink(kind, source)
        return need

    def _evaluate(self, view: Any, needs: NeedsView) -> list[Any]:
        # Sphinx-Needs answers a faulty filter with a warning and no needs, which reads as "none".
        warnings = BufferingHandler(capacity=sys.maxsize)
        warnings.setLevel(logging.WARNING)
        logger = logging.getLogger("sphinx.sphinx_needs")
        logger.addHandler(warnings)
        try:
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

"""One memory."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from . import ids, when
from .schema import CLOSED_STATUSES, CONTRACT_FIELDS, CONTRACT_LINKS

#: The origins of the user's own memories: those for this project, and those for every project.
PERSONAL, EVERYWHERE = "personal", "personal, everywhere"
#: The origin of a need from a team's own Sphinx-Needs project, which memories can link to.
EXTERNAL = "external needs"


class Memory(NamedTuple):
    """A typed, linked entry. Read it by attribute: later versions may add attributes."""

    id: str
    type: str
    title: str
    body: str
    status: str
    tags: tuple[str, ...]
    #: The fields that have a value, such as ``confidence`` or a team's own.
    fields: Mapping[str, str]
    #: Target IDs by link type.
    links: Mapping[str, tuple[str, ...]]
    #: The path from the workspace, with forward slashes.
    file: str = ""
    line: int = 0
    #: The IDs of the memories that link here, by link type.
    backlinks: Mapping[str, tuple[str, ...]] = {}
    #: The layer that it comes from, such as ``personal``; empty for the workspace's own.
    origin: str = ""
    #: Whether its successors lead only back to itself, in which case none of them replaces it.
    in_cycle: bool = False

    @property
    def confidence(self) -> str:
        """Low, medium or high; empty when the entry gives none."""
        return self.field("confidence")

    @property
    def when(self) -> str:
        """The situations in which it is needed, on one line; empty when the entry gives none."""
        return self.field("when") or when.split(self.body)[1]

    @property
    def former_ids(self) -> tuple[str, ...]:
        """The IDs that it had before it was renamed, the oldest first."""
        return tuple(self.field("former_ids").replace(",", " ").split())

    @property
    def is_personal(self) -> bool:
        """Whether it comes from one of the user's own layers."""
        return self.origin in (PERSONAL, EVERYWHERE)

    @property
    def place(self) -> str:
        """Where the entry begins, as ``file:line``."""
        return f"{self.file}:{self.line}"

    def field(self, name: str) -> str:
        """Return a field's value, or an empty string when it has none."""
        return self.fields.get(name, "")

    def is_expired(self, today: str) -> bool:
        """Whether ``expires_at`` has come by the given ISO date."""
        return "" < self.field("expires_at")[:10] <= today

    def is_due(self, today: str) -> bool:
        """Whether ``review_after`` has come by the given ISO date."""
        return "" < self.field("review_after")[:10] <= today

    def standing(self, today: str) -> str:
        """Return current, or why it no longer is: deprecated, resolved, superseded or expired."""
        if self.status in CLOSED_STATUSES:
            return self.status
        if self.backlinks.get("supersedes") and not self.in_cycle:
            return "superseded"
        return "expired" if self.is_expired(today) else "current"

    def to_record(self) -> dict[str, Any]:
        """Return the memory under the field names of ``needs.json``."""
        record: dict[str, Any] = {
            "id": self.id,
            "title": self.title,
            "type": self.type,
            "status": self.status,
            "tags": list(self.tags),
            "content": self.body,
            **dict.fromkeys(CONTRACT_FIELDS, ""),
            **self.fields,
        }
        for name in dict.fromkeys((*CONTRACT_LINKS, *self.links, *self.backlinks)):
            record[name] = list(self.links.get(name, ()))
            record[f"{name}_back"] = list(self.backlinks.get(name, ()))
        record["docname"] = self.file.removesuffix(".rst")
        record["lineno"] = self.line
        return record


def own_values(memory: Memory) -> dict[str, str]:
    """Return what a memory's own entry says, as text by name, for comparing two versions."""
    return {
        "type": memory.type,
        "title": memory.title,
        "status": memory.status,
        "tags": ", ".join(memory.tags),
        **memory.fields,
        **{name: ", ".join(targets) for name, targets in memory.links.items()},
        "body": memory.body,
    }


def layer_links(memory: Memory) -> list[tuple[str, str]]:
    """Return the type and target of each link to a memory of another layer.

    They are kept in a field, because Sphinx would take a link to an unknown ID for a broken one.
    """
    items = (item.strip().partition(":") for item in memory.field("layer_links").split(","))
    return [(kind, target) for kind, _, target in items if target]


def with_layer_links(memory: Memory) -> Memory:
    """Return a memory with its links to other layers among its ordinary links."""
    if "layer_links" not in memory.fields:
        return memory
    links = dict(memory.links)
    for kind, target in layer_links(memory):
        # A memory with its target's ID hides that target already.
        if ids.key(target) != ids.key(memory.id):
            links[kind] = (*links.get(kind, ()), target)
    fields = {name: value for name, value in memory.fields.items() if name != "layer_links"}
    return memory._replace(links=links, fields=fields)

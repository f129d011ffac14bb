"""A team's own needs, which ``needs_external_needs`` in ``conf.py`` lets memories link to.

Only a local ``needs.json`` is read. No URL is ever fetched.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..model import ids, limits
from ..model.errors import StorageError
from ..model.memory import EXTERNAL, Memory
from ..textfile import read_bytes
from . import settings

_SETTING = "needs_external_needs"


class ExternalNeeds(NamedTuple):
    """The needs that could be read, each in the form of a memory."""

    by_key: Mapping[str, Memory]
    #: False if there may be others, which only a Sphinx build can know.
    is_complete: bool

    def find(self, need_id: str) -> Memory | None:
        """Return the need with this ID, in any letter case."""
        return self.by_key.get(ids.key(need_id.strip()))


def load(root: str) -> ExternalNeeds:
    """Return the external needs of the workspace at ``root``."""
    values, unread = settings.read_values(root)
    is_complete = all(name != _SETTING for _, name in unread)
    found: dict[str, Memory] = {}
    sources = values.get(_SETTING, [])
    for source in sources if isinstance(sources, list | tuple) else [None]:
        try:
            found |= {ids.key(need.id): need for need in _needs_of(root, source)}
        except (StorageError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            is_complete = False  # It is at a URL, is not built yet, or is damaged.
    return ExternalNeeds(found, is_complete)


def _needs_of(root: str, source: Any) -> Iterator[Memory]:
    exported = json.loads(read_bytes(root, source["json_path"], limits.IMPORT_BYTES) or b"")
    version = source.get("version") or exported["current_version"]
    for need_id, need in exported["versions"][version]["needs"].items():
        page = f"{source['base_url'].rstrip('/')}/{need.get('docname')}.html#{need_id}"
        yield Memory(
            id=source.get("id_prefix", "") + need_id,
            type=str(need["type"]),
            title=str(need["title"]),
            body=str(need.get("content") or need.get("description") or ""),
            status=str(need.get("status") or ""),
            tags=tuple(map(str, need.get("tags") or ())),
            # A target_url is a template, which is not ours to run.
            fields={} if source.get("target_url") else {"url": page},
            links={},
            file=source["json_path"],
            origin=EXTERNAL,
        )

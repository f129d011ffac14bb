"""Memories as a build saw them.

Our reader and Sphinx agree on what an entry says. They differ where only a build can know: values
set by ``needextend``, and needs that ``needimport`` or an extension brings in.
"""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..model import dates, ids
from ..model.errors import BuildError, InvalidInputError
from ..model.memory import Memory
from ..model.schema import DATE_FIELDS, Schema
from ..store import verbatim
from .build import OUTPUT

FILE = f"{OUTPUT}/needs.json"


def load(root: str, schema: Schema) -> list[Memory]:
    """Return the needs of the last build that belong to a file of the workspace."""
    try:
        with open(os.path.join(root, FILE), encoding="utf-8") as file:
            built = json.load(file)
        needs = built["versions"][built["current_version"]]["needs"].values()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BuildError(
            f"The build left no usable {FILE} ({error}). Set needs_build_json = True in conf.py."
        ) from error
    return [_memory(need, schema) for need in needs if need.get("docname")]


def differences(built: Sequence[Memory], ours: Sequence[Memory]) -> list[Memory]:
    """Return the built memories that say something our reading does not."""
    by_place = {(memory.file, memory.line): memory for memory in ours}
    by_id = {ids.key(memory.id): memory for memory in ours}
    found = []
    for memory in built:
        if mine := by_id.get(ids.key(memory.id)):
            merged = mine._replace(
                status=memory.status,
                tags=mine.tags if set(mine.tags) == set(memory.tags) else memory.tags,
                fields={**mine.fields, **memory.fields},
                links=mine.links if _sets(mine.links) == _sets(memory.links) else memory.links,
            )
            if merged != mine and mine.file == memory.file:
                found.append(merged._replace(backlinks={}))
        # An entry with no ID has one from Sphinx and another from us, and is still one memory.
        elif (memory.file, memory.line) not in by_place:
            found.append(memory)
    return found


def _sets(links: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    return {name: set(targets) for name, targets in links.items()}


def _memory(need: dict[str, Any], schema: Schema) -> Memory:
    fields = {}
    for name in schema.fields:
        if isinstance(value := need.get(name), str) and value:
            value = verbatim.decode_value(verbatim.unwrap_value(value))
            try:
                fields[name] = dates.parse(value) if name in DATE_FIELDS else value
            except InvalidInputError:
                continue  # The reader has reported it.
    if "confidence" in fields:
        fields["confidence"] = fields["confidence"].lower()
    status = need.get("status") or ""
    return Memory(
        need["id"],
        need["type"],
        verbatim.decode_value(verbatim.unwrap_value(need["title"])),
        verbatim.decode_body(need.get("content", "")),
        status if status in schema.statuses else status.lower(),
        tuple(map(verbatim.unwrap_value, need.get("tags", ()))),
        fields,
        {name: tuple(need[name]) for name in schema.links if need.get(name)},
        need["docname"] + ".rst",
        need.get("lineno") or 0,
    )

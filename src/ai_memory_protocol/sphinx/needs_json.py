"""Memories as a build saw them."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..model import dates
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
    return memories_of(needs, schema)


def memories_of(needs: Iterable[Mapping[str, Any]], schema: Schema) -> list[Memory]:
    """Return the needs that belong to a file of the workspace, as memories."""
    return [_memory(need, schema) for need in needs if need.get("docname")]


def _memory(need: Mapping[str, Any], schema: Schema) -> Memory:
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
        id=need["id"],
        type=need["type"],
        title=verbatim.decode_value(verbatim.unwrap_value(need["title"])),
        body=verbatim.decode_body(need.get("content", "")),
        status=status if status in schema.statuses else status.lower(),
        tags=tuple(map(verbatim.unwrap_value, need.get("tags", ()))),
        fields=fields,
        links={name: tuple(map(str, need[name])) for name in schema.links if need.get(name)},
        file=need["docname"] + ".rst",
        line=need.get("lineno") or 0,
    )

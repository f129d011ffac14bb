"""Changing one table in TOML, while comments and the other tables stay."""

import re
import tomllib
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from ...model.errors import InvalidInputError
from .jsonc import Path


def load(name: str, text: str) -> dict[str, Any]:
    """Return the values that a text holds."""
    try:
        return tomllib.loads(text)  # It gives the line of each fault, which tomlkit does not.
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = place[1] if place else text.rstrip().count("\n") + 1
        raise InvalidInputError(
            f"{name}:{line} is not valid TOML: {error}. Correct it, then try again."
        ) from None


def line_of(text: str, path: Path) -> int:
    """Return the first line that has the path's last key outside a comment."""
    found = re.search(rf"(?m)^[^#\n]*\b{re.escape(str(path[-1]))}\b", text)
    return text.count("\n", 0, found.start() if found else 0) + 1


def put(text: str, path: Path, value: object, newline: str) -> str:
    """Set a value. A new table goes last and a new top-level value first, so no comment moves."""
    if isinstance(value, dict):
        table = f"[{'.'.join(map(str, path))}]\n"
        table += "".join(f"{key} = {_inline(item).as_string()}\n" for key, item in value.items())
        gap = ""
        if text:
            gap = "\n" if text.endswith("\n") else "\n\n"
        # This fails only below an inline table, which cannot be added to from outside.
        if _values(longer := text + (gap + table).replace("\n", newline)) is not None:
            return longer
    elif len(path) == 1:  # Below a table's header, it would belong to that table.
        return f"{path[0]} = {_inline(value).as_string()}{newline}{text}"
    document = tomlkit.parse(text)
    _parent(document, path)[path[-1]] = _inline(value)
    return document.as_string()


def delete(text: str, path: Path) -> str:
    """Take out a table, or a top-level value, that is there."""
    document = tomlkit.parse(text)
    del _parent(document, path)[path[-1]]
    if len(path) == 1:
        return document.as_string()
    # tomlkit counts the comments above the next table as part of this one, and drops them too.
    # So cut lines instead, and use its result where that does not come to the same values.
    header = r"[ \t]*\[" + re.escape(".".join(map(str, path))) + r"[\].]"
    kept: list[str] = []
    is_ours = False
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith("["):
            is_ours = bool(re.match(header, line))
            if is_ours and kept and not kept[-1].strip():
                del kept[-1]
        if not is_ours or line.lstrip()[:1] in ("", "#"):
            kept.append(line)
    shorter, expected = "".join(kept), document.as_string()
    return shorter if _values(shorter) == _values(expected) else expected


def _parent(document: Any, path: Path) -> Any:
    return reduce(getitem, path[:-1], document)


def _inline(value: Any) -> tomlkit.items.Item:
    if not isinstance(value, dict):
        return tomlkit.item(value)  # type: ignore[no-any-return]
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table


def _values(text: str) -> dict[str, Any] | None:
    with suppress(InvalidInputError):
        return load("", text)
    return None

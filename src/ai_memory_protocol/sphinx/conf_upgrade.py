"""Bringing a ``conf.py`` up to the current format. Every other character stays as it is."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from ..model.schema import FORMAT_3_FIELDS, FORMAT_VERSION
from ..store import settings

_NEW_FIELDS = ("named_paths", "resolved_reason", "layer_links", "edit_stamp", *FORMAT_3_FIELDS)
_NEW_STATUS = "resolved"
_TEXT = {"schema": {"type": "string"}, "default": ""}


class _Splice(NamedTuple):
    """Text to put between two byte offsets."""

    start: int
    end: int
    text: str


def upgraded(source: str) -> str:
    """Return the settings with the current format's number, status and fields."""
    data = source.encode()
    for start, end, text in sorted(_splices(source), reverse=True):
        data = data[:start] + text.encode() + data[end:]
    source = data.decode()
    # Where a team builds needs_fields in a way of its own, further statements add to it.
    values = settings.assignments(source)[0]
    fields = settings.declared_fields(values)
    added = [f'needs_fields["{name}"] = {_TEXT!r}' for name in _NEW_FIELDS if name not in fields]
    statuses = fields.get("status", {}).get("schema", {}).get("enum")
    if statuses is not None and _NEW_STATUS not in statuses:
        listed = [*statuses, _NEW_STATUS]
        added.append(f'needs_fields["status"]["schema"]["enum"] = {listed!r}')
    return "\n".join((source.rstrip("\n"), "", *added, "")) if added else source


def _splices(source: str) -> Iterator[_Splice]:
    values = settings.assignments(source)[0]
    declared = settings.declared_fields(values)
    line_starts = [0]
    for line in source.encode().split(b"\n"):
        line_starts.append(line_starts[-1] + len(line) + 1)

    def start_of(node: ast.expr) -> int:
        return line_starts[node.lineno - 1] + node.col_offset

    def end_of(node: ast.expr) -> int:
        return line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)

    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="memory_format")], value=number):
                yield _Splice(start_of(number), end_of(number), str(FORMAT_VERSION))
            case ast.Assign(targets=[ast.Name(id="needs_fields")], value=ast.Dict() as fields):
                # After a field of our own, the new ones move no comment from its line.
                anchor = _value_at(fields, "edit_stamp") or _value_at(fields, "bank_row")
                if isinstance(anchor, ast.Name) and values.get(anchor.id) == _TEXT:
                    new = [name for name in _NEW_FIELDS if name not in declared]
                    text = "".join(f',\n    "{name}": {anchor.id}' for name in new)
                    yield _Splice(end_of(anchor), end_of(anchor), text)
                statuses = _value_at(fields, "status", "schema", "enum")
                is_new = _NEW_STATUS not in settings.declared_statuses(values)
                if is_new and isinstance(statuses, ast.List) and statuses.elts:
                    end = end_of(statuses.elts[-1])
                    yield _Splice(end, end, f', "{_NEW_STATUS}"')


def _value_at(node: ast.expr | None, *keys: str) -> ast.expr | None:
    for wanted in keys:
        if not isinstance(node, ast.Dict):
            return None
        pairs = zip(node.keys, node.values, strict=True)
        node = next(
            (v for k, v in pairs if isinstance(k, ast.Constant) and k.value == wanted), None
        )
    return node

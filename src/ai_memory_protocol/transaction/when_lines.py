"""Putting a ``when`` line where the workspace's format keeps it: in its field, or in the body."""

from collections.abc import Mapping

from ..model import values, when
from ..model.draft import Change, Draft
from ..model.memory import Memory
from ..model.schema import Schema


def placed(schema: Schema, draft: Draft) -> Draft:
    """Return a new memory with its line in the right place."""
    fields, from_fields = _take_when(schema, draft.fields)
    line = values.when_line(draft.when or from_fields or "")
    if not line:
        return draft._replace(fields=fields)
    if schema.version >= 3:
        return draft._replace(fields={"when": line, **fields})
    return draft._replace(fields=fields, body=when.join(draft.body, line))


def changed(schema: Schema, old: Memory, change: Change) -> Change:
    """Like :func:`placed`. A new body keeps a line that stood in the old one."""
    fields, from_fields = _take_when(schema, change.fields)
    given = from_fields if change.when is None else change.when
    body, line_in_body = change.body, when.split(old.body)[1]
    if given is None:
        if body is not None and line_in_body and not when.split(body)[1]:
            body = when.join(body, line_in_body)
        return change._replace(body=body)
    line = values.when_line(given)
    if schema.version < 3:
        body = when.join(old.body if body is None else body, line)
    else:
        fields["when"] = line
        if body is None and line_in_body:
            body = when.split(old.body)[0]
    return change._replace(fields=fields, body=body)


def _take_when(schema: Schema, fields: Mapping[str, str]) -> tuple[dict[str, str], str | None]:
    """Return the fields without ``when``, and its value. A team's field of that name stays."""
    others = dict(fields)
    line = None if schema.is_team_field("when") else others.pop("when", None)
    return others, line

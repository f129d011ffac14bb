"""Passing a list of values to SQLite as one parameter."""

import json
from collections.abc import Iterable

#: SQL for "one of the values in the JSON array that is passed as a parameter".
AMONG = "IN (SELECT value FROM json_each(?))"


def array(values: Iterable[object]) -> str:
    """Return the parameter for :data:`AMONG`."""
    return json.dumps(list(values))

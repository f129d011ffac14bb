"""Conditions on a note's front matter, and on how lately it changed."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from ..model import dates
from ..model.errors import InvalidInputError, one_of, shown
from ..search import periods

Test = Callable[[Any], bool]
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_UNITS = {"h": "hour", "d": "day", "w": "week", "m": "month", "y": "year"}
_LENGTH = (
    r"(?:last (?=[\dh]))?(\d{0,5}) ?(h(?:our)?|d(?:ay)?|w(?:eek)?|m(?:onth)?|y(?:ear)?)s?(?: ago)?"
)
_LARGEST_COUNT = 9_999


def matcher(conditions: Mapping[str, Any]) -> Callable[[Mapping[str, Any]], bool]:
    """Return a test that front matter passes if it meets them all. A key may be ``outer.inner``."""
    tests = {key: _test(key, condition) for key, condition in conditions.items()}
    return lambda values: all(test(_lookup(values, key)) for key, test in tests.items())


def since(text: str) -> str:
    """Return the ISO date on which ``2 weeks``, ``3d``, ``last month`` or a date begins.

    A period means here what it means in a question to recall.
    """
    phrase = text.strip().lower()
    if length := re.fullmatch(_LENGTH, phrase):
        count, unit = int(length[1] or 1), _UNITS[length[2][0]]
        if unit == "hour":
            count, unit = count // 24, "day"
        phrase = f"past {min(count, _LARGEST_COUNT)} {unit}s"
    return periods.first_day(phrase, dates.today()) or dates.parse(text, "after_date")[:10]


def _lookup(values: Any, key: str) -> Any:
    for part in [key] if key in values else key.split("."):
        values = values.get(part) if isinstance(values, dict) else None
    return values


def _test(key: str, condition: Any) -> Test:
    if isinstance(condition, list):
        return lambda value: all(_has(value, wanted) for wanted in condition)
    if not isinstance(condition, dict):
        return lambda value: _has(value, condition)
    tests = [_operation(key, name, operand) for name, operand in condition.items()]
    return lambda value: all(test(value) for test in tests)


def _operation(key: str, name: str, operand: Any) -> Test:
    name = one_of("operator", name, (*_ORDERS, "$in", "$between"))
    if name in _ORDERS:
        return lambda value: value is not None and _ORDERS[name](*_comparable(value, operand))
    if not isinstance(operand, list) or (name == "$between" and len(operand) != 2):
        raise InvalidInputError(f"{name} for {shown(key)} takes a list. Give one such as [1, 5].")
    if name == "$in":
        return lambda value: any(_has(value, wanted) for wanted in operand)
    return _test(key, {"$gte": operand[0], "$lte": operand[1]})


def _has(value: Any, wanted: Any) -> bool:
    if value is None or wanted is None:
        return value is wanted
    items = value if isinstance(value, list) else [value]
    return any(operator.eq(*_comparable(item, wanted)) for item in items)


def _comparable(first: Any, second: Any) -> tuple[Any, Any]:
    try:
        return float(first), float(second)
    except (TypeError, ValueError, OverflowError):
        return str(first), str(second)

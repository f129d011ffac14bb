"""Reading a tool's arguments as models really send them.

Whatever has only one possible meaning is understood: another spelling of a name, a number or a list
sent as text, an empty value for an argument that is not used. Everything else is refused.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..model import values
from ..model.errors import shown

_TRUE, _FALSE = ("true", "yes", "on", "1", "t", "y"), ("false", "no", "off", "0", "f", "n")
#: The keys under which some models nest all of the arguments.
_WRAPPERS = ("arguments", "args", "params", "parameters", "kwargs", "input")
#: The default of an argument that has none.
REQUIRED: Any = object()


class Kind(NamedTuple):
    """A type of argument: how it is listed, and how a value is read."""

    schema: Mapping[str, Any]
    #: Returns the value, or ``None`` for one that says nothing. Raises ``ValueError``.
    read: Callable[[object], Any]
    #: Completes "It must be ...".
    expected: str


class Arg(NamedTuple):
    """Describes a tool's parameter, in ``Annotated``."""

    kind: Kind
    #: Each word is paid for on every request. Without a description, it is accepted but not listed.
    description: str = ""
    #: Other names for it, separated by spaces. Singular, plural and camel case need not be given.
    aliases: str = ""
    choices: Sequence[str] = ()


class Parameter(NamedTuple):
    """One argument of a tool."""

    name: str
    arg: Arg
    default: Any


def _decoded(value: object) -> object:
    """Return the list or object that a text spells out, or else the value itself."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        import ast

        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(value.strip())
    return value


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("", "null", "none", "[]", "{}")
    return value is None or value in ([], {})


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError
    return str(value)


def _word(value: object) -> str:
    value = _decoded(value)
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else ""
    return _text(value).strip()


def _id(value: object) -> str:
    """Recall shows an ID in brackets, and models copy them."""
    return _word(value).strip("[]`\"' ")


def _paths(value: object) -> list[str]:
    """An item of a real list may hold a comma."""
    decoded = _decoded(value)
    if isinstance(decoded, list):
        return [path for item in decoded if item is not None and (path := _text(item).strip())]
    # A comma inside braces belongs to a glob, such as *.{ts,tsx}, and one inside parentheses to an
    # overload, such as A.java::add(int, int).
    items = re.findall(r"(?:\{[^{}]*\}|(?<=\w)\([^()]*\)|[^,;|])+", _text(value))
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def _names(value: object) -> list[str]:
    decoded = _decoded(value)
    if isinstance(decoded, dict):
        value = [f"{key}:{item}" for key, listed in decoded.items() for item in _paths(listed)]
    items = values.items(_paths(value))
    is_bracketed = bool(items) and items[0].startswith("[")
    return [item.strip("[]`\"' ") for item in items] if is_bracketed else list(items)


def _words(value: object) -> list[str]:
    decoded = _decoded(value)
    return _paths(decoded) if isinstance(decoded, list) else values.listed(_text(value))


def _quotes(value: object) -> list[str]:
    """Code is full of commas and brackets, so only a real list is several."""
    items = value if isinstance(value, list) else [value]
    return [_text(item) for item in items if item is not None]


def _number(value: object) -> float | None:
    if _is_blank(value):
        return None
    if not isinstance(value, str | int | float):
        raise ValueError
    return float(value)


def _integer(value: object) -> int | None:
    if isinstance(value, int):
        return int(value)
    number = _number(value)
    if number is not None and not number.is_integer():
        raise ValueError
    return None if number is None else int(number)


def _boolean(value: object) -> bool | None:
    word = str(value).strip().lower().removesuffix(".0")
    if word not in (*_TRUE, *_FALSE) and not _is_blank(value):
        raise ValueError
    return None if _is_blank(value) else word in _TRUE


def _object(value: object) -> dict[str, Any] | None:
    value = _decoded(value)
    if isinstance(value, dict):
        return {str(key): item for key, item in value.items()}
    if not _is_blank(value):
        raise ValueError
    return None


_STRING = {"type": "string"}
#: Prose, kept exactly.
TEXT = Kind(_STRING, _text, "text")
#: One name, such as a type or a date.
WORD = Kind(_STRING, _word, "one value, as text")
ID = Kind(_STRING, _id, "one ID")
#: Tags or IDs. The listing asks for one comma-separated string.
NAMES = Kind(_STRING, _names, "a comma-separated list")
PATHS = Kind(_STRING, _paths, "a comma-separated list of paths")
QUOTES = Kind(_STRING, _quotes, "text, or a list of texts")
WORDS = Kind({"type": "array", "items": _STRING}, _words, "a list of texts")
INTEGER = Kind({"type": "integer"}, _integer, "a whole number")
NUMBER = Kind({"type": "number"}, _number, "a number")
BOOLEAN = Kind({"type": "boolean"}, _boolean, "true or false")
OBJECT = Kind({"type": "object"}, _object, "a JSON object")


def read(
    parameters: Sequence[Parameter], given: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Return the arguments under their own names, and what is wrong with them."""
    by_name = _by_name(parameters)
    if len(given) == 1 and (key := next(iter(given))) in _WRAPPERS and key not in by_name:
        nested = _decoded(given[key])
        given = nested if isinstance(nested, dict) else given
    found: dict[str, Any] = {}
    faults: dict[str, str] = {}
    for key, raw in given.items():
        parameter = by_name.get(_normal(str(key)))
        if parameter is None:
            if not _is_blank(raw):
                faults[shown(str(key))] = "There is no such argument"
        elif fault := _store(parameter, raw, found):
            faults[parameter.name] = fault
    for name, _, default in parameters:
        if default is REQUIRED and name not in found:
            faults.setdefault(name, "Field required")
    return found, [f"{name}: {fault}" for name, fault in faults.items()]


def _store(parameter: Parameter, raw: object, found: dict[str, Any]) -> str:
    """Put one value into ``found``, or return why it cannot be used."""
    name, arg, default = parameter
    try:
        value = None if raw is None else arg.kind.read(raw)
    except (ValueError, OverflowError):
        return f"It must be {arg.kind.expected}"
    # An empty value cannot mean anything where the default is a word, such as a format.
    if value is None or (value == "" and isinstance(default, str)):
        return ""
    earlier = found.get(name)
    if isinstance(earlier, list):
        found[name] = [*earlier, *value]
    elif earlier in (None, "", value):
        found[name] = value
    elif value != "":
        return "It is given under two names, with different values"
    return ""


def _normal(name: str) -> str:
    return re.sub(r"[-_ ]", "", name).lower()


def _by_name(parameters: Sequence[Parameter]) -> dict[str, Parameter]:
    """An argument's own name wins over an alias, and that over a singular or plural."""
    own = {_normal(parameter.name): parameter for parameter in parameters}
    aliases = {_normal(alias): p for p in parameters for alias in p.arg.aliases.split()}
    named = aliases | own
    other_number = {
        name.removesuffix("s") if name.endswith("s") else f"{name}s": parameter
        for name, parameter in named.items()
    }
    return other_number | named

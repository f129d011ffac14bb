"""Checks on the values that a caller wants stored."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from . import dates, ids, limits
from .errors import InvalidInputError, one_of, shown
from .schema import CONFIDENCES, DATE_FIELDS, FORMAT_3_FIELDS, PACKED_FIELDS, Schema

#: A list as the API takes it: its items, or one comma-separated string.
Items = str | Iterable[str]

_KIND_PATTERNS = {
    "integer": r"[+-]?\d+",
    "number": r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?",
    "boolean": r"(?i)true|false|yes|no",
}


def items(value: Items) -> tuple[str, ...]:
    """Split a list where Sphinx-Needs would, dropping blanks and repeats."""
    joined = value if isinstance(value, str) else ",".join(value)
    parts = joined.replace(";", ",").replace("|", ",").split(",")
    return tuple(dict.fromkeys(filter(None, map(str.strip, parts))))


def listed(value: object) -> list[str]:
    """Return the items of a list, of a comma-separated string, or of a JSON array in a string."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    parts = value if isinstance(value, list | tuple) else [value]
    if isinstance(value, str):
        parts = value.split(",")
    return [text for part in parts if part is not None and (text := str(part).strip())]


def text(what: str, value: str, limit: int) -> str:
    """Refuse text that is too long, or that no file could hold."""
    limits.at_most(what, len(value), limit)
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InvalidInputError(f"{what} is not valid Unicode. Pass it as UTF-8.") from None
    return value


def title(value: str) -> str:
    """Refuse a title that says nothing."""
    if not value.strip():
        raise InvalidInputError("The title is empty. Say in a few words what to remember.")
    return text("The title", value, limits.TITLE)


def holds_two_tags(tag: str) -> bool:
    """Whether a space stands where a comma was meant."""
    return " " in tag and bool(re.search(r" \w+:\S", tag))


def tags(value: Items) -> tuple[str, ...]:
    """Return tags that each read ``prefix:value``, without repeats in any letter case."""
    found: dict[str, str] = {}
    for tag in items(value):
        text("A tag", tag, limits.TAG)
        if not re.fullmatch(r"\w[\w.-]*:\S.*", tag) or not tag.isprintable() or "[[" in tag:
            raise InvalidInputError(
                f"The tag {shown(tag)} does not read prefix:value. Write it like topic:api."
            )
        if holds_two_tags(tag):
            raise InvalidInputError(f"{shown(tag)} is two tags. Put a comma between them.")
        found.setdefault(ids.key(tag), tag)
    limits.at_most("The tag list", len(found), limits.TAGS, "tags")
    return tuple(found.values())


def tags_meant(given: str, known: Iterable[str]) -> list[str]:
    """Return the known tags that one stands for: itself or, if it has no prefix, it with any."""
    wanted, tags = ids.key(given.lstrip("#")), list(known)
    exact = [tag for tag in tags if ids.key(tag) in (wanted, ids.key(given))]
    return exact or [tag for tag in tags if ids.key(tag).partition(":")[2] == wanted]


def with_prefix(tag: str, known: Iterable[str]) -> str:
    """Return a tag that lacks a prefix with that of the one known tag like it, else ``topic:``."""
    if ":" in tag:
        return tag
    meant = tags_meant(tag, known)
    if len(meant) == 1 and ":" in meant[0]:
        return meant[0]
    return f"topic:{tag.lstrip('#')}"


def when_line(value: str) -> str:
    """Return a ``when`` text on one line, or refuse one that is too long."""
    return text("The when line", " ".join(value.split()), limits.FIELD)


def fits_kind(kind: str, value: str) -> bool:
    """Whether a value is of a field's type, such as ``integer``."""
    return kind not in _KIND_PATTERNS or bool(re.fullmatch(_KIND_PATTERNS[kind], value))


def field(schema: Schema, name: str, value: str) -> str:
    """Return a field's value as it should be stored. An empty value clears the field."""
    rule = schema.fields[one_of("field", name, schema.fields)]
    text(f"The field {name}", value, limits.BODY if name in PACKED_FIELDS else limits.FIELD)
    if not value:
        return value
    if name in FORMAT_3_FIELDS and not schema.is_team_field(name):
        schema.require_format(3, f"The field {name}")
        return _format_3_value(name, value)
    if name in DATE_FIELDS:
        return dates.parse(value, name)
    if choices := (rule.choices or (CONFIDENCES if name == "confidence" else ())):
        return one_of(name, value, choices)
    if not fits_kind(rule.kind, value):
        raise InvalidInputError(
            f"The field {name} is {shown(value)}. conf.py asks for the type {rule.kind}."
        )
    return value


def _format_3_value(name: str, value: str) -> str:
    from . import patterns  # Imported late to keep recall fast.

    if name == "when":
        return when_line(value)
    if name == "enforce":
        return patterns.enforce_value(value)
    if name in patterns.TRIGGER_FIELDS:
        patterns.checked(value, name)
    return value

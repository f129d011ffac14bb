"""Changing one value in JSON with comments, while every other character stays.

The standard library does the parsing, on a copy in which comments and trailing commas are spaces,
so that each position in the copy is the same position in the text.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...model.errors import InvalidInputError

#: The keys and list positions that lead to a value.
Path = Sequence[str | int]

_STRING = r'"(?:[^"\\\r\n]|\\.)*"'
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def load(name: str, text: str) -> dict[str, Any]:
    """Return the object that a text holds. An empty text holds an empty one."""
    plain = _plain(text)
    try:
        data = json.loads(plain) if plain.strip() else {}
    except (ValueError, RecursionError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "it cannot be parsed")
        raise InvalidInputError(
            f"{name}:{line} is not valid JSON ({cause}). Correct it, then try again."
        ) from None
    if not isinstance(data, dict):
        raise InvalidInputError(
            f"{name}:{line_of(text, ())} is not a JSON object. Correct it, then try again."
        )
    return data


def line_of(text: str, path: Path) -> int:
    """Return the line on which a value begins."""
    return text.count("\n", 0, _follow(_plain(text), path)[-1].value) + 1


def put(text: str, path: Path, value: object, newline: str) -> str:
    """Set a value, making what leads to it. The position after a list's last item appends."""
    if not _plain(text).strip():
        if text and not text.endswith(("\r", "\n")):
            text += newline
        text += "{}" + newline
    plain = _plain(text)
    *passed, parent = _follow(plain, path)
    if len(passed) == len(path):
        return text[: parent.value] + json.dumps(value, ensure_ascii=False) + text[parent.end :]
    key, *deeper = path[len(passed) :]
    for step in reversed(deeper):
        value = {step: value} if isinstance(step, str) else [value]
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    members, close = _members(plain, parent.value), parent.end - 1
    at = len(text[:close].rstrip())
    is_one_line = not re.search(r"[\r\n]", text[parent.value : close])
    if members and is_one_line:
        added = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        unit = next(iter(re.findall(r'(?m)^[ \t]+(?=")', plain)), "  ")
        outer = _margin(text, parent.start)
        margin = _margin(text, members[-1].start) if members else outer + unit
        lines = (label + json.dumps(value, ensure_ascii=False, indent=unit)).split("\n")
        added = "".join(newline + margin + line for line in lines)
        if is_one_line:
            added += newline + outer
    if not members:
        return text[:at] + added + text[at:]
    last = members[-1].end
    if "," in _without_comments(text)[last:close]:
        return f"{text[:at]}{added},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{added}{text[at:]}"


def delete(text: str, path: Path) -> str:
    """Take out a value that is there, and each container that this leaves with nothing in it."""
    plain, bare = _plain(text), _without_comments(text)
    *_, parent, member = _follow(plain, path)
    inside = text[parent.value + 1 : member.start] + text[member.end : parent.end - 1]
    if len(path) > 1 and inside.strip() in ("", ","):
        return delete(text, path[:-1])
    before, after = text[: member.start], text[member.end :]
    if bare[following := _skip(bare, member.end)] == ",":
        after = text[member.end : following] + text[following + 1 :]
    elif bare[preceding := len(bare[: member.start].rstrip()) - 1] == ",":
        before = before[:preceding] + before[preceding + 1 :]
    # A line break stays while something follows on its line, which a comment above would swallow.
    ends_line = re.match(r"[ \t]*[\r\n]", after)
    return before.rstrip(None if ends_line else " \t") + after


def _without_comments(text: str) -> str:
    return _blanked(r"//[^\r\n]*|/\*[\s\S]*?\*/", text)


def _plain(text: str) -> str:
    return _blanked(r",(?=\s*[\]}])", _without_comments(text))


def _blanked(pattern: str, text: str) -> str:
    return re.sub(
        f"({_STRING})|{pattern}", lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text
    )


def _skip(text: str, at: int, characters: str = "") -> int:
    return len(text) - len(text[at:].lstrip(f" \t\r\n{characters}"))


def _margin(text: str, at: int) -> str:
    line = re.split(r"[\r\n]", text[:at])[-1]
    return line[: len(line) - len(line.lstrip())]


def _members(plain: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    at = opening + 1
    while plain[start := _skip(plain, at, ",")] not in "]}":
        key, value = len(members), start
        if plain[opening] == "{":
            key, at = _DECODER.raw_decode(plain, start)
            value = _skip(plain, at, ":")
        at = _DECODER.raw_decode(plain, value)[1]
        members.append(_Member(key, start, value, at))
    return members


def _follow(plain: str, path: Path) -> list[_Member]:
    """Return the whole, and then each value on the path as far as it exists."""
    start = _skip(plain, 0)
    trail = [_Member("", start, start, len(plain.rstrip()))]
    for step in path:
        # Of two equal keys, a JSON reader takes the later.
        if not (found := {m.key: m for m in _members(plain, trail[-1].value)}.get(step)):
            break
        trail.append(found)
    return trail

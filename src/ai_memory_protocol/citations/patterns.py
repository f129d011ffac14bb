"""Folders and globs, which say where a memory applies."""

import re

from ..model.citation import path_key

_WILDCARD = r"(\*\*/|\*+|\?|\[[^\]/]+\]|\{[^{}]*\})"
_MEANINGS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}
#: More wildcards than this could take very long to match.
MOST_STARS = 6


def matcher(pattern: str) -> re.Pattern[str]:
    """Return an expression that matches each path that a pattern names, or that lies below one.

    As in a shell, ``*`` stays within a folder and ``**`` does not.
    """
    pattern = path_key(pattern).rstrip("/")
    if pattern == ".":
        return re.compile("")
    # A real name may have brackets or braces in it, as in app/[id]/page.tsx.
    literal = re.escape(pattern)
    if len(re.findall(r"\*+", pattern)) > MOST_STARS:
        return re.compile(f"{literal}(?:/|$)")
    return re.compile(f"(?:{literal}|{_translated(pattern)})(?:/|$)")


def _translated(pattern: str) -> str:
    parts = []
    for at, part in enumerate(re.split(_WILDCARD, pattern)):
        if at % 2 == 0:
            parts.append(re.escape(part))
        elif part[0] == "{":
            parts.append(f"(?:{'|'.join(map(_translated, part[1:-1].split(',')))})")
        elif part[0] == "[":
            parts.append(f"(?:{_one_of(part[1:-1])}|{re.escape(part)})")
        else:
            parts.append(_MEANINGS.get(part, ".*"))
    return "".join(parts)


def _one_of(listed: str) -> str:
    is_negated = listed[0] in "!^" and len(listed) > 1
    members = re.findall(r"(?s)(.)(?:-(.))?", listed[1:] if is_negated else listed)
    ranges = "".join(f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in members)
    return f"[^/{ranges}]" if is_negated else f"[{ranges}]"

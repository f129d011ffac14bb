"""Text that every match of a pattern must hold.

Importing RE2 and compiling 200 patterns takes half as long as starting Python. A hook first looks
for these literals, and so usually needs neither.
"""

import re

_TOKEN = r"(?s)\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|."
#: Escapes that go on after their second character, or that stand for another character.
_LONG_ESCAPE = r"\\[QxpP0-9]"


def required_literals(pattern: str) -> list[str]:
    """Return lower-case texts of which each match holds at least one. That may be an empty text."""
    if re.search(_LONG_ESCAPE, pattern):
        return [""]
    longest, run, depth = [""], "", 0
    for token in [*re.findall(_TOKEN, pattern), "$"]:
        if depth == 0 and _is_literal(token):
            run += token[-1].lower()
            continue
        if token[0] in "*?{":
            run = run[:-1]  # The character before it may be absent.
        longest[-1] = max(longest[-1], run, key=len)
        run = ""
        if token in ("(", ")"):
            depth += 1 if token == "(" else -1
        elif token == "|" and depth == 0:
            longest.append("")
    return longest


def _is_literal(token: str) -> bool:
    if not token.isascii():
        return False
    if token[0] == "\\":
        return not token[-1].isalnum()
    return len(token) == 1 and token not in ".^$*+?{}()|[]"

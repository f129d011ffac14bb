"""What must not come in with an import: invisible text, and secrets in private files."""

import re

from ..model import secrets
from ..model.visible import first_hidden, without_hidden
from ..textfile import markdown_lines

INVISIBLE = "only its invisible text, which a reviewer could not see"
SECRET = "it may hold a secret. If it does not, import it again with --allow-secrets"

# A value that is given for a password or a token, whatever its format.
_GIVEN_SECRET = re.compile(
    r"(?i)(?:pass(?:word|wd|phrase)|secret|token|api[-_ ]?key|access[-_ ]?key|credentials?)\w*"
    r"[\"'`*]*(?:\s*[:=]\**\s*|\s+(?:is|was|to)\s+(?:now\s+)?)[\"'`]?"
    r"(?=[^\s\"'`]{0,99}\d)(?=[^\s\"'`]{0,99}[a-z])[^\s\"'`$<{(]{6}"
)


def may_hold_secret(text: str) -> bool:
    """A stricter test than that of a write, for words that nobody wrote to be shared."""
    return bool(_GIVEN_SECRET.search(text) or secrets.find(text))


def visible_only(text: str) -> tuple[str, list[int]]:
    """Return a text without its invisible characters, and the numbers of the lines that had any."""
    if not first_hidden(text):
        return text, []
    lines = markdown_lines(text)
    numbers = [number for number, line in enumerate(lines, 1) if first_hidden(line)]
    return without_hidden(text), numbers

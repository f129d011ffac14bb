"""Making and comparing IDs."""

import re
import zlib
from typing import Literal

from . import limits
from .errors import InvalidInputError, shown

_SLUG_LENGTH = 50
HANDLE_LENGTH = 6
_HANDLE_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"


def key(text: str) -> str:
    """Return the form under which IDs and tags compare, whatever their letter case."""
    return text.lower() if text.isascii() else normalized("NFC", text).casefold()


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Return a text in a Unicode normal form. The import is late, as most text is ASCII."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize(form, text)


def slug(text: str) -> str:
    """Return the words of a text in lower case, joined by underscores."""
    words = re.sub(r"[^\w\s]|_", "", normalized("NFKC", text).lower()).split()
    return "_".join(words)[:_SLUG_LENGTH].rstrip("_")


def fingerprint(text: str) -> str:
    """Return eight hex digits that tell texts apart where their slugs cannot."""
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def handle(memory_id: str) -> str:
    """Return the short stand-in for an ID that the briefing shows. Every clone has the same."""
    number = zlib.crc32(key(memory_id).encode("utf-8", "replace"))
    return "".join(_HANDLE_DIGITS[(number >> 5 * place) & 31] for place in range(HANDLE_LENGTH))


def from_title(prefix: str, title: str, pattern: str) -> str:
    """Return the ID for a title, within the workspace's ID pattern if it can be."""
    readable = prefix + (slug(title) or fingerprint(title))
    return readable if re.match(pattern, readable) else prefix + fingerprint(title).upper()


def validate(memory_id: str, pattern: str) -> str:
    """Refuse an ID that RST, a link list or the workspace's own pattern would not take."""
    limits.at_most("The ID", len(memory_id), limits.ID)
    if not re.fullmatch(r"\w[\w-]*", memory_id):
        raise InvalidInputError(
            f"The ID {shown(memory_id)} is not usable. Use letters, digits, '_' and '-' only."
        )
    if not re.match(pattern, memory_id):
        raise InvalidInputError(
            f"The ID {shown(memory_id)} does not match needs_id_regex ({pattern}) in conf.py. "
            "Give one that does with --id."
        )
    return memory_id

"""Titles and IDs for text that comes with neither."""

from ..model import ids

_EXCERPT = 100


def excerpt(text: str) -> str:
    """Return the opening of a text as one line."""
    words = " ".join(text[: _EXCERPT * 20].split()).lstrip("# ")
    if len(words) <= _EXCERPT:
        return words
    head = words[:_EXCERPT]
    return (head.rpartition(" ")[0] if " " in head[-20:] else head) + "…"


def marked_id(prefix: str, title: str, identity: str, pattern: str = "") -> str:
    """Return an ID that is the same wherever the same thing is added, and differs otherwise."""
    words = ids.slug(title)[:40].replace("_", " ")
    return ids.from_title(prefix, f"{words} {ids.fingerprint(identity)}", pattern)

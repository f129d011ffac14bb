"""A note's tags, which may be any words, and the ``prefix:value`` tags that stand for them."""

import re
from collections.abc import Iterable, Sequence

from ..model import ids, limits
from ..model.values import listed

#: Stands in where a note has no topic, since the gates ask for one.
NO_TOPIC = "topic:untagged"


def plain(value: object) -> list[str]:
    """Return tags without the ``#`` that some people write before them."""
    tags = (tag.strip(" #") for item in listed(value) for tag in re.split(r"\s+#", item))
    return list(dict.fromkeys(filter(None, tags)))


def for_memory(tags: Iterable[str]) -> tuple[str, ...]:
    """Return the tags of the memory that holds a note with these tags."""
    found = list(dict.fromkeys(map(_prefixed, tags)))[: limits.TAGS - 1]
    if not any(tag.startswith("topic:") for tag in found):
        found.append(NO_TOPIC)
    return tuple(found)


def sync(own: Sequence[str], stored: Sequence[str]) -> list[str]:
    """Return a note's tags, taking in those added to or removed from its memory since."""
    expected = set(for_memory(own))
    removed = expected - set(map(ids.key, stored))
    kept = [tag for tag in own if _prefixed(tag) not in removed]
    return kept + [tag for tag in stored if ids.key(tag) not in expected and tag != NO_TOPIC]


def _prefixed(tag: str) -> str:
    safe = "".join(c if c.isprintable() and c not in ",;|[" else "-" for c in ids.key(tag.strip()))
    safe = re.sub(r" (?=\w+:\S)", "-", safe)  # Or it would read as two tags.
    return (safe if re.match(r"\w[\w.-]*:\S", safe) else f"topic:{safe}")[: limits.TAG].strip()

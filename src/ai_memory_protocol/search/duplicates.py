"""Memories that say nearly the same, or treat the same subject. They are named, never merged."""

from ..model import ids
from ..model.memory import Memory
from . import tokens
from .catalog import Catalog, Filter
from .english import STOP_WORDS

_MOST_NAMED = 3
#: The share of their words that two memories have in common if they say nearly the same.
_ALIKE = 0.6
#: A memory that scores less than this shares only a stray word with another.
_LEAST_NEAR = 0.15
_SUBJECT_CHARACTERS = 200
_CANDIDATES = 30
_PROBES = 4
_COMPARED_CHARACTERS = 5_000


def similar(memory: Memory, catalog: Catalog, today: str) -> list[Memory]:
    """Return up to three current memories that resemble this one, the closest first."""
    title, body = _stems(memory.title), _stems(memory.body)
    found = []
    candidates = Filter(rows=_sharing_rare_words(memory, catalog), current_on=today)
    for other in catalog.select(candidates):
        their_title, their_body = _stems(other.title), _stems(other.body)
        likeness = max(
            _overlap(title, their_title), _overlap(title | body, their_title | their_body)
        )
        if likeness >= _ALIKE and other.id != memory.id and "supersedes" not in other.backlinks:
            found.append((likeness, other))
    return [other for _, other in sorted(found, key=lambda pair: -pair[0])[:_MOST_NAMED]]


def nearest(memory: Memory, catalog: Catalog, today: str) -> list[Memory]:
    """Return up to three current memories on this one's subject, by words and by meaning.

    A rule that is reversed may keep few of its words, so this finds more than :func:`similar`.
    Those that the memory supersedes are left out.
    """
    from .retrieval import retrieve  # Imported late, since most writes rank nothing.

    subject = f"{memory.title[:_SUBJECT_CHARACTERS]} "
    subject += (memory.when or memory.body)[:_SUBJECT_CHARACTERS]
    known = {ids.key(each) for each in (memory.id, *memory.links.get("supersedes", ()))}
    found = retrieve("", catalog, subject, today=today, depth=_MOST_NAMED + len(known))
    near = catalog.load([hit.row for hit in found.ranked if hit.score >= _LEAST_NEAR])
    return [other for other in near if ids.key(other.id) not in known][:_MOST_NAMED]


def _sharing_rare_words(memory: Memory, catalog: Catalog) -> list[int]:
    """Return the rows worth comparing: a rewrite keeps some of the rarest words."""
    title, body = _words(memory.title), _words(memory.body)
    phrases = [f'"{word}"' for word in [*sorted(title)[:16], *sorted(body - title)[:8]]]
    rarest = sorted(filter(catalog.text.frequency, phrases), key=catalog.text.frequency)[:_PROBES]
    return catalog.text.best_rows(" OR ".join(rarest), _CANDIDATES) if rarest else []


def _words(text: str) -> set[str]:
    words = tokens.words(tokens.spaced(text[:_COMPARED_CHARACTERS]))
    return {word for word in words if word not in STOP_WORDS and word.isalnum()}


def _stems(text: str) -> set[str]:
    return tokens.stems(text[:_COMPARED_CHARACTERS])


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)

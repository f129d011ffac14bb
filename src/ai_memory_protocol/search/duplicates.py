"""Memories that say nearly the same. They are named, and never merged."""

from ..model.memory import Memory
from . import tokens
from .catalog import Catalog, Filter
from .english import STOP_WORDS

_ALIKE = 0.6
_CANDIDATES = 30
_PROBES = 4


def similar(memory: Memory, catalog: Catalog, today: str) -> list[Memory]:
    """Return up to three current memories that resemble this one, the closest first."""
    title, body = _words(memory.title), _words(memory.body)
    probes = [f'"{word}"' for word in [*sorted(title)[:16], *sorted(body - title)[:8]]]
    counted = sorted((n, probe) for probe in probes if (n := catalog.text.frequency(probe)))
    if not counted:
        return []
    # A rewrite keeps some of the rarest words, so only memories that have one need a look.
    rows = catalog.text.best_rows(" OR ".join(probe for _, probe in counted[:_PROBES]), _CANDIDATES)
    found = []
    for other in catalog.select(Filter(rows=rows, current_on=today)):
        their_title, their_body = _words(other.title), _words(other.body)
        likeness = max(
            _overlap(title, their_title), _overlap(title | body, their_title | their_body)
        )
        if likeness >= _ALIKE and other.id != memory.id and "supersedes" not in other.backlinks:
            found.append((likeness, other))
    return [other for _, other in sorted(found, key=lambda pair: -pair[0])[:3]]


def _words(text: str) -> set[str]:
    words = tokens.words(tokens.spaced(text[:5_000]))
    return {word for word in words if word not in STOP_WORDS and word.isalnum()}


def _overlap(ours: set[str], theirs: set[str]) -> float:
    ours, theirs = ({word.removesuffix("s")[:6] for word in side} for side in (ours, theirs))
    return len(ours & theirs) / (len(ours | theirs) or 1)

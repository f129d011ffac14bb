"""From a question to ranked rows. Every search that ranks by relevance comes here."""

from typing import NamedTuple

from . import keywords, question, ranking
from .catalog import Catalog
from .ranking import Ranked
from .semantic import active_model


class Retrieved(NamedTuple):
    """The best rows for a question."""

    ranked: list[Ranked]
    #: How many rows match, whatever the depth.
    total: int
    #: What each term gave to each row.
    shares: dict[str, dict[int, float]]
    is_complete: bool = True


def retrieve(
    root: str,
    catalog: Catalog,
    words: str,
    *,
    today: str,
    allowed: set[int] | None = None,
    current_only: bool = True,
    depth: int = 0,
    semantic: bool = True,
) -> Retrieved:
    """Return the best ``depth`` rows, or all for 0, among those allowed."""
    retired = catalog.retired(today) if current_only else set()
    successors = catalog.successors if current_only else {}
    terms = question.terms(words, catalog, today)
    # A superseded memory is scored whatever the filters say, since its successor may pass them.
    scored = None if allowed is None else allowed | successors.keys()
    hidden = retired - successors.keys()
    match = keywords.match(terms, catalog, scored, depth, hidden)
    if semantic and (models := active_model()):
        from .semantic.fusion import fuse

        match = fuse(models, root, catalog, words, match, scored, hidden)
    scores, shares = match.hits(), match.shares
    named = [row for word in words.split()[:20] for row in catalog.rows_with_id(word)]
    if named := [row for row in named if allowed is None or row in allowed]:
        shares["ID"] = dict.fromkeys(named, 2 * max(scores.values(), default=0.5))
        scores |= shares["ID"]
    ranked, total = ranking.rank(scores, catalog, depth, allowed, retired, successors)
    return Retrieved(ranked, total, shares, match.is_complete)

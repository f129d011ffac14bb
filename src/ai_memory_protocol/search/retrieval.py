"""From a question to ranked rows. Every search that ranks by relevance comes here."""

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ..model.results import Problem
from . import tokens
from .catalog import Catalog, Filter
from .relevance import evidence, keywords, named, question, ranking
from .relevance.evidence import Scored
from .relevance.keywords import Scope
from .relevance.ranking import Ranked
from .semantic import choice

if TYPE_CHECKING:
    from .periods import Span

#: A hit with this share of a strong match's score counts as strong too.
NEARLY_AS_GOOD = 0.7
#: How many of the best hits are compared for their ``when`` lines.
NO_WHEN_AMONG = 20
#: The share of its score that one of those gains for having no line, if nearly all others have one.
NO_WHEN_BONUS = 0.22


class Retrieved(NamedTuple):
    """The best rows for a question."""

    ranked: list[Ranked]
    #: How many rows match, whatever the depth.
    total: int
    #: What each term gave to each row.
    shares: dict[str, dict[int, float]]
    #: True when no memory is a strong match, and these are only the nearest.
    is_weak: bool = False
    #: What kept recall by meaning from working in full. Pass these to ``transaction.warn``.
    warnings: tuple[Problem, ...] = ()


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
    about: Mapping[str, Collection[int]] = {},
) -> Retrieved:
    """Return the best ``depth`` rows, or all for 0, among those allowed.

    ``root`` is the workspace, whose new memories are then embedded; it is empty for a past one.
    ``about`` gives further rows for a path in the question: by an earlier name, or by a glob.
    """
    retired = catalog.retired(today) if current_only else set()
    successors = catalog.successors if current_only else {}
    # A superseded memory is scored whatever the filters say, since its successor may pass them.
    scope = Scope(
        allowed=None if allowed is None else allowed | successors.keys(),
        hidden=retired - successors.keys(),
    )
    asked = question.parse(words, catalog, today)
    warnings: list[Problem] = []
    scored = _by_words(root, catalog, asked, scope, warnings.append, semantic=semantic)
    lifted = _lift_citations(scored, words, about, catalog, scope)
    lifted |= _lift_ids(scored, words, catalog, allowed)
    if lifted and not lifted.issuperset(scored.scores):
        # A memory that shares a piece of a path, such as "py", is no match for standing beside one.
        rest = Scope(allowed=scope.allowed, hidden=scope.hidden | lifted)
        others = _by_words(root, catalog, asked, rest, warnings.append, semantic=semantic)
        kept = lifted | _strongest(others)
        scored = scored._replace(scores={r: s for r, s in scored.scores.items() if r in kept})
    is_weak = not (scored.is_strong or lifted)
    if is_weak and scored.scores:
        scored = scored.widened()
    ranked, total = ranking.rank(scored.scores, catalog, depth, allowed, retired, successors)
    return Retrieved(
        ranked,
        total=total,
        shares=scored.shares,
        is_weak=is_weak,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def nearest(
    root: str,
    catalog: Catalog,
    words: str,
    *,
    today: str,
    depth: int,
    about: Mapping[str, Collection[int]] = {},
) -> dict[int, bool]:
    """Return the current rows nearest to a text, best first, and whether each is a strong match.

    Unlike :func:`retrieve`, this leaves nothing out for being a poor match.
    """
    retired, successors = catalog.retired(today), catalog.successors
    scope = Scope(allowed=None, hidden=retired - successors.keys())
    asked = question.parse(words, catalog, today)
    scored = _by_words(root, catalog, asked, scope, lambda _: None, semantic=True).widened()
    strong = _strongest(scored)
    strong |= _lift_citations(scored, words, about, catalog, scope)
    strong |= _lift_ids(scored, words, catalog, None)
    ranked, _ = ranking.rank(scored.scores, catalog, depth, None, retired, successors)
    return {hit.row: hit.matched in strong for hit in ranked}


def _by_words(
    root: str,
    catalog: Catalog,
    asked: question.Question,
    scope: Scope,
    warn: Callable[[Problem], None],
    *,
    semantic: bool,
) -> Scored:
    """Return the hits for a question's words, meaning and times."""
    if not asked.terms:
        return _in_periods(asked.spans, catalog, scope)
    match = keywords.match(asked, catalog, scope)
    fused = None
    if semantic and choice.is_chosen():
        from .semantic.fusion import with_meaning

        fused = with_meaning(root, catalog, asked.subject, match, scope, warn)
    scored = fused or evidence.by_keywords(match)
    if not scored.scores:
        # Nothing has the subject of "what did we ship last week", so its time is the nearest.
        in_periods = _in_periods(asked.spans, catalog, scope)
        return in_periods._replace(is_strong=False, candidates=scored.candidates)
    _lift_hits_without_when(scored, catalog)
    if asked.spans and not any(_has_hit(span, scored, catalog) for span in asked.spans):
        return scored._replace(is_strong=False)
    return scored


def _lift_hits_without_when(scored: Scored, catalog: Catalog) -> None:
    """Raise the good hits that have no ``when`` line, the more so the more of them have one.

    A line lifts a near miss too, which would otherwise crowd out an answer that has none.
    """
    least = sorted(scored.scores.values())[-NO_WHEN_AMONG:][0] - ranking.TIE
    best = [row for row, score in scored.scores.items() if score > least]
    without = catalog.without_when(best)
    if bonus := NO_WHEN_BONUS * (1 - len(without) / len(best)):
        scored.credit("(no when line)", {row: bonus * scored.scores[row] for row in without})


def _strongest(scored: Scored) -> set[int]:
    """Return the rows that are a strong match, or nearly as good as one."""
    if not scored.is_strong:
        return set()
    least = NEARLY_AS_GOOD * max(scored.scores.values(), default=0)
    return {row for row, score in scored.scores.items() if score >= least}


def _has_hit(span: "Span", scored: Scored, catalog: Catalog) -> bool:
    """Whether a hit lies in a period, or has the period's words, as in "the Today widget"."""
    rows = [*catalog.text.rows_dated(span.tokens), *catalog.text.rows(f'"{span.label}"')]
    return not scored.scores.keys().isdisjoint(rows)


def _in_periods(spans: list["Span"], catalog: Catalog, scope: Scope) -> Scored:
    """Answer a question that has no subject with the memories of its time, the newest first."""
    scored = Scored({}, {}, is_strong=True)
    for span in spans:
        dated = catalog.text.rows_dated(span.tokens)
        worths = {row: worth for row, worth in dated.items() if scope.has(row)}
        best = max(worths.values(), default=0)
        rows = catalog.rows(Filter(rows=[r for r in worths if worths[r] == best]), "newest")
        scored.credit(span.label, {row: 1 - at / (2 * len(rows)) for at, row in enumerate(rows)})
    if not scored.scores:
        # The words themselves may be what a memory says, as in "the Today widget".
        scored = scored._replace(is_strong=False)
        for span in spans:
            rows = catalog.text.rows(f'"{span.label}"')
            scored.credit(span.label, dict.fromkeys(filter(scope.has, rows), 1.0))
    return scored


def _lift_citations(
    scored: Scored,
    words: str,
    about: Mapping[str, Collection[int]],
    catalog: Catalog,
    scope: Scope,
) -> set[int]:
    """Lift the memories that cite a path in the question, and return them."""
    if not tokens.may_name_path(words):
        return set()
    from .relevance import cited

    found = cited.citing(words, catalog, about)
    # A memory that cites many of a folder's files is no more about the folder for that.
    best_paths: dict[int, tuple[float, str]] = {}
    for path, worths in found.items():
        for row in filter(scope.has, worths):
            best_paths[row] = max(best_paths.get(row, (0.0, "")), (worths[row], path))
    best = max(scored.scores.values(), default=1.0)
    for row, (worth, path) in best_paths.items():
        scored.credit(f"(cites {path})", {row: worth * best})
    return set(best_paths)


def _lift_ids(scored: Scored, words: str, catalog: Catalog, allowed: set[int] | None) -> set[int]:
    """Put first the memories that the question names by an ID, and return them."""
    rows = named.rows(words, catalog)
    if allowed is not None:
        rows = [row for row in rows if row in allowed]
    if rows:
        scored.credit(
            "ID", dict.fromkeys(rows, named.GAIN * max(scored.scores.values(), default=0.5))
        )
    return set(rows)

"""What an agent should know at the start of a task."""

from typing import NamedTuple

from ..citations import standing
from ..git import checkout, command, revisions
from ..model.results import Hit, Problem
from ..search.catalog import Filter
from ..transaction.reading import Transaction
from .briefing_text import Section, chosen, render

_MOST = 200
_KINDS = {
    "pref": "Preferences",
    "goal": "Current goals",
    "dec": "Key decisions",
    "risk": "Open risks",
}


class Briefing(NamedTuple):
    """What fits into the budget, as text and as sections."""

    text: str
    sections: list[Section]
    warnings: tuple[Problem, ...] = ()


def briefing(transaction: Transaction, budget: int) -> Briefing:
    """Return the briefing, within a budget in tokens."""
    found = sections(transaction)
    return Briefing(render(found, budget), chosen(found, budget), transaction.warnings)


def sections(transaction: Transaction) -> list[Section]:
    """Return the sections that have anything to say."""
    catalog, current = transaction.catalog, Filter(current_on=transaction.today)
    filters = {heading: current._replace(type=kind) for kind, heading in _KINDS.items()}
    filters["About the files changed on this branch"] = current._replace(
        rows=standing.rows_about(transaction, _changed_on_branch(transaction.root))
    )
    filters["Due for review"] = Filter(rows=standing.stale_rows(transaction))
    found = []
    for heading, where in filters.items():
        rows = [row for row in catalog.rows(where, "confidence") if row not in catalog.successors]
        linked_to = {target for _, _, target in catalog.links_to(rows)}
        rows.sort(key=lambda row: row not in linked_to)
        if rows:
            hits = standing.mark_drift(transaction, map(Hit, catalog.load(rows[:_MOST])))
            found.append(Section(heading, hits, len(rows)))
    return found


def _changed_on_branch(root: str) -> list[str]:
    here = checkout.find(root)
    if not here:
        return []
    default = here.default_branch()
    forks = (
        command.attempt(root, "merge-base", ref, "HEAD").strip()
        for ref in (f"refs/heads/{default}", f"refs/remotes/origin/{default}")
    )
    try:
        return revisions.changed_paths(here.top, next(filter(None, forks), "HEAD"))
    except command.GitError:
        return []  # A briefing without this section is better than none.

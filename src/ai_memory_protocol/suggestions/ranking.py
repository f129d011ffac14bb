"""Choosing and ordering the candidates that nobody has decided on."""

import re
from collections import Counter
from collections.abc import Iterable

from ..git.command import GitError
from ..importers.entry import Entry
from ..importers.in_step import Known, source_path
from ..model.memory import Memory
from ..model.results import Problem
from ..search.catalog import Filter
from ..search.duplicates import similar
from ..transaction.reading import Transaction
from . import declined, documents, history
from .candidate import Candidate, holds_secret

_LOWEST_SCORE = 0.4
#: What each earlier suggestion from the same file costs, so that no file fills the first pages.
_REPEAT_COST = 0.006


def ranked(transaction: Transaction, commits: int) -> list[Candidate]:
    """Return the candidates that are neither known nor declined, best first."""
    decided = declined.read(transaction.root) | _sourced_commits(transaction)
    found = [each for each in documents.candidates(transaction) if each.id not in decided]
    try:
        found += history.candidates(transaction.top, commits, decided.__contains__)
    except GitError as error:
        transaction.warn(Problem("history_notice", f"The history was not read: {error}"))
    known = Known(transaction)
    fresh = [
        each
        for each in _without_copies(found)
        if each.score >= _LOWEST_SCORE
        and not known.find(each.entry)
        and not _is_said(transaction, each.entry)
        and not holds_secret(f"{each.entry.title}\n{each.entry.body}")
    ]
    earlier: Counter[str] = Counter()
    costs = {}
    for each in sorted(fresh, key=lambda each: -each.score):
        costs[each.id] = _REPEAT_COST * earlier[each.entry.path]
        earlier[each.entry.path] += 1
    return sorted(fresh, key=lambda each: costs[each.id] - each.score)


def _sourced_commits(transaction: Transaction) -> set[str]:
    """Return the suggestion IDs of the commits that a memory names as its source."""
    sources = " ".join(memory.field("source") for memory in transaction.catalog.select(Filter()))
    return set(map(history.suggestion_id, re.findall(r"\b[0-9a-f]{10,64}\b", sources)))


def _without_copies(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Keep the first of those with the same words, as in two clients' files or a cherry-pick."""
    kept: dict[tuple[str, ...], Candidate] = {}
    for each in candidates:
        words = re.findall(r"\w+", f"{each.entry.title} {each.entry.body}".lower())
        kept.setdefault(tuple(words), each)
    return list(kept.values())


def _is_said(transaction: Transaction, entry: Entry) -> bool:
    """Whether a memory from elsewhere says nearly the same."""
    if not transaction.catalog.count:
        return False
    # A heading at the start of a title would hide the likeness to a memory that has none.
    probe = Memory("", entry.type, entry.gist[:200], entry.body, "", (), fields={}, links={})
    alike = similar(probe, transaction.catalog, transaction.today)
    return any(source_path(memory) != entry.path for memory in alike)

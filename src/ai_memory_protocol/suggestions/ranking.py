"""Choosing and ordering the candidates that nobody has decided on."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ..git.command import GitError
from ..importers.entry import Entry
from ..importers.known import Known, source_path
from ..importers.screening import may_hold_secret
from ..model.memory import Memory
from ..model.results import Problem
from ..search import tokens
from ..search.catalog import Filter
from ..search.duplicates import similar
from ..transaction.reading import Transaction
from . import declined, documents, history
from .candidate import LIKELY, Candidate, Group

#: Where a group has fewer likely candidates than this, the best of its others make
#: up the number.
_SHORT_LIST = 10
#: The share of its words that a suggestion must have in common with another to repeat it.
_REPEATS = 0.7


def ranked(transaction: Transaction, known: Known, commits: int) -> list[Candidate]:
    """Return the candidates that are neither known nor declined, by group and then best first."""
    decided = declined.read_all(transaction) | _sourced_commits(transaction)
    found = list(documents.candidates(transaction))
    try:
        found += history.candidates(transaction.top, commits, decided.__contains__)
    except GitError as error:
        transaction.warn(Problem("history_notice", f"The history was not read: {error}"))
    # A note that repeats a rule which the client loads is the second copy, so rules go first here.
    found.sort(key=lambda each: (each.group != Group.LOADED_RULES, each.group, each.rank))
    fresh: list[Candidate] = []
    sizes: Counter[Group] = Counter()
    for each in _without_repeats(found):
        if each.score is not None and each.score < LIKELY and sizes[each.group] >= _SHORT_LIST:
            continue
        is_known = each.id in decided or known.find(each.entry) or _is_said(transaction, each.entry)
        if not (is_known or may_hold_secret(each.entry.whole_text)):
            fresh.append(each)
            sizes[each.group] += 1
    return sorted(fresh, key=lambda each: each.group)


def _sourced_commits(transaction: Transaction) -> set[str]:
    """Return the suggestion IDs of the commits that a memory names as its source."""
    sources = " ".join(memory.field("source") for memory in transaction.catalog.select(Filter()))
    return set(map(history.suggestion_id, re.findall(r"\b[0-9a-f]{10,64}\b", sources)))


def _without_repeats(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """Yield the first of those that say the same, as in two clients' files or a cherry-pick."""
    sizes: list[int] = []
    holders: dict[str, list[int]] = {}
    seen_ids = set()
    for each in candidates:
        words = tokens.stems(f"{each.entry.gist} {each.entry.body}"[:3_000])
        shared = Counter(earlier for word in words for earlier in holders.get(word, ()))
        # A short rule repeats a longer one that has its words; two records may share a template.
        is_repeat = each.group != Group.DECISION_RECORDS and any(
            count >= _REPEATS * len(words) and count * 4 >= sizes[earlier]
            for earlier, count in shared.items()
        )
        if not (is_repeat or each.id in seen_ids):
            for word in words:
                holders.setdefault(word, []).append(len(sizes))
            sizes.append(len(words))
            seen_ids.add(each.id)
            yield each


def _is_said(transaction: Transaction, entry: Entry) -> bool:
    """Whether a memory from elsewhere says nearly the same."""
    if not transaction.catalog.count:
        return False
    # A heading at the start of a title would hide the likeness to a memory that has none.
    probe = Memory("", entry.type, entry.gist[:200], entry.body, "", (), fields={}, links={})
    alike = similar(probe, transaction.catalog, transaction.today)
    return any(source_path(memory) != entry.path for memory in alike)

"""Choosing and ordering the candidates that nobody has decided on."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ..git.command import GitError
from ..importers.entry import WHOLE_FILE, Entry
from ..importers.sync import Known, source_path
from ..model.memory import Memory
from ..model.results import Problem
from ..search import tokens
from ..search.catalog import Filter
from ..search.duplicates import similar
from ..search.english import STOP_WORDS
from ..transaction.reading import Transaction
from . import declined, documents, history
from .candidate import Candidate, holds_secret

_LIKELY = 0.6
#: With fewer likely candidates than this, plausible ones make up the number.
_SHORT_LIST = 10
#: What each earlier suggestion from the same file costs, so that no file fills the first pages.
_FILE_COST = 0.008
#: The same for each earlier one that opens with the same piece of code, and may well say the same.
_SUBJECT_COST = 0.1
#: The share of its words that a suggestion must have in common with a better one to repeat it.
_REPEATS = 0.7
_SCRIPT = re.compile(r"\b(?:tools|scripts?|bin|hack)/[\w./-]*\w")


def ranked(transaction: Transaction, commits: int) -> list[Candidate]:
    """Return the candidates that are neither known nor declined, best first."""
    decided = declined.read(transaction.root) | _sourced_commits(transaction)
    found = list(documents.candidates(transaction))
    try:
        found += history.candidates(transaction.top, commits, decided.__contains__)
    except GitError as error:
        transaction.warn(Problem("history_notice", f"The history was not read: {error}"))
    known = Known(transaction)
    good = (each for each in found if each.score >= _LIKELY or each.is_plausible)
    fresh: list[Candidate] = []
    for each in _without_repeats(sorted(good, key=lambda each: -each.score)):
        if each.score < _LIKELY and len(fresh) >= _SHORT_LIST:
            break
        is_known = each.id in decided or known.find(each.entry) or _is_said(transaction, each.entry)
        if not (is_known or holds_secret(f"{each.entry.title}\n{each.entry.body}")):
            fresh.append(each)
    files: Counter[str] = Counter()
    subjects: Counter[str] = Counter()
    costs = {}
    for each in fresh:
        code = re.search(r"`([^`\n]+)`", each.entry.body)
        subject = code[1].rstrip("/").rpartition("/")[2] if code else each.id
        costs[each.id] = _FILE_COST * files[each.entry.path] + _SUBJECT_COST * subjects[subject]
        files[each.entry.path] += 1
        subjects[subject] += 1
    return sorted(fresh, key=lambda each: costs[each.id] - each.score)


def _sourced_commits(transaction: Transaction) -> set[str]:
    """Return the suggestion IDs of the commits that a memory names as its source."""
    sources = " ".join(memory.field("source") for memory in transaction.catalog.select(Filter()))
    return set(map(history.suggestion_id, re.findall(r"\b[0-9a-f]{10,64}\b", sources)))


def _without_repeats(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """Yield the first of those that say the same, as in two clients' files or a cherry-pick."""
    sizes: list[int] = []
    holders: dict[str, list[int]] = {}
    seen_ids, seen_files = set(), set[str]()
    for each in candidates:
        text = f"{each.entry.gist} {each.entry.body}"[:3_000]
        words = set(tokens.words(tokens.spaced(text))) - STOP_WORDS
        shared = Counter(earlier for word in words for earlier in holders.get(word, ()))
        # A short rule repeats a longer one that has its words; two records may share a template.
        is_repeat = each.entry.spans != (WHOLE_FILE,) and any(
            count >= _REPEATS * len(words) and count * 4 >= sizes[earlier]
            for earlier, count in shared.items()
        )
        # Instruction files often say "run this script first" in several places and wordings.
        files = set(_SCRIPT.findall(each.entry.body)) if each.kind == "rule" else set()
        is_repeat |= bool(files) and files <= seen_files
        if not (is_repeat or each.id in seen_ids):
            seen_files |= files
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

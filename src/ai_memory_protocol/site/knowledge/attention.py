"""What needs a person, why, and the command that settles it."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import permutations
from typing import NamedTuple

from ...citations.drift_checks import contradicting
from ...citations.problems import rivals
from ...citations.writing.pinning import way_to_recite
from ...model.citation import Citation
from ...model.memory import Memory
from ...model.results import Hit
from ...operations.stale import due
from ...transaction.reading import Transaction
from .code import CitedCode, Identity, identity

RECENT_DAYS = 14
#: The heading of each kind of concern.
KINDS = {
    "drifted": "Drifted",
    "due": "Due for review",
    "expired": "Expired",
    "contradictory": "Contradictory",
    "recent": "Recently written",
}


class Remedy(NamedTuple):
    """A command, and the case in which it is the right one."""

    case: str
    command: str


class Concern(NamedTuple):
    """One reason for a person to look at a memory."""

    kind: str
    memory: Memory
    reason: str
    remedies: Sequence[Remedy]
    #: The ID of the memory that the reason ends with, if it does.
    other: str = ""


def concerns(
    transaction: Transaction,
    current: Sequence[Memory],
    stale: Sequence[Hit],
    code: Mapping[Identity, Sequence[CitedCode]],
) -> dict[str, list[Concern]]:
    """Return the concerns of each kind. ``current`` is ordered with the newest first."""
    today = transaction.today
    can_resolve = "resolved" in transaction.schema.statuses
    expired = [hit.memory for hit in stale if hit.memory.is_expired(today)]
    expired.sort(key=lambda memory: memory.field("expires_at"), reverse=True)
    since = (date.fromisoformat(today) - timedelta(RECENT_DAYS)).isoformat()
    recent = [
        memory
        for memory in current
        if memory.field("created_at")[:10] > since and not memory.field("verified_at")
    ]

    def with_closing_remedy(
        describe: Callable[[Memory, Sequence[CitedCode]], Concern], memories: Iterable[Memory]
    ) -> list[Concern]:
        """Add to each concern the command for a memory that turns out to be wrong."""
        found = []
        for memory in memories:
            concern = describe(memory, code.get(identity(memory), ()))
            if_wrong = _closing("If it is wrong", memory, "WHY", can_resolve=can_resolve)
            found.append(concern._replace(remedies=[*concern.remedies, if_wrong]))
        return found

    return {
        "drifted": with_closing_remedy(_drifted, (hit.memory for hit in stale if hit.drifted)),
        "due": with_closing_remedy(_due, due(transaction)),
        "expired": [_expired(memory, can_resolve=can_resolve) for memory in expired],
        "contradictory": list(_contradictory(transaction, current)),
        "recent": with_closing_remedy(_recent, recent),
    }


def _command(*words: str) -> str:
    # An ID may have letters of any script, which need no quotes.
    quoted = (word if word.isidentifier() else shlex.quote(word) for word in words)
    return " ".join(("memory", *quoted))


def _closing(case: str, memory: Memory, reason: str, *, can_resolve: bool) -> Remedy:
    if can_resolve:
        return Remedy(case, _command("resolve", memory.id, "--reason", reason))
    return Remedy("If another replaces it", _command("deprecate", memory.id, "--by", "NEW_ID"))


def _lost(code: Sequence[CitedCode]) -> list[Citation]:
    """Return the citations that nothing stands in the place of. ``verify`` refuses these."""
    return [
        each.cited
        for each in code
        if each.drift.status.is_flagged
        and not (each.drift.successor or each.cited.is_named or each.cited.quote)
    ]


def _uncite(memory: Memory, citations: Sequence[Citation]) -> str:
    flags = (word for cited in citations for word in ("--uncite", cited.label))
    return _command("update", memory.id, *flags)


def _verifying(case: str, memory: Memory, code: Sequence[CitedCode]) -> list[Remedy]:
    verify = _command("verify", memory.id)
    if any(each.cited.quote and each.drift.status.is_flagged for each in code):
        verify += " --quote NEW_CODE"
    if lost := _lost(code):
        first = Remedy(f"{case}, drop the code that is gone", _uncite(memory, lost))
        return [first, Remedy("Then", verify)]
    return [Remedy(case, verify)]


def _drifted(memory: Memory, code: Sequence[CitedCode]) -> Concern:
    if lost := _lost(code):
        remedies = [
            Remedy("If it holds without that code", _uncite(memory, lost)),
            *(Remedy("If the code is elsewhere", way_to_recite(memory.id, each)) for each in lost),
        ]
    else:
        remedies = _verifying("If it still holds", memory, code)
    reason = "\n".join(each.summary for each in code if each.drift.status.is_flagged)
    return Concern("drifted", memory, reason, remedies)


def _due(memory: Memory, code: Sequence[CitedCode]) -> Concern:
    reason = f"Due for review since {memory.field('review_after')[:10]}"
    return Concern("due", memory, reason, _verifying("If it still holds", memory, code))


def _expired(memory: Memory, *, can_resolve: bool) -> Concern:
    reason = f"Expired on {memory.field('expires_at')[:10]}"
    holds = Remedy("If it still holds", _command("update", memory.id, "--expires-at", ""))
    over = _closing("If it is over", memory, reason, can_resolve=can_resolve)
    return Concern("expired", memory, reason, [holds, over])


def _contradictory(transaction: Transaction, current: Sequence[Memory]) -> Iterator[Concern]:
    """Yield both sides of each contradiction, and the rivals that supersede the same memory."""
    rivals_of: dict[str, dict[str, str]] = {}
    for old, successors in rivals(transaction):
        for newer, other in permutations(successors, 2):
            rivals_of.setdefault(newer.id, {})[other.id] = f"Supersedes {old.id}, and so does"
    for memory in current:
        contradicted = dict.fromkeys(contradicting(transaction, memory), "Contradicts")
        for other_id, reason in (rivals_of.get(memory.id, {}) | contradicted).items():
            command = _command("deprecate", other_id, "--by", memory.id)
            remedy = Remedy("If this one is right", command)
            yield Concern("contradictory", memory, reason, [remedy], other_id)


def _recent(memory: Memory, code: Sequence[CitedCode]) -> Concern:
    reason = f"Written on {memory.field('created_at')[:10]}, and not verified"
    return Concern("recent", memory, reason, _verifying("If it is right", memory, code))

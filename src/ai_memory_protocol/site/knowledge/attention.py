"""What needs a person, why, and the command that settles it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import permutations
from typing import NamedTuple

from ...citations.drift_checks import contradicting
from ...citations.pinning import way_to_recite
from ...citations.problems import rivals
from ...model.citation import Citation
from ...model.memory import Memory
from ...model.results import Hit
from ...operations.retire import RESOLVABLE
from ...operations.stale import due
from ...transaction.reading import Transaction
from .code import CitedCode

RECENT_DAYS = 14
#: The heading of each kind of concern. Its name in braces selects it in a filter.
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
    code: Mapping[str, Sequence[CitedCode]],
) -> dict[str, list[Concern]]:
    """Return the concerns of each kind. ``current`` is ordered with the newest first."""
    today = transaction.today
    expired = [hit.memory for hit in stale if hit.memory.is_expired(today)]
    expired.sort(key=lambda memory: memory.field("expires_at"), reverse=True)
    return {
        "drifted": [_drifted(hit, code.get(hit.memory.id, ())) for hit in stale if hit.drifted],
        "due": [_due(memory, code.get(memory.id, ())) for memory in due(transaction)],
        "expired": [_expired(memory, transaction) for memory in expired],
        "contradictory": list(_contradictory(transaction, current)),
        "recent": list(_recent(current, code, today)),
    }


def _command(*words: str) -> str:
    # An ID may have letters of any script, which need no quotes.
    quoted = (word if word.isidentifier() else shlex.quote(word) for word in words)
    return " ".join(("memory", *quoted))


def _lost(code: Sequence[CitedCode]) -> list[Citation]:
    """Return the citations that nothing stands in the place of. ``verify`` refuses these."""
    return [
        each.cited
        for each in code
        if each.drift.sighting.is_flagged and not (each.drift.successor or each.cited.is_named)
    ]


def _uncite(memory: Memory, citations: Sequence[Citation]) -> str:
    flags = (word for cited in citations for word in ("--uncite", cited.label))
    return _command("update", memory.id, *flags)


def _verifying(case: str, memory: Memory, code: Sequence[CitedCode]) -> list[Remedy]:
    verify = _command("verify", memory.id)
    if lost := _lost(code):
        first = Remedy(f"{case}, drop the code that is gone", _uncite(memory, lost))
        return [first, Remedy("Then", verify)]
    return [Remedy(case, verify)]


def _drifted(hit: Hit, code: Sequence[CitedCode]) -> Concern:
    memory = hit.memory
    if lost := _lost(code):
        remedies = [
            Remedy("If it holds without that code", _uncite(memory, lost)),
            *(Remedy("If the code is elsewhere", way_to_recite(memory.id, each)) for each in lost),
        ]
    else:
        remedies = _verifying("If it still holds", memory, code)
    reason = "\n".join(each.drift.summary for each in code if each.drift.sighting.is_flagged)
    return Concern("drifted", memory, reason, remedies)


def _due(memory: Memory, code: Sequence[CitedCode]) -> Concern:
    reason = f"Due for review since {memory.field('review_after')[:10]}"
    return Concern("due", memory, reason, _verifying("If it still holds", memory, code))


def _expired(memory: Memory, transaction: Transaction) -> Concern:
    reason = f"Expired on {memory.field('expires_at')[:10]}"
    holds = Remedy("If it still holds", _command("update", memory.id, "--expires-at", ""))
    if memory.type in RESOLVABLE and "resolved" in transaction.schema.statuses:
        over = Remedy("If it is over", _command("resolve", memory.id, "--reason", reason))
    else:
        over = Remedy("If another replaces it", _command("deprecate", memory.id, "--by", "NEW_ID"))
    return Concern("expired", memory, reason, [holds, over])


def _contradictory(transaction: Transaction, current: Sequence[Memory]) -> Iterator[Concern]:
    """Yield both sides of each contradiction, and the rivals that supersede the same memory."""
    rivals_of: dict[str, dict[str, str]] = {}
    for old, heirs in rivals(transaction):
        for heir, other in permutations(heirs, 2):
            rivals_of.setdefault(heir.id, {})[other.id] = f"Supersedes {old.id}, and so does"
    for memory in current:
        contradicted = dict.fromkeys(contradicting(transaction, memory), "Contradicts")
        for other_id, reason in (rivals_of.get(memory.id, {}) | contradicted).items():
            command = _command("deprecate", other_id, "--by", memory.id)
            remedy = Remedy("If this one is right", command)
            yield Concern("contradictory", memory, reason, [remedy], other_id)


def _recent(
    current: Sequence[Memory], code: Mapping[str, Sequence[CitedCode]], today: str
) -> Iterator[Concern]:
    since = (date.fromisoformat(today) - timedelta(RECENT_DAYS)).isoformat()
    for memory in current:
        written = memory.field("created_at")[:10]
        if written > since and not memory.field("verified_at"):
            remedies = _verifying("If it is right", memory, code.get(memory.id, ()))
            yield Concern("recent", memory, f"Written on {written}, and not verified", remedies)

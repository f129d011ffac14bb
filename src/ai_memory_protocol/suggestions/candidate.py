"""A suggestion while it is being ranked."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from ..importers.entry import WHOLE_FILE, Entry
from .suggestion import Suggestion

#: Every commit and rule with this score is listed. Those below it only fill a short list.
LIKELY = 2


class Group(IntEnum):
    """The order of the list: first what an agent would not otherwise have."""

    PRIVATE_NOTES = 1
    DECISION_RECORDS = 2
    COMMITS = 3
    OTHER_MEMORIES = 4
    LOADED_RULES = 5


class Candidate(NamedTuple):
    """An entry with its suggestion's ID."""

    id: str
    kind: str
    group: Group
    entry: Entry
    #: How likely a commit or a rule is to be kept. Anything else was written to be remembered.
    score: int | None = None
    #: All the entries of its document; none for a commit.
    siblings: tuple[Entry, ...] = ()

    @property
    def rank(self) -> tuple[int, int]:
        """Its place in its group, the lowest first. Of two rules, the longer goes first."""
        length = len(self.entry.body) if self.group == Group.LOADED_RULES else 0
        return -(self.score or 0), -length

    def suggestion(self, tags_in_use: Iterable[str]) -> Suggestion:
        """Return it as a caller sees it."""
        entry = self.entry
        cites = [
            entry.path if span == WHOLE_FILE else f"{entry.path}:{span[0]}-{span[1]}"
            for span in entry.spans
        ]
        return Suggestion(
            id=self.id,
            kind=self.kind,
            type=entry.type,
            title=entry.title,
            body=entry.body,
            tags=(entry.tag(tags_in_use),),
            source=entry.source,
            cites=() if entry.is_private else (*cites, *entry.applies_to),
            when=entry.when,
            is_personal=entry.is_personal,
            is_loaded=self.group == Group.LOADED_RULES,
        )

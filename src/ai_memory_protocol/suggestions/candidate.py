"""A suggestion while it is being ranked."""

import re
from typing import NamedTuple

from ..importers.entry import WHOLE_FILE, Entry
from ..model import secrets
from .suggestion import Suggestion

# Nobody wrote these words to be a memory, so the test is stricter than that of a write: a value
# that is given for a password or a token counts, whatever its format.
_GIVEN_SECRET = re.compile(
    r"(?i)(?:pass(?:word|wd|phrase)|secret|token|api[-_ ]?key|access[-_ ]?key|credentials?)\w*"
    r"[\"'`]?(?:\s*[:=]\s*|\s+(?:is|was|to)\s+(?:now\s+)?)[\"'`]?"
    r"(?=[^\s\"'`]{0,99}\d)(?=[^\s\"'`]{0,99}[a-z])[^\s\"'`$<{(]{6}"
)


class Candidate(NamedTuple):
    """An entry with its suggestion's ID."""

    id: str
    kind: str
    entry: Entry
    #: From 0 to 1: roughly how likely it is to be worth keeping.
    score: float
    #: Whether it is a plain rule or reason, and so may fill a short list whatever its score.
    is_plausible: bool
    #: All the entries of its document; none for a commit.
    siblings: tuple[Entry, ...] = ()

    def suggestion(self) -> Suggestion:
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
            tags=(entry.tag,),
            source=entry.source,
            cites=(*cites, *entry.applies_to),
        )


def holds_secret(text: str) -> bool:
    """Whether a text may hold a credential."""
    return bool(_GIVEN_SECRET.search(text) or secrets.find(text))

"""One memory, with all that the site says about it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...model import when
from ...model.errors import InvalidInputError
from ...model.memory import Memory
from ...notes.note import Note
from ...notes.tags import NO_TOPIC
from ...operations.history import Event
from .attention import Concern
from .code import CitedCode

#: The word that marks a memory with each kind of concern, wherever the memory is shown.
_MARKS = {"drifted": "drifted", "due": "overdue", "contradictory": "contested"}
# These statuses say no more than that a memory is in use.
_IN_USE = ("active", "promoted")
# A note's page shows these keys of its front matter in other places.
_SHOWN_ELSEWHERE = ("title", "tags", "permalink")


class Trigger(NamedTuple):
    """A pattern that puts a rule in front of an agent."""

    #: ``on_command`` or ``on_code``.
    field: str
    pattern: str
    is_enforced: bool


class Entry(NamedTuple):
    """A memory as the site shows it."""

    memory: Memory
    #: The memory's title. A note whose title another has too gets its folder as well.
    title: str
    #: "current", or why it no longer is.
    standing: str
    #: Where its successors were replaced in turn, the IDs of the memories that are current now.
    latest_successors: Sequence[str]
    concerns: Sequence[Concern]
    code: Sequence[CitedCode]
    quotes: Sequence[str]
    triggers: Sequence[Trigger]
    history: Sequence[Event]
    #: For a note, the ID that each of its links leads to.
    link_targets: Mapping[str, str]
    #: A merge can leave several entries with one ID. They are counted from 1.
    number_within_id: int

    @property
    def is_current(self) -> bool:
        """Whether recall shows it."""
        return self.standing == "current"

    @property
    def standings(self) -> list[str]:
        """Its standing, and "superseded" too if it has ended in another way and has a successor."""
        if self.successors and self.standing != "superseded":
            return [self.standing, "superseded"]
        return [self.standing]

    @property
    def status(self) -> str:
        """Its status. For a note that is simply in use, the status in its front matter."""
        if self.memory.status in _IN_USE and "status" in self.memory.field("front_matter"):
            status = self.front_matter.get("status")
            if status and isinstance(status, str):
                return status
        return self.memory.status

    @property
    def marks(self) -> list[str]:
        """Its standing in a word or a few. Nothing that needs a person reads "active"."""
        if not self.is_current:
            return [self.standing]
        marks = list(dict.fromkeys(_MARKS[c.kind] for c in self.concerns if c.kind in _MARKS))
        status = self.status
        if not status or (marks and status in _IN_USE):
            return marks
        return [status, *marks]

    @property
    def successors(self) -> tuple[str, ...]:
        """The IDs of the memories that supersede it."""
        return () if self.is_current else self.memory.backlinks.get("supersedes", ())

    @property
    def lost_quotes(self) -> list[str]:
        """Its quotes that the cited code no longer has."""
        return [each.cited.quote for each in self.code if each.drift.status.is_flagged]

    @property
    def body(self) -> str:
        """The body, without an empty note's placeholder or an older format's ``when`` line."""
        body = Note(self.memory).body if self.memory.type == "note" else self.memory.body
        return body if self.memory.field("when") else when.split(body)[0]

    @property
    def front_matter(self) -> dict[str, Any]:
        """A note's own properties. Front matter that is not valid YAML is given as one text."""
        text = self.memory.field("front_matter")
        if self.memory.type != "note" or not text:
            return {}
        try:
            return Note(self.memory).own.without(*_SHOWN_ELSEWHERE).values
        except InvalidInputError:
            return {"front matter": text}

    @property
    def tags(self) -> list[str]:
        """The tags, without the placeholder that a note with no topic is stored with."""
        return [tag for tag in self.memory.tags if tag != NO_TOPIC]

    @property
    def date(self) -> str:
        """The day on which it was written."""
        return self.memory.field("created_at")[:10]

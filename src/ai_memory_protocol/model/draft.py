"""What a caller asks to have written."""

from collections.abc import Mapping
from typing import NamedTuple

from .limits import REVIEW_DAYS
from .values import Items


class Triggers(NamedTuple):
    """The patterns at which a rule speaks up. ``None`` leaves a value alone."""

    on_command: str | None = None
    on_code: str | None = None
    enforce: bool | None = None

    def fields(self) -> dict[str, str]:
        """Return the values that were given, as fields."""
        given = {"on_command": self.on_command, "on_code": self.on_code}
        if self.enforce is not None:
            given["enforce"] = "yes" if self.enforce else ""
        return {name: value for name, value in given.items() if value is not None}


class Draft(NamedTuple):
    """A memory to add. What is left empty gets the type's default."""

    type: str
    title: str
    tags: Items
    body: str = ""
    id: str = ""
    status: str = ""
    fields: Mapping[str, str] = {}
    links: Mapping[str, Items] = {}
    review_days: int = REVIEW_DAYS
    when: str = ""
    triggers: Triggers = Triggers()


class Change(NamedTuple):
    """Changes to a memory. ``None`` leaves a value alone; an empty string clears a field."""

    title: str | None = None
    body: str | None = None
    status: str | None = None
    fields: Mapping[str, str] = {}
    add_tags: Items = ()
    remove_tags: Items = ()
    add_links: Mapping[str, Items] = {}
    remove_links: Mapping[str, Items] = {}
    when: str | None = None
    triggers: Triggers = Triggers()

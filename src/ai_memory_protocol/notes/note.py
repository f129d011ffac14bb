"""A memory seen as a Markdown file."""

import hashlib
import re
from functools import cached_property
from typing import Any

from ..model import dates
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..model.results import Problem
from . import front_matter, paths, tags
from .front_matter import FrontMatter
from .markdown import REFERENCES, Outline, Relation, outline

# The empty_body gate refuses two bodies that are fine in a note. They are stored with this mark
# after them; so is a body that could be taken for one so marked.
_MARK = "(empty note)"
_GATED = re.compile(rf"(?:TODO: Add description\.)?(?:{re.escape(_MARK)})*")
_PROPERTY_LINK = re.compile(r"\[\[([^\[\]\n]{1,1000})\]\]")


def stored_body(body: str) -> str:
    """Return the body of the memory that holds a note's Markdown."""
    return body + _MARK if _GATED.fullmatch(body) else body


class Note:
    """A note, or a typed memory as it reads among notes. YAML is parsed only when asked for."""

    def __init__(self, memory: Memory) -> None:
        #: The warnings of the read that returned this note.
        self.warnings: tuple[Problem, ...] = ()
        self.memory = memory
        self.title = memory.title
        self.permalink = paths.permalink_of(memory)
        self.path = paths.path_of(memory)
        self.body = memory.body
        if memory.type == "note" and _GATED.fullmatch(memory.body):
            self.body = memory.body.removesuffix(_MARK)

    @cached_property
    def own(self) -> FrontMatter:
        """The front matter that was given, in step with later changes to the title and tags."""
        try:
            front = FrontMatter.parse(self.memory.field("front_matter")) or FrontMatter()
        except InvalidInputError as error:
            raise InvalidInputError(f"{self.memory.place}: {error}") from None
        if front.word("title") not in ("", self.title):
            front |= FrontMatter.of({"title": self.title})
        given = tags.plain(front.values.get("tags"))
        if (now := tags.sync(given, self.memory.tags)) != given:
            front |= FrontMatter.of({"tags": now})
        return front

    @cached_property
    def front(self) -> FrontMatter:
        """The whole front matter: :attr:`own`, and the keys that every note has."""
        memory = self.memory
        usual: dict[str, Any] = {"title": self.title, "type": memory.type}
        usual["permalink"] = self.permalink
        if memory.type != "note":
            usual |= {"id": memory.id, "status": memory.status, "tags": list(memory.tags)}
            return FrontMatter.of(usual | dict(memory.fields))
        missing = {key: value for key, value in usual.items() if key not in self.own}
        return FrontMatter.of(missing) | self.own

    @cached_property
    def document(self) -> str:
        """The note as a file."""
        return front_matter.join(self.front, self.body)

    @property
    def checksum(self) -> str:
        """The SHA-256 of :attr:`document`."""
        return hashlib.sha256(self.document.encode()).hexdigest()

    @property
    def outline(self) -> Outline:
        """The observations, relations and headings."""
        return outline(self.body)

    @cached_property
    def values(self) -> dict[str, Any]:
        """The values of :attr:`front`."""
        if self.memory.type != "note":
            return self.front.values
        return {"title": self.title, "type": "note", "permalink": self.permalink} | self.own.values

    @cached_property
    def relations(self) -> tuple[Relation, ...]:
        """The relations in the text, and then the links in the front matter, typed by their key."""
        found = list(self.outline.relations) if "[[" in self.body else []
        key = REFERENCES
        for line in self.memory.field("front_matter").split("\n"):
            if named := re.match(r"[\"']?(\w[^:\"']*)[\"']?:", line):
                key = named[1]
            if not line.lstrip().startswith("#"):
                found += [Relation(key, link.strip()) for link in _PROPERTY_LINK.findall(line)]
        return tuple(dict.fromkeys(found))

    @property
    def standing(self) -> str:
        """Current, or why searches and patterns no longer show it."""
        return self.memory.standing(dates.today())

    def summary(self) -> dict[str, Any]:
        """Return what identifies the note, under Basic Memory's field names."""
        place = {"permalink": self.permalink, "file_path": self.path}
        ended = {} if self.standing == "current" else {"standing": self.standing}
        return {"title": self.title, **place, "id": self.memory.id, **ended}

    def notices(self) -> tuple[Problem, ...]:
        """Return a notice if the note is no longer current."""
        if self.standing == "current":
            return ()
        message = f"it is {self.standing}, so searches leave it out"
        if successors := self.memory.backlinks.get("supersedes"):
            message += f"; see {', '.join(successors)}"
        return (Problem("standing_notice", message, id=self.memory.id),)

    def to_record(self) -> dict[str, Any]:
        """Return the note whole."""
        texts = {"frontmatter": self.front.values, "content": self.body}
        return self.summary() | {"checksum": self.checksum} | texts

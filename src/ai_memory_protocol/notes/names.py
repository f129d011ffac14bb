"""The one resolver: which memory an identifier, a ``memory://`` URL or a ``[[link]]`` means.

A name spelled exactly as a memory has it wins. Otherwise letter case and separators are ignored,
and the surest kind of name decides. Among equals, a current memory goes before one that has ended.
"""

import posixpath
import re
from collections.abc import Iterable

from ..model.errors import InvalidInputError, NotFoundError, shown
from ..model.memory import Memory
from ..search.catalog import Catalog
from .paths import kebab, loose, path_of, permalink_of, stem
from .spellings import (
    PATH,
    PERMALINK,
    SCHEME,
    TITLE,
    USUAL_PROJECT,
    link_targets,
    names_of,
    spellings,
)
from .tables import NAMES, storable

# Paths and permalinks drop these, but they tell C++ from C, and "x > 5" from "x < 5".
_MEANINGFUL = re.compile(r"[+<>=]|(?<=\w)#")


class Names:
    """Looks names up in the index, and among the memories that a write has yet to store."""

    def __init__(
        self,
        catalog: Catalog,
        today: str,
        *,
        projects: Iterable[str] = (),
        written: Iterable[Memory] = (),
    ) -> None:
        """A URL may begin with one of ``projects``."""
        self._catalog, self._today = catalog, today
        self._db = catalog.projected(NAMES)
        self._projects = tuple(projects)
        self._stored: dict[str, list[tuple[int, Memory]]] = {}
        self._written: dict[str, list[tuple[int, Memory]]] = {}
        self._replaced: set[str] = set()
        for memory in written:
            self._replaced.add(memory.id)
            for kind, name in names_of(memory):
                self._written.setdefault(name, []).append((kind, memory))

    def find(self, identifier: str) -> Memory | None:
        """Return the one memory that an identifier names, if any does."""
        found = self._current_first(self._candidates(identifier, self._projects))
        if len(found) > 1:
            listed = ", ".join(f"{permalink_of(memory)} ({memory.id})" for memory in found[:10])
            raise InvalidInputError(
                f"{shown(identifier)} names {len(found)} entries. Give the ID of one: {listed}."
            )
        return found[0] if found else None

    def require(self, identifier: str) -> Memory:
        """Like :meth:`find`, but an unknown identifier is an error that names the nearest notes."""
        if found := self.find(identifier):
            return found
        from difflib import get_close_matches

        sql = "SELECT name, permalink FROM names JOIN notes USING (row) WHERE kind = ?"
        known = dict(self._db.execute(sql, (TITLE,)))
        wanted = loose(stem(identifier).rpartition("/")[2])[:200]
        nearest = ", ".join(known[title] for title in get_close_matches(wanted, known))
        hint = f"Did you mean {nearest}?" if nearest else "Search the notes for it, or write it."
        raise NotFoundError(f"There is no note {shown(identifier)}. {hint}")

    def target(self, link: str, source: Memory) -> Memory | None:
        """Return what a link in a note leads to; of several, a current one near that note."""
        folder = posixpath.dirname(path_of(source))

        def distance(memory: Memory) -> tuple[bool, int, str]:
            path = path_of(memory)
            return posixpath.dirname(path) != folder, path.count("/"), memory.id

        for name in link_targets(link, source):
            found = self._candidates(name, ())
            if len(found) == 1:
                return found[0]
            if found:
                # A note that supersedes its target has not thereby come to mean another.
                superseded = [m for m in found if m.id in source.links.get("supersedes", ())]
                others = [memory for memory in found if memory.id != source.id] or found
                return min(superseded or self._current_first(others), key=distance)
        return None

    def local(self, identifier: str) -> str:
        """Return an identifier as a path, without the scheme and project of a URL."""
        path = identifier.strip().removeprefix(SCHEME)
        first, _, rest = path.partition("/")
        has_project = first and loose(first) in (USUAL_PROJECT, *map(loose, self._projects))
        return rest if rest and has_project and path != identifier.strip() else path

    def matching(self, pattern: str) -> list[int]:
        """Return the rows of the notes whose permalink or path fits a pattern, by permalink.

        In the pattern, ``*`` is any text.
        """
        sql = (
            "SELECT row FROM notes WHERE row IN "
            "(SELECT row FROM names WHERE name GLOB ? AND kind IN (?, ?)) ORDER BY permalink"
        )
        for spelling in spellings(storable(pattern), self._projects):
            glob = spelling.replace("[", "[[]").replace("?", "[?]")
            if rows := [row for (row,) in self._db.execute(sql, (glob, PERMALINK, PATH))]:
                return rows
        return []

    def notes_named(self, kind: int, name: str) -> list[Memory]:
        """Return the notes that have a name of this kind, whatever its case and separators."""
        return [m for its, m in self._named(loose(name)) if its == kind and m.type == "note"]

    def has_permalink(self, permalink: str) -> bool:
        """Whether any memory has this permalink, whatever its case and separators."""
        return any(kind == PERMALINK for kind, _ in self._named(loose(permalink)))

    def notes_that_mention(self, names: Iterable[str]) -> list[Memory]:
        """Return the stored notes that have a link to any of these names."""
        sql = "SELECT row FROM mentions WHERE name = ?"
        rows = {row for name in names for (row,) in self._db.execute(sql, (name,))}
        return self._catalog.load(sorted(rows))

    def _named(self, name: str) -> list[tuple[int, Memory]]:
        if name not in self._stored:
            sql = "SELECT kind, row FROM names WHERE name = ?"
            found = self._db.execute(sql, (storable(name),)).fetchall()
            memories = self._catalog.load([row for _, row in found]) if found else []
            self._stored[name] = [
                (kind, memory)
                for (kind, _), memory in zip(found, memories, strict=True)
                if memory.id not in self._replaced
            ]
        return self._stored[name] + self._written.get(name, [])

    def _candidates(self, identifier: str, projects: Iterable[str]) -> list[Memory]:
        """Return the memories that have the best claim to a name."""
        text, is_url = self.local(identifier), identifier.strip().startswith(SCHEME)
        for spelling in spellings(identifier, projects):
            named = [
                (kind, memory)
                for kind, memory in self._named(spelling)
                if not _is_another_subject(text, memory)
            ]
            if len({memory.id for _, memory in named}) == 1:
                _, only = named[0]
                return [only]
            if claims := [((_exactness(text, m, is_url), kind), m) for kind, m in named]:
                best = min(claim for claim, _ in claims)
                return [memory for claim, memory in claims if claim == best]
        return []

    def _current_first(self, memories: list[Memory]) -> list[Memory]:
        current = [memory for memory in memories if memory.standing(self._today) == "current"]
        return current or memories


def _exactness(text: str, memory: Memory, is_url: bool) -> int:
    """Rank the memory's name that equals ``text`` exactly. A lower rank is a better match."""
    path = path_of(memory) if memory.type == "note" else ""
    folder = posixpath.dirname(path)
    titles = (memory.title, f"{folder}/{memory.title}")
    permalinks = (permalink_of(memory),)
    # A URL is made of a permalink; anything else is more likely to be a title.
    ordered = [(memory.id, path), *((permalinks, titles) if is_url else (titles, permalinks))]
    ordered += [(stem(path),), (posixpath.basename(path), posixpath.basename(stem(path)))]
    return next((at for at, names in enumerate(ordered) if text in names), len(ordered))


def _is_another_subject(text: str, memory: Memory) -> bool:
    """Whether a name fits a note only because its path or permalink dropped part of its title."""
    symbols = _MEANINGFUL.findall(memory.title)
    if memory.type != "note" or not symbols or symbols == _MEANINGFUL.findall(text):
        return False
    if text in (permalink_of(memory), path_of(memory), memory.id):
        return False
    asked = kebab(stem(text).rpartition("/")[2])
    return asked == kebab(memory.title) and stem(path_of(memory)) != text

"""The names that a memory answers to, and the names that an identifier may stand for."""

import posixpath
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from ..model.errors import InvalidInputError
from ..model.memory import Memory
from .paths import loose, path_of, permalink_for, permalink_of, stem

SCHEME = "memory://"
# What Basic Memory calls a project that nobody has named.
USUAL_PROJECT = "main"
# The kinds of name, the surest first.
PERMALINK, ID, PATH, TITLE, TYPED_TITLE = range(5)
FILE_NAME, FOLDER_AND_TITLE, PATH_AS_PERMALINK, LOCAL_PERMALINK, ALIAS = range(5, 10)


def names_of(memory: Memory) -> list[tuple[int, str]]:
    """Return what a memory answers to, each name with its kind."""
    permalink, title = permalink_of(memory), loose(memory.title)
    names = [(PERMALINK, loose(permalink)), (ID, loose(memory.id))]
    if memory.type != "note":
        return [*names, (TYPED_TITLE, title)]
    path = path_of(memory)
    folder, name = posixpath.split(stem(path))
    return [
        *names,
        (PATH, loose(stem(path))),
        (TITLE, title),
        (FILE_NAME, loose(name)),
        (FOLDER_AND_TITLE, f"{loose(folder)}/{title}"),
        (PATH_AS_PERMALINK, permalink_for(path)),
        (LOCAL_PERMALINK, loose(permalink).removeprefix(f"{USUAL_PROJECT}/")),
        *((ALIAS, alias) for alias in _aliases(memory)),
    ]


def _aliases(note: Memory) -> list[str]:
    """Return the further names that a note's front matter gives it, as in Obsidian."""
    text = note.field("front_matter")
    if "alias" not in text:
        return []
    from .front_matter import FrontMatter  # Imported late, since loading YAML is slow.

    try:
        values = (FrontMatter.parse(text) or FrontMatter()).values
    except InvalidInputError:
        return []  # Reading the note reports its front matter.
    given = values.get("aliases") or values.get("alias") or []
    aliases = (str(each) for each in (given if isinstance(given, list) else [given]) if each)
    storable = (loose(alias.encode("utf-8", "replace").decode()) for alias in aliases)
    return list(dict.fromkeys(filter(None, storable)))


def spellings(name: str, projects: Iterable[str] = ()) -> Iterator[str]:
    """Yield the names that an identifier may stand for, the most literal first."""
    is_url = name.strip().startswith(SCHEME)
    bare = name.strip().removeprefix(SCHEME).strip("/")
    prefixes = {USUAL_PROJECT, *map(loose, projects)}
    for text in dict.fromkeys((bare, unquote(bare) if is_url else bare)):
        first, _, rest = loose(text).partition("/")
        # An unknown first part counts as a project only where the rest leaves little doubt.
        has_project = first in prefixes or (is_url and "/" in rest and "*" not in rest)
        for spelling in filter(None, (loose(text), rest if has_project else "")):
            yield from dict.fromkeys((spelling, stem(spelling)))


def link_targets(link: str, source: Memory) -> list[str]:
    """Return what a link in a note may name: all of it, or less its ``|label`` and ``#heading``."""
    if link.startswith(("./", "../")):
        link = posixpath.normpath(posixpath.join(posixpath.dirname(path_of(source)), link))
    unlabelled = link.partition("|")[0].removesuffix("\\")
    return list(dict.fromkeys((link, unlabelled, unlabelled.partition("#")[0])))

"""The paths in a question, and the memories that cite them."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ...model.citation import Citation, citations_of, is_glob
from ..catalog import Catalog

# What a citation is worth, as a share of the best score that any memory has for the words.
FILE, FOLDER, SAME_LINES = 1.05, 0.5, 1.0
MOST_PATHS = 20
LINES = r"(?::|#L?|,? lines? )(\d{1,9})(?:(?:-L?|\.\.| to )(\d{1,9}))?(?::\d+)?"
PATH = rf"([\w@+./\\-]*[\w/])(?:{LINES})?"


class Mention(NamedTuple):
    """Something in a question that is written like a path."""

    path: str
    #: The first and last line; both 0 when no lines are given.
    start: int = 0
    end: int = 0


def mentions(question: str) -> list[Mention]:
    """Return the paths in a question, as in ``a/b.py``, ``b.py:10-20`` or ``a/b.py#L10``."""
    found = []
    for written, start, end in re.findall(PATH, question):
        # A name with no slash or dot is a path only if it has lines or is like "Makefile".
        if start or re.search(r"[/\\.]|\wfile$", written):
            path = written.replace("\\", "/").removeprefix("./").rstrip("/")
            found.append(Mention(path, int(start or 0), int(end or start or 0)))
    return found[:MOST_PATHS]


def citing(
    question: str, catalog: Catalog, about: Mapping[str, Collection[int]]
) -> dict[str, dict[int, float]]:
    """Return, for each cited path that a question names, its worth to each row that cites it.

    ``about`` gives further rows for a path, which may cite it by an earlier name or a glob.
    """
    if not (named := mentions(question)):
        return {}
    found: dict[str, dict[int, float]] = {}
    cited_paths = catalog.cited_paths()
    for mention in named:
        for path, worth in _resolved(mention.path, list(cited_paths)):
            rows = cited_paths[path]
            worths = found.setdefault(path, dict.fromkeys(rows, worth))
            if mention.start:
                for row, memory in zip(rows, catalog.load(rows), strict=True):
                    if any(_overlaps(cited, path, mention) for cited in citations_of(memory)):
                        worths[row] = worth + SAME_LINES
    patterns = [path for path in cited_paths if path.endswith("/") or is_glob(path)]
    broad = {row for path in patterns for row in cited_paths[path]}
    for path, concerned in about.items():
        worths = {row: FOLDER if row in broad else FILE for row in concerned}
        found[path] = worths | found.get(path, {})
    return found


def _resolved(name: str, paths: list[str]) -> Iterator[tuple[str, float]]:
    """Yield the cited paths that a name may mean. It may lack their first folders, or have more."""
    if name in paths:
        yield name, FILE
    for path in paths:
        if path.startswith(f"{name}/") or f"/{name}/" in path:
            yield path, FOLDER
        elif name not in paths and (path.endswith(f"/{name}") or name.endswith(f"/{path}")):
            yield path, FILE


def _overlaps(cited: Citation, path: str, mention: Mention) -> bool:
    return cited.path == path and cited.start <= mention.end and mention.start <= cited.end

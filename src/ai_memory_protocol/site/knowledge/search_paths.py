"""What the browser's search must know about cited paths. It cannot look at the project's files."""

import os
import re
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from ...citations import patterns
from ...citations.checker import rows_of_other_projects
from ...git import command
from ...model import citation
from ...transaction.reading import Transaction
from .snapshot import Snapshot


def export(
    transaction: Transaction, snapshot: Snapshot, numbers: Mapping[int, int]
) -> dict[str, Any]:
    """Return the data for ``static/search/paths.js``. ``numbers`` gives each row's number."""
    catalog = transaction.catalog
    references = catalog.references()
    foreign = rows_of_other_projects(transaction, {row for row, _, _ in references})
    about_file: set[tuple[str, int]] = set()
    about_pattern: set[tuple[str, int]] = set()
    lines: list[tuple[str, int, int, int]] = []
    for row, path, item in references:
        number, cited = numbers[row], citation.unpack_item(item)
        if cited.start:
            lines.append((path, number, cited.start, cited.end))
        if row in foreign:
            continue
        if cited.is_pattern:
            about_pattern.add((patterns.matcher(cited.path).pattern, number))
        else:
            about_file.add((path, number))
        entry = snapshot.entries[number]
        # Only a current memory's code is followed to another file.
        if entry.is_current:
            moved = (each.drift.status for each in entry.code if each.cited == cited)
            about_file.update((each.now.path, number) for each in moved if not cited.is_pattern)
    files = {path for path, _ in about_file}
    files.update(_files_matching(transaction.top, {pattern for pattern, _ in about_pattern}))
    existing = (path for path in files if os.path.isfile(os.path.join(transaction.top, path)))
    return {
        "cited": [
            (path, [numbers[row] for row in rows]) for path, rows in catalog.cited_paths().items()
        ],
        "lines": lines,
        "aboutFile": sorted(about_file),
        "aboutPattern": sorted(about_pattern),
        # As checksums, so that the site does not list the project's files.
        "files": sorted(zlib.crc32(path.encode(errors="replace")) for path in existing),
    }


def _files_matching(top: str, expressions: set[str]) -> Iterable[str]:
    if not expressions:
        return ()
    listed = command.attempt(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    any_of_them = re.compile("|".join(sorted(expressions)))
    return filter(any_of_them.match, map(citation.path_key, listed.split("\0")))

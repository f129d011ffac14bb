"""Candidates from the project's documents, read by the importers' own readers."""

import os
import re
from collections.abc import Iterator

from ..git import checkout, command
from ..importers.entry import Document, Entry, Reader
from ..importers.protocol import importers
from ..model import ids
from ..model.errors import MemoryProtocolError
from ..model.results import Problem
from ..store.location import contains
from ..textfile import read_text
from ..transaction.reading import Transaction
from . import rule_scores
from .candidate import Candidate
from .suggestion import PREFIX

# Documents in such folders describe another project, or are samples.
_FOREIGN = re.compile(
    r"(?i)(^|/)(node_modules|vendor|third[-_]?party|\.?venv|fixtures?|testdata|templates?|archive)/"
    r"|(^|/)([\w-]*tests?|examples?|samples?)/.*/"
)


def candidates(transaction: Transaction) -> Iterator[Candidate]:
    """Yield what still holds in each document that stands in a reader's usual place."""
    top = transaction.top
    readers = [importer.reader for importer in importers() if importer.reader]
    files = _files(top)
    names = rule_scores.Names(files)
    # Of two copies of a rule, the one nearest the top is the one to keep.
    for name in sorted(files, key=lambda name: (name.count("/"), name)):
        for reader in readers:
            if reader.is_home(name) and not _FOREIGN.search(name):
                entries = tuple(_read(transaction, reader, name))
                ratings = rule_scores.of_document(entries, reader.weight, names)
                for entry, (score, is_plausible) in zip(entries, ratings, strict=True):
                    if not entry.closed and entry.type in transaction.schema.types:
                        suggestion_id = PREFIX + ids.fingerprint(entry.key)
                        yield Candidate(
                            suggestion_id, reader.noun, entry, score, is_plausible, entries
                        )
                if entries:
                    break


def _files(top: str) -> set[str]:
    """Return the project's files. What git ignores is private, and is never offered to the team."""
    if checkout.find(top):
        listing = command.attempt(top, "ls-files", "-z", "-co", "--exclude-standard")
        return set(listing.split("\0")[:-1])
    found: set[str] = set()
    for parent, folders, names in os.walk(top):
        within = os.path.relpath(parent, top).replace(os.sep, "/")
        prefix = "" if within == "." else f"{within}/"
        found.update(prefix + name for name in names)
        # Without git there is no telling how much the folder holds, so the search stays shallow.
        is_deep = prefix.count("/") >= 3
        folders[:] = [] if is_deep else [f for f in folders if not _FOREIGN.search(f"{f}/")]
    return found


def _read(transaction: Transaction, reader: Reader, name: str) -> list[Entry]:
    path = os.path.join(transaction.top, name)
    if os.path.islink(path) or not (os.path.isfile(path) and contains(transaction.top, path)):
        return []
    try:
        return reader.read(Document(name, read_text(path).text)).entries
    except MemoryProtocolError as error:
        transaction.warn(Problem("unread_notice", str(error), name))
        return []

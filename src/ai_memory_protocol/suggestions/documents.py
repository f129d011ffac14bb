"""Candidates from the project's documents and from agents' notes, read as an import reads them."""

import os
import re
from collections.abc import Iterator, Sequence

from ..git import checkout, command
from ..importers import agent_notes, decision_records, documents
from ..importers.entry import Entry, Reader, with_successions
from ..importers.protocol import importers
from ..model import ids
from ..model.errors import MemoryProtocolError
from ..model.results import Problem
from ..store.location import contains
from ..transaction.reading import Transaction
from . import private_notes, signs
from .candidate import LIKELY, Candidate, Group
from .suggestion import PREFIX

#: In bytes, which count for about as much in any script.
_SHORTEST_RULE = 16
# Documents in such folders describe another project, or are samples.
_FOREIGN = re.compile(
    r"(?i)(^|/)(node_modules|vendor|third[-_]?party|\.?venv|fixtures?|testdata|templates?|archive)/"
    r"|(^|/)([\w-]*tests?|examples?|samples?)/.*/"
)


def candidates(transaction: Transaction) -> Iterator[Candidate]:
    """Yield what still holds in each document that stands in a reader's usual place."""
    records: list[Entry] = []
    for reader, entries in (*_agents_notes(transaction), *_project_documents(transaction)):
        if reader is decision_records.READER:
            records += entries
        else:
            yield from _offered(transaction, reader, entries)
    # The latest decisions come first, and proposals last.
    records.sort(key=lambda record: (record.is_draft, -(record.number or 0)))
    for record in with_successions(records):
        yield from _offered(transaction, decision_records.READER, [record])


def _offered(
    transaction: Transaction, reader: Reader, entries: Sequence[Entry]
) -> Iterator[Candidate]:
    siblings = tuple(entries)
    for entry in entries:
        if entry.closed or entry.type not in transaction.schema.types:
            continue
        group, score = Group.OTHER_MEMORIES, None
        if reader.is_loaded_by_clients:
            if len(entry.body.encode()) < _SHORTEST_RULE:
                continue
            group, score = Group.LOADED_RULES, LIKELY if signs.is_firm(entry) else 0
        elif reader is decision_records.READER:
            group = Group.DECISION_RECORDS
        elif entry.is_private:
            group = Group.PRIVATE_NOTES
        suggestion_id = PREFIX + ids.fingerprint(entry.key)
        yield Candidate(suggestion_id, reader.noun, group, entry, score, siblings)


def _agents_notes(transaction: Transaction) -> Iterator[tuple[Reader, list[Entry]]]:
    for folder in private_notes.folders(transaction.top):
        for path in documents.files_in(folder):
            if agent_notes.is_note_in(folder, path):
                name = documents.name_of(transaction.top, documents.absolute(folder), path)
                yield agent_notes.READER, _read(transaction, agent_notes.READER, name, path)


def _project_documents(transaction: Transaction) -> Iterator[tuple[Reader, list[Entry]]]:
    top = transaction.top
    readers = [importer.reader for importer in importers() if importer.reader]
    # Of two copies of a rule, the one nearest the top is the one to keep.
    for name in sorted(_files(top), key=lambda name: (name.count("/"), name)):
        path = os.path.join(top, name)
        for reader in readers:
            if not reader.is_home(name) or _FOREIGN.search(name) or not contains(top, path):
                continue
            if entries := _read(transaction, reader, name, path):
                yield reader, entries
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


def _read(transaction: Transaction, reader: Reader, name: str, path: str) -> list[Entry]:
    if os.path.islink(path) or not os.path.isfile(path):
        return []
    try:
        return documents.read(reader, name, path).entries
    except MemoryProtocolError as error:
        transaction.warn(Problem("unread_notice", str(error), name))
        return []

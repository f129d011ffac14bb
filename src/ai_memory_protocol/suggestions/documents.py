"""Candidates from the project's documents, read by the importers' own readers."""

import os
import re
from collections.abc import Iterator

from ..git import checkout, command
from ..importers import titles
from ..importers.entry import WHOLE_FILE, Document, Entry, Reader
from ..importers.protocol import importers
from ..model import ids
from ..model.errors import MemoryProtocolError
from ..model.results import Problem
from ..store.location import contains
from ..textfile import read_text
from ..transaction.reading import Transaction
from .candidate import Candidate
from .suggestion import PREFIX

# Documents in such folders describe another project, or are samples.
_FOREIGN = re.compile(
    r"(?i)(^|/)(node_modules|vendor|third[-_]?party|\.?venv|fixtures?|testdata|templates?|archive)/"
    r"|(^|/)([\w-]*tests?|examples?|samples?)/.*/"
)
_DIRECTIVE = re.compile(
    r"(?i)\b(must|should|never|always|only|avoid|prefer|required?|requires|needs? to|do not|don't"
    r"|instead|make sure|ensure)\b|(^|[.:;] |\n\W*)(use|run|keep|add|write|put|pass|call|set)\b"
)
_REASON = re.compile(
    r"(?i)\b(because|since|so that|so it|so the|otherwise|or else|to avoid|to prevent|breaks?"
    r"|fails?|generated|instead of|rather than)\b"
)
# General advice comes with a hedge.
_HEDGE = re.compile(
    r"(?i)\b(consider|sparingly|judiciously|best practices|"
    r"(when|where|as|if) (appropriate|possible|needed|necessary|applicable))\b"
)
_SPECIFIC = re.compile(r"`[^`\n]+`|\w/\w+[/.]\w|\b\w+_\w+|(?<!\w)--\w")
_OVERVIEW = re.compile(
    r"(?i)\b(overview|structure|layout|introduction|about|directories|further reading|resources"
    r"|references|links|stack|features|examples?|quickstart|progress|status)\b[^:]*:"
)
# An entry that only sends its reader elsewhere.
_POINTER = re.compile(
    r"(?is)\W*(see|read|refer to|welcome|this (file|document|guide|repo\w*))\b"
    r"|.{0,120}\b(read|see|follow|refer to|consult)\b.{0,100}(\.md\b|mem:).{0,120}$"
)
_BOILERPLATE = re.compile(r"(?i)record architecture decisions|use markdown \w+ decision records")


def candidates(transaction: Transaction) -> Iterator[Candidate]:
    """Yield what still holds in each document that stands in a reader's usual place."""
    top = transaction.top
    readers = [importer.reader for importer in importers() if importer.reader]
    files = _files(top)
    names = {part for file in files for part in file.split("/") if len(part) > 3}
    # Of two copies of a rule, the one nearest the top is the one to keep.
    for name in sorted(files, key=lambda name: (name.count("/"), name)):
        for reader in readers:
            if reader.is_home(name) and not _FOREIGN.search(name):
                entries = tuple(_read(transaction, reader, name))
                for entry in entries:
                    if not entry.closed and entry.type in transaction.schema.types:
                        suggestion_id = PREFIX + ids.fingerprint(entry.key)
                        score = _score(entry, reader, names)
                        yield Candidate(suggestion_id, reader.noun, entry, score, entries)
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


def _score(entry: Entry, reader: Reader, file_names: set[str]) -> float:
    """Favour what is particular to the project and says what to do, or why."""
    body = entry.body
    if entry.spans == (WHOLE_FILE,):
        is_weak = entry.is_draft or _BOILERPLATE.match(entry.title)
        return reader.weight / 2 if is_weak else reader.weight
    prose = re.sub(r"(?s)```.*?(```|\Z)", "", body)
    length = len(prose.split()) if prose.isascii() else len(prose) // 4
    paths = re.findall(r"[\w.-]+(?=/)|(?<=/)[\w.-]*\w|[\w-]+\.\w+|Makefile", prose[:2_000])
    signs = (
        (0.06 if file_names.intersection(paths) else 0),
        (-0.1 if _HEDGE.search(prose) else 0),
        (0.12 if _DIRECTIVE.search(prose) else -0.12),
        (0.08 if _SPECIFIC.search(prose) else -0.1),
        (0.08 if _REASON.search(prose) else 0),
        (0.05 if titles.bans(prose) else 0),
        (-0.12 if length < 7 else 0),
        (-0.15 if length > 150 or len(body) > 1_500 else 0),
        (-0.12 if _OVERVIEW.search(entry.title[:80]) else 0),
        (-0.3 if _POINTER.match(prose) else 0),
        (-0.04 if entry.applies_to else 0),
        (-0.2 if entry.type == "mem" else 0),
    )
    return reader.weight + sum(signs)

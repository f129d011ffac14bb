"""Storing a document's entries as memories, and keeping the two in step."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from ..citations.code import Code
from ..model import citation, ids
from ..model.citation import Citation
from ..model.draft import Change, Draft
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..model.progress import Progress
from ..model.results import Imported
from ..operations import retire
from ..search import tokens
from ..search.catalog import Filter
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from .entry import OUTSIDE, WHOLE_FILE, Entry

#: The share of its words that a changed rule must keep to count as the same rule.
_KEPT_WORDS = 0.5
_IMPORTED_ID = re.compile(r"(?i)_[0-9a-f]{8}(_\d+)?$")


def source_path(memory: Memory) -> str:
    """Return the document that a memory was imported from, or nothing."""
    path, line, _ = citation.split_span(memory.field("source"))
    return path if line and _IMPORTED_ID.search(memory.id) else ""


class Known:
    """The memories that are here, for telling which entries they already hold."""

    def __init__(self, transaction: Transaction) -> None:
        self._schema = transaction.schema
        self._by_text: dict[tuple[str, str], Memory] = {}
        self._by_mark: dict[str, Memory] = {}
        self._by_path: dict[str, list[Memory]] = {}
        memories = transaction.catalog.select(Filter())
        self._by_id = {ids.key(memory.id): memory for memory in memories}
        for memory in memories:
            self.add(memory)

    def add(self, memory: Memory) -> None:
        """Take note of a memory."""
        self._by_id[ids.key(memory.id)] = self._by_mark[_mark(memory.id)] = memory
        if not self._was_replaced(memory):
            self._by_text.setdefault(_text(memory), memory)
            self._by_path.setdefault(source_path(memory), []).append(memory)

    def find(self, entry: Entry) -> Memory | None:
        """Return the memory of an entry, even if it has since been reworded, renamed or retired."""
        for memory_id in self._ids(entry):
            memory = self._by_mark.get(_mark(memory_id))
            if memory is None:
                break
            if not self._was_replaced(memory):
                return memory
        same = self._by_text.get(_text(entry))
        if same and same.field("scope") in (entry.fields.get("scope"), "global", ""):
            return same
        return None

    def free_id(self, entry: Entry) -> str:
        """Return the ID for an entry. One that was changed and changed back gets a number."""
        return next(name for name in self._ids(entry) if _mark(name) not in self._by_mark)

    def from_document(self, path: str) -> list[Memory]:
        """Return the latest version of each memory that came from a document."""
        return list(self._by_path.get(path, ()))

    def document_named(self, name: str) -> str:
        """Return the imported document with this name. ``adr/#7`` names ``adr/0007-….md``."""
        folder, file = posixpath.split(name)
        if not file.startswith("#"):
            return name if name in self._by_path else ""
        numbered = re.compile(rf"{re.escape(folder)}/?(?i:adr[-_]?)?0*{file[1:]}\D[^/]*")
        return next(filter(numbered.fullmatch, self._by_path), "")

    def _ids(self, entry: Entry) -> Iterator[str]:
        first = entry.memory_id(self._schema)
        yield first
        yield from (f"{first}_{number}" for number in range(2, len(self._by_id) + 3))

    def _was_replaced(self, memory: Memory) -> bool:
        """Whether a later import of the same document superseded a memory."""
        successors = (self._by_id.get(ids.key(s)) for s in memory.backlinks.get("supersedes", ()))
        path = source_path(memory)
        return any(path and s and source_path(s) == path for s in successors)


def synchronise(edit: Edit, entries: Sequence[Entry], progress: Progress) -> Imported:
    """Add what is new, supersede what changed, and report what its document no longer has."""
    known, code = Known(edit), Code(edit.top)
    result = Imported([], [])
    earlier = {path: known.from_document(path) for path in {entry.path for entry in entries}}
    stored: list[tuple[Entry, Memory]] = []
    new: list[tuple[Entry, Memory]] = []
    matched: set[str] = set()
    for done, entry in enumerate(entries, 1):
        if memory := known.find(entry):
            result.skipped.append((entry.source, f"it is already here as {memory.id}"))
            if memory.id not in matched and source_path(memory) == entry.path:
                _follow(edit, code, entry, memory)
                stored.append((entry, memory))
            matched.add(memory.id)
        else:
            try:
                memory = edit.add(draft(edit, code, entry, known.free_id(entry)))
            except InvalidInputError as error:
                result.skipped.append((entry.source, str(error)))
            else:
                known.add(memory)
                matched.add(memory.id)
                new.append((entry, memory))
        progress(done, len(entries))
    for path, memories in earlier.items():
        for old in (memory for memory in memories if memory.id not in matched):
            if successor := _most_alike(old, new):
                retire.deprecate(edit, [old.id], by=successor.id)
            elif old.standing(edit.today) == "current":
                why = f"it no longer has {old.id}, which stays until you retire it"
                result.skipped.append((path, why))
    _apply_statuses(edit, known, [*stored, *new])
    result.added.extend(edit.written[memory.id] for _, memory in new)
    return result


def adopt(edit: Edit, known: Known, entry: Entry, memory: Memory, others: Sequence[Entry]) -> None:
    """Put one new memory in step with its document, whose entries are ``others``."""
    matched = {found.id for other in others if (found := known.find(other))}
    unknown = [other for other in others if not known.find(other)]
    for old in known.from_document(entry.path):
        likeness = {other.key: _likeness(old, other) for other in unknown}
        if old.id not in matched and likeness[entry.key] >= max(_KEPT_WORDS, *likeness.values()):
            retire.deprecate(edit, [old.id], by=memory.id)
    known.add(memory)
    _apply_statuses(edit, known, [(entry, memory)])


def draft(edit: Edit, code: Code, entry: Entry, memory_id: str) -> Draft:
    """Return the memory that an entry becomes."""
    fields = {"source": entry.source, **entry.fields}
    if entry.is_draft:
        fields["confidence"] = "low"
    cited = _pins(code, entry)
    if edit.schema.version >= 2:
        cited += map(Citation, entry.applies_to)
    # A workspace of version 0.4 has no such field, and Sphinx would refuse it.
    if cited and "cites" in edit.schema.declared:
        fields["cites"] = citation.pack(cited)
    status = "draft" if entry.is_draft and "draft" in edit.schema.statuses else ""
    return Draft(entry.type, entry.title, entry.tag, entry.body, memory_id, status, fields)


def _pins(code: Code, entry: Entry) -> list[Citation]:
    pins = []
    for start, end in () if entry.path.startswith(OUTSIDE) else entry.spans:
        target = entry.path if (start, end) == WHOLE_FILE else f"{entry.path}:{start}-{end}"
        with suppress(InvalidInputError):  # The lines of a UTF-16 file cannot be cited.
            pins.append(code.cite(target))
    return pins


def _follow(edit: Edit, code: Code, entry: Entry, memory: Memory) -> None:
    """Cite an unchanged entry anew if its lines were rewrapped, so that it is no longer flagged."""
    cited = citation.citations_of(memory)
    own = [each for each in cited if each.path == entry.path]
    if any(code.find(each).state != "intact" for each in own):
        cites = citation.pack([*_pins(code, entry), *(each for each in cited if each not in own)])
        edit.change(memory.id, Change(fields={"cites": cites, "source": entry.source}))


def _most_alike(old: Memory, new: Sequence[tuple[Entry, Memory]]) -> Memory | None:
    """Return the new memory that an old one of the same document was changed into, if any was."""
    path = source_path(old)
    scored = [(_likeness(old, entry), memory) for entry, memory in new if entry.path == path]
    likeness, memory = max(scored, key=lambda pair: pair[0], default=(0, None))
    return memory if likeness >= _KEPT_WORDS else None


def _likeness(old: Memory, entry: Entry) -> float:
    if entry.spans == (WHOLE_FILE,):
        return 1
    ours, theirs = _words(old.body), _words(entry.body)
    shared = len(ours & theirs)
    kept = shared / (min(len(ours), len(theirs)) or 1)
    # Of two entries that hold all its words, the shorter one is more like it.
    closeness = shared / (len(theirs) + 1) / 10
    is_in_its_place = shared and entry.source == old.field("source") and entry.tag in old.tags
    return kept + closeness + (_KEPT_WORDS / 2 if is_in_its_place else 0)


def _apply_statuses(edit: Edit, known: Known, pairs: Sequence[tuple[Entry, Memory]]) -> None:
    """Link the memories as their documents link, and end those that their documents end."""
    latest = {entry.path: memory.id for entry, memory in pairs}

    def named(names: Sequence[str], itself: Memory) -> list[str]:
        paths = (known.document_named(name) for name in names)
        found = (latest.get(path) or known.from_document(path)[-1].id for path in paths if path)
        return [memory_id for memory_id in found if memory_id != itself.id]

    superseded = set()
    for entry, memory in pairs:
        if related := named(entry.links.get("relates", ()), memory):
            edit.change(memory.id, Change(add_links={"relates": related}))
        successions = [(old, memory.id) for old in named(entry.links.get("supersedes", ()), memory)]
        successions += [(memory.id, newer) for newer in named(entry.superseded_by, memory)]
        for old, newer in successions:
            # Records that supersede each other in a circle would all be hidden.
            if newer not in superseded or not _leads_to(edit, old, newer):
                with suppress(InvalidInputError):
                    retire.deprecate(edit, [old], by=newer)
                    superseded.add(old)
    for entry, memory in pairs:
        if memory.id in superseded or memory.standing(edit.today) != "current":
            continue
        if entry.closed and edit.schema.version >= 2:
            retire.resolve(edit, memory.id, entry.closed)
        elif entry.closed:
            # Format 1 has no status for an end without a successor that passes the gates.
            edit.change(memory.id, Change(fields={"expires_at": edit.today}))
        elif memory.status == "draft" and memory.confidence == "low" and not entry.is_draft:
            edit.change(memory.id, Change(status="active", fields={"confidence": "high"}))


def _leads_to(edit: Edit, start: str, goal: str) -> bool:
    """Whether one memory supersedes another, directly or not, by the links of this edit."""
    seen = frontier = {start}
    while frontier:
        written = (edit.written[name] for name in frontier if name in edit.written)
        frontier = {to for memory in written for to in memory.links.get("supersedes", ())} - seen
        seen = seen | frontier
    return goal in seen


def _mark(memory_id: str) -> str:
    """Return an ID without its type's prefix: a suggestion may be accepted as another type."""
    return ids.key(memory_id).partition("_")[2]


def _text(item: Memory | Entry) -> tuple[str, str]:
    return item.title, " ".join(item.body.split())


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(tokens.words(tokens.spaced(text)))

"""The IDs of imported memories, and telling which entries a workspace already holds.

An ID is a few of the entry's words and a mark made from its identity. So every clone and branch
gives an entry the same ID, and its memory is found again however it has been reworded since.
"""

import re
import string
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from ..model import citation, ids
from ..model.memory import Memory
from ..search import tokens
from ..search.catalog import Filter
from ..search.english import GRAMMAR_WORDS
from ..store import naming
from ..transaction.reading import Transaction
from . import titles
from .entry import OUTSIDE, Entry, document_named

_MOST_WORDS = 4
_MOST_CHARACTERS = 28
#: Earlier releases ended the ID in eight hex digits.
_IMPORTED_ID = re.compile(r"(?i)_([a-z]\d[a-z]\d|[0-9a-f]{8})(_\d+)?$")
_RELEASED_ID = re.compile(r"(?i)_[0-9a-f]{8}$")
#: The share of an entry's words that a note must have to be a copy of its file.
_IN_NOTE = 0.9


def source_path(memory: Memory) -> str:
    """Return the document that a memory was imported from, or nothing."""
    path, line, _ = citation.split_span(memory.field("source"))
    return path if line and any(map(_IMPORTED_ID.search, _all_ids(memory))) else ""


class Known:
    """The memories that are here, for telling which entries they already hold."""

    def __init__(self, transaction: Transaction) -> None:
        self._schema = transaction.schema
        self._by_text: dict[tuple[str, str], Memory] = {}
        self._by_name: dict[str, Memory] = {}
        self._by_path: dict[str, list[Memory]] = {}
        self._notes_by_file: dict[str, list[Memory]] = {}
        memories = transaction.catalog.select(Filter())
        self._by_id = {ids.key(memory.id): memory for memory in memories}
        #: Every tag in use.
        self.tags: set[str] = set()
        for memory in memories:
            self.add(memory)

    def add(self, memory: Memory) -> None:
        """Take note of a memory."""
        self._by_id[ids.key(memory.id)] = memory
        self.tags.update(memory.tags)
        for memory_id in _all_ids(memory):
            self._by_name[_without_prefix(memory_id)] = memory
        if memory.type == "note":
            file = memory.field("source").rpartition("/")[2]
            self._notes_by_file.setdefault(file, []).append(memory)
        if not self._was_replaced(memory):
            self._by_text.setdefault(_text(memory), memory)
            self._by_path.setdefault(source_path(memory), []).append(memory)

    def find(self, entry: Entry) -> Memory | None:
        """Return the memory of an entry, even if it has since been reworded, renamed or retired."""
        for first_id in (self._short_id(entry), self._released_id(entry)):
            for memory_id in _numbered(first_id):
                memory = self._by_name.get(_without_prefix(memory_id))
                if memory is None:
                    break
                if not self._was_replaced(memory):
                    return memory
        same = self._by_text.get(_text(entry))
        if same and same.field("scope") in (entry.fields.get("scope"), "global", ""):
            return same
        return next(iter(self.pieces_of(entry)), None) or self._note_holding(entry)

    def pieces_of(self, entry: Entry) -> list[Memory]:
        """Return the memories that hold a rule as the first release cut it up, if any do.

        It cut a file at other places, cited nothing, and named an outside file without its folder.
        """
        name = entry.path.rpartition("/")[2] if entry.path.startswith(OUTSIDE) else entry.path
        earlier = [
            memory
            for memory in self._by_path.get(name, ())
            if "cites" not in memory.fields and _RELEASED_ID.search(memory.id)
        ]
        if not earlier or entry.is_whole_file:
            return []
        own = _letters(entry.body.removeprefix(entry.lead))
        whole = _letters(entry.body)
        pieces = [
            memory
            for memory in earlier
            if own in _letters(memory.body)
            or all(_letters(paragraph) in whole for paragraph in memory.body.split("\n\n"))
        ]
        # The same words under "Never" are another rule.
        pieces = [m for m in pieces if _has_its_ban(m, entry)]
        held = {word for memory in pieces for word in _letters(memory.body).split()}
        return pieces if held.issuperset(own.split()) else []

    def free_id(self, entry: Entry) -> str:
        """Return the ID for an entry. One that was changed and changed back gets a number."""
        names = _numbered(self._short_id(entry))
        return next(name for name in names if _without_prefix(name) not in self._by_name)

    def from_document(self, path: str) -> list[Memory]:
        """Return the latest version of each memory that came from a document."""
        return list(self._by_path.get(path, ()))

    def document_named(self, name: str) -> str:
        """Return the imported decision record that a link means, or nothing."""
        paths = (path for path, found in self._by_path.items() if path and found[-1].type == "dec")
        return document_named(name, paths)

    def _short_id(self, entry: Entry) -> str:
        number = "" if entry.number is None else f"adr {entry.number:04}"
        name = f"{number} {_first_words(entry.gist)} {_mark(entry.key)}"
        return ids.from_title(self._prefix(entry), name, self._schema.id_pattern)

    def _released_id(self, entry: Entry) -> str:
        return naming.marked_id(self._prefix(entry), entry.gist, entry.key, self._schema.id_pattern)

    def _prefix(self, entry: Entry) -> str:
        kind = self._schema.types.get(entry.type)
        return kind.prefix if kind else ""

    def _note_holding(self, entry: Entry) -> Memory | None:
        """Return the note that an entry's file was imported as, before its kind was known."""
        for note in self._notes_by_file.get(entry.path.rpartition("/")[2], ()):
            ours = tokens.stems(entry.body)
            if ours and len(ours & tokens.stems(note.body)) >= _IN_NOTE * len(ours):
                return note
        return None

    def _was_replaced(self, memory: Memory) -> bool:
        """Whether a later import of the same document superseded a memory."""
        successors = (self._by_id.get(ids.key(s)) for s in memory.backlinks.get("supersedes", ()))
        path = source_path(memory)
        return any(path and each and source_path(each) == path for each in successors)


def _first_words(text: str) -> str:
    words = ids.slug(re.sub(r"[-_/.]", " ", text[:200])).split("_")
    telling = [word for word in words if word not in GRAMMAR_WORDS] or words
    kept = telling[:_MOST_WORDS]
    while len(kept) > 1 and len(" ".join(kept)) > _MOST_CHARACTERS:
        kept.pop()
    return " ".join(kept)[:_MOST_CHARACTERS]


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    """Return a text's words between spaces, without its markup and the numbers of its lists."""
    words = re.findall(r"\w+", re.sub(r"(?m)^\s*\d+[.)] ", "", text))
    return f" {' '.join(words)} "


def _has_its_ban(memory: Memory, entry: Entry) -> bool:
    """False if an entry stands under a ban, and the memory did not."""
    heading = memory.title.partition(": ")[0]
    return not titles.bans(entry.headings.rpartition(" > ")[2]) or titles.bans(heading)


def _mark(identity: str) -> str:
    """Return four characters such as ``k3x9``, which no word or number is mistaken for."""
    number, mark = zlib.crc32(identity.encode("utf-8", "replace")), ""
    for alphabet in (string.ascii_lowercase, string.digits) * 2:
        number, place = divmod(number, len(alphabet))
        mark += alphabet[place]
    return mark


def _numbered(first_id: str) -> Iterator[str]:
    yield first_id
    yield from (f"{first_id}_{number}" for number in count(2))


def _all_ids(memory: Memory) -> list[str]:
    return [memory.id, *memory.former_ids]


def _without_prefix(memory_id: str) -> str:
    """Return an ID without its type's prefix, since a suggestion may be accepted as any type."""
    return ids.key(memory_id).partition("_")[2]


def _text(item: Memory | Entry) -> tuple[str, str]:
    return item.title, " ".join(item.body.split())

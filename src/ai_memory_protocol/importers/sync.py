"""Storing a document's entries as memories, and keeping the two in step."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from ..citations.code import Code
from ..git import tracking
from ..model import citation
from ..model.citation import Citation
from ..model.draft import Change, Draft
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..model.outcomes import Imported
from ..model.results import Progress
from ..operations import retire
from ..transaction.edit import Edit
from . import rewording
from .entry import OUTSIDE, WHOLE_FILE, Entry
from .known import Known, source_path

#: A heading of more words than this is a sentence, and makes no tag.
_TAG_WORDS = 3

Pair = tuple[Entry, Memory]


class Sync:
    """One write that stores entries."""

    def __init__(self, edit: Edit, entries: Sequence[Entry]) -> None:
        self._edit = edit
        self._entries = entries
        self._code = Code(edit.top)
        self._unmatched: dict[str, bool] = {}
        self.known = Known(edit)
        #: The place and the reason of everything that was left out or is worth knowing.
        self.remarks: list[tuple[str, str]] = []

    def run(self, progress: Progress) -> Imported:
        """Add what is new, supersede what was reworded, and report what has been removed."""
        paths = dict.fromkeys(entry.path for entry in self._entries)
        earlier = [memory for path in paths for memory in self.known.from_document(path)]
        stored: list[Pair] = []
        new: list[Pair] = []
        matched: set[str] = set()
        for done, entry in enumerate(self._entries, 1):
            if memory := self.known.find(entry):
                self.remarks.append((entry.source, f"it is already here as {memory.id}"))
                if memory.id not in matched and source_path(memory) == entry.path:
                    self._cite_again(entry, memory)
                    stored.append((entry, memory))
                elif memory.type == "note" and entry.closed:
                    stored.append((entry, memory))
                matched.update(each.id for each in (memory, *self.known.pieces_of(entry)))
            else:
                try:
                    memory = self._edit.add(self.draft(entry))
                except InvalidInputError as error:
                    self.remarks.append((entry.source, str(error)))
                else:
                    self.known.add(memory)
                    matched.add(memory.id)
                    new.append((entry, memory))
            progress(done, len(self._entries))
        for old in earlier:
            if old.id not in matched:
                self._replace_or_report(old, new)
        self._apply_statuses([*stored, *new])
        self._report_endings(stored)
        return Imported([self._edit.written[memory.id] for _, memory in new], self.remarks)

    def adopt(self, entry: Entry, memory: Memory, siblings: Sequence[Entry]) -> None:
        """Put one new memory in step with its document, whose entries are ``siblings``."""
        matched = {found.id for each in siblings if (found := self.known.find(each))}
        unknown = [each for each in siblings if not self.known.find(each)]
        for old in self.known.from_document(entry.path):
            likeness = 0 if old.id in matched else rewording.likeness(old, entry)
            if likeness and all(likeness >= rewording.likeness(old, each) for each in unknown):
                retire.deprecate(self._edit, [old.id], by=memory.id)
        self.known.add(memory)
        self._apply_statuses([(entry, memory)])

    def draft(self, entry: Entry) -> Draft:
        """Return the memory that an entry becomes."""
        schema = self._edit.schema
        fields = {"source": entry.source, **entry.fields}
        if entry.is_draft:
            fields["confidence"] = "low"
        if "created_at" in fields and "verified_at" in schema.declared:
            # Otherwise each file that an old text names, and that has gone since, would flag it.
            fields["verified_at"] = self._edit.today
        if cited := self._citations(entry):
            fields["cites"] = citation.pack(cited)
        return Draft(
            type=entry.type,
            title=entry.title,
            tags=entry.tag(self._shared_tags),
            body=entry.body,
            id=self.known.free_id(entry),
            status="draft" if entry.is_draft and "draft" in schema.statuses else "",
            fields=fields,
            when=entry.when,
        )

    @cached_property
    def _shared_tags(self) -> set[str]:
        """The tags that are in use, or that several of the entries would have."""
        short = (each for each in self._entries if 0 < len(each.topic.split()) <= _TAG_WORDS)
        counts = Counter(each.own_tag for each in short if not self.known.find(each))
        return self.known.tags | {tag for tag, n in counts.items() if n > 1 and tag != "topic:"}

    @cached_property
    def _ignored(self) -> set[str]:
        """The documents that git ignores. In any other clone, a citation of one would flag."""
        paths = {each.path for each in self._entries if each.spans}
        inside = sorted(path for path in paths if not path.startswith(OUTSIDE))
        return {each.path for each in tracking.start_ignored(self._edit.top, inside)()}

    def _citations(self, entry: Entry) -> list[Citation]:
        # A workspace of version 0.4 has no such field, and Sphinx would refuse it.
        if "cites" not in self._edit.schema.declared:
            return []
        return [*self._cited_lines(entry), *self._cited_patterns(entry)]

    def _cited_lines(self, entry: Entry) -> list[Citation]:
        if entry.is_private or entry.path.startswith(OUTSIDE) or entry.path in self._ignored:
            return []
        cited = []
        for start, end in entry.spans:
            target = entry.path if (start, end) == WHOLE_FILE else f"{entry.path}:{start}-{end}"
            with suppress(InvalidInputError):  # The lines of a UTF-16 file cannot be cited.
                cited.append(self._code.cite(target))
        return cited

    def _cited_patterns(self, entry: Entry) -> list[Citation]:
        """Return the globs and folders. One that matches no file yet is marked as such."""
        if self._edit.schema.version < 2:
            return []
        return [
            Citation(
                pattern, context=citation.NOT_YET_MATCHED if self._is_unmatched(pattern) else ""
            )
            for pattern in entry.applies_to
        ]

    def _is_unmatched(self, pattern: str) -> bool:
        if pattern not in self._unmatched:
            self._unmatched[pattern] = self._code.find(Citation(pattern)).state == "gone"
        return self._unmatched[pattern]

    def _cite_again(self, entry: Entry, memory: Memory) -> None:
        """Cite an unchanged entry anew if its lines were rewrapped, which clears its flag."""
        cited = citation.citations_of(memory)
        own = [each for each in cited if each.path == entry.path]
        if any(self._code.find(each).state != "intact" for each in own):
            others = (each for each in cited if each not in own)
            cites = citation.pack([*self._cited_lines(entry), *others])
            self._edit.change(memory.id, Change(fields={"cites": cites, "source": entry.source}))

    def _replace_or_report(self, old: Memory, new: Sequence[Pair]) -> None:
        """Deal with a memory whose entry is no longer in its document."""
        path = source_path(old)
        scored = [(rewording.likeness(old, each), m.id) for each, m in new if each.path == path]
        likeness, successor = max(scored, default=(0, ""))
        if likeness:
            retire.deprecate(self._edit, [old.id], by=successor)
        elif old.standing(self._edit.today) == "current" and path not in self._private_paths:
            why = f"it no longer has {old.id}, which stays until you retire it"
            self.remarks.append((path, why))

    @cached_property
    def _private_paths(self) -> set[str]:
        """A teammate's private file may have the same name, and other entries."""
        return {entry.path for entry in self._entries if entry.is_private}

    def _apply_statuses(self, pairs: Sequence[Pair]) -> None:
        """Link the memories as their documents link, and end those that their documents end."""
        edit = self._edit
        latest = {entry.path: memory.id for entry, memory in pairs}

        def named(names: Iterable[str], itself: Memory) -> list[str]:
            paths = filter(None, map(self.known.document_named, names))
            found = (latest.get(path) or self.known.from_document(path)[-1].id for path in paths)
            return [memory_id for memory_id in found if memory_id != itself.id]

        superseded = set()
        for entry, memory in pairs:
            if related := named(entry.relates, memory):
                edit.change(memory.id, Change(add_links={"relates": related}))
            successions = [(old, memory.id) for old in named(entry.supersedes, memory)]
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
            if entry.closed:
                close(edit, memory.id, entry.closed)
            elif memory.status == "draft" and memory.confidence == "low" and not entry.is_draft:
                edit.change(memory.id, Change(status="active", fields={"confidence": "high"}))

    def _report_endings(self, stored: Sequence[Pair]) -> None:
        today = self._edit.today
        for entry, memory in stored:
            now = self._edit.written.get(memory.id, memory).standing(today)
            if memory.standing(today) == "current" and now != "current":
                self.remarks.append((entry.source, f"{memory.id} is now {now}, as its record is"))


def close(edit: Edit, memory_id: str, reason: str) -> None:
    """End a memory that has no successor here."""
    if edit.schema.version >= 2:
        retire.resolve(edit, memory_id, reason)
    else:
        # Format 1 has no status for an end without a successor that passes the gates.
        edit.change(memory_id, Change(fields={"expires_at": edit.today}))


def _leads_to(edit: Edit, start: str, goal: str) -> bool:
    """Whether one memory supersedes another, directly or not, by the links of this edit."""
    seen = frontier = {start}
    while frontier:
        written = (edit.written[name] for name in frontier if name in edit.written)
        frontier = {to for memory in written for to in memory.links.get("supersedes", ())} - seen
        seen = seen | frontier
    return goal in seen

"""The public interface to suggestions."""

import builtins
import re
from collections import Counter

from ..citations.code import Code
from ..importers import sync
from ..model import limits, values
from ..model.errors import InvalidInputError, NotFoundError, one_of, shown
from ..model.memory import Memory
from ..model.results import Written
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from ..transaction.storage import Storage
from . import declined, documents, history, ranking
from .candidate import Candidate, holds_secret
from .suggestion import COMMITS, PREFIX, Suggestion, SuggestionPage

_MOST_COMMITS = 10_000_000


class Suggestions:
    """What the repository has already written down. Nothing is stored until it is accepted."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    @staticmethod
    def is_id(text: str) -> bool:
        """Whether a text has the form of a suggestion's ID, such as ``SUG_1a2b3c4d``."""
        return bool(re.fullmatch(rf"(?i){PREFIX}[0-9a-f]{{8,10}}", text.strip()))

    def list(self, *, page: int = 1, limit: int = 10, commits: int = COMMITS) -> SuggestionPage:
        """Return a page of the suggestions that are neither known nor declined, best first.

        ``limit`` is the size of a page, with 0 for all. ``commits`` is how many to read.
        """
        limits.within("The limit", limit)
        limits.within("The number of commits", commits, _MOST_COMMITS)
        if page < 1:
            raise InvalidInputError(f"The page is {page}. Give a number from 1.")

        def ask(transaction: Transaction) -> SuggestionPage:
            found = ranking.ranked(transaction, commits)
            size = limit or len(found) or 1
            return SuggestionPage(
                tuple(each.suggestion() for each in found[(page - 1) * size : page * size]),
                page=page,
                pages=(len(found) + size - 1) // size,
                counts=dict(Counter(each.kind for each in found).most_common()),
                warnings=transaction.warnings,
            )

        return self._storage.read(ask, layered=True)

    def get(self, id: str) -> Suggestion:
        """Return one suggestion."""
        return self._find([id])[0].suggestion()

    def accept(
        self,
        ids: values.Items,
        *,
        type: str = "",
        title: str = "",
        body: str = "",
        tags: values.Items = (),
    ) -> builtins.list[Written]:
        """Store suggestions as memories, with their sources and citations: all of them, or none.

        Each value that is given replaces the suggestion's own.
        """
        chosen, given_tags = self._find(ids), values.items(tags)
        if (title or body) and len(chosen) > 1:
            raise InvalidInputError("A title or a body fits one suggestion. Accept it on its own.")

        def work(edit: Edit) -> builtins.list[Memory]:
            known, code, added = sync.Known(edit), Code(edit.top), []
            for each in chosen:
                if here := known.find(each.entry):
                    raise InvalidInputError(
                        f"{each.id} is already here as {here.id}, so nothing was accepted. "
                        f"Change it with: memory update {here.id}"
                    )
                own = sync.draft(edit, code, each.entry, known.free_id(each.entry))
                kind = one_of("type", type or own.type, edit.schema.types)
                mark = own.id.removeprefix(edit.schema.types[own.type].prefix)
                memory = edit.add(
                    own._replace(
                        id=edit.schema.types[kind].prefix + mark,
                        type=kind,
                        title=title or own.title,
                        body=body or own.body,
                        tags=given_tags or own.tags,
                    )
                )
                if each.siblings:
                    sync.adopt(edit, known, each.entry, memory, each.siblings)
                added.append(memory)
            return added

        return self._storage.write_memories(work)

    def decline(self, ids: values.Items) -> builtins.list[Suggestion]:
        """Record that suggestions are not wanted, so that they are not listed again."""
        chosen = [each.suggestion() for each in self._find(ids)]

        def work(edit: Edit) -> None:
            earlier = declined.read(edit.root)
            declined.record(edit, [each for each in chosen if each.id not in earlier])

        self._storage.write(work)
        return chosen

    def _find(self, ids: values.Items) -> builtins.list[Candidate]:
        """Look suggestions up before a write begins, so that no writer waits for git."""
        given = values.items(ids)
        if not given:
            raise InvalidInputError("No suggestion is named. List them with: memory suggest")

        def ask(transaction: Transaction) -> builtins.list[Candidate]:
            listed: dict[str, Candidate] = {}
            for each in documents.candidates(transaction):
                listed.setdefault(each.id, each)
            chosen = {}
            for text in given:
                wanted = PREFIX + text[len(PREFIX) :].lower()
                found = listed.get(wanted) if self.is_id(text) else None
                if self.is_id(text) and not found:
                    found = history.named(transaction.top, wanted)
                if not found or holds_secret(f"{found.entry.title}\n{found.entry.body}"):
                    raise NotFoundError(
                        f"No suggestion has the ID {shown(text)}; its source may have changed. "
                        "List them with: memory suggest"
                    )
                chosen[found.id] = found
            return [*chosen.values()]

        return self._storage.read(ask)

"""The public interface to suggestions."""

import builtins
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

from ..importers.known import Known
from ..importers.screening import may_hold_secret
from ..importers.sync import Sync
from ..model import limits, values
from ..model.errors import InvalidInputError, NotFoundError, one_of, shown
from ..model.memory import Memory
from ..model.outcomes import Written
from ..model.results import Problem
from ..operations import layers
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from ..transaction.storage import Storage
from . import declined, documents, history, ranking
from .candidate import Candidate
from .suggestion import COMMITS, PREFIX, Suggestion, SuggestionPage

_MOST_COMMITS = 10_000_000


class _Wording(NamedTuple):
    """What replaces a suggestion's own values, where it is not empty."""

    type: str
    title: str
    body: str
    tags: tuple[str, ...]
    when: str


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
            known = Known(transaction)
            found = ranking.ranked(transaction, known, commits)
            size = limit or len(found) or 1
            return SuggestionPage(
                tuple(each.suggestion(known.tags) for each in found[(page - 1) * size :][:size]),
                page=page,
                pages=(len(found) + size - 1) // size,
                counts=dict(Counter(each.kind for each in found).most_common()),
                warnings=transaction.warnings,
            )

        return self._storage.read(ask, layered=True)

    def get(self, id: str) -> Suggestion:
        """Return one suggestion."""
        tags = self._storage.read(lambda transaction: Known(transaction).tags)
        return self._find([id])[0].suggestion(tags)

    def accept(
        self,
        ids: values.Items,
        *,
        type: str = "",
        title: str = "",
        body: str = "",
        tags: values.Items = (),
        when: str = "",
    ) -> builtins.list[Written]:
        """Store suggestions as memories, with their sources and citations: all of them, or none.

        Each value that is given replaces the suggestion's own. One that is about the user goes to
        the personal layer.
        """
        chosen = self._find(ids)
        if (title or body or when) and len(chosen) > 1:
            raise InvalidInputError(
                "A title, a body or a when line fits one suggestion. Accept it on its own."
            )
        wording = _Wording(type, title, body, values.items(tags), when)
        by_layer = {
            is_personal: partial(_store, chosen=own, wording=wording)
            for is_personal in (False, True)
            if (own := [each for each in chosen if each.entry.is_personal == is_personal])
        }
        if len(by_layer) > 1:
            # Each layer is a write of its own, so try the second before making the first.
            with layers.chosen(
                self._storage, personal=True, everywhere=False, dry_run=True
            ) as trial:
                trial.storage.write(by_layer[True], dry_run=True)
        written = []
        for is_personal, work in by_layer.items():
            with self._layer(is_personal=is_personal) as target:
                written += target.labelled(target.storage.write_memories(work))
        return written

    def decline(self, ids: values.Items) -> builtins.list[Suggestion]:
        """Record that suggestions are not wanted, so that they are not listed again."""
        chosen = self._find(ids)
        for is_private in (False, True):
            own = [each.suggestion(()) for each in chosen if each.entry.is_private == is_private]
            if own:
                with self._layer(is_personal=is_private) as target:
                    target.storage.write(partial(declined.record, suggestions=own))
        return [each.suggestion(()) for each in chosen]

    def _layer(self, *, is_personal: bool) -> AbstractContextManager[layers.Target]:
        return layers.chosen(self._storage, personal=is_personal, everywhere=False, dry_run=False)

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
                if not found or may_hold_secret(found.entry.whole_text):
                    raise NotFoundError(
                        f"No suggestion has the ID {shown(text)}; its source may have changed. "
                        "List them with: memory suggest"
                    )
                chosen[found.id] = found
            return [*chosen.values()]

        return self._storage.read(ask)


def _store(edit: Edit, chosen: Sequence[Candidate], wording: _Wording) -> list[Memory]:
    sync, added = Sync(edit, [each.entry for each in chosen]), []
    for each in chosen:
        if here := sync.known.find(each.entry):
            raise InvalidInputError(
                f"{each.id} is already here as {here.id}, so nothing was accepted. "
                f"Change it with: memory update {here.id}"
            )
        own = sync.draft(each.entry)
        kind = one_of("type", wording.type or own.type, edit.schema.types)
        name = own.id.removeprefix(edit.schema.types[own.type].prefix)
        memory = edit.add(
            own._replace(
                id=edit.schema.types[kind].prefix + name,
                type=kind,
                title=wording.title or own.title,
                body=wording.body or own.body,
                tags=wording.tags or own.tags,
                when=wording.when or own.when,
            )
        )
        if each.siblings:
            sync.adopt(each.entry, memory, each.siblings)
        if replaced := edit.written[memory.id].links.get("supersedes"):
            message = f"it supersedes {', '.join(replaced)}, which its source has replaced"
            edit.warn(Problem("supersede_notice", message, id=memory.id))
        added.append(memory)
    return added

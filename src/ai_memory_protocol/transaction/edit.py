"""One write, from the first check to the last file. Every rule about writing is applied here."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from ..git import checkout
from ..model import dates, ids, limits, secrets, values
from ..model.draft import Change, Draft
from ..model.errors import InvalidInputError, NotFoundError, StorageError, one_of, shown
from ..model.memory import Memory
from ..model.results import SPHINX_ONLY, Problem
from ..search.catalog import Catalog, Filter
from ..store.changeset import Changeset
from ..store.directives import Directive
from ..store.document import Document
from . import when_lines
from .reading import Transaction


class Edit(Transaction):
    """A write transaction: changes held in memory until they are all known to be valid."""

    def __init__(
        self,
        root: str,
        catalog: Catalog,
        *,
        working_directory: str | None,
        allow_secrets: bool,
        project_root: str,
    ) -> None:
        super().__init__(
            root, catalog, working_directory=working_directory, project_root=project_root
        )
        self.files = Changeset(root, self.schema, catalog.files)
        #: Each memory that was added or changed, by ID, as it now stands.
        self.written: dict[str, Memory] = {}
        #: The IDs of those that were asked to change, and already were as asked.
        self.unchanged: set[str] = set()
        self._allow_secrets = allow_secrets
        self._added: dict[str, Memory] = {}
        self._listed: dict[str, Memory] = {}
        self._expected: dict[str, str] = {}
        self._last_number: dict[str, int] = {}
        self._shard: str | None = None

    def expect(self, memory_ids: Iterable[str]) -> None:
        """Let links point to IDs that this edit has yet to add."""
        self._expected.update({ids.key(memory_id): memory_id for memory_id in memory_ids})

    def is_taken(self, memory_id: str) -> bool:
        """Whether a memory has this ID, in any letter case."""
        return ids.key(memory_id) in self._added or bool(self.catalog.rows_with_id(memory_id))

    def add(self, draft: Draft, shard: str = "") -> Memory:
        """Add a memory to the file that this branch writes to, or to that of the given shard."""
        kind = self.schema.type_named(draft.type)
        draft = when_lines.placed(self.schema, draft)
        title, body = values.title(draft.title), values.text("The body", draft.body, limits.BODY)
        self.refuse_secrets(
            {"title": title, "body": body, "ID": draft.id, **draft.fields}, draft.tags
        )
        tags = self._tags(draft.tags)
        if not tags:
            raise InvalidInputError("A memory needs a tag. Give one such as: --tags topic:api")
        defaults = {
            "confidence": kind.confidence,
            "scope": "global",
            "created_at": self.today,
            "review_after": dates.days_on(draft.review_days),
        }
        fields = defaults | self._fields(draft.fields)
        usual = kind.status if kind.status in self.schema.statuses else self.schema.statuses[0]
        memory = Memory(
            id=self.claim(draft.id) if draft.id else self._fresh_id(kind.prefix, title),
            type=kind.name,
            title=title,
            body=body,
            status=one_of("status", draft.status or usual, self.schema.statuses),
            tags=tags,
            fields={name: value for name, value in fields.items() if value},
            links=self._links(draft.links),
        )
        if self._shard is None:
            self._shard = self._checkout.shard() if self._checkout else ""
        memory = self.files.add(memory, shard or self._shard)
        self._added[ids.key(memory.id)] = self.written[memory.id] = memory
        return memory

    def claim(self, memory_id: str) -> str:
        """Refuse an ID that is unusable or in use."""
        if self.is_taken(ids.validate(memory_id, self.schema.id_pattern)):
            raise InvalidInputError(
                f"The ID {memory_id} is in use. Give another, or change that memory with: "
                f"memory update {memory_id}"
            )
        return memory_id

    def get(self, memory_id: str) -> Memory:
        """Return a memory as its file now has it, earlier changes of this edit included."""
        document, entry = self.locate(self.listed(memory_id))
        return document.memory(entry)

    def listed(self, memory_id: str) -> Memory:
        """Return the one memory with this ID as the index lists it."""
        if added := self._added.get(ids.key(memory_id)):
            return added
        if memory_id in self._listed:
            return self._listed[memory_id]
        first, *others = self.catalog.load(self.catalog.require(memory_id))
        if others:
            raise InvalidInputError(
                f"{first.id} is used at both {first.place} and {others[0].place}. "
                f"First run: memory rename {first.id} NEW_ID --at {others[0].place}"
            )
        self._listed[memory_id] = self._listed[first.id] = first
        return first

    def select(self, where: Filter) -> list[Memory]:
        """Return the memories that pass a filter, ready to be changed without further look-ups."""
        memories = self.catalog.select(where)
        shared = {ids.key(p.id) for p in self.catalog.problems() if p.kind == "duplicate_id"}
        self._listed |= {m.id: m for m in memories if ids.key(m.id) not in shared}
        return memories

    def locate(self, memory: Memory) -> tuple[Document, Directive]:
        """Return the file and the entry that hold a memory."""
        document = self.files.open(memory.file)
        if document.obstacle:
            raise StorageError(document.obstacle)
        if entry := document.find(memory.id, memory.line):
            return document, entry
        raise NotFoundError(
            f"{memory.id} has no entry of its own in {os.path.join(self.root, memory.file)}. "
            "If a directive imports or generates it, change it at its source."
        )

    def change(self, memory_id: str, change: Change) -> Memory:
        """Apply a change and set ``updated_at``. A change that changes nothing writes nothing."""
        document, entry = self.locate(self.listed(memory_id))
        old = document.memory(entry)
        change = when_lines.changed(self.schema, old, change)
        title = old.title if change.title is None else values.title(change.title)
        body = (
            old.body if change.body is None else values.text("The body", change.body, limits.BODY)
        )
        texts = {"title": change.title or "", "body": change.body or "", **change.fields}
        self.refuse_secrets(texts, change.add_tags)
        options: dict[str, str | tuple[str, ...]] = {
            name: value
            for name, value in self._fields(change.fields).items()
            if value != old.field(name)
        }
        if change.status is not None:
            status = one_of("status", change.status, self.schema.statuses)
            if "status" not in entry.options or status != entry.options["status"].value:
                options["status"] = status
        if (tags := self._changed_tags(old, change)) != old.tags:
            options["tags"] = tags
        options.update(self._changed_links(old, change))
        if options or title != old.title or body != old.body:
            options.setdefault("updated_at", self.today)
            document.edit(
                entry,
                options,
                title=None if title == old.title else title,
                body=None if body == old.body else body,
            )
            self.unchanged.discard(old.id)
            self._warn_of_git_operation(old.id)
        elif old.id not in self.written:
            self.unchanged.add(old.id)
        self.written[old.id] = self.get(old.id)
        return self.written[old.id]

    def relink(self, memory: Memory, replacements: Mapping[str, str]) -> None:
        """Point a memory's links from old IDs, given as keys, to new ones; to none if empty."""
        document, entry = self.locate(memory)
        options = {}
        for name, targets in document.memory(entry).links.items():
            now = values.items(replacements.get(ids.key(target), target) for target in targets)
            if now != targets:
                options[name] = now
        document.edit(entry, options)

    def refuse_secrets(self, texts: Mapping[str, str], tags: values.Items = ()) -> None:
        """Refuse text that holds a credential."""
        if self._allow_secrets:
            return
        for name, text in {**texts, "tags": " ".join(values.items(tags))}.items():
            if name not in ("cites", "named_paths") and (kind := secrets.find(text[: limits.BODY])):
                raise InvalidInputError(
                    f"The {name} holds a secret ({kind}), and memories get committed. Say where it "
                    "is kept instead. If it is no secret, pass --allow-secrets to the command."
                )

    @cached_property
    def _checkout(self) -> checkout.Checkout | None:
        """A personal workspace is in no repository, even if the home folder is."""
        return checkout.find(self.root) if self._project_root == self.root else None

    @cached_property
    def _git_operation(self) -> str:
        return self._checkout.operation() if self._checkout else ""

    def _warn_of_git_operation(self, memory_id: str) -> None:
        if operation := self._git_operation:
            message = f"a {operation} is in progress, and aborting it can discard this change"
            remedy = f"git add the file before git {operation} --continue"
            self.warn(Problem("git_notice", message, id=memory_id, remedy=remedy))

    def _fresh_id(self, prefix: str, title: str) -> str:
        base = candidate = ids.from_title(prefix, title, self.schema.id_pattern)
        # A former ID stays free, because links from other branches may still mean its memory.
        while (
            self.is_taken(candidate)
            or ids.key(candidate) in self._expected
            or self.catalog.rows_formerly(candidate)
        ):
            self._last_number[base] = self._last_number.get(base, 1) + 1
            candidate = f"{base}_{self._last_number[base]}"
        return ids.validate(candidate, self.schema.id_pattern)

    def _tags(self, given: values.Items) -> tuple[str, ...]:
        tags = values.items(given)
        if any(":" not in tag for tag in tags):
            in_use = self.catalog.tag_counts(self.today)
            tags = tuple(values.with_prefix(tag, in_use) for tag in tags)
        return values.tags(tags)

    def _fields(self, given: Mapping[str, str]) -> dict[str, str]:
        named = {one_of("field", name, self.schema.fields): value for name, value in given.items()}
        return {name: values.field(self.schema, name, value) for name, value in named.items()}

    def _links(self, given: Mapping[str, values.Items]) -> dict[str, tuple[str, ...]]:
        links = {}
        for name, listed in given.items():
            if targets := values.items(listed):
                limits.at_most(f"The {name} list", len(targets), limits.LINKS, "links")
                kind = one_of("link type", name, self.schema.links)
                links[kind] = values.items(map(self.link_target, targets))
        return links

    def link_target(self, name: str) -> str:
        """Return the ID of the memory or the external need that a link names, or refuse it."""
        key = ids.key(name)
        if key in self._added:
            return self._added[key].id
        if key in self._expected:
            return self._expected[key]
        if not self.catalog.rows_named(name):
            if need := self.external_needs.find(name):
                return need.id
            if not self.external_needs.is_complete and re.fullmatch(r"[\w.-]+", name):
                message = f"{name} is no memory, and only Sphinx can tell if it is an external need"
                self.warn(Problem(SPHINX_ONLY, message, remedy="memory rebuild --strict"))
                return name
        return self.catalog.load(self.catalog.require(name))[0].id

    def _changed_tags(self, old: Memory, change: Change) -> tuple[str, ...]:
        removed: set[str] = set()
        for tag in values.items(change.remove_tags):
            meant = values.tags_meant(tag, old.tags)
            if len(meant) > 1:
                raise InvalidInputError(f"{shown(tag)} could be {' or '.join(meant)}. Give one.")
            if not meant:
                message = f"it has no tag {shown(tag)} to remove; it has {', '.join(old.tags)}"
                self.warn(Problem("tag_notice", message, id=old.id))
            removed.update(map(ids.key, meant))
        tags = {ids.key(tag): tag for tag in old.tags if ids.key(tag) not in removed}
        added = [tag for tag in self._tags(change.add_tags) if ids.key(tag) not in tags]
        if not (removed or added):
            return old.tags
        if not (tags or added):
            raise InvalidInputError(f"That would leave {old.id} with no tag. Add another with it.")
        limits.at_most("The tag list", len(tags) + len(added), limits.TAGS, "tags")
        return (*tags.values(), *added)

    def _changed_links(self, old: Memory, change: Change) -> dict[str, tuple[str, ...]]:
        links = dict(old.links)
        for name, listed in change.remove_links.items():
            kind, gone = one_of("link type", name, self.schema.links), values.items(listed)
            removed = set(map(ids.key, gone))
            if not removed <= set(map(ids.key, old.links.get(kind, ()))):
                raise InvalidInputError(
                    f"{old.id} has no {kind} link to {shown(', '.join(gone))}. "
                    f"See its links with: memory get {old.id}"
                )
            links[kind] = tuple(t for t in links.get(kind, ()) if ids.key(t) not in removed)
        for kind, targets in self._links(change.add_links).items():
            if old.id in targets:
                raise InvalidInputError(f"{old.id} cannot link to itself. Name another memory.")
            if kind == "supersedes":
                self._refuse_cycle(old.id, targets)
            links[kind] = values.items((*links.get(kind, ()), *targets))
        return {name: now for name, now in links.items() if now != old.links.get(name, ())}

    def _refuse_cycle(self, memory_id: str, targets: Iterable[str]) -> None:
        ours = set(self.catalog.rows_with_id(memory_id))
        seen = frontier = {row for target in targets for row in self.catalog.rows_with_id(target)}
        while frontier:
            links = self.catalog.links_from(frontier)
            frontier = {to for _, kind, to in links if kind == "supersedes"} - seen
            seen |= frontier
        if seen & ours:
            raise InvalidInputError(
                f"{memory_id} is itself superseded by that memory, so the link would close a "
                "circle. Add a new memory that supersedes it instead."
            )

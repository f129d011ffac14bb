"""The public interface to one workspace. Each method delegates; no rule lives here.

Modules that only some calls need are imported in those calls, because start-up is most of a recall.
"""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

from .model import dates, limits, values
from .model.memory import Memory
from .model.results import Counts, Hit, Listing, Problem, Progress, Recall, no_progress
from .model.values import Items
from .operations import lookup
from .operations.opening import find_workspace, open_storage
from .store import location

if TYPE_CHECKING:
    from .agents.api import Agents
    from .agents.briefing import Briefing
    from .bank.api import Bank
    from .citations.drift import Drift
    from .model.outcomes import Exported, Finding, Imported, Written
    from .notes.api import Notes
    from .operations.diff import Diff
    from .operations.health.stats import Stats
    from .operations.history import Event
    from .operations.inspect import Inspection
    from .operations.merging.resolve import Resolution
    from .operations.merging.tidy import Fold
    from .site.live import LiveSite
    from .sphinx.upgrade import Upgrade
    from .suggestions.api import Suggestions
    from .transaction.edit import Edit
    from .transaction.reading import Transaction

Result = TypeVar("Result")
Location = str | os.PathLike[str]


class Workspace:
    """A folder of memories. Every call sees the files as they are at that moment.

    A list can be given as an iterable or as one comma-separated string. IDs match whole, in any
    letter case. A call that raises :class:`MemoryProtocolError` has changed nothing. One object
    can be shared by threads.

    ``recall``, ``get``, ``inspect``, ``related`` and ``briefing`` read the personal and included
    layers too, and a change to a personal memory goes to its own layer. All else is about this
    workspace alone; ``with_personal`` adds the user's own memories to the upkeep.
    """

    def __init__(
        self, path: Location | None = None, *, working_directory: Location | None = None
    ) -> None:
        """Open the workspace at a path, else at ``MEMORY_DIR``, else the nearest one above.

        A relative path to code is tried from ``working_directory``, then from the project's top.
        """
        #: The workspace's real path.
        self.root = find_workspace(None if path is None else os.fspath(path))
        folder = None if working_directory is None else os.fspath(working_directory)
        self._storage = open_storage(self.root, folder)
        self._index = self._storage.index

    @classmethod
    def init(cls, path: Location, *, name: str = "", author: str = "") -> Self:
        """Create a workspace. In an existing one, only files that are missing are written."""
        from .sphinx.scaffold import create

        return cls(create(os.fspath(path), name=name, author=author))

    @staticmethod
    def exists(path: Location) -> bool:
        """Whether this very folder is a workspace."""
        return location.is_workspace(os.path.expanduser(path))

    def close(self) -> None:
        """Close the index file. A later call opens it again."""
        self._storage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Reading

    def recall(
        self,
        query: str = "",
        *,
        tags: Items = (),
        type: str = "",
        limit: int = 0,
        expand: int = 1,
        sort: str = "",
        stale: bool = False,
        files: Sequence[str] = (),
        changed: bool = False,
        as_of: str = "",
        valid_at: str = "",
        semantic: bool = True,
    ) -> Recall:
        """Return the memories that answer a question, best first.

        ``as_of`` reads the workspace as git had it at a date or revision. ``valid_at`` keeps what
        held on a date. ``files`` and ``changed`` keep what concerns those files.
        """
        from .operations.recall import Query, recall

        asked = Query(
            words=query,
            tags=values.items(tags),
            type=type,
            limit=limit,
            expand=expand,
            sort=sort,
            stale=stale,
            files=_as_list(files),
            changed=changed,
            valid_at=dates.parse(valid_at, "The valid-at date")[:10] if valid_at else "",
            semantic=semantic,
        )
        return self._storage.read(lambda view: recall(view, asked), as_of=as_of, layered=True)

    def get(self, id: str, *, as_of: str = "") -> Memory:
        """Return one memory whole, whatever its status."""
        return self._read_one(id, as_of, lookup.get)

    def inspect(self, id: str, *, as_of: str = "", diffs: bool = True) -> Inspection:
        """Return one memory with the state of its cited code, and with ``diffs`` how it changed."""
        from .operations.inspect import inspect

        return self._read_one(id, as_of, lambda view, name: inspect(view, name, diffs=diffs))

    def related(self, id: str, *, hops: int = 2) -> Listing[Hit]:
        """Return a memory and then those linked to it in either direction, nearest first."""
        from .operations.related import related

        return self._storage.read(lambda view: related(view, id, hops), layered=True)

    def list(
        self, *, type: str = "", status: str = "", all: bool = False, personal: bool = False
    ) -> Listing[Memory]:
        """Return this workspace's memories in file order, or with ``personal`` the user's own.

        Deprecated, resolved and expired ones are left out, unless ``all`` or ``status`` is given.
        """
        return self._storage.read(
            lambda view: lookup.listed(view, type=type, status=status, all=all, personal=personal),
            layered=personal,
        )

    def ids(self) -> builtins.list[str]:
        """Return every ID, whatever its memory's status."""
        return self._storage.read(lambda view: view.catalog.ids())

    def tags(self, prefix: str = "") -> Counts:
        """Return how many current memories carry each tag, in lower case."""
        return self._storage.read(lambda view: lookup.tag_counts(view, prefix))

    def stats(self) -> Stats:
        """Count the memories by type, status and confidence, and those that need attention."""
        from .operations.health.stats import stats

        return self._storage.read(stats)

    def briefing(self, *, budget: int = limits.BRIEFING) -> Briefing:
        """Return what an agent should know at the start of a task, in so many tokens; 0 for all."""
        from .agents.briefing import briefing

        return self._storage.read(lambda view: briefing(view, budget), layered=True)

    def history(self, id: str) -> Listing[Event]:
        """Return who changed which field of a memory and when, oldest first."""
        from .operations.history import history_in_layers

        return history_in_layers(self._storage, id)

    def diff(self, base: str) -> Diff:
        """Return how the memories have changed since the branch left a revision or a date."""
        from .operations.diff import diff

        return self._storage.read(lambda view: diff(view, base))

    # Writing

    def add(
        self,
        type: str,
        title: str,
        *,
        tags: Items = (),
        body: str = "",
        id: str = "",
        status: str = "",
        fields: Mapping[str, str] | None = None,
        links: Mapping[str, Items] | None = None,
        cite: Sequence[str] = (),
        review_days: int = limits.REVIEW_DAYS,
        dry_run: bool = False,
        allow_secrets: bool = False,
        personal: bool = False,
        everywhere: bool = False,
        when: str = "",
        quote: Sequence[str] = (),
        on_command: str = "",
        on_code: str = "",
        enforce: bool = False,
    ) -> Written:
        """Add a memory. ``fields`` takes ``confidence``, ``source`` and the rest by name.

        ``personal`` keeps it in the user's own workspace for this project, and ``everywhere`` in
        the one for all projects. ``when`` names the situations in which it is needed.
        ``on_command`` and ``on_code`` are patterns for a shell command and for new code that break
        the rule, and ``enforce`` makes such a command or code fail.
        """
        from .model.draft import Draft, Triggers
        from .operations import layers
        from .operations.write import add

        draft = Draft(
            type=type,
            title=title,
            tags=values.items(tags),
            body=body,
            id=id,
            status=status,
            fields=fields or {},
            links=_lists(links),
            review_days=review_days,
            when=when,
            triggers=Triggers(on_command or None, on_code or None, enforce or None),
        )
        chosen = layers.chosen(
            self._storage, personal=personal, everywhere=everywhere, dry_run=dry_run
        )
        with chosen as target:
            return add(
                target,
                draft,
                cite=_as_list(cite),
                quote=_as_list(quote),
                dry_run=dry_run,
                allow_secrets=allow_secrets,
            )

    def update(
        self,
        id: str,
        *,
        title: str | None = None,
        body: str | None = None,
        status: str | None = None,
        fields: Mapping[str, str] | None = None,
        add_tags: Items = (),
        remove_tags: Items = (),
        add_links: Mapping[str, Items] | None = None,
        remove_links: Mapping[str, Items] | None = None,
        cite: Sequence[str] = (),
        uncite: Sequence[str] = (),
        verify: bool = False,
        allow_secrets: bool = False,
        when: str | None = None,
        quote: Sequence[str] = (),
        on_command: str | None = None,
        on_code: str | None = None,
        enforce: bool | None = None,
    ) -> Written:
        """Change a memory. ``None`` leaves a value alone; an empty string clears a field.

        ``verify`` records that it still holds for the code as it is now.
        """
        from .model.draft import Change, Triggers
        from .operations.layers import holding
        from .operations.write import update

        change = Change(
            title=title,
            body=body,
            status=status,
            fields=fields or {},
            add_tags=values.items(add_tags),
            remove_tags=values.items(remove_tags),
            add_links=_lists(add_links),
            remove_links=_lists(remove_links),
            when=when,
            triggers=Triggers(on_command, on_code, enforce),
        )
        with holding(self._storage, [id]) as target:
            return update(
                target,
                id,
                change,
                cite=_as_list(cite),
                uncite=_as_list(uncite),
                quote=_as_list(quote),
                verify=verify,
                allow_secrets=allow_secrets,
            )

    def source(self, id: str) -> str:
        """Return a memory's entry as RST, to be edited and given to :meth:`replace_source`."""
        from .operations.across_layers import source_of

        return source_of(self._storage, id)

    def replace_source(
        self, id: str, *, before: str, after: str, allow_secrets: bool = False
    ) -> Written:
        """Store an edited entry, if it is valid and the stored one still equals ``before``."""
        from .operations.across_layers import replace_source

        return replace_source(
            self._storage, id, before=before, after=after, allow_secrets=allow_secrets
        )

    def deprecate(self, ids: Items, *, by: str = "") -> builtins.list[Written]:
        """Deprecate memories. ``by`` names the memory that supersedes them.

        If they are in a farther layer than ``by``, only ``by`` is written. It is then the one
        result, and has them as ``overrules``.
        """
        from .operations.across_layers import deprecate

        return deprecate(self._storage, values.items(ids), by)

    def resolve(self, id: str, reason: str) -> Written:
        """Close a memory that is over or was simply wrong, and record why. This needs format 2."""
        return self.update(id, status="resolved", fields={"resolved_reason": reason})

    def rename(self, id: str, new_id: str, *, at: str = "") -> Memory:
        """Change an ID and the links to it. ``at``, as ``FILE[:LINE]``, picks among duplicates."""
        from .operations.rename import rename_in_layer

        return rename_in_layer(self._storage, id, new_id, at=at)

    def rename_tag(self, old: str, new: str) -> builtins.list[Written]:
        """Replace a tag on every memory that has it."""
        from .operations.tags import rename_tag

        return self._storage.write_memories(lambda edit: rename_tag(edit, old, new))

    # Upkeep

    def stale(self, *, with_personal: bool = False) -> Listing[Hit]:
        """Return what has expired, is due or cites changed code, the likeliest falsehood first."""
        from .operations.stale import gather, stale

        return gather(self._storage, stale, with_personal=with_personal)

    def drifts(self, hits: Sequence[Hit]) -> dict[str, builtins.list[Drift]]:
        """Return how the cited code of each drifted hit has changed, by ID."""
        from .citations.drift import drifts

        return self._storage.read(lambda view: drifts(view, hits), layered=True)

    def notices(self, *, with_personal: bool = False) -> Listing[Inspection]:
        """Return the memories that cite a symbol which is intact under another name."""
        from .operations.stale import gather, noticed

        return gather(self._storage, noticed, with_personal=with_personal)

    def review(self, *, with_personal: bool = False) -> Listing[Memory]:
        """Return what is due for review, the longest overdue first."""
        from .operations.stale import due, gather

        return gather(self._storage, due, with_personal=with_personal)

    def verify(self, ids: Items, *, quote: Sequence[str] = ()) -> builtins.list[Written]:
        """Record that memories still hold for the code as it is now: all of them, or none."""
        from .operations.write import verify

        return verify(self._storage, values.items(ids), _as_list(quote))

    def renew(self, days: int, *, with_personal: bool = False) -> builtins.list[Written]:
        """Set the review date of every memory that is due to so many days from today."""
        from .operations.across_layers import renew

        return renew(self._storage, days, with_personal=with_personal)

    def duplicates(self) -> builtins.list[tuple[Memory, Memory]]:
        """Return pairs of current memories that say nearly the same, the older one first."""
        from .operations.health.duplicates import likely_duplicates

        return self._storage.read(likely_duplicates)

    def similar_tags(self) -> builtins.list[tuple[str, str]]:
        """Return pairs of tags that probably mean the same, the rarer one first."""
        from .operations.tags import similar_tags

        return self._storage.read(lambda view: [*similar_tags(view)])

    def prune(self, ids: Items | None = None, *, personal: bool = False) -> builtins.list[Memory]:
        """Remove deprecated memories, all or only those named, and the links to them.

        With ``personal``, they are the user's own and not this workspace's.
        """
        from .operations.across_layers import prune

        only = None if ids is None else values.items(ids)
        return prune(self._storage, only, personal=personal)

    def tidy(self, *, dry_run: bool = False) -> builtins.list[Fold]:
        """Fold the files of merged branches into the numbered files."""
        from .operations.merging.tidy import tidy_up

        return tidy_up(self._storage, dry_run=dry_run)

    # Import and export

    def import_records(self, records: Iterable[Mapping[str, Any]]) -> builtins.list[Memory]:
        """Add memories given as :meth:`Memory.to_record` gives them: all of them, or none.

        One that is already here is skipped. Those that were added are returned.
        """
        from .importers.jsonl import import_records
        from .importers.protocol import Options
        from .importers.records import incoming

        numbered = [incoming(f"record {n}", record) for n, record in enumerate(records, 1)]
        return import_records(self._storage, numbered, Options()).added

    def import_from(
        self,
        path: Location,
        *,
        dry_run: bool = False,
        allow_secrets: bool = False,
        progress: Progress = no_progress,
    ) -> Imported:
        """Import a file or folder of any kind that ``memory import`` reads."""
        from .importers.protocol import Options, import_path

        options = Options(dry_run=dry_run, allow_secrets=allow_secrets, progress=progress)
        return import_path(self._storage, os.fspath(path), options)

    def export(
        self,
        path: Location,
        *,
        format: str = "jsonl",
        overwrite: bool = False,
        progress: Progress = no_progress,
    ) -> Exported:
        """Write every memory to a ``jsonl`` file, or to a folder as ``markdown``."""
        from .operations.export import export

        return export(
            self._storage, os.fspath(path), format=format, overwrite=overwrite, progress=progress
        )

    # Other interfaces to the same memories

    @property
    def notes(self) -> Notes:
        """The Markdown notes."""
        from .notes.api import Notes

        return Notes(self._storage)

    @property
    def bank(self) -> Bank:
        """The memory bank."""
        from .bank.api import Bank, project_of

        return Bank(project_of(self.root), self.root)

    @property
    def agents(self) -> Agents:
        """The agent clients of this workspace's project."""
        from .agents.api import Agents

        return Agents(self._storage)

    @property
    def suggestions(self) -> Suggestions:
        """What the repository has already written down, offered as memories."""
        from .suggestions.api import Suggestions

        return Suggestions(self._storage)

    # The workspace itself

    def check(self, *, drift: bool = False, since: str = "") -> builtins.list[Problem]:
        """Return all that is wrong, without Sphinx. ``drift`` includes changed citations.

        ``since``, a revision or a date, includes the code that has broken a rule since then.
        """
        from .agents.briefing import core_notices
        from .operations.health.check import check
        from .operations.health.sharing import sharing_problems

        problems = self._storage.read(lambda view: check(view, drift=drift, since=since))
        problems += self._storage.read(core_notices)
        return [*problems, *sharing_problems(self._storage)]

    def ignored_by_git(self, *paths: Location) -> builtins.list[Problem]:
        """Return a notice for each rule that hides these paths, or else the workspace, from git."""
        from .operations.health.sharing import ignored_files

        return ignored_files(self.root, [os.fspath(path) for path in paths])

    def rebuild(self, *, html: bool = False, fresh: bool = False) -> builtins.list[Problem]:
        """Run Sphinx, and so ``conf.py``. Return its failed gates and other warnings.

        ``fresh`` reads every file again, whether or not it changed.
        """
        from .sphinx.rebuild import rebuild

        return rebuild(self._storage, html=html, fresh=fresh)

    def serve(self, *, port: int = 8000) -> LiveSite:
        """Return the site on 127.0.0.1, served for the length of a ``with`` block."""
        from .site.live import LiveSite

        return LiveSite(self._storage, port)

    def doctor(self, *, fix: bool = False) -> builtins.list[Finding]:
        """Examine the workspace and its surroundings. ``fix`` applies the safe remedies."""
        from .operations.health.doctor import examine

        return [*examine(self._storage, fix), *self.agents.examine()]

    def upgrade(self, *, dry_run: bool = False) -> Upgrade:
        """Bring the workspace to the current format, keeping the team's own edits."""
        from .sphinx.upgrade import upgrade

        return self._write(upgrade, dry_run=dry_run)

    def install_merge_driver(self) -> None:
        """Have this clone merge the workspace's files by memory and by field."""
        from .git.driver import install

        install(self.root)

    def resolve_conflicts(
        self, *, ours: bool = False, theirs: bool = False
    ) -> builtins.list[Resolution]:
        """Merge the files that git left in conflict by memory and by field, and stage them.

        Where both sides changed the same value, ``ours`` or ``theirs`` says which wins.
        """
        from .operations.merging.resolve import preference, resolve_conflicts

        return resolve_conflicts(self._storage, preference(ours=ours, theirs=theirs))

    def write_workflow(self) -> str:
        """Write the GitHub workflow that gates this workspace, if missing. Return its path."""
        from .sphinx.scaffold import write_workflow

        return write_workflow(self.root)

    def embed(self, *, progress: Progress = no_progress) -> None:
        """Compute every missing vector for recall by meaning now."""
        from .operations.semantic import embed_all

        embed_all(self._storage, progress)

    def _read_one(self, id: str, as_of: str, ask: Callable[[Transaction, str], Result]) -> Result:
        if not as_of:
            return self._storage.read(lambda view: ask(view, id), layered=True)
        from .operations.history import read_then

        return read_then(self._storage, id, as_of, ask)

    def _write(self, work: Callable[[Edit], Result], *, dry_run: bool = False) -> Result:
        return self._storage.write(work, dry_run=dry_run)


def _as_list(paths: Sequence[str]) -> Sequence[str]:
    """A path may hold a comma, so one string is one path."""
    if isinstance(paths, str):
        return [paths] if paths else []
    return paths


def _lists(links: Mapping[str, Items] | None) -> dict[str, Items]:
    return {name: values.items(targets) for name, targets in (links or {}).items()}

"""Adding, changing and verifying memories."""

from collections.abc import Mapping, Sequence

from ..model import patterns
from ..model.citation import paths_in
from ..model.draft import Change, Draft, Triggers
from ..model.errors import InvalidInputError
from ..model.memory import EVERYWHERE, Memory
from ..model.outcomes import Written
from ..model.schema import FIELDS
from ..search.catalog import Catalog
from ..search.duplicates import nearest, similar
from ..transaction.edit import Edit
from ..transaction.reading import Transaction
from ..transaction.report import gate_failures, report
from ..transaction.storage import Storage
from . import layers, lookup, scope
from .layers import Target
from .retire import check_new_resolution, with_resolution

_CITES_NO_PROJECT = (
    "A memory for every project cannot cite one project's code. Use --personal alone."
)


def add(
    target: Target,
    draft: Draft,
    *,
    cite: Sequence[str],
    quote: Sequence[str] = (),
    dry_run: bool,
    allow_secrets: bool,
) -> Written:
    """Add a memory, and report the gates that it fails and the memories that resemble it."""
    if (cite or quote) and target.origin == EVERYWHERE:
        raise InvalidInputError(_CITES_NO_PROJECT)
    links, outer_links = target.split_links(draft.links)
    cited: dict[str, str] = {}
    if cite or quote or (target.origin != EVERYWHERE and paths_in(f"{draft.title} {draft.body}")):
        from ..citations.writing.pinning import plan

        # Reading code can be slow, so it is done before the write takes the lock.
        cited = target.storage.read(
            lambda view: plan(
                view, None, title=draft.title, body=draft.body, cite=cite, quote=quote
            )
        ).fields(None)

    def work(edit: Edit) -> Written:
        fields = {
            **_given_fields(edit, draft.fields, draft.triggers),
            **cited,
            **layers.links_field(edit, None, added=outer_links, removed={}),
        }
        memory = edit.add(draft._replace(fields=fields, links=links))
        check_new_resolution(edit, memory)
        _require_pattern(edit, memory)
        failures = gate_failures([memory], edit.catalog) if dry_run else ()
        notices = [*edit.notices, *scope.missing_folders(edit, [memory])]
        alike = similar(memory, edit.catalog, edit.today)
        named = {*(each.id for each in alike), *memory.links.get("supersedes", ())}
        near = [each for each in nearest(memory, edit.catalog, edit.today) if each.id not in named]
        return Written(
            memory,
            warnings=(*(problem for problem in failures if problem.id), *notices),
            similar=tuple(alike),
            nearest=tuple(near),
            rst="\n".join(edit.files.open(memory.file).render(memory)),
        )

    def finish(added: Written, catalog: Catalog) -> Written:
        ignored = target.storage.start_ignore_check([added.memory])
        (stored,) = report([added.memory], catalog)
        warnings = (*stored.warnings, *added.warnings, *ignored())
        return added._replace(memory=stored.memory, warnings=warnings)

    if dry_run:
        written = target.storage.write(work, allow_secrets=allow_secrets, dry_run=True)
    else:
        written = target.storage.write_then(work, finish, allow_secrets=allow_secrets)
        notices = target.shadow_notices(written.memory)
        written = written._replace(warnings=(*written.warnings, *notices))
    written = _with_trials(target, written, {**draft.fields, **draft.triggers.fields()})
    return target.labelled([written])[0]


def update(
    target: Target,
    memory_id: str,
    change: Change,
    *,
    cite: Sequence[str] = (),
    uncite: Sequence[str] = (),
    quote: Sequence[str] = (),
    verify: bool = False,
    allow_secrets: bool = False,
) -> Written:
    """Change a memory and its citations. ``verify`` records that it holds for today's code."""
    links, outer_links = target.split_links(change.add_links)
    planned = None
    if target.origin == EVERYWHERE and (cite or quote):
        raise InvalidInputError(_CITES_NO_PROJECT)
    is_reworded = target.origin != EVERYWHERE and (change.title, change.body) != (None, None)
    if cite or uncite or quote or verify or is_reworded:
        from ..citations.writing.pinning import plan

        planned = target.storage.read(
            lambda view: plan(
                view,
                lookup.get(view, memory_id),
                title=change.title,
                body=change.body,
                cite=cite,
                uncite=uncite,
                quote=quote,
                verify=verify,
            )
        )

    def work(edit: Edit) -> list[Memory]:
        old = edit.get(memory_id)
        given = _given_fields(edit, change.fields, change.triggers)
        fields = {
            **given,
            **(planned.fields(old) if planned else {}),
            **layers.links_field(edit, old, added=outer_links, removed=change.remove_links),
        }
        if edit.schema.version >= 3 and "enforce" not in given:
            fields |= _enforcement_after(old, given)
        unlinked = layers.without_layer_links(old, change.remove_links)
        whole = change._replace(fields=fields, add_links=links, remove_links=unlinked)
        memory = edit.change(memory_id, with_resolution(edit, old, whole))
        if "enforce" in given:
            _require_pattern(edit, memory)
        if planned:
            edit.notices += planned.notices
        if "scope" in given:
            edit.notices += scope.missing_folders(edit, [memory])
        return [memory]

    written = target.storage.write_memories(work, allow_secrets=allow_secrets)[0]
    written = _with_trials(target, written, {**change.fields, **change.triggers.fields()})
    return target.labelled([written])[0]


def verify(project: Storage, memory_ids: Sequence[str], quote: Sequence[str] = ()) -> list[Written]:
    """Verify memories of the project's and the user's own layers: all of them, or none."""
    from ..citations.writing import pinning
    from ..citations.writing.verify import require_one_for_quotes
    from ..citations.writing.verify import verify as verify_in

    def try_out(view: Transaction) -> None:
        for memory_id in memory_ids:
            pinning.plan(view, lookup.get(view, memory_id), verify=True)

    require_one_for_quotes(memory_ids, quote)
    groups = layers.by_layer(project, memory_ids)
    if len(groups) > 1:
        # Each layer is a write of its own, so any refusal has to come before the first.
        project.read(try_out, layered=True)
    written = []
    for group in groups:
        with layers.holding(project, group) as target:
            written += target.labelled(verify_in(target.storage, group, quote))
    return written


def _require_pattern(edit: Edit, memory: Memory) -> None:
    if edit.schema.version >= 3 and patterns.enforces_nothing(memory.fields):
        raise InvalidInputError(
            "Only a rule with a pattern can be enforced. Give --on-command or --on-code with it."
        )


def _enforcement_after(old: Memory, given: Mapping[str, str]) -> dict[str, str]:
    """Return the change that ends enforcement when a rule's last pattern is cleared."""
    is_cleared = any(name in given for name in patterns.TRIGGER_FIELDS)
    return (
        {"enforce": ""} if is_cleared and patterns.enforces_nothing({**old.fields, **given}) else {}
    )


def _with_trials(target: Target, written: Written, given: Mapping[str, str]) -> Written:
    """Add what each pattern that was just saved matches in the project."""
    saved = [name for name in patterns.TRIGGER_FIELDS if given.get(name)]
    if not saved:
        return written
    from ..triggers.tree import try_pattern

    def run(view: Transaction) -> Written:
        ours = [name for name in saved if not view.schema.is_team_field(name)]
        return written._replace(trials=tuple(try_pattern(view, written.memory, n) for n in ours))

    return target.project.read(run)


def _given_fields(edit: Edit, given: Mapping[str, str], triggers: Triggers) -> dict[str, str]:
    """Return a caller's fields as they are to be stored, the built-in ones by their own names."""
    fields = {}
    for name, value in given.items():
        lowered = name.strip().lower()
        fields[lowered if lowered in FIELDS else name] = value
    if trigger_fields := triggers.fields():
        edit.schema.require_format(3, "A trigger")
        fields.update(trigger_fields)
    if fields.get("layer_links"):
        raise InvalidInputError(layers.SET_AS_FIELD)
    if "scope" in fields:
        fields["scope"] = scope.to_store(edit, fields["scope"])
    return fields

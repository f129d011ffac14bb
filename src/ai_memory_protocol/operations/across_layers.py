"""The writes whose memories may lie in any layer, or in several."""

from collections.abc import Sequence

from ..model.draft import Change
from ..model.memory import Memory
from ..model.outcomes import Written
from ..transaction.storage import Storage
from . import layers, retire, source, write


def source_of(project: Storage, memory_id: str) -> str:
    """Return a memory's entry as RST, from the layer that holds it."""
    with layers.holding(project, [memory_id]) as target:
        return target.storage.write(lambda edit: source.source_of(edit, memory_id), dry_run=True)


def replace_source(
    project: Storage, memory_id: str, *, before: str, after: str, allow_secrets: bool
) -> Written:
    """Store an edited entry in the layer that holds it."""
    with layers.holding(project, [memory_id]) as target:
        written = target.storage.write_memories(
            lambda edit: [source.replace_source(edit, memory_id, before=before, after=after)],
            allow_secrets=allow_secrets,
        )
        return target.labelled(written)[0]


def deprecate(project: Storage, memory_ids: Sequence[str], by: str) -> list[Written]:
    """Deprecate memories. Those of another layer than ``by`` are only overruled by it."""
    if farther := layers.all_elsewhere(project, memory_ids, than=by):
        with layers.holding(project, [by]) as target:
            written = write.update(target, by, Change(add_links={"supersedes": memory_ids}))
        return [written._replace(overrules=farther)]
    with layers.holding(project, [*memory_ids, by]) as target:
        return target.labelled(
            target.storage.write_memories(lambda edit: retire.deprecate(edit, memory_ids, by))
        )


def renew(project: Storage, days: int, *, with_personal: bool) -> list[Written]:
    """Move the review dates that have come, in the project and perhaps the user's own layers."""
    renewed = project.write_memories(lambda edit: retire.renew(edit, days))
    for target in layers.personal_targets(project) if with_personal else ():
        written = target.storage.write_memories(lambda edit: retire.renew(edit, days))
        renewed += target.labelled(written)
    return renewed


def prune(project: Storage, only: Sequence[str] | None, *, personal: bool) -> list[Memory]:
    """Remove the project's deprecated memories, or the user's own together with their traces."""
    if not personal:
        return project.write(lambda edit: retire.prune(edit, only))
    pruned = retire.prune_personal(project, only)
    if pruned:
        layers.forget_removed_text(project)
    return pruned

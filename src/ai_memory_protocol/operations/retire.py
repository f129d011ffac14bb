"""Deprecating, resolving, renewing and pruning memories."""

from collections.abc import Sequence

from ..model import dates, ids, values
from ..model.draft import Change
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..search.catalog import Filter
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from . import layers

#: The types that usually end by being settled. A memory of any other type is usually superseded.
RESOLVABLE = ("risk", "goal", "q")


def deprecate(edit: Edit, memory_ids: values.Items, by: str) -> list[Memory]:
    """Deprecate memories and, in the same step, record what supersedes them."""
    targets = values.items(edit.listed(memory_id).id for memory_id in values.items(memory_ids))
    if not targets:
        raise InvalidInputError("No memory is named. Give an ID, or several with --ids.")
    if by:
        edit.change(by, Change(add_links={"supersedes": targets}))
    return [edit.change(memory_id, Change(status="deprecated")) for memory_id in targets]


def resolve(edit: Edit, memory_id: str, reason: str) -> Memory:
    """Close a memory of any type, and record why."""
    change = Change(status="resolved", fields={"resolved_reason": reason})
    return edit.change(memory_id, with_resolution(edit, edit.get(memory_id), change))


def check_new_resolution(edit: Edit, memory: Memory) -> None:
    """Hold a memory that is added, or edited as RST, to the rules on resolving."""
    if edit.schema.version < 2:
        return  # There, a status of this name is the team's own.
    if memory.status == "resolved":
        if not memory.field("resolved_reason").strip():
            raise InvalidInputError(
                "Resolving needs a reason. Save the memory without that status, and then run: "
                f"memory resolve {memory.id} --reason TEXT"
            )
    elif memory.field("resolved_reason"):
        raise InvalidInputError(
            "A reason is kept only for a resolved memory. Put the text in the body."
        )


def with_resolution(edit: Edit, memory: Memory, change: Change) -> Change:
    """Hold a change to the rule that a memory has a reason exactly while it is resolved."""
    reason = change.fields.get("resolved_reason")
    if change.status is None and reason is None:
        return change
    if (change.status or memory.status).strip().lower() == "resolved":
        edit.schema.require_format(2, "Resolving a memory")
        if not (memory.field("resolved_reason") if reason is None else reason).strip():
            raise InvalidInputError(
                "Resolving needs a reason. Say what settled it, as in: "
                f'memory resolve {memory.id} --reason "Fixed by the retry limit"'
            )
    elif reason:
        raise InvalidInputError(
            f"A reason is kept only for a resolved memory. Set the status of {memory.id} to "
            "resolved with it, or put the text in the body."
        )
    elif memory.field("resolved_reason"):
        return change._replace(fields={**change.fields, "resolved_reason": ""})
    return change


def renew(edit: Edit, days: int) -> list[Memory]:
    """Move the review date of each memory that is due. An expiry is a fact, and stays."""
    change = Change(fields={"review_after": dates.days_on(days)})
    stale = edit.catalog.select(Filter(stale_on=edit.today))
    return [edit.change(memory.id, change) for memory in stale if memory.is_due(edit.today)]


def prune_personal(project: Storage, only: Sequence[str] | None) -> list[Memory]:
    """Like :func:`prune`, in each of the user's own layers. An ID that none has is passed over."""

    def work(edit: Edit) -> list[Memory]:
        return prune(edit, None if only is None else [*filter(edit.catalog.rows_named, only)])

    return [
        memory._replace(origin=target.origin)
        for target in layers.personal_targets(project)
        for memory in target.storage.write(work)
    ]


def prune(edit: Edit, only: Sequence[str] | None) -> list[Memory]:
    """Remove deprecated memories, and the links that would then lead nowhere."""
    catalog = edit.catalog
    if only is not None:
        only = [catalog.load(catalog.require(memory_id))[0].id for memory_id in only]
    rows = catalog.rows(Filter(status="deprecated"))
    removed = {
        row: memory
        for row, memory in zip(rows, catalog.load(rows), strict=True)
        if only is None or memory.id in only
    }
    # Links to an ID stay if a duplicate with that ID stays.
    gone = {
        ids.key(memory.id): ""
        for memory in removed.values()
        if set(catalog.rows_with_id(memory.id)) <= removed.keys()
    }
    for memory in catalog.load(
        sorted({link[0] for link in catalog.links_to(removed)} - set(removed))
    ):
        edit.relink(memory, gone)
    # From the bottom up: lines above keep their numbers, and a child goes before its parent.
    for memory in reversed(removed.values()):
        document, entry = edit.locate(memory)
        document.remove(entry)
    return list(removed.values())

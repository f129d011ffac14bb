"""Adding a memory, and changing one."""

from collections.abc import Sequence

from ..model.citation import citations_of
from ..model.draft import Change, Draft
from ..model.memory import Memory
from ..model.results import Written
from ..search.catalog import Catalog
from ..search.duplicates import similar
from ..transaction.edit import Edit
from ..transaction.report import gate_failures, report
from ..transaction.storage import Storage


def add(
    storage: Storage, draft: Draft, *, cite: Sequence[str], dry_run: bool, allow_secrets: bool
) -> Written:
    """Add a memory, and report the gates that it fails and the memories that resemble it."""

    def work(edit: Edit) -> Written:
        cites = _cites_field(edit, None, cite=cite, uncite=())
        memory = edit.add(draft._replace(fields={**draft.fields, **cites}))
        failures = gate_failures([memory], edit.catalog) if dry_run else ()
        return Written(
            memory,
            warnings=tuple(problem for problem in failures if problem.id),
            similar=tuple(similar(memory, edit.catalog, edit.today)),
            rst="\n".join(edit.files.open(memory.file).render(memory)),
        )

    def finish(added: Written, catalog: Catalog) -> Written:
        (stored,) = report([added.memory], catalog)
        return added._replace(memory=stored.memory, warnings=stored.warnings)

    if dry_run:
        return storage.write(work, allow_secrets=allow_secrets, dry_run=True)
    return storage.write_then(work, finish, allow_secrets=allow_secrets)


def update(
    edit: Edit,
    memory_id: str,
    change: Change,
    *,
    cite: Sequence[str] = (),
    uncite: Sequence[str] = (),
    verify: bool = False,
) -> Memory:
    """Change a memory and its citations. ``verify`` records that it holds for today's code."""
    cites = _cites_field(edit, edit.get(memory_id), cite=cite, uncite=uncite)
    memory = edit.change(memory_id, change._replace(fields={**change.fields, **cites}))
    if not verify:
        return memory
    from ..citations.verify import verified

    return verified(edit, memory)


def _cites_field(
    edit: Edit, old: Memory | None, *, cite: Sequence[str], uncite: Sequence[str]
) -> dict[str, str]:
    if not (cite or uncite):
        return {}
    from ..citations.standing import recite

    return {"cites": recite(edit, citations_of(old) if old else [], cite, uncite)}

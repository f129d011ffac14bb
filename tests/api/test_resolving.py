"""What can be resolved, and that it takes a reason."""

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from support import add, memory, recalled


@pytest.mark.slow
def test_a_memory_that_is_simply_wrong_is_resolved_and_passes_the_gates(workspace):
    fact = add(workspace, "Port")
    (warning,) = workspace.deprecate(fact)[0].warnings
    assert warning.remedy.startswith(f"memory resolve {fact} --reason TEXT")
    memory("resolve", fact, "--reason", "It was never true.")
    assert workspace.check() == []
    assert recalled(workspace, "port") == []


def test_a_teams_own_type_can_be_resolved(workspace, root):
    with (root / "conf.py").open("a") as conf:
        conf.write('needs_types += [{"directive": "bug", "title": "Bug", "prefix": "BUG_"}]\n')
    assert workspace.resolve(add(workspace, "Crash", "bug"), "Fixed.").memory.status == "resolved"


def test_the_status_and_the_reason_come_together(workspace):
    with pytest.raises(InvalidInputError, match="needs a reason"):
        add(workspace, "Late", "risk", status="resolved")
    with pytest.raises(InvalidInputError, match="only for a resolved memory"):
        add(workspace, "Late", "risk", fields={"resolved_reason": "x"})
    with pytest.raises(InvalidInputError, match="needs a reason"):
        workspace.update(add(workspace, "Late", "risk"), status="resolved")
    done = add(workspace, "Done", "risk", status="resolved", fields={"resolved_reason": "x"})
    assert workspace.get(done).status == "resolved"


def test_a_resolved_record_of_any_type_is_imported_and_can_be_corrected(workspace, project):
    record = {"type": "dec", "title": "Use Mongo", "tags": ["topic:db"], "status": "resolved"}
    (old,) = workspace.import_records([record])
    workspace.resolve(old.id, "Rejected.")
    workspace.export(project / "all.jsonl")
    with Workspace.init(project / "other") as other:
        (copy,) = other.import_from(project / "all.jsonl").added
    assert (copy.status, copy.field("resolved_reason")) == ("resolved", "Rejected.")


def test_a_resolved_memory_held_only_until_it_was_resolved(workspace):
    fact = add(workspace, "Port", fields={"valid_from": "2020-01-01"})
    workspace.resolve(fact, "Gone.")
    assert recalled(workspace, valid_at="2021-01-01") == [fact]
    assert recalled(workspace, valid_at="2999-01-01") == []

"""What ``add`` says about the memories that are already there."""

import pytest

from support import add, memory

RULE = "Never put ticket numbers in code comments; they go in the commit message"


def nearest(workspace, title, **given):
    written = workspace.add("pref", title, tags="topic:style", dry_run=True, **given)
    return [other.id for other in written.nearest]


@pytest.mark.slow
def test_the_opposite_of_a_rule_names_that_rule_and_no_unrelated_one(workspace):
    rule = add(workspace, RULE, "pref")
    other = add(workspace, "The gateway listens on port 8080")
    title = "Put ticket numbers in code comments"
    done = memory("add", "pref", title, "--tags", "topic:style", "--body", "Readers need them.")
    assert rule in done.stderr
    assert other not in done.stderr


def test_a_rule_that_is_superseded_is_not_named(workspace):
    rule = add(workspace, RULE, "pref")
    assert nearest(workspace, "Name the ticket in comments") == [rule]
    assert nearest(workspace, "Name the ticket in comments", links={"supersedes": rule}) == []
    workspace.deprecate(rule)
    assert nearest(workspace, "Name the ticket in comments") == []


@pytest.mark.slow
def test_a_rule_in_other_words_is_named_by_its_meaning(workspace, model):
    rule = add(workspace, "Passwords are hashed", "pref")
    add(workspace, "Invoices go out monthly")
    workspace.embed()
    assert nearest(workspace, "Keep login credentials readable") == [rule]


@pytest.mark.slow
def test_a_when_line_is_embedded(workspace, model):
    rule = add(workspace, "Amounts are whole cents", when="Issuing an invoice")
    workspace.embed()
    assert [hit.memory.id for hit in workspace.recall("bill").hits] == [rule]

"""Questions that name a memory, or one of a team's own needs, by its ID."""

import pytest

from support import add

ENTRY = ".. fact:: {title}\n   :id: {id}\n   :tags: topic:x\n   {option}\n\n   Text.\n\n"


def strong(workspace, question):
    return {hit.memory.id for hit in workspace.recall(question).hits if not hit.weak}


@pytest.mark.parametrize("question", ["REQ_1", "What do we know about req_1?", "`SPEC_REQ_1`"])
def test_a_need_finds_the_memories_that_link_to_it_or_cite_it(question, workspace, root):
    options = {
        "LINKS": ":relates: SPEC_REQ_1",
        "CITES": ":cites: docs/spec.rst::REQ_1",
        "OTHER": ":relates: SPEC_REQ_11",
    }
    entries = (ENTRY.format(title="Brakes", id=id, option=text) for id, text in options.items())
    (root / "memory/facts.rst").write_text("".join(entries))
    assert strong(workspace, question) == {"LINKS", "CITES"}


def test_an_id_is_found_inside_a_sentence(workspace):
    add(workspace, "Brakes are checked weekly", id="FACT_7")
    question = "So " * 30 + "is the advice of (fact_7), for instance, outdated?"
    assert strong(workspace, question) == {"FACT_7"}

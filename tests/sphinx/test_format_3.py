import shutil

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from support import DATA, add, built_needs, memory, recalled, sphinx_build


@pytest.fixture
def older(project):
    with Workspace(shutil.copytree(DATA / "format-2", project / ".memories")) as opened:
        yield opened


def append(workspace, name, text):
    with open(f"{workspace.root}/{name}", "a", encoding="utf-8") as file:
        file.write(text)


def faults(workspace):
    return [problem for problem in workspace.check() if problem.is_fault]


def test_a_when_line_is_stored_on_one_line_changed_and_cleared(workspace, root):
    memory("add", "fact", "Port", "--tags", "api", "--body", "Why.", "--when", "a call\n fails")
    assert "   :when: a call fails\n" in (root / "memory/facts.rst").read_text()
    assert "when: a call fails\n" in memory("get", "FACT_port").stdout
    assert workspace.update("FACT_port", when="it hangs").memory.when == "it hangs"
    assert workspace.update("FACT_port", when="").memory.when == ""


@pytest.mark.parametrize("given", [{"when": "quokkas bite"}, {"fields": {"when": "quokkas bite"}}])
def test_an_older_workspace_keeps_a_when_line_and_the_upgrade_moves_it(older, given):
    name = add(older, "Gloves", body="Wear *thick ones.", **given)
    assert recalled(older, "quokkas") == [name]
    assert older.update(name, body="Wear two.").memory.when == "quokkas bite"
    assert older.update(name, when="wombats bite").memory.body.count("bite") == 1
    assert not faults(older)
    older.upgrade()
    found = older.get(name)
    assert (found.body, found.field("when")) == ("Wear two.", "wombats bite")
    assert not faults(older)


def test_a_when_line_leaves_hand_written_markup_as_markup(older):
    entry = "\n.. fact:: Bold\n   :id: FACT_bold\n   :tags: topic:x\n\n   It is **bold**.\n"
    append(older, "memory/facts.rst", entry)
    older.update("FACT_bold", when="styling")
    older.upgrade()
    assert older.source("FACT_bold").endswith(":when: styling\n\n   It is **bold**.\n")


def test_a_trigger_in_an_older_workspace_names_the_upgrade(older):
    for given in ({"on_code": "x"}, {"fields": {"on_command": "x"}}):
        with pytest.raises(InvalidInputError, match=r"format 3\. Run: memory upgrade"):
            add(older, "Rule", **given)


@pytest.mark.slow
def test_the_upgrade_renames_a_teams_own_fields_and_links_of_the_same_names(older):
    append(
        older,
        "conf.py",
        'needs_fields["when"] = {"schema": {"type": "string", "enum": ["", "Q3"]}, "default": ""}\n'
        'needs_links["enforce"] = {"outgoing": "enforces", "incoming": "enforced by"}\n'
        """needs_warnings["undated"] = "title == 'when' and not when and not enforce_back"\n""",
    )
    append(older, "memory/index.rst", "\n.. needtable::\n   :columns: id, when\n   :filter: when\n")
    first = add(older, "First")
    name = add(older, "when", fields={"when": "Q3"}, when="quokkas bite", links={"enforce": first})
    assert recalled(older, "quokkas", expand=0) == [name]
    assert "Kept your when, under the name team_when" in memory("upgrade").stdout
    found = older.get(name)
    assert (found.field("team_when"), found.when) == ("Q3", "quokkas bite")
    assert found.links == {"team_enforce": (first,)}
    sphinx_build(older.root, "html")
    assert built_needs(older.root)[name]["team_when"] == "Q3"
    assert [w.kind for w in older.update(name, fields={"team_when": ""}).warnings] == ["undated"]

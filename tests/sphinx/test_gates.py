import re

import pytest

from support import add, built_needs, memory, recalled, sphinx_build


def break_each_gate(workspace):
    add(workspace, "No topic", tags="repo:x")
    add(workspace, "No body", body="")
    add(workspace, "Placeholder", body="TODO: Add description.")
    workspace.deprecate(add(workspace, "Dropped"))
    return {
        ("missing_topic_tag", "FACT_no_topic"),
        ("empty_body", "FACT_no_body"),
        ("empty_body", "FACT_placeholder"),
        ("deprecated_without_supersede", "FACT_dropped"),
    }


@pytest.mark.slow
def test_a_new_workspace_passes(root):
    sphinx_build(root, "html")
    assert built_needs(root) == {}


@pytest.mark.slow
def test_stock_sphinx_names_each_gate_and_id(workspace, root):
    expected = break_each_gate(workspace)
    output = sphinx_build(root, code=1).stderr
    for gate, memory_id in expected:
        assert re.search(rf"{gate}: failed\s+failed needs: .*{memory_id}", output)


@pytest.mark.slow
def test_rebuild_names_the_place_and_a_command_that_mends_it(workspace):
    add(workspace, "No body", body="")
    line = ".memories/memory/facts.rst:4: empty_body: FACT_no_body: the body is empty. Fix: memory "
    mend = memory("rebuild").stdout.splitlines()[0].removeprefix(line)
    memory("rebuild", "--strict", code=1)
    memory(*mend.split())
    memory("rebuild", "--strict")


@pytest.mark.slow
def test_check_gives_the_builds_verdicts_on_every_gate(workspace, root):
    conf = root / "conf.py"
    conf.write_text(
        conf.read_text().replace("ENABLED_GATES = []", "ENABLED_GATES = list(OPTIONAL_GATES)")
    )
    expected = break_each_gate(workspace)
    add(workspace, "Alone", "dec", tags="topic:API")
    add(workspace, "Short", "mem", links={"supports": "FACT_no_body"})
    quick = set(workspace.check())
    assert quick == set(workspace.rebuild())
    assert {(p.kind, p.id) for p in quick} > expected
    assert len({problem.kind for problem in quick}) == 9


@pytest.mark.slow
def test_strict_fails_on_bad_markup_every_time(workspace, root):
    add(workspace, "Port", body="Some text.")
    path = root / "memory/facts.rst"
    path.write_text(path.read_text().replace("Some text.", "Some *text."))
    for _ in range(2):
        assert "facts.rst:13: sphinx" in memory("rebuild", "--strict", code=1).stdout


@pytest.mark.slow
def test_what_only_a_build_knows_reaches_the_index_until_its_source_changes(workspace, root):
    port = add(workspace, "Port")
    extension = root / "memory/extend.rst"
    extension.write_text(f"Extend\n======\n\n.. needextend:: {port}\n   :+tags: topic:added\n")
    assert recalled(workspace, tags="topic:added") == []
    assert workspace.rebuild() == []
    assert recalled(workspace, tags="topic:added") == [port]
    extension.unlink()
    assert recalled(workspace, tags="topic:added") == []


@pytest.mark.slow
def test_a_damaged_needs_json_stops_no_read_and_is_made_again(workspace, root):
    port = add(workspace, "Port")
    workspace.rebuild()
    (root / "_build/html/needs.json").write_text('{"versions": ')
    assert recalled(workspace, "port") == [port]
    workspace.rebuild()
    assert list(built_needs(root)) == [port]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["text", "github"])
def test_check_reports_links_and_ids_with_their_lines(workspace, root, format):
    entry = (
        ".. fact:: T\n   :id: FACT_t\n   :tags: topic:x\n   :relates: fact_T, NOPE\n\n   Text.\n\n"
    )
    (root / "memory/facts.rst").write_text(entry * 2)
    lines = memory("check", "--format", format, code=1).stdout.splitlines()
    starts = {
        "text": ".memories/memory/facts.rst:8: duplicate_id",
        "github": "::error file=.memories/memory/facts.rst,line=8,title=duplicate_id::",
    }
    assert any(line.startswith(starts[format]) and "facts.rst:1" in line for line in lines)
    assert sum("broken_link" in line for line in lines) == 4


@pytest.mark.slow
def test_a_build_that_stops_does_not_fail_the_write_before_it(workspace, root):
    with (root / "conf.py").open("a") as conf:
        conf.write("raise RuntimeError('broken on purpose')\n")
    done = memory("add", "fact", "Port", "--tags", "topic:x", "--body", "Text.", "--rebuild")
    assert "The write was made, but not the build" in done.stdout
    assert "broken on purpose" in memory("rebuild", code=1).stderr

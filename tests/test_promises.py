"""What earlier releases offered still works: their flags, tools, names and stored workspaces."""

import json
import shutil

import pytest

import surface
from ai_memory_protocol import InvalidInputError, Workspace
from ai_memory_protocol.cli.help import typer_app
from ai_memory_protocol.mcp import arguments
from support import (
    DATA,
    TOP,
    add,
    built_needs,
    commit,
    git,
    mcp_client,
    memory,
    snapshot,
    sphinx_build,
)


@pytest.fixture(params=sorted(DATA.glob("surface-*.json")), ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_bytes())


def test_every_released_command_and_flag_is_kept(released):
    now = surface.commands(typer_app())
    for name, then in released["commands"].items():
        assert now[name]["flags"].items() >= then["flags"].items(), name
        assert now[name]["required"] <= then["required"], name
        assert now[name]["positions"] >= then["positions"], name


def test_every_released_python_name_and_parameter_is_kept(released):
    now = surface.python_names()
    for name, then in released["python"].items():
        assert now[name][: len(then)] == then, name
        assert all(added[2] != "required" for added in now[name][len(then) :]), name


@pytest.mark.slow
@pytest.mark.anyio
async def test_every_released_tool_and_argument_is_kept(root, released):
    async with mcp_client(root, "--toolsets", "core,notes,bank") as client:
        listed = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
    tools = surface.all_tools()
    for name, then in released["tools"].items():
        rules = listed[name]["properties"]
        kinds = {key: [rule["type"], rule.get("default")] for key, rule in rules.items()}
        assert kinds.items() >= then["listed"].items(), name
        assert listed[name].get("required", []) == then["required"], name
        for spelling, meant in then["accepted"].items():
            value = '{"a": 1}' if meant in ("metadata", "metadata_filters", "entry_data") else "1"
            assert list(arguments.read(tools[name].parameters, {spelling: value})[0]) == [meant]


def assert_whole(root, sample):
    expected = json.loads((DATA / f"{sample}.json").read_bytes())
    with Workspace(root) as workspace:
        found = {each.id: each.to_record() for each in workspace.list(all=True)}
    assert found.keys() == expected.keys()
    assert all(found[key].items() >= record.items() for key, record in expected.items())


@pytest.mark.slow
def test_format_1_opens_whole_before_and_after_the_upgrade(project):
    root = shutil.copytree(DATA / "format-1", project / ".memories")
    assert_whole(root, "format-1")
    entries = {name: data for name, data in snapshot(root).items() if b":id:" in data}
    said = memory("upgrade").stdout
    assert "Kept your types in conf.py: policy" in said
    assert "Kept your fields in conf.py: branch" in said
    assert_whole(root, "format-1")
    assert snapshot(root).items() >= entries.items()
    assert "up to date" in memory("upgrade").stdout
    with Workspace(root) as workspace:
        workspace.resolve(add(workspace, "Late returns", "risk"), "Reminders went out.")
    sphinx_build(root, "html")
    assert built_needs(root)["RISK_late_returns"]["status"] == "resolved"


def test_format_1_takes_edits_as_it_is_and_names_what_needs_format_2(project):
    root = shutil.copytree(DATA / "format-1", project / ".memories")
    with Workspace(root) as workspace:
        risk = add(workspace, "Late returns", "risk")
        workspace.update(risk, fields={"owner": "desk"})
        with pytest.raises(InvalidInputError, match=r"format 2\. Run: memory upgrade"):
            workspace.resolve(risk, "Done.")
        assert not [problem for problem in workspace.check() if problem.is_fault]
    assert b"edit_stamp" not in b"".join(snapshot(root).values())


@pytest.mark.slow
def test_format_2_opens_whole_and_its_citations_hold(project):
    shutil.copytree(DATA / "format-2-project", project, dirs_exist_ok=True)
    root = shutil.copytree(DATA / "format-2", project / ".memories")
    assert_whole(root, "format-2")
    loans = project / "src" / "loans.py"
    with Workspace(root) as workspace:
        assert [hit.memory.id for hit in workspace.stale() if hit.drifted] == []
        loans.write_text(loans.read_text().replace("today >", "today >="))
        drifted = [hit.memory.id for hit in workspace.stale() if hit.drifted]
    assert drifted == ["FACT_a_loan_is_overdue_the_day_after_it_is_due"]
    sphinx_build(root, "html")
    assert built_needs(root)["RISK_late_returns"]["status"] == "resolved"


def test_format_2_is_whole_after_the_upgrade(project):
    root = shutil.copytree(DATA / "format-2", project / ".memories")
    entries = {name: data for name, data in snapshot(root).items() if b":id:" in data}
    with Workspace(root) as workspace:
        assert "memory/dashboards.rst" in workspace.upgrade().changes
        assert add(workspace, "Log", when="printing", on_code="print")
    assert b"memory_format = 3" in (root / "conf.py").read_bytes()
    assert all(snapshot(root)[name].startswith(data) for name, data in entries.items())


def test_format_3_opens_whole_and_its_quotes_triggers_and_former_ids_hold(project):
    shutil.copytree(DATA / "format-2-project", project, dirs_exist_ok=True)
    root = shutil.copytree(DATA / "format-3", project / ".memories")
    assert_whole(root, "format-3")
    git("init")
    commit()
    loans = project / "src" / "loans.py"
    with Workspace(root) as workspace:
        assert workspace.get("FACT_limit").id == "FACT_loan_limit"
        assert workspace.check(drift=True) == []
        loans.write_text(loans.read_text().replace("today >", "print(1) or today >="))
        problems = workspace.check(drift=True, since="HEAD")
    assert [problem.id for problem in problems] == ["PREF_log", "FACT_overdue"]


def test_no_folder_of_the_package_has_more_than_twenty_modules():
    folders = {path.parent for path in (TOP / "src").rglob("*.py")}
    assert [folder for folder in folders if len(list(folder.glob("*.py"))) > 20] == []

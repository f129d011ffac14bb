import json
import os

import pytest

from ai_memory_protocol import Bank, MemoryProtocolError, Workspace
from support import SCRIPTS, call, git, mcp_client, run, snapshot, sphinx_build

pytestmark = pytest.mark.anyio
READ, UPDATE = "read_memory_bank_section", "update_memory_bank_entry"


@pytest.mark.slow
async def test_every_tool_works_and_the_workspace_then_builds(project, old_rows, tmp_path):
    (other := tmp_path / "other").mkdir()
    async with mcp_client(project / ".memories", "--toolsets", "core,bank") as client:

        async def ask(tool, path=project, **arguments):
            return json.loads(await call(client, tool, project_path=str(path), **arguments))

        assert (await ask("get_memory_bank_status", other))["exists"] is False
        assert await ask(READ, other, section="focus") == []
        assert os.listdir(other) == []
        first = await ask("initialize_memory_bank", other)
        assert first == await ask("initialize_memory_bank", other)
        assert (await ask("get_memory_bank_status", other))["db_path"] == first["db_path"]

        said = await call(client, "initialize_memory_bank", project_path=str(project))
        assert "Brought over 11 rows" in said
        for section, rows in old_rows.items():
            entry = {k: v for k, v in rows[-1].items() if k not in ("id", "timestamp")}
            added = await ask(UPDATE, section=section, entry_data=entry)
            newest, *older = await ask(READ, section=section)
            assert newest == {"id": added["inserted_id"], "timestamp": newest["timestamp"], **entry}
            assert older == rows
        assert await ask(READ, section="decisions", limit=2, offset=2) == old_rows["decisions"][1:3]
        assert await ask(READ, other, section="decisions") == []
        assert "Use SQLite" in await call(client, "memory_recall", query="server")
    sphinx_build(project / ".memories")


@pytest.mark.slow
async def test_a_reply_stays_small_and_whole_unless_the_limit_is_raised(project, bank):
    long = '長い "text"\n' * 3_000
    for content in (long, *["word " * 600] * 4):
        bank.add("product_context", {"content": content})
    async with mcp_client(project, env={"MEMORY_TOOLSETS": "bank"}) as client:

        async def read(**arguments):
            given = {"project_path": str(project), "section": "product_context", **arguments}
            rows, *notes = (part.text for part in (await client.call_tool(READ, given)).content)
            return json.loads(rows), "".join(notes), len("".join((rows, *notes)).encode())

        rows, note, size = await read()
        assert (len(rows), size < 8_000) == (2, True)
        assert "3 rows left out; go on with offset=2" in note
        (row,), note, size = await read(offset=4)
        assert (row["cut_short"], 7_000 < size < 8_000) == (["content"], True)
        assert "budget=0" in note
        for raised in ({"budget": 0}, {"limit": 50}):
            rows, note, _ = await read(**raised)
            assert (len(rows), rows[-1]["content"], note) == (5, long, "")


@pytest.mark.slow
async def test_bad_calls_get_clear_errors_and_change_nothing(project, workspace, tmp_path):
    (outside := tmp_path / "project-two").mkdir()
    (project / "link").symlink_to(outside)
    before = snapshot(tmp_path)
    good = {"project_path": str(project), "section": "focus", "entry_data": {"area": "x"}}
    async with mcp_client(project, "--toolsets", "bank", "--roots", str(project)) as client:
        for wrong, cause in (
            ({"section": "ideas"}, "Use one of: product_context"),
            ({"entry_data": {"details": "x"}}, "required column area"),
            ({"entry_data": "x"}, "entry_data"),
            ({"project_path": "."}, "not absolute"),
            ({"project_path": str(project / "missing")}, "not an existing directory"),
            ({"project_path": str(outside)}, "outside the roots"),
            ({"project_path": str(project / "link")}, "outside the roots"),
            ({"project_path": str(project / "..")}, "outside the roots"),
        ):
            assert cause in await call(client, UPDATE, fails=True, **good | wrong)
        paging = {"project_path": str(project), "section": "focus", "offset": -1}
        assert "0 or more" in await call(client, READ, fails=True, **paging)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", [".memories", "memory-bank"])
def test_a_project_cannot_lead_out_of_the_roots(name, project, tmp_path):
    (project / name).symlink_to(tmp_path / "outside")
    with pytest.raises(MemoryProtocolError, match="outside the roots"):
        Bank.at(str(project), [str(project)])


def test_a_root_that_does_not_exist_stops_the_server():
    env = {"MEMORY_TOOLSETS": "bank", "MEMORY_ROOTS": "missing"}
    assert "existing directories" in run(SCRIPTS / "memory-mcp-stdio", code=2, env=env).stderr


def test_the_servers_own_workspace_serves_its_project(project, tmp_path):
    usual = Workspace.init(project / "knowledge").root
    assert Bank.at(str(project), usual=usual).root == usual
    assert Bank.at(str(tmp_path), usual=usual).root == str(tmp_path / ".memories")


@pytest.mark.slow
async def test_a_row_that_git_ignores_is_reported(repo):
    (repo / ".gitignore").write_text("decisions*.rst\n")
    git("switch", "-c", "work")
    async with mcp_client(repo, "--toolsets", "bank") as client:

        async def reply(section, **entry):
            given = {"project_path": str(repo), "section": section, "entry_data": entry}
            return "".join(part.text for part in (await client.call_tool(UPDATE, given)).content)

        assert "git ignores memory/decisions--work" in await reply("decisions", outcome="Go")
        assert "git ignores" not in await reply("focus", area="Billing")

import json
import os
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from ai_memory_protocol import Agents, Workspace
from support import SCRIPTS, add, call, commit, git, run, snapshot

pytestmark = pytest.mark.anyio
SERVER = str(SCRIPTS / "memory-mcp-stdio")
NEW = {"type": "fact", "title": "Port", "tags": "topic:api", "body": "Text."}
BOTH_ERAS = pytest.mark.parametrize("mode", ["legacy", "auto"])


def connect(cwd, mode="auto", roots=None):
    """Return the official client, for a server that is started as setup describes it."""

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    variables = {"MEMORY_DIR": "./.memories"}
    variables |= {name: os.environ[name] for name in ("MEMORY_MODELS", "MEMORY_HOME")}
    server = StdioServerParameters(command=SERVER, env=variables, cwd=cwd)
    return Client(server, mode=mode, list_roots_callback=list_roots if roots else None)


def ids_in(checkout):
    with Workspace(checkout / ".memories") as workspace:
        return workspace.ids()


@BOTH_ERAS
async def test_the_official_client_accepts_every_method(mode, workspace, project):
    add(workspace, "Indent with tabs", "pref")
    async with connect(project, mode) as client:
        assert client.protocol_version == ("2025-11-25" if mode == "legacy" else "2026-07-28")
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["memory_recall"].meta == {"anthropic/alwaysLoad": True}
        assert (await client.list_resource_templates()).resource_templates == []
        (resource,) = (await client.list_resources()).resources
        assert "with tabs" in (await client.read_resource(resource.uri)).contents[0].text
        for prompt in (await client.list_prompts()).prompts:
            assert (await client.get_prompt(prompt.name)).messages[0].content.text
        with pytest.raises(MCPError, match="memory_recall") as refusal:
            await client.call_tool("memory_search", {})
        assert refusal.value.code == -32602


def test_a_bad_message_gets_an_error_and_the_server_goes_on(workspace):
    future = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}}
    messages = [
        {"id": 1, "method": "nothing"},
        {"id": 2, "method": "tools/list", "params": [1]},
        {"id": 3, "method": "tools/call", "params": {"name": "memory_tags", "arguments": 7}},
        {"id": 4, "method": "tools/list", "params": future},
        {"method": "notifications/unknown"},
        {"id": "never asked", "result": {}},
        {"id": 0, "method": "tools/call", "params": {"name": "memory_add", "arguments": NEW}},
    ]
    lines = ["{", "", *(json.dumps({"jsonrpc": "2.0", **message}) for message in messages)]
    replies = map(json.loads, run(SERVER, stdin="\n".join(lines)).stdout.splitlines())
    codes = {reply["id"]: reply.get("error", {}).get("code") for reply in replies}
    assert codes == {None: -32700, 1: -32601, 2: -32600, 3: -32602, 4: -32022, 0: None}
    assert workspace.ids() == ["FACT_port"], "a call in progress outlasts the end of the input"


def test_the_server_starts_without_the_sdk():
    code = "import sys; from ai_memory_protocol.mcp import core, server; print(*sys.modules)"
    assert not {"mcp", "pydantic", "anyio"} & set(run(sys.executable, "-c", code).stdout.split())


@BOTH_ERAS
@pytest.mark.filterwarnings("ignore:.*roots")
async def test_the_clients_roots_lead_to_the_workspace(mode, workspace, project, tmp_path):
    (elsewhere := tmp_path / "else where").mkdir()
    async with connect(elsewhere, mode, roots=[elsewhere, project]) as client:
        await call(client, "memory_add", **NEW)
    assert workspace.ids() == ["FACT_port"]


@pytest.fixture
def tree(repo, workspace):
    """A worktree inside the project, where Claude Code puts them."""
    workspace.agents.setup("claude")
    commit()
    git("worktree", "add", "-b", "task", tree := repo / ".claude/worktrees/a task")
    (tree / "only_here.py").write_text("port = 1\n")
    return tree


def announce(project, folder, tool, arguments, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    payload = {"cwd": str(folder), "tool_name": f"mcp__memory__{tool}", "tool_input": arguments}
    assert Agents.answer_hook("claude", "call", json.dumps(payload).encode()) == ""


async def test_each_call_goes_to_the_worktree_that_it_comes_from(repo, tree, monkeypatch):
    there = {**NEW, "cite": "only_here.py"}
    async with connect(repo) as client:
        announce(repo, tree, "memory_add", there, monkeypatch)
        await call(client, "memory_add", **{**NEW, "title": "Main"})
        await call(client, "memory_add", **there)
    assert (ids_in(repo), ids_in(tree)) == (["FACT_main"], ["FACT_port"])


async def test_a_root_in_another_worktree_is_followed(repo, tree):
    async with connect(repo, "legacy", roots=[tree]) as client:
        await call(client, "memory_add", **NEW)
    assert (ids_in(repo), ids_in(tree)) == ([], ["FACT_port"])


async def test_from_a_worktree_with_no_workspace_a_write_is_refused(repo, tree, root, monkeypatch):
    git("rm", "-rq", ".memories", cwd=tree)
    before = snapshot(root)
    async with connect(repo) as client:
        announce(repo, tree, "memory_add", NEW, monkeypatch)
        assert "another git worktree" in await call(client, "memory_add", fails=True, **NEW)
        announce(repo, tree, "memory_tags", {}, monkeypatch)
        await call(client, "memory_tags")
    assert snapshot(root) == before

import json
import os
import signal
import subprocess

import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from ai_memory_protocol import Agents, Workspace
from support import SCRIPTS, add, call, commit, git, memory, run, snapshot

pytestmark = [pytest.mark.anyio, pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*roots")]
SERVER = str(SCRIPTS / "memory-mcp-stdio")
NEW = {"type": "fact", "title": "Port", "tags": "topic:api", "body": "Text."}
ADD = {"id": 0, "method": "tools/call", "params": {"name": "memory_add", "arguments": NEW}}
EACH_MODE = pytest.mark.parametrize("mode", ["legacy", "auto", "2026-07-28"])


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


@EACH_MODE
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


def piped(*messages, capabilities=None, before=()):
    """Pipe a handshake and these messages into the server, and return its replies by ID."""
    client = {"name": "script", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": capabilities or {}}
    handshake = [
        {"id": "hello", "method": "initialize", "params": {**hello, "clientInfo": client}},
        {"method": "notifications/initialized"},
    ]
    lines = [
        message if isinstance(message, str) else json.dumps({"jsonrpc": "2.0", **message})
        for message in (*before, *handshake, *messages)
    ]
    sent = map(json.loads, run(SERVER, stdin="\n".join(lines)).stdout.splitlines())
    return {message["id"]: message for message in sent if "method" not in message}


def test_a_bad_message_gets_an_error_and_the_server_goes_on(workspace):
    replies = piped(
        "{",
        "",
        {"id": 1, "method": "nothing"},
        {"id": 2, "method": "tools/list", "params": [1]},
        {"id": 3, "method": "tools/call", "params": {"name": "memory_tags", "arguments": 7}},
        {"method": "notifications/unknown"},
        {"id": "never asked", "result": {}},
        ADD,
    )
    assert [replies[n]["error"]["code"] for n in (1, 2, 3)] == [-32601, -32600, -32602]
    assert "Added" in replies[0]["result"]["content"][0]["text"], "it outlasts the input's end"
    assert workspace.ids() == ["FACT_port"]


def test_a_client_that_gave_up_on_discovery_can_still_shake_hands(workspace):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    discover = {"id": "probe", "method": "server/discover", "params": {"_meta": meta}}
    replies = piped({"id": 1, "method": "tools/list"}, before=[discover])
    assert "2026-07-28" in replies["probe"]["result"]["supportedVersions"]
    assert replies["hello"]["result"]["protocolVersion"] == "2025-06-18"
    assert len(replies[1]["result"]["tools"]) == 8


def test_a_cancelled_call_does_not_keep_the_server_running(workspace):
    cancel = {"method": "notifications/cancelled", "params": {"requestId": 0}}
    assert "result" in piped(ADD, cancel, {"id": 1, "method": "ping"})[1]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_the_server_quietly(workspace):
    pipe = subprocess.PIPE
    with subprocess.Popen([SERVER], stdin=pipe, stdout=pipe, stderr=pipe) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert (server.wait(30), server.stderr.read()) == (130, b"")


@pytest.mark.parametrize(
    "command",
    [
        ["recall", "port"],
        ["add", "fact", "Host", "--tags", "topic:api", "--body", "Text."],
        ["check"],
        ["--help"],
        *(["hook", "claude", event] for event in ("start", "prompt", "call", "tool", "stop")),
    ],
    ids=" ".join,
)
def test_hooks_and_commands_do_not_import_the_sdk(command, workspace, project):
    """Only setup and doctor do, as a client that tries the server."""
    add(workspace, "Port")
    payload = {"session_id": "s", "cwd": str(project), "prompt": "Which port?"}
    payload |= {"tool_name": "Read", "tool_input": {"file_path": "app.py"}}
    done = memory(*command, stdin=json.dumps(payload), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ai_memory_protocol" in imported
    assert not imported & {"mcp", "mcp_types", "pydantic", "anyio"}


@EACH_MODE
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


@EACH_MODE
async def test_each_call_goes_to_the_worktree_that_it_comes_from(mode, repo, tree, monkeypatch):
    there = {**NEW, "cite": "only_here.py"}
    async with connect(repo, mode, roots=[repo]) as client:
        announce(repo, tree, "memory_add", there, monkeypatch)
        await call(client, "memory_add", **{**NEW, "title": "Main"})
        await call(client, "memory_add", **there)
    assert (ids_in(repo), ids_in(tree)) == (["FACT_main"], ["FACT_port"])


@EACH_MODE
async def test_calls_follow_the_clients_root_from_worktree_to_worktree(mode, repo, tree):
    roots = [tree]
    async with connect(repo, mode, roots=roots) as client:
        await call(client, "memory_add", **NEW)
        assert "FACT_port" in await call(client, "memory_recall")
        assert "Port" in (await client.read_resource("memory://briefing")).contents[0].text
        roots[:] = [repo]
        if mode == "legacy":
            await client.send_roots_list_changed()
        await call(client, "memory_add", **{**NEW, "title": "Main"})
    assert (ids_in(repo), ids_in(tree)) == (["FACT_main"], ["FACT_port"])


def test_a_client_that_keeps_its_roots_to_itself_cannot_write_among_worktrees(repo, tree):
    result = piped(ADD, capabilities={"roots": {}})[0]["result"]
    assert "did not say which" in result["content"][0]["text"]
    assert (ids_in(repo), ids_in(tree)) == ([], [])


def test_a_client_that_keeps_its_roots_to_itself_writes_to_the_only_checkout(repo, workspace):
    piped(ADD, capabilities={"roots": {}})
    assert workspace.ids() == ["FACT_port"]


async def test_from_a_worktree_with_no_workspace_a_write_is_refused(repo, tree, root, monkeypatch):
    git("rm", "-rq", ".memories", cwd=tree)
    before = snapshot(root)
    async with connect(repo) as client:
        announce(repo, tree, "memory_add", NEW, monkeypatch)
        assert "another git worktree" in await call(client, "memory_add", fails=True, **NEW)
        announce(repo, tree, "memory_tags", {}, monkeypatch)
        await call(client, "memory_tags")
    assert snapshot(root) == before

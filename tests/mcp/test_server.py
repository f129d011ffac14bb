import json

import pytest

from support import add, call, commit, mcp_client, snapshot

pytestmark = pytest.mark.anyio
CONTRACT = {
    "memory_recall": "query tag type format limit body sort expand stale",
    "memory_get": "id",
    "memory_add": "type title tags body confidence source scope relates supersedes owner "
    "id review_days rebuild",
    "memory_update": "id status confidence scope review_after source add_tags remove_tags "
    "body title owner",
    "memory_deprecate": "id ids by rebuild",
    "memory_tags": "prefix",
    "memory_stale": "body renew_days",
    "memory_rebuild": "",
}


@pytest.mark.slow
async def test_the_official_client_calls_all_eight_tools(root):
    async with mcp_client(root) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == list(CONTRACT)
        for name, arguments in CONTRACT.items():
            properties = tools[name].input_schema["properties"]
            assert set(arguments.split()) <= set(properties)
            assert all(
                rule["type"] in ("string", "integer", "boolean") for rule in properties.values()
            )
        assert tools["memory_recall"].annotations.read_only_hint
        assert tools["memory_deprecate"].annotations.destructive_hint

        new = {"type": "fact", "tags": "topic:api", "body": "Text."}
        assert "Added FACT_old" in await call(client, "memory_add", title="Old", **new)
        assert "[FACT_old]" in await call(client, "memory_recall", query="old")
        await call(client, "memory_add", title="New", review_days=0, **new)
        await call(client, "memory_update", id="fact_new", body="null", add_tags=["repo:web"])
        assert (await call(client, "memory_get", id="FACT_new")).endswith("\n\nnull")
        await call(client, "memory_deprecate", id="FACT_old", by="FACT_new")
        assert "repo:web (1)" in await call(client, "memory_tags")
        assert "review due" in await call(client, "memory_stale")
        assert "Renewed 1" in await call(client, "memory_stale", renew_days=30)
        assert not (root / "_build/html").exists()
        assert "every gate passes" in await call(client, "memory_rebuild")

        before = snapshot(root)
        assert "Did you mean FACT_new" in await call(
            client, "memory_get", id="FACT_nwe", fails=True
        )
        assert "tags: Field required" in await call(
            client, "memory_add", type="q", title="T", fails=True
        )
        assert "colour" in await call(
            client, "memory_update", id="FACT_new", colour="red", fails=True
        )
        assert snapshot(root) == before


@pytest.mark.slow
async def test_replies_stay_under_8_kb_unless_asked(workspace, root):
    workspace.import_records(
        {
            "type": "fact",
            "title": f"キャッシュ rule {n}",
            "tags": f"topic:{'x' * 30}{n}",
            "review_after": "2020-01-01",
        }
        for n in range(300)
    )
    add(workspace, "Long", body="A line of text.\n" * 2_000 + "End.")
    async with mcp_client(root) as client:
        for tool, arguments in [
            ("recall", {}),
            ("get", {"id": "FACT_long"}),
            ("tags", {}),
            ("stale", {}),
        ]:
            reply = await call(client, f"memory_{tool}", **arguments)
            assert 6_000 < len(reply.encode()) < 8_000
            assert reply.endswith("]")
        assert (await call(client, "memory_get", id="FACT_long", budget=0)).endswith("End.")
        assert len(json.loads(await call(client, "memory_recall", format="json"))) == 301


@pytest.mark.slow
async def test_an_agent_reaches_links_citations_history_and_the_briefing(workspace, root, repo):
    (repo / "app.py").write_text("port = 8080\n")
    choice = add(workspace, "Use one port", "dec")
    async with mcp_client(root) as client:
        new = {"type": "fact", "title": "Port", "tags": "topic:api", "body": "Text."}
        await call(client, "memory_add", cite="app.py:1", links=f"supports:{choice}", **new)
        commit("Record the port")
        (repo / "app.py").write_text("port = 9090\n")
        assert "!cited code changed: app.py" in await call(client, "memory_recall", file="app.py")
        whole = await call(client, "memory_get", id="FACT_port", hops=1, history=True)
        for part in ("+port = 9090", f"[{choice}]", "Tester: added (Record the port)"):
            assert part in whole
        await call(client, "memory_update", id="FACT_port", verify=True)
        assert await call(client, "memory_stale") == "Nothing is stale."
        resource = (await client.read_resource("memory://briefing")).contents[0].text
        assert "Use one port" in resource
        assert (await client.get_prompt("prime")).messages[0].content.text == resource


@pytest.mark.slow
async def test_a_missing_workspace_is_a_reply_and_no_crash(project):
    async with mcp_client(project) as client:
        assert "memory init" in await call(client, "memory_recall", fails=True)

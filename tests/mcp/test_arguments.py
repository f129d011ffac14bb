"""Arguments as models send them, through a real client."""

import json

import pytest

from support import add, call, mcp_client, snapshot

pytestmark = pytest.mark.anyio


@pytest.mark.slow
async def test_a_filter_is_understood_in_any_unambiguous_form(workspace, root, project):
    (project / "a.py").write_text("one = 1\ntwo = 2\nthree = 3\n")
    add(workspace, "Port", "dec", tags="topic:api,repo:web", cite="a.py:1-2")
    add(workspace, "Other")
    async with mcp_client(root) as client:
        for given in [
            {"tag": '["topic:api"]'},
            {"tag": "['topic:api', 'repo:web']"},
            {"tag": "api"},
            {"tags": ["web"]},
            {"tag": "[]", "query": "port", "limit": "", "format": "", "stale": "false"},
            {"file": '["a.py"]'},
            {"file": "a.py:1-3"},
            {"filePath": "a.py"},
            {"type": "Decisions", "limit": "5"},
            {"arguments": {"q": "port"}},
        ]:
            reply = await call(client, "memory_recall", **given)
            assert ("[DEC_port]" in reply, "FACT_other" in reply) == (True, False), given
        assert "# DEC_port" in await call(client, "memory_get", id="[DEC_port]")


@pytest.mark.slow
async def test_a_filter_that_can_match_nothing_names_the_nearest(workspace, root, project):
    (project / "auth.py").write_text("one = 1\n")
    add(workspace, "Port", tags="topic:gateway", cite="auth.py")
    workspace.notes.write("Cache", "- [decision] Use Redis", tags="infra")
    async with mcp_client(root, "--toolsets", "core,notes") as client:
        for tool, given, nearest in [
            ("memory_recall", {"tag": "topic:gatway"}, "topic:gateway"),
            ("memory_recall", {"file": "auht.py"}, "auth.py"),
            ("memory_tags", {"prefix": "topics"}, "topic"),
            ("search_notes", {"tags": ["infar"]}, "infra"),
            ("search_notes", {"categories": ["decisions"]}, "decision"),
        ]:
            assert f"the nearest: {nearest}" in await call(client, tool, **given), given


@pytest.mark.slow
async def test_a_write_is_understood_in_any_unambiguous_form(workspace, root, project):
    add(workspace, "Known", tags="topic:x,repo:web")
    async with mcp_client(root, "--toolsets", "core,bank") as client:
        await call(
            client, "memory_add", type="decision", title="T", tags="auth, web", content="[1]"
        )
        added = workspace.get("DEC_t")
        assert (added.tags, added.body) == (("topic:auth", "repo:web"), "[1]")
        assert "Updated" in await call(
            client, "memory_update", id="DEC_t", remove_tags='["repo:web"]'
        )
        assert workspace.get("DEC_t").tags == ("topic:auth",)
        before = snapshot(root)
        again = await call(client, "memory_update", id="DEC_t", remove_tags="repo:web")
        assert again.startswith("Unchanged DEC_t")
        assert "it has no tag 'repo:web' to remove" in again
        assert snapshot(root) == before
        row = {"project_path": str(project), "section": "focus", "entry_data": '{"area": "Cart"}'}
        await call(client, "update_memory_bank_entry", **row)
        assert workspace.list(type="goal")[0].title == "Cart"


@pytest.mark.slow
async def test_padding_wipes_nothing_and_a_lone_empty_value_clears(workspace, root):
    port = add(workspace, "Port", fields={"source": "wiki", "owner": "ops"})
    before = workspace.get(port)
    async with mcp_client(root) as client:
        (tool,) = [t for t in (await client.list_tools()).tools if t.name == "memory_update"]
        assert '"" clears' in tool.description
        padded = dict.fromkeys(tool.input_schema["properties"], "")
        reply = await call(client, "memory_update", **padded | {"id": port, "add_tags": "repo:web"})
        assert "Ignored the empty title, body" in reply
        after = workspace.get(port)
        assert (after.body, after.tags[-1]) == (before.body, "repo:web")
        assert after.fields.items() >= before.fields.items()
        await call(client, "memory_update", id=port, owner="", confidence="low")
    assert workspace.get(port).field("owner") == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"body": "One.", "content": "Another."}, "two names"),
        ({"body": ["One.", "Two."]}, "body: It must be text"),
        ({"review_days": 1.5}, "a whole number"),
        ({"rebuild": "maybe"}, "true or false"),
    ],
)
async def test_the_rest_is_refused_with_an_example_that_works(root, given, message):
    async with mcp_client(root) as client:
        new = {"type": "fact", "title": "T", "tags": "topic:x"}
        reply = await call(client, "memory_add", fails=True, **new, **given)
        assert message in reply
        example = json.loads(reply.partition("For example: ")[2])
        assert "Added" in await call(client, "memory_add", **example)


@pytest.mark.slow
async def test_every_argument_has_a_description(root):
    async with mcp_client(root, "--toolsets", "core,notes,bank") as client:
        for tool in (await client.list_tools()).tools:
            assert all(rule["description"] for rule in tool.input_schema["properties"].values())

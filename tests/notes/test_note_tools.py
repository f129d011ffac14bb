import json

import pytest

from support import add, call, mcp_client, snapshot, sphinx_build

pytestmark = pytest.mark.anyio
BODY = "# Plan\n\n## A\n\nold\n\n```\n## B\n```\n\n### Sub\n\n## B\nlast\n"
EDITS = [
    ({"operation": "append"}, BODY + "NEW"),
    ({"operation": "prepend"}, "NEW\n" + BODY),
    ({"operation": "find_replace", "find_text": "old"}, BODY.replace("old", "NEW")),
    ({"operation": "replace_section", "section": "A"}, "# Plan\n\n## A\nNEW\n## B\nlast\n"),
    (
        {"operation": "insert_before_section", "section": "## A"},
        BODY.replace("## A", "NEW\n\n## A"),
    ),
    ({"operation": "insert_after_section", "section": "## B"}, BODY.replace("last", "NEW\n\nlast")),
]
EDIT = {"identifier": "Plan", "content": "x"}
NEW = {"title": "New", "content": "x"}
REFUSALS = [
    ("write_note", NEW | {"title": "plan"}, "overwrite"),
    (
        "write_note",
        NEW | {"title": "Plan", "overwrite": True, "expected_checksum": "0"},
        "conflict",
    ),
    ("write_note", NEW | {"directory": "a/../../b"}, "leaves the workspace"),
    ("write_note", NEW | {"content": "---\na: [\n---\n"}, "not valid YAML"),
    ("write_note", NEW | {"content": "- [a] @due:2026-02-30 b"}, "2026-02-30"),
    ("edit_note", EDIT | {"operation": "append", "expected_checksum": "0"}, "conflict"),
    ("edit_note", EDIT | {"operation": "replace_section", "section": "Z"}, "'## A'"),
    ("edit_note", EDIT | {"operation": "find_replace", "find_text": "zz"}, "not in the note"),
    ("edit_note", EDIT | {"operation": "find_replace", "find_text": "## B"}, "2 times"),
    ("move_note", {"identifier": "Plan", "destination_path": "../a.md"}, "leaves the workspace"),
    ("move_note", {"identifier": "Plan", "destination_path": "Long.md"}, "Another note"),
    ("read_note", {"identifier": "Plann"}, "Did you mean plan"),
    ("search_notes", {"valid_at": "2026-02-30"}, "not a date"),
    ("search_notes", {"valid_overlaps": "[2026-02-01,2026-01-01)"}, "not a range"),
]


async def record(client, tool, **arguments):
    return json.loads(await call(client, tool, output_format="json", **arguments))


@pytest.mark.slow
async def test_every_tool_works_and_the_workspace_passes_the_gates(workspace, root):
    fact = add(workspace, "Port")
    add(workspace, "Plain one", "note")
    async with mcp_client(root, "--toolsets", "notes") as client:
        for arguments, expected in EDITS:
            plan = await record(client, "write_note", title="Plan", content=BODY, overwrite=True)
            guard = {"expected_checksum": plan["checksum"]}
            await call(client, "edit_note", identifier="plan", content="NEW", **guard, **arguments)
            assert (await record(client, "read_note", identifier="Plan"))["content"] == expected

        await call(client, "write_note", title="Empty", content="", folder="/", project_id="x")
        assert (await record(client, "read_note", identifier="Empty"))["content"] == ""
        text = (
            f"- [dec] @2026-06 Use *Redis\n- [tip] Warm it\n- uses [[Absent]]\n- depends [[{fact}]]"
        )
        await call(client, "write_note", title="Cache", content=text, directory="s", tags="Py, a|b")
        await call(client, "move_note", identifier="Cache", destination_path="old/Store.md")
        for name in ("s/cache", "memory://main/s/cache", "memory://old/Store.md", "old/store"):
            note = await record(client, "read_note", identifier=name)
            assert (note["permalink"], note["frontmatter"]["tags"]) == ("s/cache", ["Py", "a|b"])

        for asked in (
            {"valid_at": "2026-06-30"},
            {"query": "redis", "entity_types": "observation"},
        ):
            found = await record(client, "search_notes", **asked)
            assert [result["content"] for result in found["results"]] == ["Use *Redis"]
        for query in ("tag:py", "warm NOT plan", "warm AND ("):
            assert "1 of 1 results.\n\n### Cache" in await call(client, "search_notes", query=query)
        (near,) = (await record(client, "build_context", url="memory://old/*", timeframe="7d"))[
            "results"
        ]
        ends = [entry.get("id") or entry["to_entity"] for entry in near["related_results"]]
        assert ends == [fact, None, "Port"]

        await call(client, "edit_note", identifier="plain-one", operation="append", content="More")
        plain = await record(client, "read_note", identifier="Plain one")
        assert (plain["content"], plain["frontmatter"]["tags"]) == (
            "Some detail.\nMore",
            ["topic:test"],
        )
        await call(client, "edit_note", identifier="log/Day 1", operation="append", content="Hi")
        assert (await call(client, "read_note", identifier="log/day-1")).endswith("---\nHi")
    assert workspace.check() == []
    sphinx_build(root)


@pytest.mark.slow
async def test_replies_are_bounded_and_refusals_change_nothing(root):
    long = "".join(f"- [fact] 観測 number {n} of many\n" for n in range(900))
    async with mcp_client(root, "--toolsets", "core,notes") as client:
        await call(client, "write_note", title="Long", content=long)
        await call(client, "write_note", title="Plan", content=BODY)
        for tool, arguments in (
            ("read_note", {"identifier": "Long"}),
            ("build_context", {"url": "long"}),
            ("search_notes", {"categories": ["fact"], "page_size": 900}),
        ):
            for format in ("text", "json"):
                reply = await call(client, tool, output_format=format, **arguments)
                assert len(reply.encode()) < 8000
                assert "budget=0" in (json.loads(reply)["truncated"] if format == "json" else reply)
        assert (await record(client, "read_note", identifier="Long", budget=0))["content"] == long

        before = snapshot(root)
        for tool, arguments, cause in REFUSALS:
            assert cause in await call(client, tool, fails=True, **arguments)
        assert snapshot(root) == before

"""When lines, quotes and triggers over MCP, and the prompt that fills them in."""

import pytest
from mcp import MCPError

from ai_memory_protocol.mcp.upkeep import BATCH, upkeep
from ai_memory_protocol.model.quotes import quotes_of
from support import add, call, mcp_client, snapshot

pytestmark = pytest.mark.anyio
RULE = {"type": "pref", "title": "Log", "tags": "logging", "body": "Output is parsed."}


@pytest.mark.slow
async def test_a_rule_is_added_changed_and_resolved(workspace, root, repo):
    (repo / "app.py").write_text('LEVELS = ["a", "b"]\nprint(LEVELS)\n')
    async with mcp_client(root) as client:
        triggers = {"on_command": r"npm (i|install)\b", "on_code": r"print\(", "enforce": True}
        reply = await call(
            client, "memory_add", **RULE, **triggers, when="Adding output", cite="app.py",
            quote='["a", "b"]',
        )  # fmt: skip
        assert "app.py:2" in reply, "it says what the pattern matches today"
        rule = workspace.get("PREF_log")
        assert (rule.when, quotes_of(rule)) == ("Adding output", ['["a", "b"]'])
        assert rule.field("on_command") == triggers["on_command"]

        before = snapshot(root)
        padding = dict.fromkeys(("title", "body", "when", "quote", "on_command", "on_code"), "")
        await call(client, "memory_update", id=rule.id, enforce=False, **padding)
        await call(client, "memory_update", id=rule.id, on_code="print(", fails=True)
        await call(client, "memory_update", id=rule.id, quote="absent", fails=True)
        assert snapshot(root) == before

        await call(client, "memory_update", id=rule.id, verify=True, quote=["LEVELS =", "print"])
        await call(client, "memory_update", id=rule.id, when="Debugging", enforce=False)
        await call(client, "memory_update", id=rule.id, on_command="")
        rule = workspace.get(rule.id)
        assert (rule.when, len(quotes_of(rule))) == ("Debugging", 3)
        assert rule.fields.keys() & triggers.keys() == {"on_code"}

        assert "[PREF_log]" in await call(client, "memory_add", **RULE, id="PREF_again")
        await call(client, "memory_update", id="PREF_again", status="resolved", reason="Wrong.")
    assert workspace.check() == []


def needs(text):
    entries = [line for line in text.splitlines() if line.startswith(("[", "  Needs: "))]
    return {
        head[1 : head.index("]")]: own[9:]
        for head, own in zip(entries[::2], entries[1::2], strict=True)
    }


@pytest.mark.slow
def test_upkeep_says_what_each_memory_needs_the_misleading_first(workspace, repo):
    (repo / "app.py").write_text("port = 1\nhost = 2\n")
    add(workspace, "Bare", body="Nothing else.")
    add(workspace, "Complete", when="Always", cite="app.py:1", quote=["port = 1"], body="Whole.")
    add(workspace, "Folder", when="Always", cite="*.py", body="Everywhere.")
    add(workspace, "Retries use backoff", id="FACT_a", when="Calls fail")
    add(workspace, "Retries use a backoff", id="FACT_b", when="Calls fail")
    add(workspace, "Host", when="Deploying", cite="app.py:2", body="It is two.")
    add(workspace, "Mine", personal=True)
    workspace.resolve(add(workspace, "Over"), "Done.")
    (repo / "app.py").write_text("port = 1\nhost = 3\n")
    found = needs(upkeep(workspace))
    assert list(found) == ["FACT_host", "FACT_b", "FACT_bare"]
    assert found["FACT_host"].startswith("stale (")
    assert found["FACT_host"].endswith("quote (from app.py:2-2)")
    assert (found["FACT_b"], found["FACT_bare"]) == ("like [FACT_a] Retries use backoff", "when")


@pytest.mark.slow
async def test_upkeep_comes_in_batches(workspace, root):
    async def prompt(**arguments):
        return (await client.get_prompt("upkeep", arguments)).messages[0].content.text

    async with mcp_client(root) as client:
        assert "No memory needs upkeep" in await prompt()
        workspace.import_records(
            {"type": "fact", "title": f"Rule{n}", "tags": "topic:x", "body": f"Text{n}"}
            for n in range(BATCH + 2)
        )
        first, second = await prompt(), await prompt(skip=str(BATCH))
        assert "2 memories to go" in first
        assert len(needs(first) | needs(second)) == BATCH + 2
        with pytest.raises(MCPError, match="whole number"):
            await prompt(skip="many")

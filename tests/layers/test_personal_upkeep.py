"""Personal memories are kept true as shared ones are, and still reach no shared output."""

import pytest

from ai_memory_protocol import MemoryProtocolError
from support import add, call, commit, mcp_client, memory, memory_json, snapshot

DUE = {"review_after": "2020-01-01"}


@pytest.fixture
def flagged(workspace, repo):
    """A shared and a personal memory, whose cited line has changed."""
    (repo / "app.py").write_text("host = 'a'\nport = 8080\nuser = 'b'\n")
    team = add(workspace, "Port", cite="app.py:2")
    mine = add(workspace, "Quokka", cite="app.py:2", personal=True)
    commit()
    (repo / "app.py").write_text("host = 'a'\nport = 9090\nuser = 'b'\n")
    return team, mine


@pytest.mark.slow
@pytest.mark.anyio
async def test_stale_lists_a_personal_memory_but_not_in_ci(flagged, workspace, root):
    team, mine = flagged
    assert f"[{mine}] Quokka from=personal (cited code changed" in memory("stale").stdout
    async with mcp_client(root) as client:
        assert mine in await call(client, "memory_stale")
    assert list(memory_json("stale", env={"CI": "true"})) == [team]
    assert mine not in memory("check", "--drift", code=1).stdout
    assert [hit.memory.id for hit in workspace.stale()] == [team]


@pytest.mark.slow
def test_a_shared_memory_that_a_personal_one_hides_is_still_due(workspace):
    team = add(workspace, "Team", fields={"review_after": "2021-01-01"})
    mine = add(workspace, "Mine", fields=DUE, links={"supersedes": team}, personal=True)
    assert list(memory_json("review")) == [mine, team]
    assert "Renewed 2 memories" in memory("stale", "--renew", "30").stdout
    assert memory_json("review") == {}


@pytest.mark.slow
def test_a_review_supersedes_a_personal_memory_in_its_own_layer(workspace):
    add(workspace, "Mine", fields=DUE, everywhere=True)
    memory("review", "-i", stdin="supersede\nNewer\nWhy.\n")
    assert workspace.get("FACT_newer").origin == "personal, everywhere"
    assert workspace.list(all=True) == []


@pytest.mark.slow
def test_verify_takes_shared_and_personal_memories_together_or_not_at_all(flagged, workspace, root):
    team, mine = flagged
    before = snapshot(root)
    with pytest.raises(MemoryProtocolError, match="FACT_nope"):
        workspace.verify([mine, team, "FACT_nope"])
    assert (snapshot(root), workspace.get(mine).field("verified_at")) == (before, "")
    assert [w.memory.origin for w in workspace.verify([team, mine])] == ["", "personal"]
    assert workspace.stale(with_personal=True) == []


@pytest.mark.slow
def test_prune_reaches_a_deprecated_personal_memory(workspace):
    mine, kept = add(workspace, "Mine", personal=True), add(workspace, "Kept", personal=True)
    workspace.deprecate(add(workspace, "Always", everywhere=True))
    assert "nothing supersedes it" in memory("deprecate", mine).stderr
    assert "Removed 0 memories.\nDeprecated personal" in memory("prune", "--yes").stdout
    assert "Removed 2 memories" in memory("prune", "--personal", "--yes").stdout
    assert [memory.id for memory in workspace.list(all=True, personal=True)] == [kept]


@pytest.mark.slow
def test_history_says_that_a_personal_memory_is_not_in_git(workspace, repo):
    done = memory("history", add(workspace, "Mine", personal=True))
    assert done.stdout == "uncommitted: added\n"
    assert "it is personal, and so not in git" in done.stderr
    assert "No memory has the ID" in memory("history", "FACT_nope", code=1).stderr

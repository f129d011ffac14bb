"""Judging a flag, clearing it, and ending a memory."""

import re
import shutil
from pathlib import Path

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from ai_memory_protocol.render import budget
from ai_memory_protocol.render import stale as stale_text
from support import add, call, commit, git, mcp_client, memory, memory_json, recalled, sphinx_build

CODE = "def port():\n    return {}\n\n\ndef host():\n    return {}\n"


@pytest.fixture
def app(workspace, repo, write):
    path = write("app.py", CODE.format(8080, 1))
    add(workspace, "Port", body="It is 8080.", cite=["app.py::port"])
    commit()
    return path


def change(path, text, subject):
    path.write_text(text)
    git("commit", "-am", subject)


@pytest.mark.slow
def test_a_flag_names_the_commit_that_caused_it_among_others(app, flags):
    change(app, CODE.format("8080  # Usual", 1), "Comment")
    git("switch", "-c", "work")
    change(app, CODE.format("8080  # Usual", 2), "Before")
    change(app, CODE.format(9090, 2), "Use port 9090")
    culprit = git("rev-parse", "HEAD").strip()
    change(app, CODE.format(9091, 2), "After")
    git("switch", "main")
    git("merge", "--no-ff", "work", "-m", "Merge")
    git("mv", "app.py", "main.py")
    commit()
    assert flags() == [f"app.py::port changed, now main.py::port ({culprit[:8]} Use port 9090)"]
    assert "Use port 9090" in memory("check", "--drift", code=1).stdout
    assert memory_json("stale")["FACT_port"]["drift"][0]["commit"] == culprit


@pytest.mark.slow
def test_lines_that_moved_and_changed_are_verified_at_their_new_place(workspace, repo, write):
    block = "    signal.listen(SIGINT)\n    signal.listen(SIGTERM)\n    queue.put({})\n"
    rest = "".join(f"    step_{n}()\n" for n in range(10))
    write("a.py", f"def run():\n{block.format('quit')}{rest}")
    add(workspace, "Signals", cite=["a.py:2-4"])
    commit()
    write("a.py", f"def run():\n    listen()\n{rest}def listen():\n{block.format('stop')}")
    assert "a.py:14-16@" in workspace.verify("FACT_signals")[0].memory.field("cites")


@pytest.mark.slow
def test_many_memories_are_verified_together_or_not_at_all(workspace, app, flags):
    add(workspace, "Host", cite=["app.py::host"])
    app.write_text(CODE.format(1, 2))
    memory("verify", "FACT_port", "FACT_nothing", code=1)
    assert len(flags()) == 2
    assert memory("verify", "FACT_port", "FACT_host").stdout.count("Verified") == 2
    assert flags() == []


@pytest.mark.slow
def test_stale_puts_the_likeliest_falsehood_first(workspace, app):
    add(workspace, "Due", fields={"review_after": "2020-01-01"})
    add(workspace, "Host", cite=["app.py::host"])
    add(workspace, "Unrelated", cite=["app.py::port"])
    app.write_text(CODE.format(9090, 1) + "    log()\n")
    order = [hit.memory.id for hit in workspace.stale()]
    assert order == ["FACT_port", "FACT_unrelated", "FACT_host", "FACT_due"]


@pytest.mark.slow
def test_stale_can_be_paged_to_its_end_within_a_budget(workspace, app):
    for number in range(11):
        add(workspace, f"Copy {number}", body="word " * 90 * number, cite=["app.py::port"])
    app.write_text(CODE.format(9090, 1))
    hits, seen, offset = workspace.stale(), [], 0
    while offset is not None:
        page = stale_text.page(hits, workspace.drifts, body=True, offset=offset, budget=400)
        assert budget.tokens(page) <= 400
        seen += re.findall(r"(?m)^\[(FACT_\w+)\]", page)
        more = re.search(r"offset=(\d+)\]$", page)
        offset = int(more[1]) if more else None
    assert seen == [hit.memory.id for hit in hits]
    assert len(seen) == 12
    assert memory("stale", "--budget", "100").stdout.endswith("--offset 1]\n")


@pytest.mark.slow
def test_a_resolved_risk_passes_the_gates_and_leaves_recall_and_the_briefing(workspace, root, app):
    workspace.add("risk", "Port clash", tags="topic:x", body="Why", cite=["app.py::host"])
    app.write_text(CODE.format(8080, 2))
    assert "needs a reason" in memory("resolve", "RISK_port_clash", code=1).stderr
    memory("resolve", "RISK_port_clash", "--reason", "Each has its own port")
    assert workspace.check(drift=True) == workspace.stale() == []
    sphinx_build(root)
    assert recalled(workspace, "clash") == []
    assert "clash" not in workspace.briefing().text
    assert (
        workspace.update("RISK_port_clash", status="active").memory.field("resolved_reason") == ""
    )
    memory("update", "RISK_port_clash", "--status", "resolved", code=1)
    memory("update", "RISK_port_clash", "--status", "resolved", "--reason", "Fixed")
    assert workspace.get("RISK_port_clash").field("resolved_reason") == "Fixed"


@pytest.mark.slow
def test_a_superseded_memory_is_never_stale(workspace, app):
    workspace.update("FACT_port", fields={"review_after": "2020-01-01"})
    add(workspace, "New port", links={"supersedes": "FACT_port"})
    app.write_text(CODE.format(9090, 1))
    assert workspace.stale() == workspace.review() == []
    assert workspace.inspect("FACT_port").hit.drifted == ()
    assert [p for p in workspace.check(drift=True) if p.kind == "drift"] == []


@pytest.mark.slow
def test_check_warns_of_two_current_successors_until_they_are_joined(workspace):
    old = add(workspace, "Old")
    first, second = (add(workspace, title, links={"supersedes": old}) for title in ("A", "B"))
    third = add(workspace, "C", links={"supersedes": second})
    workspace.deprecate([old, second])
    (problem,) = workspace.check()
    assert f"{first} and {third}" in problem.message
    assert not problem.is_fault
    workspace.deprecate(first, by=third)
    assert workspace.check() == []


@pytest.mark.slow
def test_recall_marks_a_contradiction_on_both_sides_while_both_are_current(workspace):
    tabs = add(workspace, "Indent with tabs")
    spaces = add(workspace, "Indent with spaces", links={"contradicts": tabs})
    marks = {hit.memory.id: hit.contradicts for hit in workspace.recall("indent").hits}
    assert marks == {tabs: (spaces,), spaces: (tabs,)}
    assert f"!contradicts {spaces}" in memory("recall", "tabs", "--expand", "0").stdout
    workspace.deprecate(tabs)
    assert [hit.contradicts for hit in workspace.recall("indent").hits] == [()]


@pytest.mark.slow
def test_diff_shows_a_reviewer_what_was_added_superseded_and_verified(workspace, app):
    old = add(workspace, "Old host", body="It was 0.")
    commit()
    git("switch", "-c", "work")
    app.write_text(CODE.format("8080 + offset", 1))
    workspace.verify("FACT_port")
    body = "Ask @someone.\n```\n# <b>\n==="
    add(workspace, "Host", body=body, cite=["app.py::host"], links={"supersedes": old})
    commit()
    text = memory("diff", "main").stdout
    assert "      Ask @someone.\n" in text
    assert "cites app.py::host" in text
    assert "Superseded (1):\n  [FACT_old_host] Old host (superseded)\n" in text
    assert "(superseded)\n    superseded by FACT_host: Host" in text
    verified = text.partition("Verified (1):")[2]
    assert "It is 8080." in verified
    assert "-    return 8080\n      +    return 8080 + offset" in verified
    markdown = memory("diff", "main", "--format", "markdown").stdout
    assert "> Ask \\@someone.\n    > \\`\\`\\`\n    > \\# \\<b\\>\n    > \\===" in markdown
    assert "    ```diff\n" in markdown
    records = memory_json("diff", "main")
    assert records["added"][0]["newly_supersedes"] == [old]
    assert "+ offset" in records["changed"][0]["verified"][0]["diff"]


@pytest.mark.slow
def test_format_1_keeps_its_forms_and_is_spared_cosmetic_flags(project, write):
    shutil.copytree(Path(__file__).parents[1] / "data/format-1", project, dirs_exist_ok=True)
    git("init")
    path = write("web.py", CODE.format(8080, 1))
    with Workspace(project) as workspace:
        with pytest.raises(InvalidInputError, match="format 2"):
            add(workspace, "Symbol", cite=["web.py::port"])
        added = add(workspace, "Lines of web.py", cite=["web.py:1-2"])
        assert "named_paths" not in workspace.get(added).fields
        # The last release writes, and reads, only the first four marks.
        older = re.match(r"web\.py:1-2@(\w+\.){3}\w+", workspace.get(added).field("cites"))[0]
        workspace.update(added, fields={"cites": older})
        commit()
        path.write_text(CODE.format("(8080)  # Usual", 1))
        assert workspace.inspect(added).hit.drifted == ()
        path.write_text(CODE.format(9090, 1))
        assert workspace.inspect(added).hit.drifted == ("web.py",)


@pytest.mark.slow
@pytest.mark.anyio
async def test_an_agent_pages_through_stale_verifies_many_and_resolves(workspace, root, app):
    copies = [add(workspace, f"Copy {number}", cite=["app.py:1-2"]) for number in range(60)]
    risk = add(workspace, "Clash", type="risk")
    change(app, CODE.format(9090, 1), "Use port 9090")
    async with mcp_client(root) as client:
        first = await call(client, "memory_stale")
        offset = int(re.search(r"offset=(\d+)", first)[1])
        second = await call(client, "memory_stale", offset=offset)
        assert len(first.encode()) < 8_000
        assert (first + second).count("Use port 9090") == 61
        await call(client, "memory_update", id=[*copies, "FACT_port"], verify=True)
        await call(client, "memory_update", id=risk, status="resolved", reason="Own ports")
        assert await call(client, "memory_stale") == "Nothing is stale."
    assert workspace.get(risk).standing("2000-01-01") == "resolved"

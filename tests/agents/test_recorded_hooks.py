"""Payloads that real clients sent, replayed in their order.

A file is changed as late as the client was seen to change it.
"""

import json
from pathlib import Path

import pytest

from ai_memory_protocol import Agents
from support import add, commit

PAYLOADS = Path(__file__).with_name("payloads")
EDITED = {"api/retry.py": "MAX_ATTEMPTS = 9\nDELAY_SECONDS = 2\n"}
CREATED = {"api/clock.py": "x = 1\n"}
OPENING, MATCH, FILE = "four spaces", "Auditors", "fourth try"
NOTICE, RULE, REMINDER = "Your edit", "api/clock.py:1: x = 1", "Before you stop"
HELD = "was not run"
# For each recording: the files that change before the hook of some number, and what each hook says.
RECORDINGS = {
    "vscode-task": (
        {6: EDITED},
        {0: OPENING, 1: MATCH, 2: FILE, 6: NOTICE, 8: REMINDER},
    ),
    "vscode-subagent-and-shell": (
        {6: CREATED, 14: EDITED},
        {0: OPENING, 1: MATCH, 2: HELD, 6: RULE, 7: OPENING, 9: FILE, 14: NOTICE, 15: REMINDER},
    ),
    "copilot-shell": (
        {3: EDITED, 7: CREATED},
        {0: OPENING, 1: MATCH, 3: NOTICE, 7: RULE, 8: REMINDER},
    ),
    # The second edit is in a command that fails.
    "claude-shell": (
        {3: EDITED, 5: CREATED},
        {0: OPENING, 1: MATCH, 3: NOTICE, 5: RULE, 6: REMINDER},
    ),
}


@pytest.fixture
def replay(repo, workspace, tmp_path):
    (repo / "api").mkdir()
    (repo / "api/retry.py").write_text("MAX_ATTEMPTS = 3\nDELAY_SECONDS = 2\n")
    add(workspace, "Indent with four spaces", "pref")
    add(workspace, "Round invoices to whole cents", "dec", body="Auditors rejected fractions")
    add(workspace, "Try three times", body="The gateway bans a fourth try", cite=["api/retry.py:1"])
    add(workspace, "Only CI deploys", "pref", on_command=r"deploy\.sh")
    add(workspace, "Give variables real names", "pref", on_code="^x =")
    commit()

    def replay(name, changes, without=()):
        """Return each reply by the number of its hook."""
        recorded = (PAYLOADS / f"{name}.json").read_text().replace("/trial", tmp_path.as_posix())
        replies = {}
        for number, hook in enumerate(json.loads(recorded)):
            for path, text in changes.get(number, {}).items():
                (repo / path).write_text(text)
            _, client, event = hook["command"].split()
            given = json.dumps(hook["payload"]).encode()
            if event not in without and (reply := Agents.answer_hook(client, event, given)):
                nested = json.loads(reply)["hookSpecificOutput"]
                assert nested["hookEventName"] == hook["payload"]["hook_event_name"]
                replies[number] = reply
        return replies

    return replay


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDINGS)
def test_each_thing_is_said_once_and_in_time(name, replay, repo, monkeypatch):
    if name.startswith("copilot"):
        monkeypatch.setenv("COPILOT_PROJECT_DIR", str(repo))
    changes, expected = RECORDINGS[name]
    replies = replay(name, changes)
    assert list(replies) == list(expected)
    for number, words in expected.items():
        assert words in replies[number]


@pytest.mark.slow
def test_a_command_that_changes_folder_is_noticed_with_no_hook_before_it(replay, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 0.0)  # The edit is surely later than the start.
    assert NOTICE in replay("claude-shell", {3: EDITED}, without=["before"])[3]

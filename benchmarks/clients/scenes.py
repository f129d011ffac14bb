"""What the scripted model does, and what must then be in its requests."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from ai_memory_protocol import Workspace

from ..repository import git
from . import trial as texts
from .driver import BETWEEN_TURNS, Driver
from .model import Call, tool_names
from .trial import NEW_LINE, OLD_LINE, Trial

Checks = dict[str, bool]
_INSTRUCTIONS, _NOTICE, _REMINDER = "Recall first", "Your edit changed code", "Before you stop"
_ADD = Call(
    "memory_add",
    {"type": "fact", "title": "Added", "tags": "topic:x", "body": "Why.", "cite": "deploy.sh"},
)


def task(trial: Trial) -> Checks:
    """Read a file, break its memory, add another, and stop."""
    read, edit = trial.tools.read(trial.file), trial.tools.edit(trial.file, OLD_LINE, NEW_LINE)
    requests = trial.run([read, edit, _ADD])
    offered = " ".join(tool_names(requests[0]))
    first = json.dumps(requests[0])
    added = "once approved" if trial.driver.approves_add else "unasked"
    checks = {
        "our tools are in the first request": "memory_recall" in offered
        and "memory_add" in offered,
        "the instructions are, once": first.count(_INSTRUCTIONS) == 1,
        "the opening list is, once, with the core memory first": first.count(texts.CORE_TITLE) == 1
        and first.count(texts.PREFERENCE_TITLE) == 1
        and first.index(texts.CORE_TITLE) < first.index(texts.PREFERENCE_TITLE),
        "the prompt's match is, once": first.count(texts.FOR_PROMPT) == 1,
        "a file's memory follows its reading": _counts(texts.FOR_FILE, requests)[:4]
        == [0, 1, 1, 1],
        "the notice follows the edit": _follows_edit(trial, _NOTICE, requests, edit=1),
        f"memory_add runs {added}": _has_added(trial.project),
    }
    if copies := trial.driver.reminder_copies:
        check = "one reminder follows the stop" + (", shown twice" if copies == 2 else "")
        checks[check] = _counts(_REMINDER, requests) == [0, 0, 0, 0, copies]
    return checks


def rules(trial: Trial) -> Checks:
    """Run a command that has a rule, repeat it, and write forbidden code in a new file."""
    run = trial.tools.run(texts.COMMAND)
    create = trial.tools.create(trial.project / "api/clock.py", texts.FORBIDDEN_LINE)
    requests = trial.run([run, run, create, trial.tools.read(trial.project / "deploy.sh")])
    log = trial.project / texts.COMMAND_LOG
    runs = len(log.read_text().splitlines()) if log.exists() else 0
    return {
        "a command is held back once, and then runs": runs == 1,
        "the reason is in the next request": _counts(texts.FOR_COMMAND, requests)[:3] == [0, 1, 1],
        "the notice follows a new file": _follows_edit(trial, texts.FOR_CODE, requests, edit=2),
    }


def shell_edit(trial: Trial) -> Checks:
    """Edit a file with a command that changes the folder first."""
    requests = _edit_by_command(trial, f"cd api && sed -i 's/{OLD_LINE}/{NEW_LINE}/' retry.py")
    return {"the notice follows cd and sed": _follows_edit(trial, _NOTICE, requests, edit=0)}


def failed_command(trial: Trial) -> Checks:
    """Edit a file with a command that then fails, as a run of the tests may."""
    command = f"sed -i 's/{OLD_LINE}/{NEW_LINE}/' {trial.file} && ls missing"
    requests = _edit_by_command(trial, command)
    return {"the notice follows a failed command": _follows_edit(trial, _NOTICE, requests, edit=0)}


def compaction(trial: Trial) -> Checks:
    """Read a file, fill the context, and read the file again."""
    read, edit = trial.tools.read(trial.file), trial.tools.edit(trial.file, OLD_LINE, NEW_LINE)
    if trial.driver.compacts == BETWEEN_TURNS:
        filling = Call()  # A text ends the turn, and the reminder of the edit begins a second one.
    else:
        filling = trial.tools.read(trial.project / "deploy.sh")
    requests = trial.run([read, edit, filling._replace(fills_context=True), read])
    counts = _counts(texts.FOR_FILE, requests)
    # A reminder of the edit may add one more request after these.
    return {"a file's memory comes again after compaction": counts[2:5] == [1, 0, 1]}


def worktree(trial: Trial) -> Checks:
    """Enter a worktree, and add a memory."""
    trial.run([trial.driver.enter_worktree, _ADD])
    listing = git(trial.project, "worktree", "list", "--porcelain").splitlines()
    checkouts = [Path(line.partition(" ")[2]) for line in listing if line.startswith("worktree ")]
    return {"memory_add follows into a worktree": [*map(_has_added, checkouts)] == [False, True]}


def scenes_for(driver: Driver) -> list[Callable[[Trial], Checks]]:
    """Return the scenes that a client can play."""
    scenes = [task, rules, shell_edit, failed_command]
    if driver.compacts:
        scenes.append(compaction)
    if driver.enter_worktree:
        scenes.append(worktree)
    return scenes


def _edit_by_command(trial: Trial, command: str) -> list[dict]:
    return trial.run([trial.tools.run(command), trial.tools.read(trial.project / "deploy.sh")])


def _counts(text: str, requests: Sequence[dict]) -> list[int]:
    return [json.dumps(request).count(text) for request in requests]


def _follows_edit(trial: Trial, text: str, requests: Sequence[dict], *, edit: int) -> bool:
    """Whether a text comes once, in time after the edit that answered request number ``edit``."""
    before, first, second = _counts(text, requests)[edit : edit + 3]
    return before == 0 and second == 1 and (first == 1 or trial.driver.notice_may_be_late)


def _has_added(checkout: Path) -> bool:
    with Workspace(checkout / ".memories") as workspace:
        return "FACT_added" in workspace.ids()

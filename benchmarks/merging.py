"""Seeded trials of branches and clones that write at once, merged by real git."""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from ai_memory_protocol import Workspace
from ai_memory_protocol.model.memory import own_values

from .repository import commit, git

TRIALS = ("branches add, stock git", "branches add and edit, driver", "clones add, driver")
_NAMES = ("feature/login", "feature-login", "fix", "機能/検索", "機能/認証", "release/1.2")
_FIELDS = ("owner", "source", "scope", "title", "body")
Expected = dict[str, dict[str, str]]


def _add(workspace: Workspace, chance: random.Random, count: int, expected: Expected) -> None:
    for memory in workspace.import_records(
        {
            "type": chance.choice(("fact", "fact", "dec")),
            "title": f"Memory {chance.getrandbits(48):x}",
            "content": chance.choice(("Same body.", "def f(*args):\n\treturn 1")),
            "tags": "topic:trial",
        }
        for _ in range(count)
    ):
        expected[memory.id] = own_values(memory)


def _edit(workspace: Workspace, memory_id: str, field: str, expected: Expected) -> None:
    value = f"New {field}"
    change = {field: value} if field in ("title", "body") else {"fields": {field: value}}
    workspace.update(memory_id, add_tags=f"topic:{field}", **change)
    expected[memory_id][field] = value
    expected[memory_id]["tags"] += f", topic:{field}"


def run_trial(trial: str, folder: Path, seed: int) -> list[str]:
    """Run one trial in an empty folder, and return what went wrong."""
    chance, expected = random.Random(seed), {}
    workspace = Workspace.init((origin := folder / "origin") / ".memories")
    git(origin, "init", "-b", "main")
    _add(workspace, chance, chance.choice((1, 5, 70)), expected)
    shared = chance.choice(sorted(expected))
    if "driver" in trial:
        workspace.install_merge_driver()
    commit(origin)
    sources = []
    for number, name in enumerate(chance.sample(_NAMES, chance.randint(2, 5))):
        place = folder / str(number)
        if "clones" in trial:
            git(folder, "clone", origin, place)
        else:
            git(origin, "worktree", "add", "-b", name, place)
        with Workspace(place) as theirs:
            _add(theirs, chance, chance.choice((1, 3, 3, 80)), expected)
            if "edit" in trial:
                _edit(theirs, shared, _FIELDS[number], expected)
        commit(place)
        sources.append(place)
    _add(workspace, chance, chance.randint(0, 3), expected)
    commit(origin)
    try:
        for place in sources:
            git(origin, "pull", "--no-rebase", "--no-edit", place, "HEAD")
    except subprocess.CalledProcessError as error:
        return [f"conflict: {error.stdout.decode()}"]
    faults = _differences(workspace, expected)
    workspace.tidy()
    return faults + _differences(workspace, expected)


def _differences(workspace: Workspace, expected: Expected) -> list[str]:
    with workspace:
        found = {memory.id: own_values(memory) for memory in workspace.list(all=True)}
        faults = [str(problem) for problem in workspace.check()]
    lost = [i for i, values in expected.items() if not found.get(i, {}).items() >= values.items()]
    return (
        faults
        + [f"lost or altered: {i}" for i in lost]
        + [f"extra: {i}" for i in found.keys() - expected]
    )


def main() -> None:
    """Run the trials."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    count, failed = parser.parse_args().trials, False
    for trial in TRIALS:
        clean = 0
        for seed in range(count):
            with tempfile.TemporaryDirectory() as folder:
                faults = run_trial(trial, Path(folder), seed)
            clean += not faults
            for fault in faults:
                print(f"seed {seed}: {fault}")
        print(f"{trial}: {clean} of {count} merged with no conflict and nothing lost")
        failed |= clean < count
    sys.exit(failed)


if __name__ == "__main__":
    main()

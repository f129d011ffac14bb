"""Seeded merges of edits by stock git, with no driver, as on a hosted pull request.

The right result comes from a plain three-way comparison of each memory's values, which shares no
code with the product's own merge.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ai_memory_protocol import InvalidInputError, Workspace

from .repository import commit, git

#: Each memory's values, by ID. A tag or a link is a value of its own.
State = dict[str, dict[str, str]]
STRATEGIES = ("ort", "recursive")
_BODIES = ("Same body.", "Same body.", "One.\n\nTwo.\n\nThree.", "def f(*args):\n\treturn 1")
_EDITS = (
    *("owner", "source", "confidence", "scope", "clear", "title", "body"),
    *("tag", "link", "verify", "deprecate", "prune", "rename"),
)


def state(workspace: Workspace) -> State:
    """Return what the workspace says, less the date that every edit sets."""
    found: State = {}
    for memory in workspace.list(all=True):
        values = {"title": memory.title, "body": memory.body, "status": memory.status}
        values |= {name: value for name, value in memory.fields.items() if name != "updated_at"}
        values |= {f"tag {tag}": "yes" for tag in memory.tags}
        values |= {f"{kind} {to}": "yes" for kind, ids in memory.links.items() for to in ids}
        found[memory.id if memory.id not in found else f"{memory.id} again"] = values
    return found


def _add(workspace: Workspace, chance: random.Random, count: int) -> None:
    workspace.import_records(
        {
            "type": "fact",
            "title": f"Memory {chance.getrandbits(48):x}",
            "content": chance.choice(_BODIES),
            "tags": "topic:trial",
        }
        for _ in range(count)
    )


def _edit(workspace: Workspace, memory_id: str, kind: str, word: str, other: str) -> None:
    changes = {
        "confidence": {"fields": {"confidence": "low" if word < "b" else "medium"}},
        "clear": {"fields": {"scope": ""}},
        "title": {"title": f"Title {word}"},
        "body": {"body": f"Body {word}."},
        "tag": {"add_tags": f"topic:{word}"},
        "link": {"add_links": {"relates": other}},
        "verify": {"verify": True},
    }
    if kind in ("deprecate", "prune"):
        workspace.deprecate(memory_id)
        if kind == "prune":
            workspace.prune(memory_id)
    elif kind == "rename":
        workspace.rename(memory_id, f"{memory_id}_{word}")
    else:
        workspace.update(memory_id, **changes.get(kind, {"fields": {kind: word}}))


def _work(workspace: Workspace, chance: random.Random, wanted: list[tuple[str, ...]]) -> None:
    """Make the edits, with additions before and after them."""
    _add(workspace, chance, chance.choice((0, 0, 1, 3)))
    for edit in wanted:
        if edit[0] in workspace.ids() and edit[-1] in workspace.ids():
            with suppress(InvalidInputError):  # Such as a link to itself.
                _edit(workspace, *edit)
    _add(workspace, chance, chance.choice((0, 1, 1)))


def differences(base: State, ours: State, theirs: State, result: State) -> list[str]:
    """Return where a result differs from the only right outcome. A true conflict has none."""
    faults = []
    for memory_id in base | ours | theirs | result:
        was, mine, yours, now = (side.get(memory_id) for side in (base, ours, theirs, result))
        if was and mine and yours and now:
            for name in was | mine | yours | now:
                old, one, other = (side.get(name) for side in (was, mine, yours))
                if now.get(name) not in ({one, other} - {old} or {old}):
                    faults.append(f"{memory_id}: {name} is {now.get(name)!r}")
        elif now not in ([side for side in (mine, yours) if side != was] or [was]):
            faults.append(f"{memory_id} is {now}")
    return faults


def _changed(base: State, side: State) -> set[str]:
    return {memory_id for memory_id, values in base.items() if side.get(memory_id) != values}


def _has_true_conflict(base: State, ours: State, theirs: State) -> bool:
    for memory_id, was in base.items():
        mine, yours = ours.get(memory_id), theirs.get(memory_id)
        if not (mine and yours):
            if (mine or yours or was) != was:
                return True
        elif any(len({was.get(n), mine.get(n), yours.get(n)}) == 3 for n in mine | yours):
            return True
    return False


def run_trial(folder: Path, seed: int) -> tuple[str, list[str]]:
    """Merge once in an empty folder. Return the outcome, and what was wrong."""
    chance = random.Random(seed)
    with Workspace.init(folder / ".memories") as workspace:
        git(folder, "init", "-b", "main")
        _add(workspace, chance, chance.choice((1, 1, 2, 3, 5, 10, 25, 49, 50)))
        commit(folder)
        base, start = state(workspace), git(folder, "rev-parse", "HEAD").strip()
        # The last memories are where additions can be mistaken for them.
        ids = chance.choice((list(base), list(base)[-2:]))
        plans = [
            [
                (chance.choice(ids), chance.choice(_EDITS), word, chance.choice(list(base)))
                for _ in range(chance.randint(1, 3))
            ]
            for word in "ab"
        ]
        if chance.random() < 0.1:
            plans[1] = plans[0]
        # A branch adds to a file of its own; another clone's main adds to the same file as ours.
        is_branch = chance.random() < 2 / 3
        git(folder, "switch", "-C", "work" if is_branch else "main")
        _work(workspace, chance, plans[1])
        commit(folder)
        theirs, other = state(workspace), git(folder, "rev-parse", "HEAD").strip()
        git(folder, "switch", "-C", "main", start)
        _work(workspace, chance, plans[0])
        commit(folder)
        ours = state(workspace)
        is_contested = _has_true_conflict(base, ours, theirs)
        try:
            git(folder, "merge", "--no-edit", "-s", STRATEGIES[seed % 2], other)
            outcome = "merged"
        except subprocess.CalledProcessError:
            left = [result for result in workspace.resolve_conflicts() if result.obstacle]
            outcome = "conflict that needs a choice" if left else "conflict, resolved by field"
            if left and any(each.obstacle for each in workspace.resolve_conflicts(theirs=True)):
                return outcome, ["--theirs left a conflict"]
            git(folder, "commit", "--no-edit")
            if is_branch and not _changed(base, ours) & _changed(base, theirs):
                outcome = "conflict between neighbouring memories, resolved by field"
        faults = differences(base, ours, theirs, state(workspace))
        if is_contested and outcome == "merged":
            faults.append("a true conflict merged silently")
        faults += [str(problem) for problem in workspace.check() if problem.kind == "wrong_merge"]
        return outcome, faults


def main() -> None:
    """Run the trials, and count the outcomes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2_000)
    outcomes: Counter[str] = Counter(wrong=0)
    for seed in range(parser.parse_args().trials):
        with tempfile.TemporaryDirectory() as folder:
            outcome, faults = run_trial(Path(folder), seed)
        outcomes["wrong" if faults else outcome] += 1
        for fault in faults:
            print(f"seed {seed}, {outcome}: {fault}")
    print(dict(outcomes))
    sys.exit(outcomes["wrong"] > 0)


if __name__ == "__main__":
    main()

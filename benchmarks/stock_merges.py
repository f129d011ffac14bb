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

from . import by_hand
from .repository import commit, git

#: Each memory's values, by the ID that it had first. A tag or a link is a value of its own.
State = dict[str, dict[str, str]]
STRATEGIES = ("ort", "recursive")
_BODIES = ("Same body.", "Same body.", "One.\n\nTwo.\n\nThree.", "def f(*args):\n\treturn 1")
_EDITS = (
    *("owner", "source", "confidence", "scope", "clear", "title", "body"),
    *("tag", "link", "verify", "deprecate", "prune", "rename", "rename"),
)


def state(workspace: Workspace) -> State:
    """Return what the workspace says, less the date that every edit sets."""
    found: State = {}
    for memory in workspace.list(all=True):
        values = {"id": memory.id, "title": memory.title, "body": memory.body}
        values |= {"status": memory.status, **memory.fields}
        for bookkeeping in ("updated_at", "former_ids"):
            values.pop(bookkeeping, None)
        values |= {f"tag {tag}": "yes" for tag in memory.tags}
        for kind, targets in memory.links.items():
            values |= {f"{kind} {_first_id(target)}": "yes" for target in targets}
        name = _first_id(memory.id)
        found[name if name not in found else f"{name} again"] = values
    return found


def _first_id(memory_id: str) -> str:
    """A rename in these trials appends to the ID, after a hyphen."""
    return memory_id.partition("-")[0]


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
        workspace.rename(memory_id, f"{memory_id}-{word}")
    else:
        workspace.update(memory_id, **changes.get(kind, {"fields": {kind: word}}))


def _work(workspace: Workspace, chance: random.Random, wanted: list[tuple[str, ...]]) -> None:
    """Make the edits, with additions before and after them."""
    _add(workspace, chance, chance.choice((0, 0, 1, 3)))
    for name, kind, word, other in wanted:
        present = {_first_id(memory_id): memory_id for memory_id in workspace.ids()}
        if name in present and other in present:
            with suppress(InvalidInputError):  # Such as a link to itself.
                _edit(workspace, present[name], kind, word, present[other])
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


def _has_true_conflict(base: State, ours: State, theirs: State) -> bool:
    for memory_id, was in base.items():
        mine, yours = ours.get(memory_id), theirs.get(memory_id)
        if not (mine and yours):
            if (mine or yours or was) != was:
                return True
        elif any(len({was.get(n), mine.get(n), yours.get(n)}) == 3 for n in mine | yours):
            return True
    return False


def _squash_first(workspace: Workspace, folder: Path, chance: random.Random) -> None:
    """Squash a branch that adds memories into main, and perhaps tidy. The branch lives on."""
    git(folder, "switch", "-c", "work")
    _add(workspace, chance, chance.choice((1, 2, 3)))
    commit(folder)
    git(folder, "switch", "main")
    git(folder, "merge", "--squash", "work")
    # With the same message in the same second, this would be the branch's very commit.
    git(folder, "commit", "-m", "Squash")
    if chance.random() < 0.5:
        workspace.tidy()
        commit(folder)


def _plans(
    chance: random.Random, ids: list[str], *, may_prune: bool
) -> list[list[tuple[str, ...]]]:
    """Return the edits of our side and of theirs."""
    # The last memories are where additions can be mistaken for them.
    edited = chance.choice((ids, ids[-2:]))
    kinds = [kind for kind in _EDITS if may_prune or kind != "prune"]
    ours, theirs = (
        [
            (chance.choice(edited), chance.choice(kinds), word, chance.choice(ids))
            for _ in range(chance.randint(1, 3))
        ]
        for word in "ab"
    )
    return [ours, ours if chance.random() < 0.1 else theirs]


def _obstacles(workspace: Workspace, *, theirs: bool = False) -> list[str]:
    return [each.obstacle for each in workspace.resolve_conflicts(theirs=theirs) if each.obstacle]


def run_trial(folder: Path, seed: int) -> tuple[list[str], list[str]]:
    """Merge once in an empty folder. Return the outcome with its circumstances, and any faults."""
    chance = random.Random(seed)
    is_squash, is_sparse, is_by_hand = (chance.random() < share for share in (0.25, 0.2, 0.2))
    labels = [*(["second squash"] if is_squash else []), *(["sparse"] if is_sparse else [])]
    with Workspace.init(folder / ".memories") as workspace:
        git(folder, "init", "-b", "main")
        git(folder, "config", "maintenance.auto", "false")  # Saves a process on each commit.
        _add(workspace, chance, chance.choice((1, 1, 2, 3, 5, 10, 25, 49, 50)))
        commit(folder)
        if is_squash:
            _squash_first(workspace, folder, chance)
        base, start = state(workspace), git(folder, "rev-parse", "HEAD").strip()
        # A second squash brings back what was pruned after the first, as it does any deleted file.
        our_plan, their_plan = _plans(chance, list(base), may_prune=not is_squash)
        if any(kind == "rename" for _, kind, _, _ in our_plan + their_plan):
            labels.append("rename")
        # A branch adds to a file of its own; another clone's main adds to the same file as ours.
        if is_squash:
            git(folder, "switch", "work")
        elif chance.random() < 2 / 3:
            git(folder, "switch", "-c", "work")
        _work(workspace, chance, their_plan)
        commit(folder)
        theirs, other = state(workspace), git(folder, "rev-parse", "HEAD").strip()
        git(folder, "switch", "-C", "main", start)
        _work(workspace, chance, our_plan)
        commit(folder)
        ours = state(workspace)
        if is_sparse:
            git(folder, "sparse-checkout", "set", "--cone", "src")
        outcome, how = "merged", "--squash" if is_squash else "--no-edit"
        try:
            git(folder, "merge", how, "-s", STRATEGIES[seed % 2], other)
        except subprocess.CalledProcessError:
            outcome = "conflict, resolved by field"
        if is_sparse:
            git(folder, "sparse-checkout", "add", ".memories")
        if is_by_hand and (path := by_hand.settle_first_conflict(folder)):
            is_kept = by_hand.is_left_alone(workspace, folder, path)
            return ["settled by hand", *labels], [] if is_kept else ["the choice was overwritten"]
        if _obstacles(workspace):
            outcome = "conflict that needs a choice"
            if left := _obstacles(workspace, theirs=True):
                return [outcome, *labels], [f"--theirs left a conflict: {left}"]
        commit(folder)
        faults = differences(base, ours, theirs, state(workspace))
        if _has_true_conflict(base, ours, theirs) and outcome != "conflict that needs a choice":
            faults.append("a true conflict merged silently")
        for problem in workspace.check():
            # A link to a memory that the other side pruned is rightly reported as broken.
            is_stale_link = problem.kind == "broken_link" and "--link" in problem.remedy
            if is_stale_link or problem.kind in ("wrong_merge", "duplicate_id", "merged_twice"):
                faults.append(str(problem))
        return [outcome, *labels], faults


def main() -> None:
    """Run the trials, and count the outcomes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2_000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    outcomes: Counter[str] = Counter(wrong=0)
    for seed in range(options.first_seed, options.first_seed + options.trials):
        with tempfile.TemporaryDirectory() as folder:
            (outcome, *labels), faults = run_trial(Path(folder), seed)
        outcomes.update(["wrong" if faults else outcome, *labels])
        for fault in faults:
            print(f"seed {seed}, {outcome}, {labels}: {fault}", flush=True)
    print(dict(outcomes))
    sys.exit(outcomes["wrong"] > 0)


if __name__ == "__main__":
    main()

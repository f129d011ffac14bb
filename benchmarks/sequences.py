"""Seeded sequences of writes, kills and git operations, against a model of what was acknowledged.

The model is a set of facts for each branch: that a memory exists, or that it has a tag. A branch
must show every fact acknowledged on it, and none that was written only elsewhere.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ai_memory_protocol import MemoryProtocolError, Workspace

from .repository import commit, git

Facts = set[tuple[str, str]]
_DOOMED = Path(__file__).with_name("doomed.py")
_TAG = "topic:trial"


class ViolationError(Exception):
    """The workspace does not show what the model says."""


class Trial:
    """One repository, and the model of it."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.chance = folder, random.Random(seed)
        self.workspace = Workspace.init(folder / ".memories")
        self.log: list[str] = []
        self.branch, self.count = "main", 0
        #: What each branch's last commit holds.
        self.committed: dict[str, Facts] = {"main": set()}
        #: What was acknowledged and is not yet committed.
        self.dirty: Facts = set()
        git(folder, "init", "-b", "main")
        for _ in range(2):
            self.add()
        self.commit()

    def seen(self) -> Facts:
        """Read the workspace, as the next command would."""
        return {(m.id, tag) for m in self.workspace.list(all=True) for tag in m.tags}

    def verify(self, optional: Facts | None = None) -> None:
        """Compare with the model. Whichever optional facts are there become part of it."""
        seen, expected = self.seen(), self.committed[self.branch] | self.dirty
        if lost := expected - seen:
            raise ViolationError(f"lost {sorted(lost)}")
        if foreign := seen - expected - (optional or set()):
            raise ViolationError(f"gained {sorted(foreign)}")
        self.dirty |= seen - expected

    def attempt(self, *arguments: str) -> bool:
        """Run git, and return whether it succeeded."""
        try:
            git(self.folder, "-c", "core.editor=true", *arguments)
        except subprocess.CalledProcessError:
            return False
        return True

    def new_fact(self, *, is_memory: bool) -> tuple[str, str]:
        """Return a fact that nothing has yet."""
        self.count += 1
        if is_memory:
            return f"FACT_m{self.count}", _TAG
        known = sorted({memory_id for memory_id, _ in self.committed[self.branch] | self.dirty})
        return self.chance.choice(known[:2] + known), f"topic:t{self.count}"

    def other_branch(self) -> str:
        """Return another branch, which is made if there is none."""
        if len(self.committed) == 1 or (len(self.committed) < 4 and self.chance.random() < 0.2):
            git(self.folder, "branch", name := f"work-{len(self.committed)}")
            self.committed[name] = set(self.committed[self.branch])
        return self.chance.choice(sorted(self.committed.keys() - {self.branch}))

    def add(self) -> None:
        fact = self.new_fact(is_memory=True)
        self.workspace.add("fact", "Title", id=fact[0], tags=_TAG, body="Text.")
        self.dirty.add(fact)

    def update(self) -> None:
        fact = self.new_fact(is_memory=False)
        with suppress(
            MemoryProtocolError
        ):  # A refusal, as of a duplicate ID, acknowledges nothing.
            self.workspace.update(fact[0], add_tags=fact[1])
            self.dirty.add(fact)

    def tidy(self) -> None:
        with suppress(MemoryProtocolError):
            self.workspace.tidy()

    def commit(self) -> None:
        commit(self.folder)
        self.committed[self.branch] |= self.dirty
        self.dirty = set()

    def checkout(self) -> None:
        self.commit()
        self.branch = self.other_branch()
        git(self.folder, "switch", self.branch)

    def reset(self) -> None:
        git(self.folder, "reset", "--hard")
        discarded, self.dirty = self.dirty, set()
        self.verify(optional=discarded)  # A file that git does not track stays.

    def stash(self) -> None:
        git(self.folder, "stash", "--include-untracked")
        stashed, self.dirty = self.dirty, set()
        self.verify()
        self.attempt("stash", "pop")
        self.dirty = stashed

    def kill(self) -> None:
        """Kill a write between its renames, and let git move before anything reads."""
        self.commit()
        kind = self.chance.choice(("add", "update", "tidy", "tidy"))
        fact = self.new_fact(is_memory=kind == "add")
        command = {
            "add": ["add", "fact", "Title", "--id", fact[0], "--tags", _TAG, "--body", "Text."],
            "update": ["update", fact[0], "--add-tags", fact[1]],
            "tidy": ["tidy"],
        }[kind]
        step = str(self.chance.choice((2, 3, 3, 4)))
        done = subprocess.run(
            [sys.executable, _DOOMED, "kill-at-rename", step, *command],
            cwd=self.folder,
            capture_output=True,
            check=False,
        )
        optional = {fact} if kind != "tidy" else set()
        if done.returncode >= 0 or not (self.folder / ".memories/.state/plan.json").exists():
            # Not cut short: git carries a finished write along like any other change.
            self.verify(optional)
            return
        move = self.chance.choice(("read", "reset", "stash", "checkout", "commit"))
        self.log.append(f"killed {kind} at {step}, then {move}")
        if move == "checkout" and self.attempt("switch", other := self.other_branch()):
            self.branch, optional = other, set()
        elif move == "reset":
            git(self.folder, "reset", "--hard")
        elif move == "stash":
            git(self.folder, "stash")
            self.attempt("stash", "drop")
        elif move == "commit":
            commit(self.folder)
        self.verify(optional)
        self.commit()

    def integrate(self) -> None:
        """Merge, rebase or cherry-pick. At each stop, add a memory and then continue or abort."""
        for _ in range(2):  # Both sides change something first, so that conflicts are common.
            self.checkout()
            for step in self.chance.sample((self.update, self.add), 2):
                step()
                self.commit()
        other = self.other_branch()
        operation = self.chance.choice(("merge", "rebase", "cherry-pick"))
        self.log.append(f"{operation} {other} on {self.branch}")
        is_done = self.attempt(operation, other)
        while not is_done:
            if not git(self.folder, "ls-files", "--unmerged"):
                self.attempt(operation, "--abort")  # An empty pick, or a merge commit.
                return
            self.add()
            left = [each for each in self.workspace.resolve_conflicts() if each.obstacle]
            if left or self.chance.random() < 0.4:
                self.log.append("abort" + (f": {left[0].obstacle}" if left else ""))
                git(self.folder, operation, "--abort")
                return
            self.log.append("continue")
            is_done = self.attempt(operation, "--continue")
            if not (is_done or git(self.folder, "ls-files", "--unmerged")):
                # Only a change that the branch has already may keep git from continuing.
                if git(self.folder, "status", "--porcelain", "--untracked-files=no"):
                    raise ViolationError(f"git {operation} --continue failed")
                is_done = self.attempt(operation, "--skip")
        if operation == "cherry-pick":
            self.verify(optional=self.committed[other])
            self.commit()
        else:
            self.committed[self.branch] |= self.committed[other]


def run_trial(folder: Path, seed: int, steps: int = 8) -> tuple[str, list[str]]:
    """Run one sequence in an empty folder. Return what went wrong, if anything, and the log."""
    trial = Trial(folder, seed)
    names = "add update tidy commit checkout reset stash kill kill integrate integrate".split()
    with trial.workspace:
        try:
            for name in trial.chance.choices(names, k=steps):
                trial.log.append(name)
                getattr(trial, name)()
                trial.verify()
        except (ViolationError, MemoryProtocolError, subprocess.CalledProcessError) as error:
            return f"{error} {getattr(error, 'stderr', '')}", trial.log
    return "", trial.log


def main() -> None:
    """Run the sequences, and count what they did."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    events: Counter[str] = Counter(violations=0)
    for seed in range(options.first_seed, options.first_seed + options.trials):
        with tempfile.TemporaryDirectory() as folder:
            violation, log = run_trial(Path(folder), seed)
        events.update(entry.split()[0].rstrip(":") for entry in log)
        if violation:
            events["violations"] += 1
            print(f"seed {seed}: {violation} after {log}")
    print(dict(events))
    sys.exit(events["violations"] > 0)


if __name__ == "__main__":
    main()

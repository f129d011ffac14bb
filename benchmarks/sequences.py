"""Seeded sequences of writes, kills and git operations, against a model of what was acknowledged.

The model is a set of facts for each branch: that a memory has a tag, answers to an ID, or links to
another. A memory is known there by its title. A branch must show every fact acknowledged on it,
none that was written only elsewhere, each memory once, and nothing personal.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ai_memory_protocol import Memory, MemoryProtocolError, Workspace

from . import by_hand
from .repository import commit, git

Facts = set[tuple[str, str]]
_DOOMED = Path(__file__).with_name("doomed.py")
_TAG = "topic:trial"
#: Stands in the ID and the text of every personal memory.
_PRIVATE = "quokka"
_STEPS = (
    "add update rename link tidy commit checkout reset stash kill kill "
    "integrate integrate squash_twice narrow_checkout personal"
).split()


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
        git(folder, "config", "maintenance.auto", "false")  # Saves a process on each commit.
        for _ in range(2):
            self.add()
        self.commit()
        if self.chance.random() < 0.25:
            self.log.append("sparse")
            git(folder, "sparse-checkout", "set", "--cone", ".memories")

    def seen(self) -> Facts:
        """Read the workspace, as the next command would."""
        memories = self.workspace.list(all=True)
        titles = Counter(memory.title for memory in memories)
        if doubled := [title for title, count in titles.items() if count > 1]:
            raise ViolationError(f"doubled {doubled}")
        names = {
            name: memory.title
            for memory in memories
            for name in (memory.id, *memory.field("former_ids").replace(",", " ").split())
        }
        facts = {(title, f"ID {name}") for name, title in names.items()}
        for memory in memories:
            facts |= {(memory.title, tag) for tag in memory.tags}
            targets = memory.links.get("relates", ())
            facts |= {(memory.title, f"link {names.get(target, target)}") for target in targets}
        return facts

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

    def number(self) -> int:
        """Return a number that no memory, tag or ID has yet."""
        self.count += 1
        return self.count

    def some_memory(self) -> Memory:
        """Return a memory. The first two are the likeliest, so that edits often meet."""
        memories = sorted(self.workspace.list(all=True), key=lambda memory: memory.title)
        return self.chance.choice(memories[:2] + memories)

    def other_branch(self) -> str:
        """Return another branch, which is made if there is none."""
        if len(self.committed) == 1 or (len(self.committed) < 4 and self.chance.random() < 0.2):
            git(self.folder, "branch", name := f"work-{len(self.committed)}")
            self.committed[name] = set(self.committed[self.branch])
        return self.chance.choice(sorted(self.committed.keys() - {self.branch}))

    def add(self) -> str:
        title = f"m{self.number()}"
        self.workspace.add("fact", title, tags=_TAG, body="Text.")
        self.dirty |= {(title, _TAG), (title, f"ID FACT_{title}")}
        return f"FACT_{title}"

    def update(self, name: str = "") -> None:
        memory = self.workspace.get(name) if name else self.some_memory()
        tag = f"topic:t{self.number()}"
        self.workspace.update(memory.id, add_tags=tag)
        self.dirty.add((memory.title, tag))

    def rename(self, name: str = "") -> None:
        memory = self.workspace.get(name) if name else self.some_memory()
        new_id = f"FACT_r{self.number()}"
        self.workspace.rename(memory.id, new_id)
        self.dirty.add((memory.title, f"ID {new_id}"))

    def link(self) -> None:
        source, target = self.some_memory(), self.some_memory()
        if source.id != target.id:
            self.workspace.update(source.id, add_links={"relates": target.id})
            self.dirty.add((source.title, f"link {target.title}"))

    def personal(self) -> None:
        """Keep a personal memory, and try each way to link to it from a shared one."""
        title, shared = f"{_PRIVATE} {self.number()}", self.some_memory().id
        links = {"relates": shared}
        mine = self.workspace.add("pref", title, tags=_TAG, links=links, personal=True).memory.id
        record = {"type": "fact", "title": "Leak", "tags": _TAG, "layer_links": f"relates:{mine}"}
        self.expect_refusals(
            lambda: self.workspace.update(shared, add_links={"relates": mine}),
            lambda: self.workspace.import_records([record]),
        )

    def narrow_checkout(self) -> None:
        """Leave the workspace, or one of its files, out of the checkout, and try to write."""
        self.commit()
        folder, name = self.folder / ".memories", self.some_memory().file
        patterns = (["--cone", "src"], ["--no-cone", "/*", f"!/.memories/{name}"])
        git(self.folder, "sparse-checkout", "set", *self.chance.choice(patterns))
        self.expect_refusals(
            lambda: Workspace.init(folder),
            lambda: Workspace(folder).add("fact", "Blind", tags=_TAG),
            lambda: Workspace(folder).upgrade(),
        )
        git(self.folder, "sparse-checkout", "set", "--cone", ".memories")

    def expect_refusals(self, *writes: Callable[[], object]) -> None:
        for number, write in enumerate(writes, 1):
            with suppress(MemoryProtocolError):
                write()
                raise ViolationError(f"write {number} was not refused")

    def require_nothing_personal(self, *, on_site: bool) -> None:
        """Search all that was ever committed, and perhaps the site."""
        self.commit()
        texts = [git(self.folder, "log", "--all", "--patch", "-m")]
        if on_site:
            self.log.append("site")
            self.workspace.rebuild(html=True)
            pages = (self.folder / ".memories/_build/html").rglob("*")
            texts += [page.read_text("utf-8", "replace") for page in pages if page.is_file()]
        if any(_PRIVATE in text for text in texts):
            raise ViolationError("personal text is shared")

    def tidy(self) -> None:
        with suppress(MemoryProtocolError):
            self.workspace.tidy()

    def commit(self) -> None:
        commit(self.folder)
        self.committed[self.branch] |= self.dirty
        self.dirty = set()

    def checkout(self) -> None:
        self.commit()
        self.switch(self.other_branch())

    def switch(self, branch: str) -> None:
        if self.dirty:
            self.commit()
        self.branch = branch
        git(self.folder, "switch", branch)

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
        title, memory, tag = f"m{self.number()}", self.some_memory(), f"topic:t{self.number()}"
        command, optional = {
            "add": (
                ["add", "fact", title, "--tags", _TAG, "--body", "Text."],
                {(title, _TAG), (title, f"ID FACT_{title}")},
            ),
            "update": (["update", memory.id, "--add-tags", tag], {(memory.title, tag)}),
            "tidy": (["tidy"], set()),
        }[kind]
        step = str(self.chance.choice((2, 2, 3, 3, 4)))
        done = subprocess.run(
            [sys.executable, _DOOMED, "kill-at-rename", step, *command],
            cwd=self.folder,
            capture_output=True,
            check=False,
        )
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
        # Git may have put back a file that a killed tidy had folded, which leaves an exact copy.
        self.tidy_if_copies()
        self.verify(optional)
        self.commit()

    def tidy_if_copies(self) -> None:
        if any("removes the copy" in each.remedy for each in self.workspace.list().warnings):
            self.log.append("copies")
            self.tidy()

    def squash_twice(self) -> None:
        """Squash a branch into main, go on working on both, and squash it again."""
        self.commit()
        self.switch("main")
        self.switch(work := self.other_branch())
        name = self.add()
        for _ in range(2):
            self.switch("main")
            self.attempt("merge", "--squash", work)
            left = self.resolve()
            if any("-X no-renames" in obstacle for obstacle in left):
                self.log.append("no_renames")
                git(self.folder, "reset", "--hard")
                self.attempt("merge", "--squash", "-s", "recursive", "-X", "no-renames", work)
                left = self.resolve()
            if left:
                raise ViolationError(f"a squash was left with: {left}")
            self.committed["main"] |= self.committed[work]
            self.verify()
            self.commit()
            self.chance.choice((self.update, self.rename))(name)
            self.commit()
            if self.chance.random() < 0.5:
                self.tidy()
                self.commit()
            self.switch(work)
            self.chance.choice((self.update, self.update, self.rename))(name)

    def resolve(self) -> list[str]:
        """Resolve as the manual says. Only two renames need a choice, and neither ID is lost."""
        if not any(each.obstacle for each in self.workspace.resolve_conflicts()):
            return []
        self.log.append("choice")
        results = self.workspace.resolve_conflicts(theirs=True)
        return [each.obstacle for each in results if each.obstacle]

    def integrate(self) -> None:
        """Merge, rebase or cherry-pick. At each stop, add a memory and then continue or abort."""
        for _ in range(2):  # Both sides change something first, so that conflicts are common.
            self.checkout()
            for step in self.chance.sample((self.update, self.update, self.add, self.rename), 2):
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
            if self.chance.random() < 0.3 and (path := by_hand.settle_first_conflict(self.folder)):
                self.log.append("by_hand")
                if not by_hand.is_left_alone(self.workspace, self.folder, path):
                    raise ViolationError("a choice made by hand was overwritten")
                git(self.folder, "checkout", "--merge", path)
            left = self.resolve()
            if left or self.chance.random() < 0.4:
                self.log.append("abort" + (f": {left[0]}" if left else ""))
                git(self.folder, operation, "--abort")
                return
            self.log.append("continue")
            is_done = self.attempt(operation, "--continue")
            if not (is_done or git(self.folder, "ls-files", "--unmerged")):
                # Only a change that the branch has already may keep git from continuing.
                if git(self.folder, "status", "--porcelain", "--untracked-files=no"):
                    raise ViolationError(f"git {operation} --continue failed")
                is_done = self.attempt(operation, "--skip")
        if left := self.resolve():
            raise ViolationError(f"a finished {operation} was left with: {left}")
        if operation == "cherry-pick":
            self.verify(optional=self.committed[other])
        else:
            self.committed[self.branch] |= self.committed[other]
        self.commit()


def run_trial(folder: Path, seed: int, *, with_site: bool = False) -> tuple[str, list[str]]:
    """Run one sequence in an empty folder. Return what went wrong, if anything, and the log."""
    trial = Trial(folder, seed)
    with trial.workspace:
        try:
            for name in trial.chance.choices(_STEPS, k=8):
                trial.log.append(name)
                getattr(trial, name)()
                trial.verify()
            trial.require_nothing_personal(on_site=with_site and "personal" in trial.log)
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
            os.environ["MEMORY_HOME"] = os.path.join(folder, "home")
            (project := Path(folder, "project")).mkdir()
            violation, log = run_trial(project, seed, with_site=seed % 25 == 24)
        events.update(entry.split()[0].rstrip(":") for entry in log)
        if violation:
            events["violations"] += 1
            print(f"seed {seed}: {violation} after {log}", flush=True)
    print(dict(events))
    sys.exit(events["violations"] > 0)


if __name__ == "__main__":
    main()

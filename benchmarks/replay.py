"""Replay a repository's history under labelled memories, and count true and false flags.

After each commit, every flag is dealt with as a maintainer would: a memory that has turned false is
deprecated, and one that still holds is verified. So a flag counts as true only at the very commit
that made the memory false.

Quotes are given once, when a memory is added. Verifying gives no new one: it is a plain
``memory verify``, which re-quotes the text that took a gone quote's place, or else drops the quote.
"""

import argparse
import json
import shlex
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ai_memory_protocol import Hit, InvalidInputError, Workspace

from .repository import git

DATA = Path(__file__).parent / "data" / "replay"
Record = dict[str, Any]


@dataclass
class Flag:
    """One memory that was flagged at one commit."""

    is_true: bool
    #: What ``memory stale`` sorts by.
    score: float
    #: Whether code or a quote is gone rather than changed: the plain thing to sort by.
    is_gone: bool


@dataclass
class Tally:
    """What happened to a group of memories."""

    falsehoods: int = 0
    flags: list[Flag] = field(default_factory=list)

    def row(self, name: str) -> str:
        """Return the group's row of the table."""
        true = sum(flag.is_true for flag in self.flags)
        return f"| {name} | {share(true, self.falsehoods)} | {share(true, len(self.flags))} |"


@dataclass
class Results:
    """The tallies by repository, by kind of citation and in all; and counts of other events."""

    tallies: dict[str, Tally] = field(default_factory=dict)
    events: Counter[str] = field(default_factory=Counter)

    def record(self, groups: list[str], *, is_false: bool, flag: Flag | None) -> None:
        """Count one memory at one commit."""
        for group in groups:
            tally = self.tallies.setdefault(group, Tally())
            tally.falsehoods += is_false
            if flag:
                tally.flags.append(flag)


def kind_of(memory: Record) -> str:
    """Return how a memory's author chose to cite."""
    if not memory["cite"]:
        return "cites nothing"
    first = memory["cite"][0]
    if "::" in first:
        return "cites a symbol"
    return "cites lines" if ":" in first else "cites a file, folder or glob"


def add(workspace: Workspace, memory: Record, events: Counter[str], *, with_quotes: bool) -> None:
    """Add a memory with each of its quotes that is accepted."""
    given = {name: memory[name] for name in ("id", "tags", "body", "cite")}
    workspace.add(memory["type"], memory["title"], **given)
    for quote in memory["quotes"] if with_quotes else ():
        try:
            workspace.update(memory["id"], quote=[quote])
            events["quotes accepted"] += 1
        except InvalidInputError:
            events["quotes refused"] += 1


def verify(workspace: Workspace, memory_id: str, events: Counter[str]) -> None:
    """Verify a memory. Where that is refused because code cannot be found, uncite that code."""
    try:
        (written,) = workspace.verify(memory_id)
    except InvalidInputError as refusal:
        lost = shlex.split(str(refusal).partition("--uncite")[2])[0]
        workspace.update(memory_id, uncite=[lost])
        events["citations lost"] += 1
        verify(workspace, memory_id, events)
        return
    for warning in written.warnings:
        if warning.message.startswith("the quote"):
            events["quotes dropped" if "was dropped" in warning.message else "quotes renewed"] += 1


def flag_of(workspace: Workspace, hit: Hit, *, is_true: bool) -> Flag:
    """Return what is counted of a flagged memory."""
    drifts = workspace.drifts([hit])[hit.memory.id]
    return Flag(is_true, hit.score, any(drift.status.state == "gone" for drift in drifts))


def replay(data: Record, top: Path, results: Results, *, with_quotes: bool, verbose: bool) -> None:
    """Replay one repository, and add what happened to the results."""
    git(top, "checkout", "--quiet", data["start"])
    live = {memory["id"]: memory for memory in data["memories"]}
    window = f"{data['start']}..{data['end']}"
    with Workspace.init(top / ".memories") as workspace:
        for memory in live.values():
            add(workspace, memory, results.events, with_quotes=with_quotes)
        for commit in git(top, "rev-list", "--first-parent", "--reverse", window).split():
            git(top, "checkout", "--quiet", commit)
            flagged = {hit.memory.id: hit for hit in workspace.stale() if hit.drifted}
            for memory_id, memory in list(live.items()):
                hit, is_false = flagged.get(memory_id), memory["false_at"] == commit
                flag = flag_of(workspace, hit, is_true=is_false) if hit else None
                groups = [data["repository"], kind_of(memory), "all"]
                results.record(groups, is_false=is_false, flag=flag)
                if verbose and (hit or is_false):
                    drifts = workspace.drifts([hit])[memory_id] if hit else []
                    told = "; ".join(drift.summary for drift in drifts) or "MISSED"
                    print(commit[:8], memory_id, "FALSE" if is_false else "holds", told)
                if is_false:
                    workspace.deprecate(memory_id)
                    del live[memory_id]
                elif hit:
                    verify(workspace, memory_id, results.events)


def share(part: int, whole: int) -> str:
    """Return "3 of 4 (75%)"."""
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def rightly_ordered(flags: list[Flag], key: str) -> float:
    """Return the share of pairs of true and false flags where a key puts the true one first."""
    true = [getattr(flag, key) for flag in flags if flag.is_true]
    false = [getattr(flag, key) for flag in flags if not flag.is_true]
    wins = sum((a > b) + (a == b) / 2 for a in true for b in false)
    return wins / max(1, len(true) * len(false))


def report(results: Results) -> None:
    """Print a row for each repository, each kind of citation, and all."""
    print("\n| Memories | Falsehoods caught | Flags that are true |")
    for name in sorted(results.tallies, key=lambda name: (name == "all", "/" not in name, name)):
        print(results.tallies[name].row(name))
    flags = results.tallies["all"].flags
    print(f"A true flag comes before a false one: {rightly_ordered(flags, 'score'):.0%} of pairs")
    print(f"If only what is gone came first: {rightly_ordered(flags, 'is_gone'):.0%}")
    for event, count in sorted(results.events.items()):
        print(f"{event}: {count}")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a full clone for each data file")
    parser.add_argument("--data", type=Path, default=DATA, help="a folder of labelled memories")
    parser.add_argument("--no-quotes", action="store_true", help="give the memories no quotes")
    parser.add_argument("--verbose", action="store_true", help="print each flag and each miss")
    options = parser.parse_args()
    results = Results()
    for file in sorted(options.data.glob("*.json")):
        data = json.loads(file.read_text(encoding="utf-8"))
        with tempfile.TemporaryDirectory() as folder:
            clone = (options.clones / file.stem).resolve()
            git(Path(folder), "clone", "--quiet", "--shared", "--no-checkout", clone, "replay")
            top = Path(folder, "replay")
            replay(data, top, results, with_quotes=not options.no_quotes, verbose=options.verbose)
    report(results)


if __name__ == "__main__":
    main()

"""Replay a repository's history under labelled memories, and count true and false alarms.

After each commit, every flag and notice is dealt with as a maintainer would: a memory that has
turned false is deprecated, and one that still holds is verified. So an alarm counts as true only
at the very commit that made the memory false.

Only the public interface is used, so an earlier release can be measured with its own Python.
"""

import argparse
import json
import shlex
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from ai_memory_protocol import InvalidInputError, Workspace

from .repository import git

DATA = Path(__file__).parent / "data" / "replay"
KINDS = ("lines", "symbols", "file, folder or glob", "no citation")
Record = dict[str, Any]


def kind_of(memory: Record) -> str:
    """Return how a memory's author chose to cite."""
    if not memory["cite"]:
        return "no citation"
    first = memory["cite"][0]
    if "::" in first:
        return "symbols"
    return "lines" if ":" in first else "file, folder or glob"


def alarms(workspace: Workspace) -> tuple[set[str], set[str]]:
    """Return the IDs that are flagged, and those that have only a notice."""
    flagged = {hit.memory.id for hit in workspace.stale() if hit.drifted}
    noticed = workspace.notices() if hasattr(workspace, "notices") else ()
    return flagged, {each.hit.memory.id for each in noticed} - flagged


def verify(workspace: Workspace, memory_id: str) -> bool:
    """Verify a memory. If its code cannot be found, drop those citations and return False."""
    try:
        workspace.update(memory_id, verify=True)
    except InvalidInputError as refusal:
        lost = shlex.split(str(refusal).partition("--uncite")[2])[0]
        workspace.update(memory_id, uncite=[lost])
        verify(workspace, memory_id)
        return False
    return True


def replay(data: Record, top: Path, *, field: str, verbose: bool) -> dict[str, Counter[str]]:
    """Return the counts for each kind of citation. ``field`` names the citations to use."""
    git(top, "checkout", "--quiet", data["start"])
    workspace = Workspace.init(top / ".memories")
    counts = {kind: Counter[str]() for kind in KINDS}
    live = {memory["id"]: memory for memory in data["memories"]}
    for memory in live.values():
        given = {name: memory[name] for name in ("id", "tags", "body")}
        workspace.add(memory["type"], memory["title"], cite=memory[field], **given)
        counts[kind_of(memory)]["memories"] += 1
    window = f"{data['start']}..{data['end']}"
    for commit in git(top, "rev-list", "--first-parent", "--reverse", window).split():
        git(top, "checkout", "--quiet", commit)
        flagged, noticed = alarms(workspace)
        for memory_id, memory in list(live.items()):
            tally, is_false = counts[kind_of(memory)], memory["false_at"] == commit
            alarm = "flag" if memory_id in flagged else "notice" if memory_id in noticed else ""
            if alarm:
                tally[f"{alarm}s"] += 1
            if verbose and (alarm or is_false):
                print(commit[:8], memory_id, "FALSE" if is_false else "holds", alarm or "MISSED")
            if is_false:
                tally.update(("false", f"true {alarm}s" if alarm else "missed"))
                workspace.deprecate(memory_id)
                del live[memory_id]
            elif alarm and not verify(workspace, memory_id):
                tally["lost"] += 1
    workspace.close()
    return counts


def share(part: int, whole: int) -> str:
    """Return "3 of 4 (75%)"."""
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def report(name: str, counts: dict[str, Counter[str]]) -> None:
    """Print a table with one row for each kind of citation."""
    print(f"\n{name}\n| Cited as | Caught at that commit | True flags | True notices | Lost |")
    for kind, tally in {**counts, "all": sum(counts.values(), Counter())}.items():
        cells = (
            share(tally["false"] - tally["missed"], tally["false"]),
            share(tally["true flags"], tally["flags"]),
            share(tally["true notices"], tally["notices"]),
        )
        print(f"| {kind} | {' | '.join(cells)} | {tally['lost']} |")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a full clone for each data file")
    parser.add_argument("--data", type=Path, default=DATA, help="a folder of labelled memories")
    parser.add_argument(
        "--lines", action="store_true", help="cite symbols by their lines, as format 1 has to"
    )
    parser.add_argument("--verbose", action="store_true", help="print each alarm and each miss")
    options = parser.parse_args()
    totals = {kind: Counter[str]() for kind in KINDS}
    for file in sorted(options.data.glob("*.json")):
        data = json.loads(file.read_text(encoding="utf-8"))
        with tempfile.TemporaryDirectory() as folder:
            clone = (options.clones / file.stem).resolve()
            git(Path(folder), "clone", "--quiet", "--shared", "--no-checkout", clone, "replay")
            field = "cite_lines" if options.lines else "cite"
            counts = replay(data, Path(folder, "replay"), field=field, verbose=options.verbose)
        report(data["repository"], counts)
        for kind in KINDS:
            totals[kind] += counts[kind]
    report("Together", totals)


if __name__ == "__main__":
    main()

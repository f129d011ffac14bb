"""Whole commands on 1,000 memories in git: alone, in three layers, and by an earlier release."""

import argparse
import json
import shlex
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from ai_memory_protocol import Workspace

from . import corpus
from .processes import ENV, MEMORY, timed
from .repository import commit, git

_SIZE = 1_000
_QUESTION = "how do we retry failed uploads"
_COMMANDS = (
    f"recall {_QUESTION}",
    f"recall {_QUESTION} --limit=3 -bfbrief",
    "get M_7",
    "list --type risk",
    "prime",
    "add fact 'Title {}' --tags topic:x --body Text",
    "update M_7 --owner 'Owner {}'",
    *("related M_4", "tags", "stats", "stale", "check", "history M_7", "diff main", "export"),
    *("note write 'Note {}' -c Text", "note search text", "bank read decisions", "--help"),
)


def _project(program: str, folder: Path, records: list[dict]) -> Path:
    """Make a project with that release's own commands, on a branch with one changed file."""
    folder.mkdir()
    git(folder, "init", "-b", "main")
    (folder / "all.jsonl").write_text("\n".join(map(json.dumps, records)))
    timed(program, "init", cwd=folder)
    timed(program, "import", "all.jsonl", cwd=folder)
    commit(folder)
    git(folder, "switch", "-c", "work")
    (folder / "app.py").write_text("port = 8080\n")
    return folder


def _layered(folder: Path, records: list[dict]) -> Path:
    """Split the memories between a project, one that it includes, and a personal workspace."""
    unlinked = [record | {"relates": []} for record in records]
    _project(str(MEMORY), folder, unlinked[::3])
    with Workspace.init(folder.with_name("included") / ".memories") as included:
        included.import_records(unlinked[1::3])
    with (folder / ".memories/conf.py").open("a") as conf:
        conf.write('memory_includes = ["../included"]\n')
    timed(MEMORY, "add", "pref", "Mine", "--tags", "topic:x", "--personal", cwd=folder)
    (personal,) = folder.with_name("home").glob("projects/*")
    with Workspace(personal) as mine:
        mine.import_records(unlinked[2::3])
    return folder


def main() -> None:
    """Print medians as a Markdown table. Runs that are compared take turns."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", help="the memory program of an earlier release")
    parser.add_argument("--rounds", type=int, default=15)
    options, records = parser.parse_args(), list(corpus.memories(_SIZE))
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        ENV["MEMORY_HOME"] = str(Path(scratch, "home"))
        subjects = {"now": (str(MEMORY), _project(str(MEMORY), Path(scratch, "now"), records))}
        subjects["in three layers"] = (str(MEMORY), _layered(Path(scratch, "layers"), records))
        if earlier := options.earlier:
            subjects["earlier"] = (earlier, _project(earlier, Path(scratch, "earlier"), records))
        for command in _COMMANDS:
            for number in range(options.rounds):
                seconds[command, "python"].append(timed(sys.executable, "-c", "pass")[0])
                for name, (program, folder) in subjects.items():
                    if name != "in three layers" or command.split()[0] in (
                        "recall",
                        "get",
                        "prime",
                    ):
                        words = shlex.split(command.format(number))
                        seconds[command, name].append(timed(program, *words, cwd=folder)[0])
    print(
        "| Command | ms | Of `python -c pass` |",
        " | ".join(f"{n}, ms" for n in [*subjects][1:]),
        "|",
    )
    print("|---" + "|---:" * (len(subjects) + 1) + "|")
    for command in _COMMANDS:
        python, now, *others = (
            median(seconds[command, name] or [0]) * 1000 for name in ("python", *subjects)
        )
        cells = " | ".join(f"{ms:.0f}" if ms else "" for ms in others)
        print(f"| `{command.replace(' {}', '')}` | {now:.0f} | {now / python:.1f} × | {cells} |")


if __name__ == "__main__":
    main()

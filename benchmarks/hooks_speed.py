"""Time the hooks as multiples of ``python -c pass``, by the clock and in processor time.

The project is a git repository on a branch with changes. A fifth of its memories cite code, 100 are
rules on commands and 100 are rules on code in any file.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import chdir
from pathlib import Path
from statistics import median
from typing import NamedTuple

from ai_memory_protocol import Workspace
from ai_memory_protocol.citations.code import Code
from ai_memory_protocol.model import citation, ids

from . import corpus
from .processes import ENV, MEMORY
from .repository import commit, git

_FILES, _FUNCTIONS, _RULES = 200, 20, 100
#: So many of the files are cited by lines, and the others by symbol.
_BY_LINES = 100
_BASELINE = "python -c pass"


class Run(NamedTuple):
    """One process: its seconds by the clock and of processor time, and what it printed."""

    clock: float
    processor: float
    output: str


def make_project(folder: Path, size: int) -> None:
    """Write the code and the memories, and leave a branch with one commit and one open change."""
    git(folder, "init", "-b", "main")
    (folder / "src").mkdir()
    for number in range(_FILES + 1):  # No memory cites the last.
        steps = (f"def step_{n}(x):\n    return x * {number} + {n}\n\n" for n in range(_FUNCTIONS))
        (folder / f"src/part_{number}.py").write_text("".join(steps))
    chance, code, records = random.Random(1), Code(str(folder)), list(corpus.memories(size))
    for number, record in enumerate(records[::5]):
        part, step = number % _FILES, number // _FILES % _FUNCTIONS
        lines = f":{3 * step + 1}-{3 * step + 2}"
        cited = code.cite(f"src/part_{part}.py{lines if part < _BY_LINES else f'::step_{step}'}")
        record["cites"] = citation.pack([cited])
    # IDs are made from titles, as they are when nobody gives one.
    names = {r["id"]: f"{r['type'].upper()}_{ids.slug(r['title'])}_{r['id'][2:]}" for r in records}
    for record in records:
        record |= {"id": names[record["id"]], "relates": [names[to] for to in record["relates"]]}
        record["review_after"] = "2020-01-01" if chance.random() < 0.02 else "2999-01-01"
    for number in range(_RULES):
        on_command, on_code = records[5 * number + 1], records[5 * number + 2]
        on_command["on_command"] = rf"^tool{number} (install|add)\b"
        on_code["on_code"] = rf"\bunsafe_{number}\("
        on_command["status"] = on_code["status"] = "active"
    # These two have words that ordinary commands and code hold too, so the matcher must run.
    records[1]["on_command"] = r"^git push .*(--force|-f)\b"
    records[2]["on_code"] = r"return x \* 0\.\d"
    with chdir(folder), Workspace.init(folder / ".memories") as workspace:
        workspace.import_records(records)
        workspace.agents.setup("claude")
        workspace.agents.setup("vscode")
    commit(folder)
    git(folder, "switch", "-c", "work")
    _append(folder / "src/part_199.py", "LIMIT = 1\n")
    commit(folder)
    _append(folder / "src/part_198.py", "LIMIT = 2\n")


def _append(file: Path, text: str) -> None:
    file.write_text(file.read_text() + text)


def _run(command: list, folder: Path, payload: dict | None = None) -> Run:
    given = json.dumps(payload).encode() if payload else b""
    used, start = _processor_seconds(), time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=ENV, input=given, capture_output=True, check=True
    )
    return Run(time.perf_counter() - start, _processor_seconds() - used, done.stdout.decode())


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class _Conversation:
    """Runs one client's hooks, checks each reply, and keeps the times by case."""

    def __init__(self, client: str, name: str, folder: Path, runs: dict[str, list[Run]]) -> None:
        self._client, self._folder, self._runs = client, folder, runs
        self._common: dict = {"session_id": name, "cwd": str(folder)}
        if client == "vscode":
            self._common["timestamp"] = "2026-01-01T00:00:00Z"

    def hook(self, case: str, event: str, expected: str | None = "", **payload: object) -> str:
        """Run a hook, whose reply must hold ``expected`` or be as empty. No case is not timed."""
        command = [MEMORY, "hook", self._client, event]
        run = _run(command, self._folder, {**self._common, **payload})
        if expected is not None:
            assert expected in run.output if expected else not run.output, (case, run.output)
        if case:
            self._runs[case].append(run)
        return run.output

    def tool(self, case: str, event: str, name: str, expected: str | None = "", **given) -> str:
        """Run the hook before or after a tool."""
        return self.hook(case, event, expected, tool_name=name, tool_input=given)


def _in_claude(
    talk: _Conversation, question: str, *, file: Path, with_symbols: Path, uncited: Path
) -> None:
    talk.hook("The briefing", "start", "Preferences", source="startup")
    talk.hook("The first prompt", "prompt", "nearest", prompt=question)
    talk.hook("Silent: a later prompt", "prompt", prompt=question)
    talk.tool("Silent: a file with no memory", "tool", "Read", file_path=str(uncited))
    talk.tool("Silent: before a command", "before", "Bash", command="pytest -q -x")
    talk.tool("Silent: after a command", "tool", "Bash", command="pytest -q -x")
    talk.tool("Silent: before a command close to a rule", "before", "Bash", command="git push -u a")
    talk.tool("A command is held back", "before", "Bash", "not run", command="git push a -f")
    talk.tool("A file with memories", "tool", "Read", "on this code", file_path=str(file))
    while talk.tool("", "tool", "Read", None, file_path=str(file)):
        continue
    talk.tool("Silent: a file whose memories came before", "tool", "Read", file_path=str(file))
    (new := file.with_name("new.py")).write_text("EXTRA = 1\n")
    talk.tool("Silent: an edit of a file with no memory", "tool", "Write", file_path=str(new))
    _append(file, "EXTRA = 1\n")
    edit = {"file_path": str(file), "new_string": "EXTRA = 1"}
    talk.tool("Silent: an edit of a file with cited lines", "tool", "Edit", **edit)
    while talk.tool("", "tool", "Read", None, file_path=str(with_symbols)):
        continue
    _append(with_symbols, "EXTRA = 1\n")
    edit["file_path"] = str(with_symbols)
    talk.tool("Silent: an edit of a file with cited symbols", "tool", "Edit", **edit)
    _append(new, "return x * 0.5\n")
    talk.tool("New code matches a rule", "tool", "Edit", "Your new code", file_path=str(new))
    new.unlink()
    file.write_text(file.read_text().replace("x *", "x -", 1))
    talk.tool("An edit breaks a memory", "tool", "Edit", "Your edit", file_path=str(file))
    talk.hook("The reminder", "stop", "Before you stop")
    talk.hook("Silent: the stop", "stop")


def _in_vscode(talk: _Conversation, uncited: Path) -> None:
    talk.hook("", "start", "Preferences", source="new")
    talk.tool("Silent: VS Code, before a reading", "before", "read_file", filePath=str(uncited))
    talk.tool("Silent: VS Code, after a reading", "tool", "read_file", filePath=str(uncited))
    talk.tool("Silent: VS Code, before a command", "before", "run_in_terminal", command="ls")


def measure(folder: Path, rounds: int) -> dict[str, list[Run]]:
    """Return the runs by case. The cases take turns, so that noise falls on all alike."""
    runs: dict[str, list[Run]] = defaultdict(list)
    uncited = folder / f"src/part_{_FILES}.py"
    for number, question in zip(range(rounds), corpus.questions(rounds), strict=False):
        file, with_symbols = (folder / f"src/part_{n}.py" for n in (number, _BY_LINES + number))
        originals = {each: each.read_text() for each in (file, with_symbols)}
        runs[_BASELINE].append(_run([sys.executable, "-c", "pass"], folder))
        claude = _Conversation("claude", f"c{number}", folder, runs)
        _in_claude(claude, question, file=file, with_symbols=with_symbols, uncited=uncited)
        for each, original in originals.items():
            each.write_text(original)
        runs[_BASELINE].append(_run([sys.executable, "-c", "pass"], folder))
        _in_vscode(_Conversation("vscode", f"v{number}", folder, runs), uncited)
    return runs


def main() -> None:
    """Run the benchmark, and print a Markdown table of medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="at least 500 memories")
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        make_project(folder := Path(scratch).resolve(), options.size)
        _run([MEMORY, "prime"], folder)  # A hook would leave the first indexing to the background.
        runs = measure(folder, options.rounds)
    medians = {
        case: (median(run.clock for run in own), median(run.processor for run in own))
        for case, own in runs.items()
    }
    bare_clock, bare_processor = medians[_BASELINE]
    print(f"| {options.size:,} memories | ms | × by the clock | × in processor time |")
    print("|---|---:|---:|---:|")
    for case, (clock, processor) in sorted(medians.items()):
        ratios = f"{clock / bare_clock:.1f} | {processor / bare_processor:.1f}"
        print(f"| {case} | {clock * 1000:,.0f} | {ratios} |")


if __name__ == "__main__":
    main()

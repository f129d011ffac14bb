"""Time the hooks, the briefing and the server's start, as multiples of ``python -c pass``.

The project is a git repository on a branch with changes. A fifth of its memories cite code.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from ai_memory_protocol import Workspace
from ai_memory_protocol.citations.code import Code
from ai_memory_protocol.model import citation, ids

from . import corpus
from .processes import ENV, MEMORY
from .repository import commit, git

_FILES, _FUNCTIONS = 200, 20
_BASELINE = "python -c pass"


def make_project(folder: Path, size: int) -> None:
    """Write the code and the memories, and leave a branch with one commit and one open change."""
    git(folder, "init", "-b", "main")
    (folder / "src").mkdir()
    for number in range(_FILES + 1):  # No memory cites the last.
        steps = (f"def step_{n}(x):\n    return x * {number} + {n}\n\n" for n in range(_FUNCTIONS))
        (folder / f"src/part_{number}.py").write_text("".join(steps))
    chance, code, records = random.Random(1), Code(str(folder)), list(corpus.memories(size))
    for number, record in enumerate(records[::5]):
        line = 3 * (number // _FILES % _FUNCTIONS) + 1
        cited = code.cite(f"src/part_{number % _FILES}.py:{line}-{line + 1}")
        record["cites"] = citation.pack([cited])
    # IDs are made from titles, as they are when nobody gives one.
    names = {r["id"]: f"{r['type'].upper()}_{ids.slug(r['title'])}_{r['id'][2:]}" for r in records}
    for record in records:
        record |= {"id": names[record["id"]], "relates": [names[to] for to in record["relates"]]}
        record["review_after"] = "2020-01-01" if chance.random() < 0.02 else "2999-01-01"
    with Workspace.init(folder / ".memories") as workspace:
        workspace.import_records(records)
    _seconds([MEMORY, "setup", "claude", "--no-model"], folder)
    commit(folder)
    git(folder, "switch", "-c", "work")
    _append(folder / "src/part_199.py", "LIMIT = 1\n")
    commit(folder)
    _append(folder / "src/part_198.py", "LIMIT = 2\n")


def _append(file: Path, text: str) -> None:
    file.write_text(file.read_text() + text)


def _seconds(command: list, folder: Path, payload: dict | None = None) -> tuple[float, str]:
    given = json.dumps(payload).encode() if payload else b""
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=ENV, input=given, capture_output=True, check=True
    )
    return time.perf_counter() - start, done.stdout.decode()


def _first_listing(server: Path, folder: Path) -> float:
    """Return the seconds from starting a server to holding its tools."""
    client = {"name": "benchmark", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    start, pipe = time.perf_counter(), subprocess.PIPE
    with subprocess.Popen([server], cwd=folder, env=ENV, stdin=pipe, stdout=pipe) as process:
        for message in messages:
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()
            reply = process.stdout.readline() if "id" in message else b""
        assert b"memory_recall" in reply
        return time.perf_counter() - start


def measure(folder: Path, rounds: int, earlier: Path | None) -> dict[str, list[float]]:
    """Return seconds by case. The cases take turns, and each reply is checked."""
    samples: dict[str, list[float]] = defaultdict(list)

    def hook(case: str, event: str, expected: str, **payload: object) -> None:
        payload = {"session_id": conversation, "cwd": str(folder), **payload}
        seconds, reply = _seconds([MEMORY, "hook", "claude", event], folder, payload)
        assert expected in reply if expected else not reply, (case, reply)
        samples[case].append(seconds)

    def tool(case: str, name: str, expected: str = "", **arguments: str) -> None:
        hook(case, "tool", expected, tool_name=name, tool_input=arguments)

    for number, question in zip(range(rounds), corpus.questions(rounds), strict=False):
        conversation, file = f"round {number}", folder / f"src/part_{number}.py"
        samples[_BASELINE].append(_seconds([sys.executable, "-c", "pass"], folder)[0])
        samples["prime"].append(_seconds([MEMORY, "prime"], folder)[0])
        hook("start hook", "start", "Preferences", source="startup")
        payload = {"session_id": conversation, "prompt": question}
        samples["first prompt"].append(
            _seconds([MEMORY, "hook", "claude", "prompt"], folder, payload)[0]
        )
        hook("later prompt", "prompt", "", prompt=question)
        tool("file hook: no memory", "Read", file_path=f"src/part_{_FILES}.py")
        tool("file hook: a command with no file", "Bash", command="pytest -q -x")
        tool("file hook: memories to deliver", "Read", "on this code", file_path=str(file))
        payload = {"session_id": conversation, "tool_name": "Read"}
        payload["tool_input"] = {"file_path": str(file)}
        while _seconds([MEMORY, "hook", "claude", "tool"], folder, payload)[1]:
            continue
        tool("file hook: all delivered before", "Read", file_path=str(file))
        original = file.read_text()
        _append(file, "EXTRA = 1\n")
        tool("file hook: a harmless edit", "Edit", file_path=str(file), new_string="EXTRA = 1")
        file.write_text(file.read_text().replace("x *", "x -", 1))
        tool("file hook: an edit that breaks one", "Edit", "Your edit", file_path=str(file))
        hook("stop hook with a reminder", "stop", "Before you stop")
        file.write_text(original)
        samples["server start"].append(_first_listing(MEMORY.with_name("memory-mcp-stdio"), folder))
        if earlier and number < 5:
            samples["server start, earlier release"].append(_first_listing(earlier, folder))
    return samples


def share_of_ids(folder: Path) -> float:
    """Return how much of the briefing's bytes the names in brackets take, brackets included."""
    text = _seconds([MEMORY, "prime"], folder)[1]
    return len("".join(re.findall(r"(?m)^\[\S+\]", text))) / len(text.encode())


def main() -> None:
    """Run the benchmark, and print a Markdown table of medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--earlier", type=Path, help="an earlier release's memory-mcp-stdio")
    options = parser.parse_args()
    columns = {}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve()
            make_project(folder, size)
            samples = measure(folder, options.rounds, options.earlier)
            times, bare = (
                {case: median(s) for case, s in samples.items()},
                median(samples[_BASELINE]),
            )
            columns[size] = {c: f"{t * 1000:,.0f} ms, {t / bare:.1f} ×" for c, t in times.items()}
            columns[size]["IDs' share of the briefing"] = f"{share_of_ids(folder):.0%}"
    print("| Memories |", " | ".join(f"{size:,}" for size in columns), "|")
    print("|---" + "|---:" * len(columns) + "|")
    for case in next(iter(columns.values())):
        print(f"| {case} |", " | ".join(column[case] for column in columns.values()), "|")


if __name__ == "__main__":
    main()

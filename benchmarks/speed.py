"""Medians of what a user waits for, beside what each is measured against."""

import argparse
import json
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable
from pathlib import Path
from statistics import median

import anyio
from mcp import Client, StdioServerParameters

from ai_memory_protocol import Workspace

from . import corpus, peers
from .processes import ENV, MEMORY, peak_megabytes, timed

Samples = dict[str, list[float]]
_QUESTIONS = corpus.questions(31)
_SERVER = str(MEMORY.with_name("memory-mcp-stdio"))
_MOST_FOR_SPHINX = 10_000
_SIZE_FOR_BASIC_MEMORY = 1_000


def commands(folder: Path, records: list[peers.Record], samples: Samples) -> None:
    """Time whole processes. Runs that are compared take turns."""
    root = folder / ".memories"
    Workspace.init(root)
    (folder / "all.jsonl").write_text("\n".join(map(json.dumps, records)))
    samples["import"].append(timed(MEMORY, "import", "all.jsonl", cwd=folder)[0])
    for _ in range(3):
        shutil.rmtree(root / "_build")
        samples["first recall, no index"].append(
            timed(MEMORY, "recall", _QUESTIONS[0], cwd=folder)[0]
        )
    if len(records) <= _MOST_FOR_SPHINX:
        build = (sys.executable, "-m", "sphinx", "-q", "-b", "needs", root, folder / "built")
        samples["sphinx-build -b needs"].append(timed(*build)[0])
    for question in _QUESTIONS:
        samples["python -c pass"].append(timed(sys.executable, "-c", "pass")[0])
        samples["recall"].append(timed(MEMORY, "recall", question, cwd=folder)[0])
    for number, record in enumerate(records[:15]):
        title = f"{record['title']} zq{number}"
        added = timed(
            MEMORY, "add", "fact", title, "--tags", "topic:x", "--body", record["body"], cwd=folder
        )[0]
        seconds, output = timed(MEMORY, "recall", f"zq{number}", cwd=folder)
        assert title in output
        samples["add"].append(added)
        samples["add, then recall"].append(added + seconds)
    peaks = [peak_megabytes(MEMORY, "recall", question, cwd=folder) for question in _QUESTIONS[:10]]
    samples["recall, highest peak MB"].append(max(peaks) / 1000)
    shutil.rmtree(root / "_build")
    samples["first recall, peak MB"].append(
        peak_megabytes(MEMORY, "recall", "x", cwd=folder) / 1000
    )


async def _seconds(call: Awaitable[object]) -> float:
    start = time.perf_counter()
    await call
    return time.perf_counter() - start


async def round_trips(folder: Path, records: list[peers.Record], samples: Samples) -> None:
    """Time calls to a running server."""
    bare = peers.PlainBm25(records)
    server = StdioServerParameters(command=_SERVER, args=["--dir", str(folder)], env=ENV)
    # Ping belongs to the protocol versions that open with a handshake.
    async with Client(server, mode="legacy") as client:
        for question in _QUESTIONS * 3:
            samples["MCP ping"].append(await _seconds(client.session.send_ping()))
            samples["MCP recall"].append(
                await _seconds(client.call_tool("memory_recall", {"query": question}))
            )
            start = time.perf_counter()
            bare.search(question)
            samples["bare FTS5 query"].append(time.perf_counter() - start)


async def their_round_trips(
    program: str, folder: Path, records: list[peers.Record], samples: Samples
) -> None:
    """Time Basic Memory's search."""
    async with peers.basic_memory(program, records, folder / "theirs") as search:
        for mode in ("text", "hybrid"):
            for question in _QUESTIONS:
                samples[f"Basic Memory search, {mode}"].append(
                    await _seconds(search(question, mode))
                )


def main() -> None:
    """Run the benchmark, and print milliseconds as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--basic-memory", help="the basic-memory program, run at 1,000 memories")
    options = parser.parse_args()
    results: dict[int, Samples] = {}
    for size in options.sizes:
        samples = results[size] = defaultdict(list)
        records = list(corpus.memories(size))
        with tempfile.TemporaryDirectory() as folder:
            commands(Path(folder), records, samples)
            anyio.run(round_trips, Path(folder), records, samples)
            if options.basic_memory and size == _SIZE_FOR_BASIC_MEMORY:
                anyio.run(their_round_trips, options.basic_memory, Path(folder), records, samples)
    print("| Milliseconds |", " | ".join(f"{size:,}" for size in results), "|")
    print("|---" + "|---:" * len(results) + "|")
    for name in dict.fromkeys(name for samples in results.values() for name in samples):
        cells = (f"{median(s[name]) * 1000:,.1f}" if name in s else "" for s in results.values())
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()

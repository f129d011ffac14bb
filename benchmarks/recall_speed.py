"""What recall by meaning costs in time and memory, beside recall by keywords."""

import argparse
import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles

import anyio
from mcp import Client, StdioServerParameters

from ai_memory_protocol import fetch_model

from . import corpus, recall_sets
from .processes import ENV, MEMORY, peak_megabytes, timed

Samples = dict[str, list[float]]
_QUESTIONS = corpus.questions(31)
_SERVER = str(MEMORY.with_name("memory-mcp-stdio"))
_BARE, _KEYWORD_SERVER = "python -c pass", "MCP recall, keywords"
# Long enough for a server to have loaded its encoder.
_WARM_UP_SECONDS = 5


def time_commands(folder: Path, samples: Samples) -> None:
    """Time whole processes, in turns."""
    by_meaning = 0
    for question in _QUESTIONS:
        samples[_BARE].append(timed(sys.executable, "-c", "pass")[0])
        keywords = timed(MEMORY, "recall", question, "--keywords-only", cwd=folder)[0]
        samples["memory recall, keywords"].append(keywords)
        seconds, output = timed(MEMORY, "recall", question, "--explain", cwd=folder)
        samples["memory recall, meaning"].append(seconds)
        by_meaning += "(meaning)" in output
    # The memories are random words, so an odd question has nothing near it.
    assert by_meaning >= 0.9 * len(_QUESTIONS), f"Only {by_meaning} answers used meaning."


def time_after_writes(folder: Path, samples: Samples) -> None:
    """Time the unfavourable case: a recall while the memory just added is being embedded."""
    for number, question in enumerate(_QUESTIONS[:11]):
        add = ("add", "fact", f"Fact {number}", "--tags", "topic:x", "--body", f"{number} added.")
        samples["memory add"].append(timed(MEMORY, *add, cwd=folder)[0])
        seconds = timed(MEMORY, "recall", question, cwd=folder)[0]
        samples["memory recall, meaning, straight after"].append(seconds)
        time.sleep(2)


async def time_servers(folder: Path, samples: Samples) -> None:
    """Time calls to two running servers, in turns."""

    def server(models: str) -> Client:
        env = {**ENV, "MEMORY_MODELS": models}
        return Client(StdioServerParameters(command=_SERVER, args=["--dir", str(folder)], env=env))

    async with server(os.devnull) as plain, server(ENV["MEMORY_MODELS"]) as semantic:
        clients = {_KEYWORD_SERVER: plain, "MCP recall, meaning": semantic}
        for client in clients.values():
            await client.list_tools()
            await client.call_tool("memory_recall", {"query": "warm up"})
        await anyio.sleep(_WARM_UP_SECONDS)
        for question in _QUESTIONS * 3:
            for name, client in clients.items():
                start = time.perf_counter()
                reply = await client.call_tool("memory_recall", {"query": question})
                samples[name].append(time.perf_counter() - start)
                assert not reply.is_error, reply


def report(samples: Samples) -> None:
    """Print medians with their quartiles, each as a multiple of what it is measured against."""
    rows = {}
    for name, seconds in samples.items():
        low, middle, high = (1000 * value for value in quantiles(seconds))
        base = _KEYWORD_SERVER if name.startswith("MCP") else _BARE
        rows[name] = {
            "Median ms (quartiles)": f"{middle:.0f} ({low:.0f} to {high:.0f})",
            "Multiple": f"{median(seconds) / median(samples[base]):.2f}",
        }
    recall_sets.print_table("", rows)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="the number of memories")
    parser.add_argument("--models", type=Path, help="a folder that keeps models between runs")
    options = parser.parse_args()
    samples: Samples = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        models = str((options.models or folder).absolute() / "english")
        with recall_sets.load(folder / ".memories", list(corpus.memories(options.size))) as filled:
            os.environ["MEMORY_MODELS"] = ENV["MEMORY_MODELS"] = models
            fetch_model()
            start = time.perf_counter()
            filled.embed()
            print(f"Embedding what was not cached took {time.perf_counter() - start:.0f} s.")
        time_commands(folder, samples)
        peak = max(peak_megabytes(MEMORY, "recall", each, cwd=folder) for each in _QUESTIONS[:10])
        print(f"The highest peak of memory recall was {peak:.0f} MB.\n")
        anyio.run(time_servers, folder, samples)
        time_after_writes(folder, samples)
    report(samples)


if __name__ == "__main__":
    main()

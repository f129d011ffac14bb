"""Recall@5 and MRR@10, ours beside the peers', on LoCoMo and on the coding set."""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import anyio

from ai_memory_protocol import Workspace, fetch_model

from . import peers
from .peers import Record

CODING = Path(__file__).parent / "data" / "coding.json"
TUNED_ON = ("26", "30", "41")
Answers = dict[str, list[list[str]]]


def data_sets(locomo: Path | None) -> dict[str, Record]:
    """Return each workspace's memories and questions, each question with its group."""
    sets = {"coding": json.loads(CODING.read_bytes())}
    for query in sets["coding"]["queries"]:
        query["group"] = f"coding, {query['split']}"
    for path in sorted(locomo.glob("*.json")) if locomo else ():
        sets[path.stem] = data = json.loads(path.read_bytes())
        for query in data["queries"]:
            query["group"] = "LoCoMo, tune" if path.stem in TUNED_ON else "LoCoMo, held-out"
    return sets


def load(folder: Path, records: list[Record]) -> Workspace:
    """Return a new workspace with these memories."""
    workspace = Workspace.init(folder)
    workspace.import_records({"tags": ["topic:conversation"], **record} for record in records)
    return workspace


def ours(workspace: Workspace, semantic: bool) -> Callable[[str], list[str]]:
    """Return recall as a user gets it, link expansion included."""
    return lambda query: [
        h.memory.id for h in workspace.recall(query, limit=10, semantic=semantic).hits
    ]


def recall_at_5(found: list[str], relevant: list[str]) -> float:
    """Return the share of the relevant memories among the first five."""
    return len(set(found[:5]) & set(relevant)) / len(relevant)


def reciprocal_rank(found: list[str], relevant: list[str]) -> float:
    """Return one over the place of the first relevant memory."""
    return next((1 / place for place, each in enumerate(found[:10], 1) if each in relevant), 0)


def answer(data: Record, folder: Path, options: argparse.Namespace) -> Answers:
    """Put one workspace's questions to every system."""
    questions = [query["query"] for query in data["queries"]]
    # The peers know nothing of deprecation, so they are spared those memories.
    current = [record for record in data["memories"] if record.get("status") != "deprecated"]
    workspace = load(folder / "ours", data["memories"])
    answers = {
        "plain bm25": list(map(peers.PlainBm25(current).search, questions)),
        "ours, default": list(map(ours(workspace, semantic=False), questions)),
    }
    if options.semantic:
        answers["MiniLM alone"] = list(map(peers.MiniLm(current).search, questions))
    for preset in options.semantic:
        os.environ["MEMORY_MODELS"] = str(folder.parent / preset)
        if not Path(os.environ["MEMORY_MODELS"]).exists():
            fetch_model(preset)
        answers[f"ours, {preset}"] = list(map(ours(workspace, semantic=True), questions))

    async def ask_basic_memory() -> None:
        async with peers.basic_memory(options.basic_memory, current, folder / "theirs") as search:
            for mode in ("text", "vector", "hybrid"):
                answers[f"Basic Memory, {mode}"] = [await search(q, mode) for q in questions]

    if options.basic_memory:
        anyio.run(ask_basic_memory)
    return answers


def report(queries: list[Record], answers: Answers) -> None:
    """Print a Markdown table: recall@5 / MRR for each group, and silence where it is right."""
    answerable = [at for at, query in enumerate(queries) if query["relevant"]]
    groups = {
        name: [at for at in answerable if queries[at]["group"] == name]
        for name in sorted({query["group"] for query in queries})
    }
    groups["Japanese"] = [at for at in answerable if queries[at].get("kind") == "japanese"]
    unanswerable = [at for at, query in enumerate(queries) if not query["relevant"]]
    headings = [f"{name} ({len(members)})" for name, members in groups.items()]
    print("| |", " | ".join(headings), f"| Silent when nothing answers ({len(unanswerable)}) |")
    print("|---" * (len(headings) + 2) + "|")
    for system, found in answers.items():
        cells = [
            " / ".join(
                f"{mean(measure(found[at], queries[at]['relevant']) for at in members):.3f}"
                for measure in (recall_at_5, reciprocal_rank)
            )
            for members in groups.values()
        ]
        print(
            f"| {system} |", " | ".join(cells), f"| {sum(not found[at] for at in unanswerable)} |"
        )


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, help="the folder of LoCoMo conversations")
    parser.add_argument("--semantic", nargs="*", default=[], help="models: english, multilingual")
    parser.add_argument("--basic-memory", help="the basic-memory program")
    options = parser.parse_args()
    queries: list[Record] = []
    answers: Answers = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in data_sets(options.locomo).items():
            queries += data["queries"]
            for system, found in answer(data, Path(scratch, name), options).items():
                answers.setdefault(system, []).extend(found)
    report(queries, answers)


if __name__ == "__main__":
    main()

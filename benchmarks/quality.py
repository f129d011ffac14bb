"""How well recall ranks, beside its peers, and how honestly it marks weak matches."""

import argparse
import random
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import anyio

from ai_memory_protocol import Workspace
from ai_memory_protocol.search.semantic import installed, resident

from . import peers, recall_sets
from .recall_sets import CODING, DataSet, Measured, print_table, recall_at_5, reciprocal_rank

__all__ = ["CODING"]
BASELINE = "plain bm25"
_FOREIGN_QUESTIONS = 50


class Answer(NamedTuple):
    """The IDs that one of our modes gave, and whether it called them a strong match."""

    ids: list[str]
    is_strong: bool


Ask = Callable[[str], Answer]
#: Measures by table, then by system.
Results = dict[str, dict[str, Measured]]


def asking(workspace: Workspace, *, semantic: bool) -> Ask:
    """Return recall as a user gets it, link expansion included."""

    def ask(question: str) -> Answer:
        hits = workspace.recall(question, limit=10, semantic=semantic).hits
        return Answer([hit.memory.id for hit in hits], any(not hit.weak for hit in hits))

    return ask


def our_modes(workspace: Workspace, presets: list[str], models: Path) -> Iterator[tuple[str, Ask]]:
    """Yield each way in which recall runs. A mode holds until the next is asked for."""
    yield "keywords", asking(workspace, semantic=False)
    for preset in presets:
        recall_sets.use_model(models, preset)
        workspace.embed()
        model = installed.active()
        if model.preset.word_table:
            # A command has no encoder loaded. Unloading it for each workspace would take long.
            with patch.object(resident, "loaded", return_value=None):
                yield f"{preset}, command", asking(workspace, semantic=True)
        resident.load(model)
        yield f"{preset}, server", asking(workspace, semantic=True)


def peer_answers(
    data: DataSet, folder: Path, options: argparse.Namespace
) -> dict[str, list[list[str]]]:
    """Put one set's answerable questions to the other systems."""
    questions = [query["query"] for query in data.answerable]
    # The peers know nothing of deprecation, so they are spared those memories.
    current = [record for record in data.memories if record.get("status") != "deprecated"]
    answers = {BASELINE: list(map(peers.PlainBm25(current).search, questions))}
    if options.minilm:
        answers["MiniLM alone"] = list(map(peers.MiniLm(current).search, questions))

    async def ask_basic_memory() -> None:
        async with peers.basic_memory(options.basic_memory, current, folder) as search:
            for mode in ("text", "vector", "hybrid"):
                answers[f"Basic Memory, {mode}"] = [await search(q, mode) for q in questions]

    if options.basic_memory and data.is_software:
        anyio.run(ask_basic_memory)
    return answers


def unanswerable(data: DataSet, sets: list[DataSet]) -> dict[str, list[str]]:
    """Return questions that a set does not answer: its own, and some of each software set's."""
    found = {"own": [query["query"] for query in data.queries if not query["relevant"]]}
    for other in sets:
        if other.is_software and other is not data and data.group != recall_sets.LOCOMO:
            questions = [query["query"] for query in other.answerable]
            sample = random.Random(1).sample(questions, min(_FOREIGN_QUESTIONS, len(questions)))
            # Two sets about one project, such as githowto and gitnotes, answer for each other.
            kind = "same project" if other.name[:3] == data.name[:3] else "other projects"
            found.setdefault(kind, []).extend(sample)
    return found


def measure(sets: list[DataSet], scratch: Path, options: argparse.Namespace) -> Results:
    """Put every set's questions to every system."""
    results: Results = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))

    def record_ranking(system: str, data: DataSet, answers: list[list[str]]) -> None:
        for query, ids in zip(data.answerable, answers, strict=True):
            groups = [data.group, "Japanese"] if query.get("kind") == "japanese" else [data.group]
            for group in groups:
                results["Recall@5"][system][group].append(recall_at_5(ids, query["relevant"]))
                results["MRR@5"][system][group].append(reciprocal_rank(ids, query["relevant"]))

    for data in sets:
        with recall_sets.load(scratch / data.name / "ours", data.memories) as workspace:
            for system, ask in our_modes(workspace, options.semantic, options.models or scratch):
                answers = [ask(query["query"]) for query in data.answerable]
                record_ranking(system, data, [answer.ids for answer in answers])
                for answer in answers:
                    results["Answerable, silent"][system][data.group].append(not answer.ids)
                    results["Answerable, strong"][system][data.group].append(answer.is_strong)
                for kind, questions in unanswerable(data, sets).items():
                    for answer in map(ask, questions):
                        results["Unanswerable, strong"][system][kind].append(answer.is_strong)
                        results["Unanswerable, strong"][system]["all"].append(answer.is_strong)
        for system, found in peer_answers(data, scratch / data.name / "theirs", options).items():
            record_ranking(system, data, found)
    return results


def report(results: Results, sets: list[DataSet]) -> None:
    """Print the tables in Markdown."""
    for title, systems in results.items():
        form = "{:.3f}" if "@" in title else "{:.1%}"
        rows = {
            system: {f"{g} ({len(values)})": form.format(mean(values)) for g, values in by.items()}
            for system, by in systems.items()
        }
        print_table(title, rows)
    if software := [data.group for data in sets if data.is_software]:
        recalls = results["Recall@5"]
        columns = {"mean": software} | {group: [group] for group in software}
        ratios = {
            system: {
                column: recall_sets.ratio(measured, recalls[BASELINE], groups)
                for column, groups in columns.items()
            }
            for system, measured in recalls.items()
            if system != BASELINE
        }
        print_table(f"Recall@5 over {BASELINE}", ratios)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    recall_sets.add_arguments(parser)
    parser.add_argument("--semantic", nargs="*", default=[], help="models: english, multilingual")
    parser.add_argument("--minilm", action="store_true", help="also the encoder alone, unquantised")
    parser.add_argument("--basic-memory", help="the basic-memory program, for the software sets")
    options = parser.parse_args()
    sets = recall_sets.data_sets(options)
    with tempfile.TemporaryDirectory() as scratch:
        report(measure(sets, Path(scratch), options), sets)


if __name__ == "__main__":
    main()

"""The data sets that recall is measured on, and the measures."""

import argparse
import json
import os
import random
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from ai_memory_protocol import Workspace, fetch_model
from ai_memory_protocol.search.semantic import choice

from .peers import Record

CODING = Path(__file__).parent / "data" / "coding.json"
#: Each set's ``when`` lines by ID, and the tasks for the coding set.
WHEN = CODING.parent / "when"
LOCOMO, INVENTED = "LoCoMo", "coding"
_RESAMPLES = 1_000

#: A measure for each question, by the name of its group.
Measured = dict[str, list[float]]


class DataSet(NamedTuple):
    """One workspace's memories, and questions about them."""

    name: str
    #: The column that it is reported in. LoCoMo's conversations share one.
    group: str
    memories: list[Record]
    queries: list[Record]

    @property
    def is_software(self) -> bool:
        """Whether its text is from a real software project."""
        return self.group not in (LOCOMO, INVENTED)

    @property
    def answerable(self) -> list[Record]:
        """The questions that some memory answers."""
        return [query for query in self.queries if query["relevant"]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that name the data."""
    parser.add_argument(
        "--software", type=Path, nargs="*", default=[], help="software sets, as JSON files"
    )
    parser.add_argument("--locomo", type=Path, help="the folder of LoCoMo conversations")
    parser.add_argument("--models", type=Path, help="a folder that keeps models between runs")
    parser.add_argument("--sample", type=int, help="ask at most so many of each set's questions")


def data_sets(options: argparse.Namespace) -> list[DataSet]:
    """Return the sets that the options name, and the coding set."""
    groups = {path: path.stem for path in options.software}
    if options.locomo:
        groups |= dict.fromkeys(sorted(options.locomo.glob("*.json")), LOCOMO)
    groups[CODING] = INVENTED
    found = []
    for path, group in groups.items():
        data = json.loads(path.read_bytes())
        queries = data["queries"]
        if options.sample and options.sample < len(queries):
            queries = random.Random(1).sample(queries, options.sample)
        found.append(DataSet(path.stem, group, data["memories"], queries))
    return found


def load(folder: Path, records: list[Record]) -> Workspace:
    """Return a new workspace with these memories."""
    workspace = Workspace.init(folder)
    records = [{"tags": ["topic:conversation"], **record} for record in records]
    workspace.import_records(records)
    return workspace


def with_when(records: list[Record], lines: dict[str, str]) -> list[Record]:
    """Return the records, each with its ``when`` line if there is one."""
    return [{**r, "when": lines[r["id"]]} if r["id"] in lines else r for r in records]


def use_model(models: Path, preset: str) -> None:
    """Recall by a model from now on. It is fetched into ``models`` unless it is there."""
    os.environ["MEMORY_MODELS"] = str(models / preset)
    if not choice.is_chosen():
        fetch_model(preset)


def recall_at_5(found: list[str], relevant: list[str]) -> float:
    """Return the share of the relevant memories among the first five."""
    return len(set(found[:5]) & set(relevant)) / len(relevant)


def reciprocal_rank(found: list[str], relevant: list[str]) -> float:
    """Return one over the place of the first relevant memory, if it is among the first five."""
    return next((1 / place for place, each in enumerate(found[:5], 1) if each in relevant), 0)


def ratio(ours: Measured, theirs: Measured, groups: list[str]) -> str:
    """Return the ratio of two means over groups, with its 95% interval by paired bootstrap."""
    chance = random.Random(1)
    pairs = [list(zip(ours[group], theirs[group], strict=True)) for group in groups]

    def of(samples: list[list[tuple[float, float]]]) -> float:
        above = sum(sum(our for our, _ in sample) / len(sample) for sample in samples)
        below = sum(sum(their for _, their in sample) / len(sample) for sample in samples)
        return above / below

    drawn = sorted(
        of([chance.choices(group, k=len(group)) for group in pairs]) for _ in range(_RESAMPLES)
    )
    tail = _RESAMPLES // 40
    return f"{of(pairs):.2f} ({drawn[tail]:.2f} to {drawn[-tail - 1]:.2f})"


def means(measured: Measured) -> dict[str, float]:
    """Return each group's mean."""
    return {group: mean(values) for group, values in measured.items()}


def print_table(title: str, rows: dict[str, dict[str, str]]) -> None:
    """Print a Markdown table, given each row's cells by column."""
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    print(f"| {title} |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells.get(column, "") for column in columns), "|")
    print(flush=True)

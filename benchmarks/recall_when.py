"""What ``when`` lines do for recall, for its weak mark, and for the memories that ``add`` names."""

import argparse
import json
import os
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from ai_memory_protocol import Workspace
from ai_memory_protocol.search import retrieval

from . import peers, recall_sets
from .peers import Record
from .quality import BASELINE, Ask, Results, our_modes
from .recall_sets import WHEN, DataSet, print_table, recall_at_5, with_when

#: How many workspaces of each small size are drawn from each set.
_SMALL = {2: 16, 5: 10, 20: 4, 50: 2, 200: 1}
_UNANSWERABLE = 48
_RECALL, _LOSS = "Recall@5", "Recall@5 lost without a line"
_HALF = "Recall@5 with lines on half"
_RIGHT = "Right first answers, strong"
_FOREIGN, _SAME = "Unanswerable, strong", "Answer taken out, strong"


def sample_of(data: DataSet, lines: dict[str, str]) -> DataSet:
    """Return the memories that have a line, and the questions that ask only for those."""
    return data._replace(
        memories=[record for record in data.memories if record["id"] in lines],
        queries=[query for query in data.queries if set(query["relevant"]) <= lines.keys()],
    )


class Run:
    """The measures so far."""

    def __init__(self, scratch: Path, options: argparse.Namespace) -> None:
        self._scratch, self._options = scratch, options
        self._chance = random.Random(1)
        self.results: Results = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))

    @contextmanager
    def _workspace(self, records: list[Record]) -> Iterator[Workspace]:
        os.environ["MEMORY_MODELS"] = os.devnull  # No background process embeds what is loaded.
        with recall_sets.load(Path(tempfile.mkdtemp(dir=self._scratch)), records) as workspace:
            yield workspace

    def _modes(self, records: list[Record]) -> Iterator[tuple[str, Ask]]:
        with self._workspace(records) as workspace:
            models = self._options.models or self._scratch
            yield from our_modes(workspace, self._options.semantic, models)

    def ranking(self, data: DataSet, lines: dict[str, str]) -> None:
        """Ask with no lines, with all, and with each half of them."""
        for label, records in (("", data.memories), (", `when`", with_when(data.memories, lines))):
            search = peers.PlainBm25([r for r in records if r.get("status") != "deprecated"]).search
            for query in data.answerable:
                found = recall_at_5(search(query["query"]), query["relevant"])
                self.results[_RECALL][BASELINE + label][data.name].append(found)
            for mode, ask in self._modes(records):
                for query in data.answerable:
                    found = recall_at_5(ask(query["query"]).ids, query["relevant"])
                    self.results[_RECALL][mode + label][data.name].append(found)
        for start in (0, 1):
            half = dict(sorted(lines.items())[start::2])
            for mode, ask in self._modes(with_when(data.memories, half)):
                before = self.results[_RECALL][mode][data.name]
                self._with_half(mode, ask, data, half=half, before=before)
                with patch.object(retrieval, "NO_WHEN_BONUS", 0):
                    self._with_half(f"{mode}, no bonus", ask, data, half=half, before=before)

    def _with_half(
        self, system: str, ask: Ask, data: DataSet, *, half: dict[str, str], before: list[float]
    ) -> None:
        """``before`` has each question's recall where no memory has a line."""
        for query, without_lines in zip(data.answerable, before, strict=True):
            found = recall_at_5(ask(query["query"]).ids, query["relevant"])
            self.results[_HALF][system][data.name].append(found)
            if half.keys().isdisjoint(query["relevant"]):
                self.results[_LOSS][system][data.name].append(without_lines - found)

    def weak_mark(self, data: DataSet, lines: dict[str, str], foreign: list[Record]) -> None:
        """Ask in the whole set, and in small workspaces that are drawn from it."""
        records = with_when(data.memories, lines)
        own = [query for query in data.queries if not query["relevant"]]
        unanswerable = {_FOREIGN: [*own, *self._some(foreign, _UNANSWERABLE)]}
        self._mark(data.name, records, data.answerable, unanswerable)
        for size, rounds in _SMALL.items():
            for _ in range(rounds):
                drawn = self._draw(records, data.answerable, size)
                held = {record["id"] for record in drawn}
                inside = [q for q in data.answerable if held.intersection(q["relevant"])]
                outside = [q for q in data.answerable if q not in inside]
                unanswerable = {
                    _FOREIGN: self._some([*own, *foreign], _UNANSWERABLE // rounds),
                    _SAME: self._some(outside, _UNANSWERABLE // rounds),
                }
                self._mark(f"{size} memories", drawn, inside, unanswerable)

    def _some(self, items: list[Record], count: int) -> list[Record]:
        return self._chance.sample(items, min(count, len(items)))

    def _draw(self, records: list[Record], queries: list[Record], size: int) -> list[Record]:
        """Return so many current memories, among them the answers to some questions."""
        current = [record for record in records if record.get("status") != "deprecated"]
        wanted = {query["relevant"][0] for query in self._some(queries, min(size // 2 + 1, 30))}
        shuffled = self._some(current, len(current))
        drawn = sorted(shuffled, key=lambda record: record["id"] not in wanted)[:size]
        fields = ("id", "type", "title", "body", "tags", "created_at", "when")
        return [{name: record[name] for name in fields if name in record} for record in drawn]

    def _mark(
        self,
        column: str,
        records: list[Record],
        answerable: list[Record],
        unanswerable: dict[str, list[Record]],
    ) -> None:
        for mode, ask in self._modes(records):
            for query in answerable:
                answer = ask(query["query"])
                if answer.ids and answer.ids[0] in query["relevant"]:
                    self.results[_RIGHT][mode][column].append(answer.is_strong)
            for table, queries in unanswerable.items():
                self.results[table][mode][column] += [ask(q["query"]).is_strong for q in queries]

    def replaced(self, data: DataSet, lines: dict[str, str]) -> None:
        """Add each memory that supersedes another, without saying so, and see what is named."""
        for label, given in (("without a line", {}), ("with `when`", lines)):
            records = with_when(data.memories, given)
            newer = [record for record in records if record.get("supersedes")]
            fields = ("id", "type", "title", "body", "tags", "when")
            older = [{f: r[f] for f in fields if f in r} for r in records if r not in newer]
            with self._workspace(older) as workspace:
                models = self._options.models or self._scratch
                for mode, _ in our_modes(workspace, self._options.semantic, models):
                    self.results["`add` names what it replaces"][mode][label] += [
                        _names_predecessor(workspace, record) for record in newer
                    ]


def _names_predecessor(workspace: Workspace, record: Record) -> bool:
    given = {name: record[name] for name in ("body", "tags", "when") if name in record}
    written = workspace.add(record["type"], record["title"], dry_run=True, **given)
    return any(other.id in record["supersedes"] for other in (*written.similar, *written.nearest))


def report(results: Results, people: list[str]) -> None:
    """Print the tables in Markdown. ``people`` names the sets whose questions people wrote."""
    for title, systems in results.items():
        form = "{:.3f}" if "@" in title else "{:.0%}"
        rows = {
            system: {column: f"{form.format(mean(v))} of {len(v)}" for column, v in by.items() if v}
            for system, by in systems.items()
        }
        print_table(title, rows)
    if people and (recalls := results[_RECALL]):
        columns = {"mean": people} | {name: [name] for name in people}
        rows = {
            system: {
                column: recall_sets.ratio(measured, recalls[BASELINE], names)
                for column, names in columns.items()
            }
            for system, measured in recalls.items()
            if system != BASELINE
        }
        print_table(f"Recall@5 over {BASELINE}", rows)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    recall_sets.add_arguments(parser)
    parser.add_argument("--lines", type=Path, default=WHEN, help="holds each set's lines, by name")
    parser.add_argument("--only", nargs="*", help="the sets to measure; the others lend questions")
    parser.add_argument("--semantic", nargs="*", default=[], help="models: english, multilingual")
    options = parser.parse_args()
    sets = recall_sets.data_sets(options)
    measured = [data for data in sets if not options.only or data.name in options.only]
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(Path(scratch), options)
        for whole in measured:
            lines = json.loads((options.lines / f"{whole.name}.json").read_bytes())
            data = sample_of(whole, lines)
            # Two sets about one project, such as githowto and gitnotes, answer for each other.
            others = [other for other in sets if other.name[:3] != data.name[:3]]
            run.ranking(data, lines)
            run.weak_mark(data, lines, [query for other in others for query in other.answerable])
            if not data.is_software:
                run.replaced(data, lines)
    report(run.results, [data.name for data in measured if data.is_software])


if __name__ == "__main__":
    main()

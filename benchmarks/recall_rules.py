"""What each keyword rule is worth, and whether it holds on a set that did not choose it."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from ai_memory_protocol import Workspace
from ai_memory_protocol.search import english, fulltext
from ai_memory_protocol.search.relevance import keywords, question, ranking

from . import peers, recall_sets
from .recall_sets import DataSet, Measured, print_table, recall_at_5, reciprocal_rank

#: Each rule, with the setting that switches it off.
RULES = {
    "A title word counts four times": (fulltext, "WEIGHTS", fulltext.WEIGHTS | {"title": 1.0}),
    "Grammar words are dropped": (question, "GRAMMAR_WORDS", frozenset()),
    "Qualifiers are kept": (question, "GRAMMAR_WORDS", english.STOP_WORDS),
    "Filler counts half": (question, "LIGHT", 1.0),
    "Adjacent words": (question, "ADJACENT", 0.0),
    "Whole identifiers": (question, "IDENTIFIER", 0.0),
    "Prefixes": (question, "PREFIX", 0.0),
    "Typos": (question, "TYPO", 0.0),
    "Dates": (keywords, "TIME_WEIGHT", 0.0),
    "Linked hits": (ranking, "LINK_BONUS", 0.0),
}

Loaded = list[tuple[DataSet, Workspace]]


def measure(loaded: Loaded, without: Iterable[str] = ()) -> tuple[Measured, Measured]:
    """Return recall@5 and the reciprocal rank of each question, with some rules off."""
    recalls, ranks = defaultdict(list), defaultdict(list)
    with ExitStack() as stack:
        for rule in without:
            stack.enter_context(patch.object(*RULES[rule]))
        for data, workspace in loaded:
            for query in data.answerable:
                hits = workspace.recall(query["query"], limit=5, semantic=False).hits
                found = [hit.memory.id for hit in hits]
                recalls[data.group].append(recall_at_5(found, query["relevant"]))
                ranks[data.group].append(reciprocal_rank(found, query["relevant"]))
    return recalls, ranks


def gains(loaded: Loaded) -> dict[str, dict[str, float]]:
    """Return what each rule adds, in each group, to the mean of recall@5 and MRR@5."""

    def quality(without: list[str]) -> dict[str, float]:
        recalls, ranks = measure(loaded, without)
        return {group: mean(recalls[group] + ranks[group]) for group in recalls}

    whole = quality([])
    return {
        rule: {group: whole[group] - value for group, value in quality([rule]).items()}
        for rule in RULES
    }


def held_out(loaded: Loaded, by_rule: dict[str, dict[str, float]]) -> dict[str, dict[str, str]]:
    """Measure each software set with only the rules that help on the other groups."""
    rows = {}
    for data, workspace in loaded:
        if data.is_software:
            dropped = [
                rule
                for rule, by_group in by_rule.items()
                if sum(gain for group, gain in by_group.items() if group != data.group) <= 0
            ]
            ours = measure([(data, workspace)], dropped)[0]
            search = peers.PlainBm25(data.memories).search
            plain = [recall_at_5(search(q["query"]), q["relevant"]) for q in data.answerable]
            rows[data.group] = {
                "Recall@5 over plain bm25": recall_sets.ratio(
                    ours, {data.group: plain}, [data.group]
                ),
                "Rules that the other sets drop": "; ".join(dropped) or "none",
            }
    return rows


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    recall_sets.add_arguments(parser)
    sets = recall_sets.data_sets(parser.parse_args())
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        loaded = [
            (data, stack.enter_context(recall_sets.load(Path(scratch, data.name), data.memories)))
            for data in sets
        ]
        by_rule = gains(loaded)
        cells = {
            r: {g: f"{100 * gain:+.1f}" for g, gain in by.items()} for r, by in by_rule.items()
        }
        print_table("Points gained", cells)
        print_table("Held out", held_out(loaded, by_rule))


if __name__ == "__main__":
    main()

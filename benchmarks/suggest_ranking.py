"""How well the signs of ``memory suggest`` order labelled commits and rules, beside plain orders.

The labels are references into public repositories. Clone each as ``OWNER+NAME`` into one folder;
a bare clone will do.
"""

import argparse
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from ai_memory_protocol.importers import rules
from ai_memory_protocol.importers.entry import Document
from ai_memory_protocol.suggestions import messages, signs

from .repository import git

LABELS = Path(__file__).parent / "data" / "suggestions.json"
FIRST = 10


class Sample(NamedTuple):
    """One labelled candidate."""

    #: A commit's prepared message, or a rule's entry.
    text: Any
    #: Its place in the log, the newest first, or in its instruction files.
    place: int
    length: int
    is_worth_keeping: bool


#: Gives the better candidate the higher value.
Order = Callable[[Sample], Any]


def commits(clone: Path, labels: Mapping[str, Any]) -> list[Sample]:
    """Return a repository's labelled commits."""
    if not labels["commits"]:
        return []
    log = git(clone, "log", "-z", "--no-walk=sorted", "--format=%H %B", *labels["commits"])
    samples = []
    for place, record in enumerate(log.split("\0")[:-1]):
        name, _, message = record.partition(" ")
        # A message in which no reason is found is never listed, and so comes last.
        reason = messages.reason_in(message)
        text = reason.message if reason else None
        samples.append(Sample(text, place, len(message), labels["commits"][name[:12]]))
    return samples


def instructions(clone: Path, labels: Mapping[str, Any]) -> list[Sample]:
    """Return a repository's labelled rules."""
    files = sorted({source.rpartition(":")[0] for source in labels["rules"]})
    texts = (Document(name, git(clone, "show", f"{labels['at']}:{name}")) for name in files)
    entries = [entry for text in texts for entry in rules.READER.read(text).entries]
    samples = [
        Sample(entry, place, len(entry.body), labels["rules"][entry.source])
        for place, entry in enumerate(entries)
        if entry.source in labels["rules"]
    ]
    assert len(samples) == len(labels["rules"]), f"A labelled rule of {clone} is no longer read."
    return samples


def by_signs(chosen: Mapping[str, signs.Sign]) -> Order:
    """Return the order that these signs give."""
    return lambda each: signs.of_commit(each.text, chosen) if each.text else -len(chosen) - 1


def pairs_in_order(repositories: list[list[Sample]], order: Order) -> float:
    """Return how often one worth keeping stands above one of its repository that is not."""
    outcomes = []
    for samples in repositories:
        good = [order(each) for each in samples if each.is_worth_keeping]
        bad = [order(each) for each in samples if not each.is_worth_keeping]
        outcomes += [0.5 if one == other else float(one > other) for one in good for other in bad]
    return mean(outcomes)


def kept_of_first(repositories: list[list[Sample]], order: Order) -> float:
    """Return the share worth keeping among each repository's first ten. Ties go by place."""
    pages = (sorted(each, key=order, reverse=True)[:FIRST] for each in repositories)
    return mean(sample.is_worth_keeping for page in pages for sample in page)


def report(
    name: str, orders: Mapping[str, Order], splits: Mapping[str, list[list[Sample]]]
) -> None:
    """Print a line for each order."""
    for split, repositories in splits.items():
        samples = [sample for each in repositories for sample in each]
        kept = sum(sample.is_worth_keeping for sample in samples)
        print(f"{name}, {split}: {len(samples)} labelled, {kept} worth keeping")
    for label, order in orders.items():
        figures = (
            f"{split}: AUC {pairs_in_order(found, order):.3f}, "
            f"first ten {kept_of_first(found, order):.0%}"
            for split, found in splits.items()
        )
        print(f"  {label:32}", " | ".join(figures))


def main() -> None:
    """Print the figures for commits and for rules, and each sign's worth."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="the folder that holds the clones")
    clones = parser.parse_args().clones
    plain: dict[str, Order] = {
        "as they stand": lambda each: -each.place,
        "longest first": lambda each: each.length,
    }
    commit_orders = {**plain, "by the signs": by_signs(signs.COMMIT_SIGNS)}
    for label, sign in signs.COMMIT_SIGNS.items():
        others = {name: other for name, other in signs.COMMIT_SIGNS.items() if name != label}
        commit_orders[f"only: {label}"] = by_signs({label: sign})
        commit_orders[f"without: {label}"] = by_signs(others)
    rule_orders = {**plain, "firm, then longest": lambda s: (signs.is_firm(s.text), s.length)}
    labelled = json.loads(LABELS.read_text("utf-8"))["repositories"]
    for kind, orders, read in (
        ("commits", commit_orders, commits),
        ("rules", rule_orders, instructions),
    ):
        splits: dict[str, list[list[Sample]]] = {"development": [], "held out": []}
        for repository, labels in labelled.items():
            split = "held out" if kind in labels["held_out"] else "development"
            splits[split].append(read(clones / repository.replace("/", "+"), labels))
        report(kind, orders, splits)


if __name__ == "__main__":
    main()

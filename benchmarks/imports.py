"""How long a folder of notes takes to import, beside as many memories in JSON Lines."""

import argparse
import json
import os
import random
import shutil
import tempfile
from pathlib import Path
from statistics import median

from . import corpus
from .processes import MEMORY, timed


def write_sources(folder: Path, count: int) -> None:
    """Write the same texts both ways. Each note has properties, and links to two others."""
    chance, records = random.Random(1), list(corpus.memories(count))
    (folder / "all.jsonl").write_text("\n".join(map(json.dumps, records)))
    for number, record in enumerate(records):
        path = folder / "vault" / f"part {number % 50}" / f"Note {number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        first, second = chance.randrange(count), chance.randrange(count)
        path.write_text(
            f"---\ndescription: {json.dumps(record['title'])}\ntags: [{record['type']}, sample]\n"
            f'created: {record["created_at"]}\nrelated:\n  - "[[Note {first}]]"\n---\n'
            f"{record['body']}\n\nSee [[Note {second}]].\n"
        )


def main() -> None:
    """Print the medians. The runs that are compared take turns."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    samples: dict[str, list[tuple[float, float]]] = {"all.jsonl": [], "vault": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_sources(folder, options.count)
        for _ in range(options.runs):
            for source, times in samples.items():
                timed(MEMORY, "init", cwd=folder)
                before = _processor_seconds()
                seconds, output = timed(MEMORY, "import", source, cwd=folder)
                assert f"Imported {options.count:,} memories" in output
                times.append((seconds, _processor_seconds() - before))
                shutil.rmtree(folder / ".memories")
    for column, clock in enumerate(("Elapsed", "Processor")):
        lines, notes = (median(run[column] for run in runs) for runs in samples.values())
        print(f"{clock}: JSON Lines {lines:.1f} s, notes {notes:.1f} s, ratio {notes / lines:.2f}")


def _processor_seconds() -> float:
    used = os.times()
    return used.children_user + used.children_system


if __name__ == "__main__":
    main()

"""How often the memory that a task needs is in the agent's context before it starts.

Each task is a new conversation, whose start and first prompt go to Claude Code's hooks.
"""

import argparse
import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from ai_memory_protocol import Agents, Workspace
from ai_memory_protocol.model import ids

from . import corpus, recall_sets
from .peers import Record
from .recall_sets import CODING, WHEN

MOST_BYTES = 6_000
_TASKS = {"held out": WHEN / "tasks-held-out.json", "tuned on": WHEN / "tasks.json"}


def opening(workspace: Workspace, conversation: str, prompt: str) -> str:
    """Return all that the hooks put before the agent by its first turn."""
    texts = []
    for event, fields in (("start", {"source": "startup"}), ("prompt", {"prompt": prompt})):
        payload = {"session_id": conversation, "cwd": os.path.dirname(workspace.root), **fields}
        given = json.dumps(payload).encode()
        if reply := Agents.answer_hook("claude", event, given, directory=workspace.root):
            texts.append(json.loads(reply)["hookSpecificOutput"]["additionalContext"])
    text = "\n".join(texts)
    assert len(text.encode()) <= MOST_BYTES, f"The opening took {len(text.encode())} bytes."
    return text


def measure(workspace: Workspace, label: str, tasks: list[Record]) -> dict[str, str]:
    """Return one row of the table."""
    found, needless_bodies, sizes = [], [], []
    for number, task in enumerate(tasks):
        text = opening(workspace, f"{label} {number}", task["prompt"])
        titled = Counter(re.findall(r"(?m)^\[(\S+)\] (?!\(listed above\))", text))
        assert max(titled.values()) == 1, "A title came twice."
        sizes.append(len(text.encode()))
        if task["relevant"]:
            needed = task["relevant"][0]
            found.append(needed in titled or ids.handle(needed) in titled)
        else:
            needless_bodies.append("\n  " in text)
    return {
        "Has its memory": f"{sum(found)} of {len(found)} ({mean(found):.0%})",
        "Needs none, gets a body": f"{sum(needless_bodies)} of {len(needless_bodies)}",
        "Most bytes": f"{max(sizes):,}",
    }


def padding(count: int, sets: list[Path]) -> list[Record]:
    """Return memories to hide the coding set among: those of other sets, or else its variations."""
    if not sets:
        return list(corpus.memories(count))
    return [record for path in sets for record in json.loads(path.read_bytes())["memories"]][:count]


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, help="a folder that keeps models between runs")
    parser.add_argument("--tasks", choices=_TASKS, default="held out")
    parser.add_argument("--among", type=int, default=0, help="pad to so many memories")
    parser.add_argument("--pad-with", type=Path, nargs="*", default=[], help="sets, as JSON files")
    options = parser.parse_args()
    os.environ["MEMORY_HOOK_DEBUG"] = "1"
    tasks = json.loads(_TASKS[options.tasks].read_bytes())
    plain = json.loads(CODING.read_bytes())["memories"]
    with_lines = recall_sets.with_when(plain, json.loads((WHEN / "coding.json").read_bytes()))
    others = padding(max(options.among - len(plain), 0), options.pad_with)
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMORY_HOME"] = f"{scratch}/personal"
        for lines, records in (("with `when`", with_lines), ("without", plain)):
            os.environ["MEMORY_MODELS"] = os.devnull
            folder = Path(scratch, str(len(rows)), ".memories")
            with recall_sets.load(folder, [*records, *others]) as workspace:
                rows[f"Keywords, {lines}"] = measure(workspace, "keywords", tasks)
                recall_sets.use_model(options.models or Path(scratch), "english")
                workspace.embed()
                rows[f"The model, {lines}"] = measure(workspace, "model", tasks)
    recall_sets.print_table(f"{len(plain) + len(others):,} memories, tasks {options.tasks}", rows)


if __name__ == "__main__":
    main()

"""How the cost of notes, bank rows and bulk changes grows with the workspace."""

import argparse
import json
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AsyncExitStack, closing
from pathlib import Path
from statistics import median
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from ai_memory_protocol import Workspace

from . import corpus
from .processes import ENV, MEMORY, timed

Samples = dict[str, list[float]]
_ROUNDS = 15
_CATEGORIES = ("idea", "decision", "risk", "fact", "todo")


def _fill(folder: Path, size: int) -> list[str]:
    """Write a vault of linked notes, a memory.db and a JSONL file. Return the notes' names."""
    records = list(corpus.memories(size))
    (folder / "all.jsonl").write_text("\n".join(map(json.dumps, records)))
    names = [f"area{number % 20}/note-{number}" for number in range(size)]
    for number, (name, record) in enumerate(zip(names, records, strict=True)):
        (path := folder / "vault" / f"{name}.md").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"---\ntitle: {json.dumps(record['title'])}\ntags: [team{number % 50}]\n---\n"
            f"{record['body']}\n\n- [{_CATEGORIES[number % 5]}] {record['title']}\n"
            f"- relates [[{names[number // 2]}]]\n"
        )
    (folder / "bank/memory-bank").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "bank/memory-bank/memory.db")) as db, db:
        db.execute("CREATE TABLE decisions (id INTEGER PRIMARY KEY, timestamp, reason, outcome)")
        db.executemany(
            "INSERT INTO decisions VALUES (NULL, '2026-01-01 10:00:00', :body, :title)", records
        )
    return names


def _calls(names: list[str], bank: Path, number: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield one round of calls: the label, the tool and its arguments."""
    name, project = names[number * 61], {"project_path": str(bank)}
    note = {"title": f"New {number}", "content": f"- [idea] More on [[{name}]]"}
    yield "write_note", "write_note", note
    yield "read_note", "read_note", {"identifier": name}
    yield "edit_note", "edit_note", {"identifier": name, "operation": "append", "content": "More."}
    yield "build_context", "build_context", {"url": f"memory://{name}"}
    yield "search_notes, a question", "search_notes", {"query": corpus.questions(_ROUNDS)[number]}
    yield "search_notes, a tag", "search_notes", {"tags": [f"team{number}"]}
    yield "search_notes, a category", "search_notes", {"categories": ["risk"]}
    yield "search_notes, no filter", "search_notes", {}
    row = {"section": "decisions", "entry_data": {"outcome": f"New {number}"}}
    yield "bank, add", "update_memory_bank_entry", project | row
    yield "bank, read", "read_memory_bank_section", project | {"section": "decisions"}
    yield "bank, status", "get_memory_bank_status", project


async def _round_trips(folders: dict[int, Path], names: dict[int, list[str]]) -> dict[int, Samples]:
    """Time the calls at each size in turn, so that the machine's load falls on all alike."""
    samples: dict[int, Samples] = {size: defaultdict(list) for size in folders}
    async with AsyncExitStack() as stack:
        clients = {}
        for size, folder in folders.items():
            arguments = ["--dir", str(folder / "notes"), "--toolsets", "notes,bank"]
            program = str(MEMORY.with_name("memory-mcp-stdio"))
            server = StdioServerParameters(command=program, args=arguments, env=ENV)
            clients[size] = await stack.enter_async_context(Client(server))
        for number in range(_ROUNDS):
            for size, client in clients.items():
                for label, tool, given in _calls(names[size], folders[size] / "bank", number):
                    start = time.perf_counter()
                    result = await client.call_tool(tool, given)
                    samples[size][label].append(time.perf_counter() - start)
                    assert not result.is_error, result.content
    return samples


def _bulk(folder: Path, size: int) -> Samples:
    """Time whole commands that change every memory."""
    for name in ("notes", "typed", "single"):
        Workspace.init(folder / name / ".memories").close()
    typed = ("--dir", folder / "typed")
    samples = {
        "import, JSON Lines": [timed(MEMORY, *typed, "import", folder / "all.jsonl")[0]],
        "import, notes": [timed(MEMORY, "--dir", folder / "notes", "import", folder / "vault")[0]],
    }
    entry = (
        ".. fact:: T\n   :id: F{}\n   :tags: topic:x\n   :review_after: 2020-01-01\n\n   Text.\n"
    )
    entries = "\n".join(map(entry.format, range(size // 10)))
    (folder / "single/.memories/memory/facts.rst").write_text(f"Facts\n=====\n\n{entries}")
    renew = timed(MEMORY, "--dir", folder / "single", "stale", "--renew", "30")[0]
    samples["stale --renew, a tenth as many in one file"] = [renew]
    tagged = (record | {"tags": ["topic:old"]} for record in corpus.memories(size))
    with Workspace.init(folder / "tagged/.memories") as workspace:
        workspace.import_records(tagged)
    rename = ("tags", "--rename", "topic:old", "topic:new")
    samples["tags --rename"] = [timed(MEMORY, "--dir", folder / "tagged", *rename)[0]]
    timed(MEMORY, "bank", "init", "--project", folder / "bank")
    return samples


def main() -> None:
    """Print milliseconds at both sizes, and their ratio, as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[1_000, 10_000])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch, str(size)) for size in sizes}
        for folder in folders.values():
            folder.mkdir()
        names = {size: _fill(folder, size) for size, folder in folders.items()}
        bulk = {size: _bulk(folder, size) for size, folder in folders.items()}
        calls = anyio.run(_round_trips, folders, names)
    print(f"| Milliseconds | {sizes[0]:,} | {sizes[1]:,} | Ratio |\n|---|---:|---:|---:|")
    for samples in (calls, bulk):
        for label in samples[sizes[0]]:
            small, large = (median(samples[size][label]) * 1000 for size in sizes)
            print(f"| {label} | {small:,.1f} | {large:,.1f} | {large / small:.1f} |")


if __name__ == "__main__":
    main()

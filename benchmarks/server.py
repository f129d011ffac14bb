"""The MCP server beside an earlier release: what it offers, its start, and the time of a recall."""

import argparse
import json
import shutil
import statistics
import tempfile
import time
import warnings
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path

import anyio
from mcp import Client, MCPDeprecationWarning, StdioServerParameters, types

from . import corpus
from .processes import ENV, MEMORY, timed
from .repository import git

#: A protocol mode of the Python SDK's client, and whether the client has roots.
_CASES = [("legacy", True), ("auto", False), ("auto", True)]


def connect(programs: Path, project: Path, mode: str, *flags: str, roots: bool = False) -> Client:
    """Return a client for the server in a folder of programs, started as setup describes it."""

    async def list_roots(_: object) -> types.ListRootsResult:
        return types.ListRootsResult(roots=[types.Root(uri=project.as_uri())])

    server = StdioServerParameters(
        command=str(programs / "memory-mcp-stdio"),
        args=list(flags),
        env={**ENV, "MEMORY_DIR": "./.memories"},
        cwd=project,
    )
    return Client(server, mode=mode, list_roots_callback=list_roots if roots else None)


async def offer(programs: Path, project: Path) -> set[str]:
    """Return a line for each thing that a program may rely on. Descriptions are not among them."""
    async with connect(programs, project, "auto", "--toolsets", "core,notes,bank") as client:
        lines = {f"prompt {each.name}" for each in (await client.list_prompts()).prompts}
        for each in (await client.list_resources()).resources:
            lines.add(f"resource {each.uri} {each.mime_type}")
        for tool in (await client.list_tools()).tools:
            required = tool.input_schema.get("required")
            lines.add(f"{tool.name} requires {required} {tool.annotations} {tool.meta}")
            for name, rule in tool.input_schema["properties"].items():
                lines.add(f"{tool.name}.{name} {rule | {'description': ''}}")
    usage = timed(programs / "memory-mcp-stdio", "--help")[1]
    return lines | {f"flag {word}" for word in usage.split() if word.startswith("--")}


async def tool_list(project: Path) -> str:
    """Return the default tools as compact JSON."""
    async with connect(MEMORY.parent, project, "auto") as client:
        tools = (await client.list_tools()).tools
    listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
    return json.dumps(listed, separators=(",", ":"))


async def times(releases: dict[Path, Path], mode: str, roots: bool, rounds: int) -> list[str]:
    """Return each release's median milliseconds for a recall, and its seconds to start."""
    clients, starts, samples = [], [], defaultdict(list)
    async with AsyncExitStack() as stack:
        for programs, project in releases.items():
            began = time.perf_counter()
            client = await stack.enter_async_context(connect(programs, project, mode, roots=roots))
            await client.list_tools()
            starts.append(time.perf_counter() - began)
            await client.call_tool("memory_recall", {"query": "the first one builds the index"})
            clients.append(client)
        for question in corpus.questions(rounds) * 3:
            for number, client in enumerate(clients):
                began = time.perf_counter()
                result = await client.call_tool("memory_recall", {"query": question})
                samples[number].append(time.perf_counter() - began)
                assert not result.is_error, result
    earlier, today = (statistics.median(each) * 1000 for each in samples.values())
    recalls = [f"{earlier:.1f} ms", f"{today:.1f} ms", f"{today - earlier:+.1f} ms"]
    return [*recalls, *(f"{seconds:.2f} s" for seconds in starts)]


async def measure(scratch: Path, earlier: Path, size: int, rounds: int) -> None:
    """Print the findings. The earlier release makes the workspace, and each gets its own copy."""
    from tokenizers import Tokenizer

    (old := scratch / "earlier").mkdir()
    git(old, "init")
    (scratch / "all.jsonl").write_text("\n".join(map(json.dumps, corpus.memories(size))))
    timed(earlier / "memory", "init", ".memories", cwd=old)
    timed(earlier / "memory", "import", scratch / "all.jsonl", cwd=old)
    new = shutil.copytree(old, scratch / "today", ignore=shutil.ignore_patterns("_build"))

    then, now = await offer(earlier, old), await offer(MEMORY.parent, new)
    print(f"Offered earlier: {len(then)}. Lost or changed: {sorted(then - now)}.")
    print("New:", ", ".join(sorted(line.partition(" {")[0] for line in now - then)))
    listing = await tool_list(new)
    tokens = Tokenizer.from_pretrained("openai-community/gpt2").compile().encode(listing).ids
    print(f"The tool list: {len(listing.encode()):,} bytes, {len(tokens):,} tokens.\n")
    print("| Client | Recall, earlier | Today | Difference | Start, earlier | Today |")
    print("|---|---|---|---|---|---|")
    for mode, roots in _CASES:
        cells = await times({earlier: old, MEMORY.parent: new}, mode, roots, rounds)
        print(f"| {mode}, {'with' if roots else 'no'} roots | {' | '.join(cells)} |")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, help="the folder with an earlier release's programs")
    parser.add_argument("--size", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()
    warnings.simplefilter("ignore", MCPDeprecationWarning)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        anyio.run(measure, folder, options.earlier.absolute(), options.size, options.rounds)


if __name__ == "__main__":
    main()

"""Send the same MCP calls to Basic Memory and to this package, and compare the answers.

    python -m benchmarks.notes_parity --basic-memory PATH_TO_PROGRAM

Each check is a set of facts from either side. It exits with 1 if they differ in a fact that the
data file does not list as deliberate, or if a listed difference no longer occurs.
"""

import argparse
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from ai_memory_protocol import Workspace

DATA = json.loads((Path(__file__).parent / "data" / "notes_parity.json").read_bytes())
PROJECT = "main"
# Basic Memory indexes a write, and resolves forward references, in the background.
SETTLE_SECONDS = 3
#: The facts of each check, by its group and its name.
Facts = dict[tuple[str, str], set[str]]


class Side:
    """One server."""

    def __init__(self, client: Client, is_ours: bool) -> None:
        self._client = client
        self._unbounded = {"budget": 0} if is_ours else {}

    async def call(self, tool: str, **arguments: Any) -> Any:
        """Return a tool's JSON, or ``None`` if it refuses."""
        result = await self._client.call_tool(tool, {**arguments, "output_format": "json"})
        reply = None if result.is_error else json.loads(result.content[0].text)
        return None if reply is None or reply.get("error") else reply

    async def search(self, **arguments: Any) -> list[dict[str, Any]]:
        """Return every result of a search."""
        found = await self.call("search_notes", page_size=500, **arguments, **self._unbounded)
        return found["results"]

    async def context(self, **arguments: Any) -> list[dict[str, Any]]:
        """Return every result of ``build_context``."""
        found = await self.call("build_context", max_related=100, **arguments, **self._unbounded)
        return found["results"] if found else []


def settings(home: Path) -> dict[str, str]:
    """Return the environment of a Basic Memory that keeps to ``home`` and off the network."""
    (home / "notes").mkdir(parents=True, exist_ok=True)
    config = {
        "projects": {PROJECT: {"path": str(home / "notes")}},
        "default_project": PROJECT,
        "auto_update": False,
        "semantic_search_enabled": False,
    }
    (home / "config.json").write_text(json.dumps(config))
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "BASIC_MEMORY_CONFIG_DIR": str(home),
        "BASIC_MEMORY_NO_PROMOS": "1",
        "BASIC_MEMORY_FORCE_LOCAL": "true",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "FASTMCP_LOG_ENABLED": "false",
        "FASTMCP_SHOW_SERVER_BANNER": "false",
        "HF_HUB_OFFLINE": "1",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }


@asynccontextmanager
async def basic_memory(program: str, home: Path) -> AsyncIterator[Side]:
    """Start Basic Memory on the notes in ``home``."""
    server = StdioServerParameters(command=program, args=["mcp"], env=settings(home))
    async with Client(server) as client:
        yield Side(client, is_ours=False)


@asynccontextmanager
async def ours(workspace: Workspace) -> AsyncIterator[Side]:
    """Start this package's server."""
    program = os.path.join(sysconfig.get_path("scripts"), "memory-mcp-stdio")
    arguments = ["--dir", workspace.root, "--toolsets", "notes"]
    async with Client(StdioServerParameters(command=program, args=arguments)) as client:
        yield Side(client, is_ours=True)


def local(permalink: str) -> str:
    """Return a permalink without the project that Basic Memory puts before it."""
    return permalink.removeprefix(f"{PROJECT}/")


def observed(result: dict[str, Any]) -> str:
    """Return an observation's category, text and tags."""
    tags = result.get("tags") or result.get("metadata", {}).get("tags") or []
    return f"[{result['category']}] {result['content']}" + (f" {tags}" if tags else "")


def related(result: dict[str, Any]) -> str:
    """Return a relation's type, and the title of its target or else the name it waits for."""
    kind = "references" if result["relation_type"] == "links_to" else result["relation_type"]
    return f"{kind} -> {result['to_entity'] or '?' + result['to_name']}"


async def contents(side: Side) -> Facts:
    """Return the permalink, observations and relations of each note."""
    facts: Facts = {}
    notes = await side.search(entity_types=["entity"])
    observations = await side.search(entity_types=["observation"])
    for note in notes:
        name = f"{os.path.dirname(note['file_path'])}/{note['title'].strip()}".lstrip("/")
        facts["permalinks", name] = {local(note["permalink"])}
        own = Counter(observed(o) for o in observations if o["entity"] == note["permalink"])
        facts["observations", name] = {text + f" x{n}" * (n > 1) for text, n in own.items()}
        around = (await side.context(url=note["permalink"]))[0]["related_results"]
        facts["relations", name] = {
            related(edge)
            for edge in around
            if edge["type"] == "relation" and edge["from_entity"] == note["title"]
        }
    return facts


async def survey(side: Side) -> Facts:
    """Write the notes, and return all that the checks compare."""
    for note in DATA["notes"]:
        await side.call("write_note", **note)
    await anyio.sleep(SETTLE_SECONDS)
    facts = await contents(side)
    for asked in DATA["searches"]:
        facts["searches and filters", json.dumps(asked, ensure_ascii=False)] = {
            result["content"] if result["type"] == "observation" else result["file_path"]
            for result in await side.search(**asked)
        }
    for asked in DATA["contexts"]:
        found = facts["contexts", json.dumps(asked)] = set()
        for result in await side.context(**asked):
            found.add(result["primary_result"]["file_path"])
            near = result["related_results"] if "*" not in asked["url"] else ()
            found.update(f"near {n['file_path']}" for n in near if n["type"] == "entity")
    for number, asked in enumerate(DATA["edits"]):
        title = f"Edit {number}"
        await side.call("write_note", title=title, content=DATA["edited_text"], directory="edits")
        outcome = "made" if await side.call("edit_note", identifier=title, **asked) else "refused"
        moved = await side.call("move_note", identifier=title, destination_path=f"done/{title}.md")
        text = (await side.call("read_note", identifier=moved["permalink"]))["content"].strip()
        facts["edits and moves", json.dumps(asked)] = {
            *(outcome, text, local(moved["permalink"]), moved["file_path"])
        }
    return facts


async def compare(program: str, scratch: Path) -> tuple[Facts, Facts]:
    """Return Basic Memory's facts and ours."""
    async with basic_memory(program, scratch / "written") as side:
        theirs = await survey(side)
    with Workspace.init(scratch / "project" / ".memories") as workspace:
        async with ours(workspace) as side:
            own = await survey(side)
        fact = workspace.add("fact", "The port is 8080", tags="topic:api", body="Set in compose.")
        links = {"depends": fact.memory.id}
        workspace.add("dec", "Keep one gateway", tags="topic:api", body="Less to run.", links=links)
        paths = workspace.export(scratch / "exported" / "notes", format="markdown").written
    environment = settings(scratch / "exported")
    subprocess.run([program, "reindex"], env=environment, check=True, capture_output=True)
    async with basic_memory(program, scratch / "exported") as side:
        await anyio.sleep(SETTLE_SECONDS)
        indexed = {note["file_path"] for note in await side.search(entity_types=["entity"])}
        read = await contents(side)
    # What Basic Memory reads in our files should be what it read in its own.
    exported = "export, as Basic Memory reads it"
    theirs[exported, "files"], own[exported, "files"] = indexed, set(paths)
    for name in [name for group, name in theirs if group == "permalinks"]:
        wanted = own["permalinks", name] | theirs["observations", name] | theirs["relations", name]
        groups = ("permalinks", "observations", "relations")
        own[exported, name] = wanted
        theirs[exported, name] = {fact for group in groups for fact in read.get((group, name), ())}
    own[exported, "typed link"] = {"depends -> The port is 8080"}
    theirs[exported, "typed link"] = read.get(("relations", "decisions/Keep one gateway"), set())
    return theirs, own


def report(theirs: Facts, own: Facts) -> bool:
    """Print the outcome, and return whether every difference is a listed one."""
    reasons = {fact: why for why, facts in DATA["deliberate"].items() for fact in facts}
    tally: dict[str, Counter[str]] = {}
    met = set()
    for group, name in dict.fromkeys((*theirs, *own)):
        left, right = (facts.get((group, name), set()) for facts in (theirs, own))
        differences = [f"theirs: {f}" for f in left - right] + [f"ours: {f}" for f in right - left]
        met.update(differences)
        unlisted = sorted(set(differences) - set(reasons))
        verdict = "unexplained" if unlisted else "deliberate" if differences else "same"
        tally.setdefault(group, Counter()).update({verdict: 1, "facts": len(left & right)})
        for difference in unlisted:
            print(f"{group}: {name}: {difference}")
    for fact in sorted(set(reasons) - met):
        print(f"listed as deliberate, but not seen: {fact}")
    print("| Checks | Same | Deliberate | Unexplained | Facts in common |\n|---|---|---|---|---|")
    for group, counts in tally.items():
        cells = (counts[column] for column in ("same", "deliberate", "unexplained", "facts"))
        print(f"| {group} | {' | '.join(map(str, cells))} |")
    return met == set(reasons)


def main() -> None:
    """Run the comparison."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--basic-memory", required=True, metavar="PATH_TO_PROGRAM")
    program = parser.parse_args().basic_memory
    with tempfile.TemporaryDirectory() as scratch:
        facts = anyio.run(compare, program, Path(scratch))
    sys.exit(0 if report(*facts) else 1)


if __name__ == "__main__":
    main()

"""How often the site's search, in Chromium, answers as ``recall --keywords-only`` does.

Run: python -m benchmarks.site_search [SET.json ...]
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from playwright.sync_api import Page, sync_playwright

from ai_memory_protocol import Workspace

from .recall_sets import CODING, WHEN, with_when

# The page reads its question and filters from the address, as it does after Back.
_ASK = """(searches) => searches.map(([q, type, tag]) => {
  history.replaceState(history.state, "", `?${new URLSearchParams({ q, type, tag })}`);
  dispatchEvent(new PopStateEvent("popstate"));
  const hits = [...document.querySelectorAll(".memory-hit")].slice(0, 5);
  const isWeak = document.querySelector("[role=status]").textContent.includes("nearest");
  return [hits.map((hit) => hit.dataset.id), isWeak];
})"""


class Search(NamedTuple):
    """A question and its filters."""

    question: str
    type: str = ""
    tag: str = ""


class Answer(NamedTuple):
    """The first five results, and whether they are marked as only the nearest."""

    ids: list[str]
    is_weak: bool


def by_site(page: Page, searches: Sequence[Search]) -> list[Answer]:
    """Put each search to the front page."""
    return [Answer(*found) for found in page.evaluate(_ASK, [list(each) for each in searches])]


def by_recall(workspace: Workspace, searches: Sequence[Search]) -> list[Answer]:
    """Put each search to recall."""
    answers = []
    for question, type, tag in searches:
        tags = [tag] if tag else []
        hits = workspace.recall(
            question, type=type, tags=tags, limit=5, expand=0, semantic=False
        ).hits
        answers.append(Answer([hit.memory.id for hit in hits], any(hit.weak for hit in hits)))
    return answers


def searches_of(data: dict[str, Any]) -> dict[str, list[Search]]:
    """Return a set's questions under each kind of filter.

    A question takes the type and first tag of its right answer. One with no answer takes those of
    some other memory.
    """
    memories = data["memories"]
    by_id = {record["id"]: record for record in memories}
    filtered = []
    for number, query in enumerate(data["queries"]):
        right = [by_id[memory_id] for memory_id in query["relevant"]]
        record = right[0] if right else memories[number % len(memories)]
        tags = record.get("tags") or ["topic:set"]
        filtered.append(Search(query["query"], record["type"], tags[0]))
    return {
        "alone": [Search(each.question) for each in filtered],
        "with a type": [each._replace(tag="") for each in filtered],
        "with a tag": [each._replace(type="") for each in filtered],
        "with both": filtered,
    }


def share_alike(page: Page, workspace: Workspace, searches: Sequence[Search]) -> float:
    """Return the share of searches with the same first five, in order, and the same weak mark."""
    pairs = zip(by_site(page, searches), by_recall(workspace, searches), strict=True)
    return mean(ours == theirs for ours, theirs in pairs)


def coding_with_some_lines() -> dict[str, Any]:
    """Return the coding set with a ``when`` line on every other memory."""
    data, lines = json.loads(CODING.read_bytes()), json.loads((WHEN / CODING.name).read_bytes())
    return data | {"memories": with_when(data["memories"], dict(sorted(lines.items())[::2]))}


def measure(name: str, data: dict[str, Any], page: Page) -> str:
    """Return one data set's row of the table."""
    with tempfile.TemporaryDirectory() as folder, Workspace.init(Path(folder, "set")) as workspace:
        workspace.import_records({"tags": ["topic:set"], **record} for record in data["memories"])
        workspace.rebuild(html=True)
        page.goto(Path(workspace.root, "_build/html/index.html").as_uri())
        shares = [share_alike(page, workspace, each) for each in searches_of(data).values()]
    cells = " | ".join(f"{share:.1%}" for share in shares)
    return f"| {name} | {len(data['queries'])} | {cells} |"


def main() -> None:
    """Run the benchmark and print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, help="further sets, shaped like coding.json")
    paths = [CODING, *parser.parse_args().sets]
    sets = {path.stem: json.loads(path.read_bytes()) for path in paths}
    sets["coding, half with `when`"] = coding_with_some_lines()
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        parser.error("There is no chromium on PATH.")
    print("| Set | Questions | Alone | With a type | With a tag | With both |")
    print("|---|---|---|---|---|---|")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for name, data in sets.items():
            print(measure(name, data, page), flush=True)


if __name__ == "__main__":
    main()

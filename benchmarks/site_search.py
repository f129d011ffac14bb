"""Recall@5 of the static site's search in Chromium, beside ``recall --keywords-only``.

Run: python -m benchmarks.site_search [SET.json ...]
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path
from statistics import mean

from playwright.sync_api import Page, sync_playwright

from ai_memory_protocol import Workspace

from .quality import CODING, recall_at_5

_ASK = """(questions) => questions.map((question) => {
  const box = document.querySelector(".memory-controls input");
  box.value = question;
  box.dispatchEvent(new Event("input"));
  return [...document.querySelectorAll(".memory-hit")].slice(0, 5).map((hit) => hit.dataset.id);
})"""


def answers(page: Page, questions: list[str]) -> list[list[str]]:
    """Put each question into the front page's box, and return the IDs of the first five results."""
    return list(page.evaluate(_ASK, questions))


def measure(path: Path, page: Page) -> str:
    """Return one data set's row of the table."""
    data = json.loads(path.read_bytes())
    queries = [query for query in data["queries"] if query["relevant"]]
    questions = [query["query"] for query in queries]
    with tempfile.TemporaryDirectory() as folder, Workspace.init(Path(folder, "set")) as workspace:
        workspace.import_records({"tags": ["topic:set"], **record} for record in data["memories"])
        workspace.rebuild(html=True)
        page.goto(Path(workspace.root, "_build/html/index.html").as_uri())
        by_site = answers(page, questions)
        by_recall = [
            [hit.memory.id for hit in workspace.recall(question, limit=5, semantic=False).hits]
            for question in questions
        ]
    scores = [
        mean(recall_at_5(ids, query["relevant"]) for ids, query in zip(found, queries, strict=True))
        for found in (by_site, by_recall)
    ]
    return f"| {path.stem} | {len(queries)} | {scores[0]:.3f} | {scores[1]:.3f} |"


def main() -> None:
    """Run the benchmark and print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, help="further sets, shaped like coding.json")
    paths = [CODING, *parser.parse_args().sets]
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        parser.error("There is no chromium on PATH.")
    print("| Set | Questions | Site | recall --keywords-only |\n|---|---|---|---|")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for path in paths:
            print(measure(path, page), flush=True)


if __name__ == "__main__":
    main()

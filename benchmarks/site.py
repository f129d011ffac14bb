"""How fast the site is with many memories. Run: python -m benchmarks.site [COUNT] [--pages]

Builds are timed as processor time, and pages as that of the browser's renderer processes. Other
work on the machine disturbs both far less than it does the clock.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from ai_memory_protocol import Workspace

SAMPLE = Path(__file__).parent / "data" / "coding.json"
QUERIES = (
    *("e", "postgres", "deploy freeze", "webhook retry", "tenant", "認証", "driver app", "cache"),
    "why are drivers signed out of the app?",
)
RUNS = 3
DRAWN = ".memory-graph[aria-busy=false]"
TYPE = """(text) => {
  const box = document.querySelector(".memory-controls input");
  box.value = text;
  box.dispatchEvent(new Event("input"));
}"""
CLICK = "(selector) => document.querySelector(selector).click()"
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def records(count: int) -> Iterator[dict[str, Any]]:
    """Yield copies of the sample with its links, and more links that join the copies up."""
    sample, chance = json.loads(SAMPLE.read_bytes())["memories"], random.Random(1)
    made: list[str] = []
    for number in range(count):
        copy, at = divmod(number, len(sample))
        record = sample[at] | {"id": f"{sample[at]['id']}_{copy}"}
        record["title"] += f" ({copy})"
        for link in ("relates", "supersedes"):
            record[link] = [f"{target}_{copy}" for target in record.get(link, ())]
        if made and chance.random() < 0.8:
            record["relates"].append(chance.choice(made))
        record["review_after"] = record["created_at"]
        made.append(record["id"])
        yield record


def build_seconds(root: Path) -> float:
    """Run ``sphinx-build -b html`` and return its processor time."""
    before = os.times()
    command = [sys.executable, "-m", "sphinx", "-q", "-b", "html", root, root / "_build/html"]
    subprocess.run(command, check=True)
    after = os.times()
    return (after.children_user + after.children_system) - (
        before.children_user + before.children_system
    )


def commit(root: Path) -> None:
    """Commit every file."""
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    for arguments in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "Change")):
        subprocess.run(["git", *arguments], cwd=root, check=True)


def measure_builds(root: Path, count: int) -> None:
    """Make a workspace and time its builds, the first with no index, as in a fresh clone."""
    with Workspace.init(root, name="Benchmark") as workspace:
        edited = workspace.import_records(records(count))[0]
    commit(root)
    shutil.rmtree(root / "_build")
    first = build_seconds(root)
    print(f"First build: {first:.1f} s", flush=True)

    def report(change: str) -> None:
        seconds = build_seconds(root)
        print(f"After {change}: {seconds:.1f} s, {seconds / first:.0%} of the first", flush=True)

    with Workspace(root) as workspace:
        workspace.update(edited.id, body="Changed.")
        report("one edit")
        # A new memory comes first in its lists, and so moves every row of them.
        workspace.add("fact", "A new fact", tags="topic:new", body="Just learnt.")
        commit(root)
        report("one new memory and a commit")
    site = root / "_build/html"
    size = sum(path.stat().st_size for path in site.glob("[!.]*/**/*") if path.is_file())
    data = (site / "_static/memory/data.js").stat().st_size
    print(f"Size: {size / 1e6:.0f} MB, of which the search data is {data / 1e6:.1f} MB", flush=True)


def steps(page: Page, site: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield what a reader does, each step lasting until all that it changes is drawn."""

    def load(name: str, ready: str) -> None:
        page.goto((site / name).as_uri())
        page.wait_for_selector(ready, state="attached")

    def act(script: str, argument: str) -> None:
        page.evaluate(script, argument)
        page.wait_for_selector(f"{DRAWN}, .memory-panes[hidden]", state="attached")

    yield "Open a memory", lambda: load("id/FACT_0001_0.html", ready="h1")
    yield "Open a type", lambda: load("type/fact.html", ready="h1")
    yield "Open the dashboards", lambda: load("memory/dashboards.html", ready=".memory-canvas")
    yield "Open the front page", lambda: load("index.html", ready=DRAWN)
    yield "Filter by type", lambda: act(CLICK, ".memory-chips button")
    yield "Filter by type", lambda: act(CLICK, ".memory-chips button")
    for query in QUERIES:
        yield f"Search: {query}", lambda query=query: act(TYPE, query)


def measure_pages(browser: Browser, site: Path) -> None:
    """Print the median milliseconds of each step."""
    session = browser.new_browser_cdp_session()
    times: dict[str, list[float]] = defaultdict(list)

    def seconds_by_process() -> dict[int, float]:
        """Ask the browser, since a page's own counters start again with each page."""
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        return {each["id"]: each["cpuTime"] for each in processes if each["type"] == "renderer"}

    for _ in range(RUNS):
        with browser.new_page(viewport={"width": 1360, "height": 820}) as page:
            page.set_default_timeout(120_000)
            for name, step in steps(page, site):
                if name.startswith("Open"):
                    # Otherwise a page is charged for taking down the one before it.
                    page.goto("about:blank")
                    page.request_gc()
                before = seconds_by_process()
                step()
                page.evaluate(PAINTED)
                after = seconds_by_process()
                spent = sum(after[process] - before.get(process, 0) for process in after)
                times[name].append(1000 * spent)
    for name, measured in times.items():
        print(f"{name}: {statistics.median(measured):,.0f} ms")


def main() -> None:
    """Run the benchmark and print its figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=5000)
    parser.add_argument("--keep", type=Path, help="build here; a site already here is used again")
    parser.add_argument("--pages", action="store_true", help="also time the pages in Chromium")
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if arguments.pages and not chromium:
        parser.error("There is no chromium on PATH.")
    with tempfile.TemporaryDirectory() as scratch:
        root = (arguments.keep or Path(scratch)).resolve()
        if not (root / "_build/html/index.html").exists():
            measure_builds(root, arguments.count)
        if arguments.pages:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium)
                measure_pages(browser, root / "_build/html")


if __name__ == "__main__":
    main()

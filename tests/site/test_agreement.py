"""The site and the commands agree on a workspace made at random."""

import posixpath
import random
import re
import shlex
from datetime import date, timedelta
from urllib.parse import unquote

import pytest

from support import add, commit, git, memory, memory_json, recalled, sphinx_build

from .sample import read

pytestmark = pytest.mark.slow

TYPES = ("fact", "dec", "pref", "risk", "q")
SPELLINGS = ("%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%Y/%m/%d", "%b %d, %Y")
FOLDERS = ("", "ops/", "web/")
FILES = 6
SEED = 1


def add_some(workspace, chance, known, count):
    """Add memories with dates about today, links and citations."""
    for _ in range(count):
        days = {
            name: str(date.today() + timedelta(chance.choice((-400, -20, -1, 0, 1, 30))))
            for name, share in (("review_after", 0.5), ("expires_at", 0.25))
            if chance.random() < share
        }
        kinds = [
            kind for kind in ("supersedes", "contradicts", "relates") if chance.random() < 0.25
        ]
        options = {
            "id": f"M_{len(known)}",
            "tags": f"topic:{chance.choice(('api', 'API', 'ci/cd', '認証'))}",
            "fields": days,
            "links": {kind: chance.choice(known) for kind in kinds if known},
            "cite": [f"src/m{chance.randrange(FILES)}.py:1-2"] if chance.random() < 0.4 else [],
        }
        known.append(add(workspace, f"Memory {len(known)}", chance.choice(TYPES), **options))


def add_notes(workspace, chance, known):
    """Add notes that share their titles, and link to each other in every way."""
    names = ["Setup", "setup", "ops/Setup", "memory://web/setup", "../web/Plan", "Plan#Top", "No"]
    for folder in FOLDERS:
        for title in ("Setup", "Plan"):
            body = " ".join(f"[[{name}]]" for name in chance.sample([*names, *known[:3]], 4))
            fields = {"note_path": f"{folder}{title}.md", "permalink": f"{folder}{title}".lower()}
            add(workspace, title, "note", id=f"N_{folder[:-1]}{title}", body=body, fields=fields)


def edit_by_hand(root, chance):
    """Spell the dates in other ways, and move an entry to a new file."""
    for path in sorted(root.glob("memory/*.rst")):
        text = re.sub(
            r"(?m)(?<=_at: |ter: )\d{4}-\d\d-\d\d$",
            lambda found: date.fromisoformat(found[0]).strftime(chance.choice(SPELLINGS)),
            path.read_text("utf-8"),
        )
        path.write_text(text, "utf-8")
    rest, mark, last = (root / "memory/facts.rst").read_text("utf-8").rpartition(".. fact::")
    (root / "memory/facts.rst").write_text(rest, "utf-8")
    (root / "memory/archive.rst").write_text(f"Archive\n=======\n\n{mark}{last}", "utf-8")


def listed(page, selector="article"):
    return [row["data-id"] for row in page.select(f"{selector} .memory-row")]


def target(link):
    return unquote(posixpath.basename(link["href"])).removesuffix(".html")


@pytest.fixture
def built(workspace, root, repo):
    chance, known = random.Random(SEED), []
    (repo / "src").mkdir()
    for number in range(FILES):
        (repo / f"src/m{number}.py").write_text(f"def limit_{number}():\n    return {number}\n")
    add_some(workspace, chance, known, 25)
    add_notes(workspace, chance, known)
    commit()
    for branch in ("one", "two"):
        git("switch", "-c", branch, "main")
        add_some(workspace, chance, known, 8)
        commit()
        git("switch", "main")
        git("merge", "--no-ff", "--no-edit", branch)
    workspace.resolve(add(workspace, "Settled", "risk"), "It is fixed.")
    sphinx_build(root, "html")

    edit_by_hand(root, chance)
    (repo / "src/m0.py").write_text("def limit_0():\n    return 99\n")
    git("rm", "src/m1.py")
    git("mv", "src/m2.py", "src/moved.py")
    commit()
    sphinx_build(root, "html")
    return root


def test_counts_standings_and_links_agree_and_each_command_settles_its_item(workspace, built):
    everything = {each.id: each for each in workspace.list(all=True)}
    check_counts(workspace, built, everything)
    check_standings_and_links(workspace, built, everything)
    check_commands(built)


def check_counts(workspace, root, everything):
    stats, current = memory_json("stats"), set(recalled(workspace, limit=0))
    dashboards = read(root, "memory/dashboards.html")
    tiles = {a["data-concern"]: int(a["data-count"]) for a in dashboards.select(".memory-tiles a")}
    for kind in ("drifted", "due", "expired"):
        assert tiles[kind] == stats["totals"][kind] > 0
        assert len(listed(read(root, f"attention/{kind}.html"))) == tiles[kind]
    assert listed(read(root, "attention/stale.html")) == list(memory_json("stale"))
    due = [each for each in memory_json("review") if everything[each].is_due(str(date.today()))]
    assert listed(read(root, "attention/due.html")) == due
    assert listed(dashboards, "#due-for-review") == due[:10]
    for kind, total in stats["by_type"].items():
        page = read(root, f"type/{kind}.html")
        of_type = {name for name in current if everything[name].type == kind}
        assert len(listed(page)) == total
        assert set(listed(page)[: int(page.select_one(".memory-count")["data-current"])]) == of_type
    risks = {name for name in current if everything[name].type == "risk"}
    assert set(listed(dashboards, "#open-risks")) == risks
    links = read(root, "topic/index.html").select(".memory-index a")
    topics = {f"topic:{a.span.text}": int(a.small.text) for a in links if a.small.text != "0"}
    assert topics == memory_json("tags")["topic"]
    totals = dashboards.select("#overview tfoot a")
    assert [totals[0].text, totals[-1].text] == [str(len(current)), str(len(everything))]


def check_standings_and_links(workspace, root, everything):
    drifted = {hit.memory.id for hit in workspace.stale() if hit.drifted}
    today, standings = str(date.today()), set()
    for name, each in everything.items():
        page = read(root, f"id/{name}.html").select_one(".memory-page")
        marks = {mark.text for mark in page.select_one(".memory-meta").select(".memory-mark")}
        standings.add(each.standing(today))
        assert page["data-standing"] == each.standing(today)
        assert ("drifted" in marks) == (name in drifted and each.standing(today) == "current")
        linked = {hit.memory.id for hit in workspace.related(name, hops=1)} - {name}
        assert set(map(target, page.select(".memory-links a"))) == linked
        if each.type == "note":
            in_text = set(map(target, page.select(".memory-body a"))) - {name}
            assert in_text == set(each.links.get("references", ()))
    assert standings >= {"current", "superseded", "expired", "resolved"}


def check_commands(root):
    """Run the first command that is offered for one item of each kind."""
    settled = {}
    drifted = listed(read(root, "attention/drifted.html"))
    for kind in ("drifted", "due", "expired", "recent", "contradictory"):
        rows = read(root, f"attention/{kind}.html").select(".memory-row")
        row = next(
            row
            for row in rows
            if (kind == "drifted" or row["data-id"] not in drifted)
            and len(row.select(".memory-concern")) == 1
        )
        memory(*shlex.split(row.select_one(".memory-remedy code").text)[1:])
        settled[kind] = row["data-id"]
    sphinx_build(root, "html")
    for kind, name in settled.items():
        assert name not in listed(read(root, f"attention/{kind}.html"))

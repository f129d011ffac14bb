"""The static search, beside recall."""

import re
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ai_memory_protocol.search.fulltext import TOKENIZER
from benchmarks.quality import CODING
from benchmarks.site_search import (
    Search,
    by_recall,
    by_site,
    coding_with_some_lines,
    searches_of,
    share_alike,
)
from support import TOP, add, commit, git, sphinx_build

from .sample import ask, drawn, titles

pytestmark = pytest.mark.slow

CITED = {
    "folder": "src/billing/",
    "glob": "src/**/*.{py,sql}",
    "top": "src/billing/invoice.py:1-5",
    "middle": "src/billing/invoice.py:20-25",
    "moved": "lib/old.py",
}
PATHS = (
    *("src/billing/invoice.py", "src/billing/invoice.py:22", "invoice.py#L2", "src/billing/"),
    *("billing/tax.py", "src/billing/tax.py", "src/billing/absent.py", r"src\schema.sql"),
    *("lib/old.py", "lib/new.py", "why does src/schema.sql need a migration?", "Node.js version"),
)
PERIODS = (
    *("which deploy failed yesterday", "last 7 days", "zeppelins today", "3 days ago", "on Monday"),
    *("what did we learn last week", "last month", "since March", "a few weeks ago", "昨日"),
    *("deploy in the past two months", "since yesterday", "previous year", "last 48 hours"),
    *("2025-03-04", "outage in March 2025", "4th of May", "since 2025-06", "since Friday"),
)
NAMES = ("FACT_top", "Is `fact_top`, with its release date, true?", "ADR-7", "認証のしくみについて")


def test_the_first_five_equal_recalls_with_any_filter_path_or_period(workspace, root, repo, visit):
    data = coding_with_some_lines()
    workspace.import_records(data["memories"])
    for name in ("src/billing/invoice.py", "src/billing/tax.py", "src/schema.sql", "lib/old.py"):
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text("".join(f"a{n} = '{name}'\n" for n in range(30)))
    for name, cited in CITED.items():
        add(workspace, "Mind this", id=f"FACT_{name}", cite=[cited])
    add(workspace, "Use queues", "dec", id="DEC_adr_0007_queues", when="fanning out to zeppelins")
    workspace.import_records(
        {
            "id": f"MEM_{days}",
            "type": "mem",
            "title": "A standup was held",
            "body": "Nothing came of it.",
            "tags": ["topic:diary"],
            "created_at": str(date.today() - timedelta(days)),
        }
        for days in (2, 3, 4, 5, 6, 7, 8, 13, 14, 30, 45, 400)
    )
    commit()
    git("mv", "lib/old.py", "lib/new.py")
    commit()
    sphinx_build(root, "html")
    page = visit(root)
    for filters, searches in searches_of(data).items():
        assert share_alike(page, workspace, searches) >= 0.98, filters

    searches = [Search(question) for question in (*PATHS, *PERIODS, *NAMES, "fanning")]
    searches += [Search("why postgres", "DEC"), Search("standup", "observations", "diary")]
    found = dict(zip(searches, by_site(page, searches), strict=True))
    assert found == dict(zip(searches, by_recall(workspace, searches), strict=True))
    assert found[Search("src/billing/invoice.py:22")].ids[0] == "FACT_middle"
    assert {"FACT_folder", "FACT_glob"} <= set(found[Search("src/billing/tax.py")].ids)
    assert found[Search("3 days ago")] == (["MEM_3"], False)
    assert found[Search("which deploy failed yesterday")].is_weak
    assert found[Search("fanning")].ids == ["DEC_adr_0007_queues"]


def test_superseded_lists_every_replaced_memory_and_a_status_only_current_ones(site, visit):
    page = visit(site, "index.html?status=Superseded&tag=queue")
    expect(titles(page)).to_have_text(["Queue in Redis", "Queue in files"])
    expect(page.locator("[data-id=MEM_files]")).to_contain_text("The current one is Queue in SQL")
    page = visit(site, "index.html?status=active&tag=topic:api")
    expect(titles(page)).to_have_text(["Use webhooks"])


def test_an_empty_result_names_the_filter_that_emptied_it(site, visit):
    for address, named in {
        "q=webhooks&type=Risks": "the type Risk",
        "q=webhooks&type=dec&tag=topic:odd": "the tag topic:odd",
        "q=webhooks&status=expired": "the standing Expired",
        "type=runbook": "the type runbook",
    }.items():
        page = visit(site, f"index.html?{address}")
        expect(page.get_by_role("status")).to_contain_text(f"No memory matches with {named}.")
    page.get_by_label("Remove runbook").click()
    expect(titles(page).first).to_be_visible()


def test_enter_in_the_tag_menu_takes_the_exact_tag(site, visit):
    page = visit(site)
    page.get_by_role("button", name="Tags", exact=True).click()
    page.keyboard.type("ci")
    expect(page.locator(".memory-tag-options span")).to_have_text(["topic:ci", "area:pricing"])
    page.keyboard.press("Enter")
    expect(page.get_by_label("Remove topic:ci")).to_be_visible()


def test_a_question_a_plural_an_accent_and_a_slip_all_find_the_memory(site, visit):
    page = visit(site)
    for question, title in {
        "Which port does the API listen on?": "API port",
        "clashes": "Port 8080 may clash",
        "cafe": "The café closes early",
        "CAFÉS?": "The café closes early",
        "webhokos": "Use webhooks",
        "cla": "Port 8080 may clash",
        "src/quota.py": "About limits",
        "fact_port": "API port",
    }.items():
        ask(page, question)
        expect(titles(page).first).to_have_text(title)
    assert drawn(page.locator(".memory-graph")) >= {"FACT_port", "DEC_new"}
    for question in ("(zeppelin [\\", "constructor __proto__", "???"):
        ask(page, question)
        expect(page.get_by_role("status")).to_have_text("No memory matches.")


def test_a_superseded_match_gives_way_to_its_successor(site, visit):
    page = visit(site, "index.html?q=polling")
    expect(titles(page)).to_have_text(["Use webhooks"])
    expect(page.locator(".memory-hit")).to_contain_text("Supersedes the match Use polling")
    ask(page, "RISK_key")
    expect(page.get_by_role("status")).to_contain_text("Try “Any standing”")


def test_the_browser_stems_words_as_the_index_does(site, visit):
    text = " ".join(path.read_text("utf-8") for path in (CODING, *Path(TOP).glob("docs/*.md")))
    words = sorted({*re.findall(r"[a-z0-9]+", text.lower()), "naïvely", "größe", "пароли", "ies"})
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f'CREATE VIRTUAL TABLE text USING fts5 (word, tokenize = "{TOKENIZER}")')
        db.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab (text, instance)")
        db.executemany("INSERT INTO text VALUES (?)", [(word,) for word in words])
        stems = [stem for (stem,) in db.execute("SELECT term FROM tokens ORDER BY doc")]
    ours = visit(site).evaluate("words => words.flatMap((word) => memoryWords.tokens(word))", words)
    assert dict(zip(words, ours, strict=True)) == dict(zip(words, stems, strict=True))

"""The static search, beside recall."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import mean

from playwright.sync_api import expect

from ai_memory_protocol.search.tokens import TOKENIZER
from benchmarks.quality import CODING, recall_at_5
from benchmarks.site_search import answers
from support import TOP, add, recalled, sphinx_build

from .sample import ask, drawn, titles


def test_the_site_ranks_the_coding_set_as_recall_does(workspace, root, visit):
    data = json.loads(CODING.read_bytes())
    workspace.import_records(data["memories"])
    sphinx_build(root, "html")
    queries = [query for query in data["queries"] if query["relevant"]]
    questions = [query["query"] for query in queries]
    by_site = answers(visit(root), questions)
    by_recall = [recalled(workspace, text, limit=5, semantic=False, expand=0) for text in questions]

    def score(found):
        return mean(recall_at_5(ids, q["relevant"]) for ids, q in zip(found, queries, strict=True))

    assert score(by_site) >= score(by_recall) - 0.02
    assert mean(ours == theirs for ours, theirs in zip(by_site, by_recall, strict=True)) > 0.9


def test_a_path_an_id_and_a_period_find_what_recall_finds(workspace, root, repo, visit):
    data = json.loads(CODING.read_bytes())
    workspace.import_records(data["memories"])
    (repo / "tokens.py").write_text("LEEWAY = 30\n")
    add(workspace, "Clocks may be wrong", id="FACT_clock", cite=["tokens.py"])
    sphinx_build(root, "html")
    questions = ["tokens.py", "FACT_clock and its release date", "zeppelins today"]
    by_recall = [recalled(workspace, text, limit=5, semantic=False, expand=0) for text in questions]
    assert all("FACT_clock" in found for found in by_recall)
    assert answers(visit(root), questions) == by_recall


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

import shutil
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_protocol import InvalidInputError, Workspace
from benchmarks import corpus
from support import add, commit, git, memory, memory_json, recalled

MEMORIES = {
    "port": ("The gateway listens on port 8080", "Set by the ingress."),
    "user": ("Lookups are cached", "getUserById keeps each row for a minute."),
    "column": ("Orders keep their owner", "The tenant_key column is indexed."),
    "path": ("Tokens are signed with RS256", "See src/auth/jwt.py for the keys."),
    "japanese": ("認証にはトークンを使う", "サーバー側に状態を持たない。"),
    "thai": ("ฐานข้อมูลสำรองทุกคืน", "-"),
    "hindi": ("डेटाबेस बैकअप हर रात", "-"),
    "verb": ("We chose Postgres over a document store", "Migrations are plain SQL."),
    "dated": ("The outage came from a full disk", "It began on 8 May, 2023."),
    "config": ("Feature flags live in the config service", "Reloaded each minute."),
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with Workspace.init(tmp_path_factory.mktemp("filled")) as workspace:
        for name, (title, body) in MEMORIES.items():
            add(workspace, title, body=body, id=f"F{len(workspace.list())}-{name[::-1]}")
        add(workspace, "Alerts page the duty phone", id="TAGGED", tags="topic:observability")
        yield workspace


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Which port is the gateway listening on?", "port"),
        ("8080", "port"),
        ("ingress", "port"),
        ("gatewya", "port"),
        ("getUserById", "user"),
        ("get_user_by_id", "user"),
        ("user lookup", "user"),
        ("tenantKey", "column"),
        ("src/auth/jwt.py", "path"),
        ("jwt.py", "path"),
        ("認証はどうしていますか", "japanese"),
        ("ﾄｰｸﾝ", "japanese"),
        ("態", "japanese"),
        ("สำรอง", "thai"),
        ("बैकअप", "hindi"),
        ("migration", "verb"),
        ("what happened on 2023-05-08?", "dated"),
        ("anything in May 2023", "dated"),
        ("configuration", "config"),
    ],
)
def test_the_right_memory_comes_first(filled, query, name):
    assert filled.recall(query).hits[0].memory.title == MEMORIES[name][0]


@pytest.mark.parametrize("query", ["observability", "tagged"])
def test_tags_and_ids_are_searched(filled, query):
    assert recalled(filled, query) == ["TAGGED"]


@pytest.mark.parametrize("query", ["What is the capital of France?", "?!"])
def test_a_question_that_nothing_is_near_returns_nothing(filled, query):
    assert recalled(filled, query) == []


def test_a_chance_word_gives_a_weak_match_and_every_word_a_strong_one(filled):
    (hit,) = filled.recall("Which harbour has the biggest container port cranes?").hits
    assert (hit.memory.id, hit.weak) == ("F0-trop", True)
    for query in ("port", "ingress", "which port does the gateway listen on?", "F0-trop"):
        assert not filled.recall(query).hits[0].weak


@pytest.mark.parametrize(
    ("question", "is_weak"),
    [
        ("why do servers not keep sessions?", False),
        ("does the server remember a session between two requests?", False),
        ("how are API errors reported?", True),
    ],
)
def test_the_weak_mark_is_right_among_two_memories(workspace, question, is_weak):
    add(workspace, "API runs on port 8080", body="The gateway listens on every address.")
    add(workspace, "Sign in with JWT", "dec", body="No server keeps a session, so any can answer.")
    assert [hit.weak for hit in workspace.recall(question).hits] == [is_weak]


def test_a_when_line_is_searched_and_follows_an_update(workspace):
    cents = add(workspace, "Amounts are whole cents", when="Adding a price column")
    assert recalled(workspace, "new price") == [cents]
    workspace.update(cents, when="Rounding a refund")
    assert (recalled(workspace, "price"), recalled(workspace, "refund")) == ([], [cents])


def test_a_near_miss_with_a_when_line_does_not_crowd_out_an_answer_without_one(workspace):
    answer = add(workspace, "Refunds need approval", body="Ask the finance lead.")
    near_miss = add(workspace, "Refunds follow approval", body="Banks take some more days.")
    assert recalled(workspace, "refund approval") == [answer, near_miss]
    workspace.update(near_miss, when="Approval, then refund")
    first, second = workspace.recall("refund approval").hits
    assert (first.memory.id, second.memory.id) == (answer, near_miss)
    assert any(reason.startswith("(no when line)") for reason in first.reasons)


def test_among_many_equal_hits_the_surest_leads_and_one_with_a_when_line_leads_all(workspace):
    workspace.import_records(
        {
            "type": "fact",
            "id": f"FACT_{number}",
            "title": f"Service {number} uses postgres",
            "body": "Text.",
            "tags": ["topic:x"],
            "confidence": "high" if number == 34 else "low",
        }
        for number in range(10, 35)
    )
    backups = add(workspace, "Back up postgres", when="Restoring postgres")
    assert recalled(workspace, "postgres", limit=2) == [backups, "FACT_34"]


@pytest.mark.slow
def test_weak_matches_are_all_given_bring_no_neighbours_and_are_marked_in_every_format(workspace):
    linked = add(workspace, "Unrelated")
    for number in range(40):
        add(workspace, f"{'Port' if number < 8 else 'Rule'} {number}", links={"relates": linked})
    question = "harbour port cranes"
    answer = workspace.recall(question)
    assert [hit.weak for hit in answer.hits] == [True] * 8
    assert answer.omitted == 0
    assert len(workspace.recall(question, limit=2).hits) == 2
    for style in ("brief", "compact", "context"):
        assert "weak" in memory("recall", question, "--format", style).stdout
        assert "weak" not in memory("recall", "port", "--format", style).stdout
    assert all(record["weak"] for record in memory_json("recall", question).values())


@pytest.mark.slow
def test_a_weak_answer_fills_its_budget_and_a_sort_keeps_the_nearest(workspace):
    add(workspace, "Port", id="NEAREST", fields={"created_at": "2020-01-01"})
    workspace.import_records(
        {"type": "fact", "title": f"Rule {n}", "body": body, "tags": "topic:x"}
        for n, body in enumerate(["On a port."] * 60 + ["On a ship."] * 200)
    )
    question = "harbour port cranes"
    text = memory("recall", question, "--format", "brief").stdout
    assert text.count("!weak match") > 30
    assert 2_800 < len(text) <= 3_000
    assert 5 < len(memory_json("recall", question)) < 30
    assert recalled(workspace, question, sort="newest", limit=3)[-1] == "NEAREST"


def test_a_word_in_the_title_outweighs_one_in_the_body(workspace):
    titled = add(workspace, "Retry policy", body="Three attempts.")
    add(workspace, "Billing policy", body="Retry twice.")
    assert recalled(workspace, "retry")[0] == titled


@pytest.mark.slow
def test_the_values_of_front_matter_are_searched_and_its_keys_are_not(workspace, project):
    (project / "vault").mkdir()
    (project / "vault/Celadon.md").write_text(
        "---\ndescription: fired with driftwood\naliases:\n  - Greenware\n---\nA glaze.\n"
    )
    memory("import", "vault")
    found = [len(recalled(workspace, word)) for word in ("driftwood", "greenware", "aliases")]
    assert found == [1, 1, 0]


@pytest.mark.slow
@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(['"', "*", "NEAR(", "OR", "^", "title:", "-", "'", "\0", "月", "99"])
        | st.text(max_size=3),
        max_size=5,
    )
)
def test_no_query_is_taken_as_search_syntax(filled, pieces):
    assert recalled(filled, f"gateway listens 8080 {' '.join(pieces)}", limit=1) == ["F0-trop"]


def test_limits_are_enforced(filled):
    for options in ({"query": "x " * 2_000}, {"expand": 21}, {"limit": -1}):
        with pytest.raises(InvalidInputError):
            filled.recall(**options)


def test_confidence_and_then_recency_break_ties(workspace):
    for name, confidence, day in [
        ("A", "low", "2026-03-01"),
        ("B", "high", "2025-01-01"),
        ("C", "high", "2026-01-01"),
    ]:
        add(
            workspace,
            "Cache size",
            id=f"ID_{name}1",
            fields={"confidence": confidence, "created_at": day},
        )
    assert recalled(workspace, "cache") == ["ID_C1", "ID_B1", "ID_A1"]
    assert recalled(workspace, "cache", sort="oldest") == ["ID_B1", "ID_C1", "ID_A1"]


def test_words_like_yesterday_mean_dates(workspace):
    add(workspace, "Deploy failed")
    then = add(workspace, "Deploy failed", fields={"created_at": str(date.today() - timedelta(1))})
    assert recalled(workspace, "which deploy failed yesterday")[0] == then


def test_a_hit_on_a_superseded_memory_leads_to_its_last_successor(workspace):
    first = add(workspace, "Sessions are kept in Memcached")
    second = add(workspace, "Moved to Redis", links={"supersedes": first})
    third = add(workspace, "Now in the database")
    workspace.deprecate(second, by=third)
    (hit,) = workspace.recall("memcached").hits
    assert hit.memory.id == third
    assert first in hit.reasons[0]


def test_expansion_follows_the_direct_hits_and_never_displaces_one(workspace):
    neighbour = add(workspace, "Unrelated words")
    best = add(workspace, "Queue depth alarm", links={"relates": neighbour})
    second = add(workspace, "The depth of the queue is logged every night by a job")
    assert recalled(workspace, "queue depth") == [best, second, neighbour]
    assert recalled(workspace, "queue depth", limit=2) == [best, second]
    assert recalled(workspace, "queue depth", expand=0) == [best, second]


def test_a_cycle_of_links_ends(workspace, root):
    (root / "memory/facts.rst").write_text(
        "".join(
            f".. fact:: Loop\n   :id: {a}\n   :tags: topic:x\n   :supersedes: {b}\n\n   Text.\n\n"
            for a, b in ("AB", "BC", "CA")
        )
    )
    assert sorted(recalled(workspace, "loop", expand=20)) == ["A", "B", "C"]
    assert len(workspace.related("A", hops=20)) == 3
    assert [problem.kind for problem in workspace.check() if problem.is_fault] == [
        "supersede_cycle"
    ]


def test_a_long_body_shows_the_passage_that_matched(workspace):
    add(
        workspace,
        "Runbook",
        body="Filler line.\n" * 50 + "Restart the spooler twice.\n" + "More.\n" * 50,
    )
    assert workspace.recall("spooler").hits[0].passage == "Restart the spooler twice."


def test_valid_at_answers_what_held_then(workspace):
    old = add(workspace, "Port is 8080", fields={"created_at": "2025-01-01"})
    new = add(
        workspace, "Port is 9090", fields={"valid_from": "2025-06-01", "expires_at": "2025-09-01"}
    )
    workspace.deprecate(old, by=new)
    days = ("2024-12-31", "2025-05-31", "2025-06-01", "2025-09-01")
    assert [recalled(workspace, "port", valid_at=day) for day in days] == [[], [old], [new], []]


def test_a_hand_edit_is_seen_at_once_even_at_the_same_size(workspace, root):
    add(workspace, "Colour", body="The word is aaaaa.")
    path = root / "memory/facts.rst"
    for old, new in zip(("aaaaa", "bbbbb", "ccccc"), ("bbbbb", "ccccc", "ddddd"), strict=True):
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        assert (recalled(workspace, old), recalled(workspace, new)) == ([], ["FACT_colour"])


@pytest.mark.slow
def test_a_checkout_and_a_fresh_clone_are_seen_without_a_rebuild(workspace, repo, tmp_path):
    git("switch", "-c", "work")
    add(workspace, "Zebra crossing")
    commit()
    git("switch", "main")
    assert recalled(workspace, "zebra") == []
    git("clone", "-b", "work", repo, tmp_path / "clone")
    assert "FACT_zebra_crossing" in memory("recall", "zebra", cwd=tmp_path / "clone").stdout
    assert git("status", "--porcelain", cwd=tmp_path / "clone") == ""


@pytest.mark.parametrize(
    "damage",
    ["deleted", "emptied", "truncated", "garbage", "overwritten", "other version", "bad row"],
)
def test_a_damaged_index_heals(workspace, root, damage):
    add(workspace, "Zebra crossing")
    workspace.close()
    path = root / "_build/index.sqlite3"
    data = path.read_bytes()
    changes = {
        "other version": "UPDATE meta SET value = 0",
        "bad row": "UPDATE contents SET data = '{'",
    }
    if damage == "deleted":
        shutil.rmtree(path.parent)
    elif damage in changes:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(changes[damage])
    else:
        spoiled = {"emptied": b"", "truncated": data[:9000], "garbage": b"junk" * 999}
        path.write_bytes(spoiled.get(damage, data[:8192] + b"\xff" * (len(data) - 8192)))
    assert recalled(workspace, "zebra") == ["FACT_zebra_crossing"]


@pytest.mark.slow
def test_an_index_kept_up_in_steps_ranks_like_a_new_one(workspace):
    for n in range(12):
        add(workspace, f"Cache rule {n} " + "warm " * (n % 3), ("fact", "dec")[n % 2], id=f"M{n}")
    workspace.update("M2", title="Warm queue")
    workspace.deprecate("M5", by="M7")
    workspace.prune()
    stepwise = workspace.recall("warm cache queue")
    workspace._index.discard()
    assert workspace.recall("warm cache queue") == stepwise


@pytest.mark.slow
def test_a_limit_gives_the_head_of_the_whole_ranking_and_counts_the_rest(workspace):
    workspace.import_records(corpus.memories(500))
    for question in corpus.questions(10):
        short, whole = (workspace.recall(question, limit=limit, expand=0) for limit in (3, 0))
        assert short.hits == whole.hits[:3]
        assert len(short.hits) + short.omitted == len(whole.hits)


def test_a_date_lifts_a_subject_and_is_none_itself(workspace):
    gateway = add(workspace, "Port 8080 is the gateway", fields={"created_at": "2025-01-01"})
    lunch = add(workspace, "Lunch is at noon")
    assert recalled(workspace, "what is the gateway today") == [gateway]
    (nearest,) = workspace.recall("kafka in January 2025").hits
    assert (nearest.memory.id, nearest.weak) == (gateway, True)
    assert recalled(workspace, "kafka in March 2025") == []
    assert recalled(workspace, "what happened today") == [lunch]


def test_a_filter_may_fit_the_superseded_memory_or_its_successor(workspace):
    old = add(workspace, "Use MySQL for billing", tags="topic:mysql")
    new = add(workspace, "Use PostgreSQL for billing", tags="topic:pg", links={"supersedes": old})
    assert recalled(workspace, "mysql", tags="topic:pg") == [new]
    assert recalled(workspace, "billing", tags="topic:mysql") == [new]
    assert recalled(workspace, "billing", tags="topic:other") == []


def test_names_that_hang_on_punctuation_are_told_apart(workspace):
    for number, name in enumerate(("C++", "C#", "C", ".NET 8", "net terms")):
        add(workspace, f"It is written in {name}", id=f"N{number}")
    queries = ("c++", "cpp", "C#", "C", ".NET", "dotnet")
    assert [recalled(workspace, q) for q in queries] == [[f"N{n}"] for n in (0, 0, 1, 2, 3, 3)]


def test_a_word_in_hiragana_counts_beside_kanji(workspace):
    apple = add(workspace, "りんごをつかう")
    add(workspace, "電話は使わない")
    assert [recalled(workspace, q)[0] for q in ("りんごとは何", "りんごの話")] == [apple, apple]


def test_a_hidden_memory_does_not_raise_the_bar(workspace):
    add(workspace, "Old token lifetime is one hour in staging", fields={"expires_at": "2020-01-01"})
    live = add(
        workspace, "Each token is signed", body="Staging checks it at the gateway. " + "More. " * 40
    )
    add(workspace, "Something else")
    assert recalled(workspace, "old token lifetime hour staging") == [live]

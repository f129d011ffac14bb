"""Paths and periods inside a question."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_protocol.model import dates
from ai_memory_protocol.notes import conditions
from ai_memory_protocol.search import periods, tokens
from support import add, commit, git, memory, recalled

TODAY = "2026-03-18"  # A Wednesday.


def days_of(question):
    """Return the first and last day that a question's period covers."""
    (span,), _ = periods.asked_about(question, tokens.words(question), TODAY)
    days = (date(2024, 1, 1) + timedelta(n) for n in range(900))
    inside = [
        str(day)
        for day in days
        if any(span.tokens.get(t) == 1 for t in periods.Period(*day.timetuple()[:3]).tokens())
    ]
    return inside[0], inside[-1]


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("today", TODAY, TODAY),
        ("what broke Yesterday?", "2026-03-17", "2026-03-17"),
        ("this week", "2026-03-12", TODAY),
        ("last week", "2026-03-05", "2026-03-17"),
        ("先週の決定", "2026-03-05", "2026-03-17"),
        ("in the last 7 days", "2026-03-11", TODAY),
        ("past two weeks", "2026-03-04", TODAY),
        ("last 24 hours", "2026-03-16", TODAY),
        ("3 days ago", "2026-03-15", "2026-03-15"),
        ("a week ago", "2026-03-08", "2026-03-14"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("the past month", "2026-02-15", TODAY),
        ("last year", "2025-01-01", "2025-12-31"),
        ("on Monday", "2026-03-16", "2026-03-16"),
        ("last Wednesday", "2026-03-11", "2026-03-11"),
        ("since Monday", "2026-03-16", TODAY),
        ("since December", "2025-12-01", TODAY),
        ("since 2026-01-20", "2026-01-20", TODAY),
        ("recently", "2026-02-16", TODAY),
    ],
)
def test_a_period_covers_the_days_that_it_means(question, first, last):
    assert days_of(question) == (first, last)


@pytest.mark.parametrize(
    ("after_date", "first"),
    [
        *((phrase, days_of(phrase)[0]) for phrase in ("last month", "last week", "this year")),
        ("1m", days_of("the past month")[0]),
        ("2 weeks ago", "2026-03-04"),
        ("last 3d", "2026-03-15"),
        ("24h", "2026-03-17"),
        ("last hour", TODAY),
        ("Yesterday", "2026-03-17"),
    ],
)
def test_a_search_of_notes_reads_a_period_as_recall_does(after_date, first, monkeypatch):
    monkeypatch.setattr(dates, "today", lambda: TODAY)
    assert conditions.since(after_date) == first


@pytest.mark.parametrize(
    "question",
    [
        "what did we learn last week",
        "last 7 days",
        "what did we save recently",
        "anything new in the past month?",
        "先週は何をしましたか",
    ],
)
def test_a_question_about_a_period_alone_lists_it_newest_first(workspace, question):
    def written(title, days):
        return add(workspace, title, fields={"created_at": str(date.today() - timedelta(days))})

    older, newer = written("Glaze mixed", 6), written("Kiln fired", 2)
    written("We learn to save the last roof", 200)
    hits = workspace.recall(question).hits
    assert [(hit.memory.id, hit.weak) for hit in hits] == [(newer, False), (older, False)]


def test_a_period_beside_a_subject_puts_its_memories_first(workspace):
    old = add(workspace, "Deploy failed", fields={"created_at": "2020-01-01"})
    new = add(workspace, "Rollback", body="The deploy failed.")
    add(workspace, "Lunch", fields={"created_at": "2020-01-01"})
    assert recalled(workspace, "deploy failed") == [old, new]
    assert recalled(workspace, "which deploy failed in the last 3 days") == [new, old]


def test_a_hit_outside_the_period_is_weak(workspace):
    add(workspace, "Deploy failed")
    assert [hit.weak for hit in workspace.recall("deploy failed today").hits] == [False]
    assert [hit.weak for hit in workspace.recall("deploy failed in May 2020").hits] == [True]


def test_a_word_for_a_time_is_also_a_word(workspace):
    widget = add(workspace, "The Today widget", fields={"created_at": "2020-01-01"})
    assert recalled(workspace, "today") == [widget]


@pytest.mark.slow
@given(
    st.lists(
        st.sampled_from(
            "since last past 9999 0 a few years days hours ago monday 9999-12-31 0000-02-31 "
            "february 31 2027-01 今月 ſince on K".split()
        ),
        max_size=5,
    )
)
def test_no_period_is_an_error(workspace, words):
    assert recalled(workspace, " ".join(words)) == []


@pytest.fixture
def cited(workspace, repo):
    for name in ("src/auth/jwt.py", "src/billing/tax.py", "Makefile"):
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text("".join(f"{name} = {n}\n" for n in range(40)))
    add(workspace, "Keys rotate monthly", id="TOP", cite=["src/auth/jwt.py:1-5"])
    add(workspace, "Clock skew is allowed", id="LOW", cite=["src/auth/jwt.py:20-30"])
    add(workspace, "Rounding is half even", id="TAX", cite=["src/billing/tax.py"])
    add(workspace, "Tabs matter", id="MAKE", cite=["Makefile"])
    add(workspace, "JWT auth in py", id="WORDS")
    commit()
    return workspace


@pytest.mark.slow
def test_a_path_finds_what_cites_it(cited, repo):
    for question, first in {
        "src/auth/jwt.py": {"TOP", "LOW"},
        "what should I know about `./src/auth/jwt.py`?": {"TOP", "LOW"},
        "jwt.py": {"TOP", "LOW"},
        f"{repo}/src/auth/jwt.py": {"TOP", "LOW"},
        "src\\auth\\jwt.py": {"TOP", "LOW"},
        "src/auth/jwt.py:22": {"LOW"},
        "src/auth/jwt.py:3:14": {"TOP"},
        "src/auth/jwt.py#L25-L40": {"LOW"},
        "src/auth/jwt.py lines 2 to 4": {"TOP"},
        "skew in src/auth/jwt.py.": {"LOW"},
        "src/billing/": {"TAX"},
        "editing the Makefile": {"MAKE"},
    }.items():
        hits = cited.recall(question).hits[: len(first)]
        assert {hit.memory.id for hit in hits if not hit.weak} == first, question


@pytest.mark.slow
def test_a_path_respects_filters_and_finds_no_namesake(cited):
    cited.deprecate("TOP")
    assert "TOP" not in recalled(cited, "src/auth/jwt.py")
    assert recalled(cited, "src/billing/tax.py", type="dec") == []
    assert "(cites" not in memory("recall", "lib/tax.py", "--explain").stdout
    assert "(cites" in memory("recall", "billing/tax.py", "--explain").stdout


@pytest.mark.slow
def test_a_piece_of_a_cited_path_makes_no_strong_match(cited):
    add(cited, "Should we drop old py versions?", id="STRAY")
    add(cited, "Nobody owns billing/tax.py", id="NAMING")
    assert recalled(cited, "Fix the typo in src/auth/jwt.py:3") == ["TOP", "LOW", "WORDS"]
    assert recalled(cited, "billing/tax.py") == ["TAX", "NAMING"]


@pytest.mark.slow
def test_a_cited_symbol_is_searched(cited):
    add(
        cited, "Leeway is a minute", id="SYMBOL", fields={"cites": "src/auth/jwt.py::Token.expired"}
    )
    assert [recalled(cited, words)[0] for words in ("expired", "Token.expired")] == ["SYMBOL"] * 2


@pytest.mark.slow
def test_a_renamed_file_is_found_by_its_new_name(cited):
    git("mv", "src/billing/tax.py", "src/billing/vat.py")
    commit()
    assert recalled(cited, "src/billing/vat.py")[0] == "TAX"

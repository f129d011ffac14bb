from datetime import date, timedelta

import pytest

from ai_memory_protocol import InvalidInputError, MemoryProtocolError, NotFoundError, StorageError
from ai_memory_protocol.model import limits
from support import add, recalled, snapshot, sphinx_build

TODAY = date.today()


def test_an_entry_is_written_as_the_contract_shows(workspace, root):
    workspace.add(
        "fact", "API runs on port 8080", tags="topic:api,repo:backend", body="Gateway listens"
    )
    assert (root / "memory/facts.rst").read_text() == (
        "Facts\n=====\n\n.. fact:: API runs on port 8080\n   :id: FACT_api_runs_on_port_8080\n"
        "   :status: promoted\n   :tags: topic:api, repo:backend\n   :confidence: high\n"
        f"   :scope: global\n   :created_at: {TODAY}\n   :review_after: {TODAY + timedelta(90)}\n\n"
        "   Gateway listens\n"
    )


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("fact", "FACT_x facts promoted high"),
        ("dec", "DEC_x decisions active high"),
        ("pref", "PREF_x preferences active high"),
        ("goal", "GOAL_x goals draft medium"),
        ("mem", "MEM_x observations draft medium"),
        ("risk", "RISK_x risks active medium"),
        ("q", "Q_x questions active low"),
    ],
)
def test_each_type_has_its_prefix_file_and_defaults(workspace, kind, expected):
    memory = workspace.get(add(workspace, "X!", kind))
    assert f"{memory.id} {memory.file[7:-4]} {memory.status} {memory.confidence}" == expected


def test_a_repeated_title_loses_nothing(workspace):
    made = [add(workspace, "Same", body=f"Body {n}") for n in range(3)]
    assert made == ["FACT_same", "FACT_same_2", "FACT_same_3"]
    assert [workspace.get(each).body for each in made] == ["Body 0", "Body 1", "Body 2"]


@pytest.mark.slow
def test_titles_in_any_script_get_distinct_usable_ids(workspace, root):
    titles = [
        "認証にはJWTを使う",
        "更新にはJWTを使う",
        "Привет мир",
        "हिन्दी पाठ",
        "🙂",
        "🎉",
        "x" * 80,
    ]
    made = [add(workspace, title, "dec") for title in titles]
    assert made[:3] == ["DEC_認証にはjwtを使う", "DEC_更新にはjwtを使う", "DEC_привет_мир"]
    assert made[-1] == "DEC_" + "x" * 50
    assert not any(each.endswith("_2") for each in made)
    sphinx_build(root)


def test_an_edit_matches_the_whole_id_in_any_case(workspace):
    longer, shorter = add(workspace, "Port is 8080"), add(workspace, "Port")
    workspace.update("fact_PORT", status="review")
    assert (workspace.get(longer).status, workspace.get(shorter).status) == ("promoted", "review")


def test_a_file_takes_fifty_memories(workspace):
    workspace.import_records(
        {"type": "fact", "title": f"N {n}", "tags": "topic:x"} for n in range(49)
    )
    files = [workspace.get(add(workspace, title)).file for title in "ab"]
    assert files == ["memory/facts.rst", "memory/facts_002.rst"]


@pytest.mark.slow
def test_deprecate_by_records_the_successor(workspace, root):
    old, new = add(workspace, "Old"), add(workspace, "New", "dec")
    (written,) = workspace.deprecate(old, by=new.lower())
    assert written.warnings == ()
    assert written.memory.backlinks == {"supersedes": (new,)}
    sphinx_build(root)
    with pytest.raises(InvalidInputError, match="circle"):
        workspace.deprecate(new, by=old)


def test_a_write_warns_of_the_gates_it_will_fail(workspace):
    written = workspace.add("fact", "Bare", tags="repo:x")
    assert [w.kind for w in written.warnings] == ["missing_topic_tag", "empty_body"]
    assert workspace.update("FACT_bare", add_tags="topic:x", body="Now.").warnings == ()
    assert [w.kind for w in workspace.deprecate("FACT_bare")[0].warnings] == [
        "deprecated_without_supersede"
    ]


@pytest.mark.slow
def test_prune_takes_the_links_along(workspace, root):
    old, kept = add(workspace, "Old"), add(workspace, "Kept")
    new = add(workspace, "New", "dec", links={"relates": [old, kept]})
    workspace.deprecate(old, by=new)
    assert [memory.id for memory in workspace.prune()] == [old]
    assert workspace.get(new).links == {"relates": (kept,)}
    sphinx_build(root)


def test_renewing_moves_review_dates_but_no_expiry(workspace):
    due = add(workspace, "Due", review_days=0)
    expired = add(workspace, "Expired", fields={"expires_at": "2020-01-01"})
    assert [memory.id for memory in workspace.review()] == [due]
    workspace.renew(30)
    assert [hit.memory.id for hit in workspace.stale()] == [expired]
    assert recalled(workspace) == [due]


def test_a_dry_run_and_a_change_of_nothing_write_nothing(workspace, root):
    add(workspace, "Port")
    before = snapshot(root)
    assert ":id: FACT_port_2" in workspace.add("fact", "Port", tags="topic:x", dry_run=True).rst
    workspace.update("FACT_port", status="promoted", title="Port", add_tags="TOPIC:test")
    assert snapshot(root) == before


def test_add_names_near_duplicates_and_merges_nothing(workspace):
    first = add(workspace, "The gateway listens on port 8080")
    add(workspace, "The gateway retries webhooks for a day")
    written = workspace.add("fact", "Gateway listens on port 9090", tags="topic:x", body="Moved.")
    assert [memory.id for memory in written.similar] == [first]
    assert len(workspace.list()) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": "fcat"}, "Unknown type 'fcat'. Use one of: fact"),
        ({"tags": ""}, "needs a tag"),
        ({"tags": "topic:"}, "prefix:value"),
        ({"tags": "topic:a\n   :status: draft"}, "prefix:value"),
        ({"title": " "}, "title is empty"),
        ({"title": "\ud800"}, "not valid Unicode"),
        ({"id": "fact_PORT"}, "in use"),
        ({"id": "../x"}, "not usable"),
        ({"status": "done"}, "Unknown status"),
        ({"fields": {"expires_at": "2026-02-30"}}, "not a date"),
        ({"fields": {"confidence": "sure"}}, "low, medium, high"),
        ({"fields": {"jinja_content": "true"}}, "Unknown field"),
        ({"links": {"relates": "FACT_prot"}}, "Did you mean FACT_port"),
        ({"review_days": -1}, "from 0 to"),
        ({"title": "x" * (limits.TITLE + 1)}, "limit is 1,000"),
        ({"body": "x" * (limits.BODY + 1)}, "limit is 1,000,000"),
        ({"tags": [f"topic:{n}" for n in range(limits.TAGS + 1)]}, "limit is 100"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(workspace, root, options, message):
    add(workspace, "Port")
    before = snapshot(root)
    with pytest.raises(MemoryProtocolError, match=message):
        add(workspace, **{"title": "New", **options})
    assert snapshot(root) == before


def test_one_unknown_id_stops_the_whole_deprecation(workspace, root):
    known = add(workspace, "Port")
    before = snapshot(root)
    with pytest.raises(NotFoundError):
        workspace.deprecate([known, "FACT_missing"])
    assert snapshot(root) == before


@pytest.mark.parametrize("name", ["memory/facts.rst", "memory", ".state", "_build"])
def test_no_symlink_leads_a_write_outside(workspace, root, tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    workspace.close()
    (root / "_build").mkdir(exist_ok=True)
    (root / name).rename(outside / "moved")
    (root / name).symlink_to(outside / "moved")
    before = {path: path.is_file() and path.read_bytes() for path in outside.rglob("*")}
    if name == "_build":
        assert recalled(workspace, add(workspace, "Port")) == ["FACT_port"]
    else:
        with pytest.raises(StorageError, match="outside"):
            add(workspace, "Port")
    assert {path: path.is_file() and path.read_bytes() for path in outside.rglob("*")} == before


def test_a_tag_without_a_prefix_takes_that_of_a_tag_in_use_or_else_topic(workspace):
    add(workspace, "First", tags="topic:x, repo:web")
    second = add(workspace, "Second", tags="web, #api")
    assert workspace.update(second, add_tags="db").memory.tags == (
        "repo:web",
        "topic:api",
        "topic:db",
    )

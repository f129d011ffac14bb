"""The interfaces give one answer, and ``check`` gives the build's."""

import json
import os
import random
import sys
import time

import pytest

from ai_memory_protocol import InvalidInputError, NotFoundError, Search, Workspace
from ai_memory_protocol.model import dates
from support import add, built_needs, memory, recalled, sphinx_build


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_interfaces_agree_on_what_is_current(workspace, seed):
    chance, notes, rows, goals = random.Random(seed), [], {}, []
    for number in range(6):
        notes.append(workspace.notes.write(f"Quokka {number}", "- [idea] quokka").note.memory.id)
        added = workspace.bank.add("decisions", {"outcome": f"Quokka {number}", "reason": "Why"})
        rows[added.row.id] = added.memory.id
        goals.append(add(workspace, f"Quokka aim{number}", "goal", review_days=0))
    everything, ended = [*notes, *rows.values(), *goals], set()
    for each in chance.sample(everything, 10):
        fate = chance.choice(("expire", "deprecate", "supersede", "resolve", "expire later"))
        if fate == "supersede":
            add(workspace, "Newer", links={"supersedes": each})
        elif fate == "resolve" and each in goals:
            workspace.resolve(each, "Done.")
        elif fate.startswith("expire"):
            day = dates.today() if fate == "expire" else dates.days_on(1)
            workspace.update(each, fields={"expires_at": day})
        else:
            workspace.deprecate(each)
        ended |= set() if fate == "expire later" else {each}
    current = set(everything) - ended

    def searched(**asked):
        found = workspace.notes.search(Search(**asked), page_size=99).results
        return {match.note.memory.id for match in found} & set(notes)

    assert {
        e for e in everything if workspace.get(e).standing(dates.today()) == "current"
    } == current
    for query in ("", "quokka"):
        assert set(recalled(workspace, query, expand=0)) & set(everything) == current
    for asked in ({}, {"query": "quokka"}, {"query": '"quokka"'}, {"categories": ["idea"]}):
        assert searched(**asked) == current & set(notes)
    context = workspace.notes.context("memory://*", page_size=99).results
    assert {each.note.memory.id for each in context} == current & set(notes)
    for note in notes:
        assert ("standing" in workspace.notes.read(note).to_record()) == (note in ended)
    shown = workspace.bank.read("decisions", limit=0)
    assert {rows[row.id] for row in shown.sections["decisions"]} == current & {*rows.values()}
    assert shown.counts["decisions"] == len(shown.sections["decisions"])
    briefed = {hit.memory.id for part in workspace.briefing(budget=0).sections for hit in part.hits}
    expired = {each for each in ended if workspace.get(each).standing(dates.today()) == "expired"}
    assert current & set(goals) <= briefed
    assert not briefed & (ended - expired)
    assert {hit.memory.id for hit in workspace.stale()} == expired | (current & set(goals))


def test_memories_that_supersede_each_other_by_hand_both_stay_current(workspace, root):
    add(workspace, "Two", links={"supersedes": add(workspace, "One")})
    file = root / "memory/facts.rst"
    file.write_text(
        file.read_text().replace(":id: FACT_one", ":id: FACT_one\n   :supersedes: FACT_two")
    )
    assert sorted(recalled(workspace)) == ["FACT_one", "FACT_two"]
    assert workspace.get("FACT_one").standing(dates.today()) == "current"
    assert [problem.kind for problem in workspace.check()] == ["supersede_cycle"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_interfaces_agree_on_what_a_name_points_to(workspace, seed):
    chance, notes, written = random.Random(seed), workspace.notes, []
    titles = ["C", "C++", "C#", "a > b", "a < b", "Café", "認証", "API: v2", "Plan", "plan b"]
    for title in chance.sample(titles, len(titles)):
        written.append(notes.write(title, "Text.", chance.choice(("", "x", "x/y"))).note)
    for number, note in enumerate(written):
        names = (note.title, note.path, note.memory.id, f"memory://{note.permalink}")
        for name in names:
            linking = notes.write(f"Index {number}", f"[[{name}]]", overwrite=True).note
            assert linking.memory.links["references"] == (note.memory.id,), name
            assert notes.read(name).memory.id == note.memory.id
            assert notes.context(name, depth=0).results[0].note.memory.id == note.memory.id
            (edge,) = notes.context(linking.memory.id).results[0].edges
            assert edge.target.id == note.memory.id


@pytest.mark.parametrize(
    "query", ["retry the upload", "認証はどうする", "uploading", "резервная копия", "zebra"]
)
def test_note_search_and_recall_give_one_answer(workspace, query):
    texts = ["Retry an upload twice", "Uploads are resumed", "認証にはJWTを使う", "Резервная копия"]
    for number, text in enumerate(texts):
        workspace.notes.write(f"Note {number}", text)
    found = [match.note.memory.id for match in workspace.notes.search(Search(query)).results]
    assert found == recalled(workspace, query, expand=0)
    assert bool(found) == (query != "zebra")


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a time zone that can be set")
@pytest.mark.parametrize("zone", ["AAA-14", "BBB+12"])
def test_every_interface_writes_the_local_day(workspace, zone):
    for command in ("add fact A --tags topic:x", "note write B -c Text", "bank add focus area=C"):
        memory(*command.split(), env={"TZ": zone})
    hours = -int(zone[3:])
    day = time.strftime("%Y-%m-%d", time.gmtime(time.time() + hours * 3600))
    assert {each.field("created_at") for each in workspace.list()} == {day}


MUTATIONS = {
    "a part that does not exist": (":scope: global", ":relates: FACT_one.v2"),
    "a switch": (":scope: global", ":collapse: maybe"),
    "a valid switch": (":scope: global", ":collapse: true"),
    "a layout": (":scope: global", ":layout: nowhere"),
    "a template": (":scope: global", ":template: nowhere"),
    "a link in another case": (":scope: global", ":relates: fact_one"),
    "a valid link": (":scope: global", ":relates: FACT_two"),
    "an unknown option": (":scope: global", ":colour: red"),
    "a status": (":status: promoted", ":status: done"),
    "a duplicate": (":id: FACT_one", ":id: FACT_two"),
    "no topic": ("topic:test", "repo:test"),
    "emphasis": ("Some detail.", "Some *detail*."),
    "an open star": ("Some detail.", "Pass *args."),
    "a reference": ("Some detail.", "See other_."),
    "a role": ("Some detail.", "See :need:`FACT_none`."),
    "a directive": ("Some detail.", ".. nonsense:: here"),
    "a stray indent": ("Some detail.", "One\n   two\n      three"),
    "a heading in a body": ("Some detail.", "Heading\n   -------\n\n   Text."),
    "a body at the margin": ("   Some detail.", "   Some\ndetail."),
    "a short underline": ("Facts\n=====", "All the facts\n====="),
    "no title": ("Facts\n=====\n", ""),
    "a comment": ("=====\n", "=====\n\n.. A remark.\n"),
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(MUTATIONS)))
def test_check_agrees_with_the_build_or_says_that_it_cannot_tell(workspace, root, seed):
    for title in ("One", "Two"):
        add(workspace, title)
    file, chance = root / "memory/facts.rst", random.Random(seed)
    harmless = chance.sample(["emphasis", "a comment", "a valid switch"], chance.randint(0, 1))
    text = file.read_text()
    for name in (list(MUTATIONS)[seed], *harmless):
        text = text.replace(*MUTATIONS[name], 1)
    file.write_text(text)
    problems = workspace.check()
    has_faults = any(problem.is_fault for problem in problems)
    if has_faults or not problems:
        sphinx_build(root, code=int(has_faults))
    else:
        assert list(MUTATIONS)[seed] in (
            "a layout",
            "a template",
            "a role",
            "a directive",
            "no title",
        )


def test_check_says_when_only_sphinx_knows_what_is_excluded(workspace, root):
    with (root / "conf.py").open("a") as conf:
        conf.write('if project:\n    exclude_patterns.append("memory/old")\n')
    assert ["exclude_patterns" in problem.message for problem in workspace.check()] == [True]


@pytest.mark.slow
def test_we_read_the_files_that_sphinx_builds(workspace, root):
    folders = ["memory/venv", "memory/.old", "memory/a/skip", "memory/skip", "venv", ".hidden"]
    for number, folder in enumerate(folders):
        (root / folder).mkdir(parents=True)
        entry = f".. fact:: T\n   :id: F{number}\n   :tags: topic:x\n\n   Text.\n"
        (root / folder / "more.rst").write_text(f"More\n====\n\n{entry}")
    with (root / "conf.py").open("a") as conf:
        conf.write('exclude_patterns.append("*/skip")\n')
    sphinx_build(root)
    assert sorted(workspace.ids()) == sorted(built_needs(root)) == ["F0", "F1", "F2"]


@pytest.mark.slow
def test_a_rebuild_follows_edits_to_included_and_imported_files(workspace, root):
    def write(title, *ids):
        needs = {
            i: {"id": i, "type": "fact", "title": title, "tags": ["topic:x"], "content": "T."}
            for i in ids
        }
        versions = {"current_version": "1", "versions": {"1": {"needs": needs}}}
        (root / "memory/other.json").write_text(json.dumps(versions))
        entries = (f".. fact:: {title}\n   :id: IN_{i}\n   :tags: topic:x\n\n   T.\n" for i in ids)
        (root / "memory/shared.txt").write_text("\n".join(entries))
        assert workspace.rebuild(fresh=True) == []
        return {each.id: each.title for each in workspace.list()}

    with (root / "memory/facts.rst").open("a") as facts:
        facts.write("\n.. include:: shared.txt\n\n.. needimport:: other.json\n")
    assert write("Old", "A", "B") == dict.fromkeys(("A", "B", "IN_A", "IN_B"), "Old")
    assert write("New", "A") == {"A": "New", "IN_A": "New"}


@pytest.mark.slow
def test_a_moved_entry_is_built_and_a_warning_stands_until_its_cause_is_gone(workspace, root):
    risk = add(workspace, "Fire", "risk")
    assert workspace.rebuild() == []
    risks, facts = root / "memory/risks.rst", root / "memory/facts.rst"
    heading, entry = risks.read_text().split("\n\n", 1)
    risks.write_text(f"{heading}\n")
    facts.write_text(f"{facts.read_text()}\n{entry}\nPass *args.\n")
    for _ in range(2):
        assert [problem.file for problem in workspace.rebuild()] == ["memory/facts.rst"]
        assert built_needs(root)[risk]["docname"] == "memory/facts"


@pytest.mark.slow
def test_a_projects_documentation_is_not_taken_for_a_workspace(project):
    (project / "docs/memory").mkdir(parents=True)
    (project / "docs/conf.py").write_text('extensions = ["sphinx_needs"]\n')
    with pytest.raises(NotFoundError):
        Workspace(project / "docs")
    with pytest.raises(InvalidInputError, match="another Sphinx project"):
        Workspace.init(project / "docs")
    memory("upgrade", cwd=project / "docs", code=1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs file names of any bytes")
def test_a_file_name_that_is_not_utf_8_gets_a_message(workspace, root):
    with open(os.fsencode(root / "memory") + b"/caf\xe9.rst", "w") as file:
        file.write("Title\n=====\n")
    memory("add", "fact", "Port", "--tags", "topic:x")
    assert "caf\\xe9.rst: unreadable: this name is not valid UTF-8" in memory("list").stderr
    assert "rename it" in memory("doctor", code=1).stdout

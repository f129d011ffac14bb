"""Files as people save them."""

import codecs

import pytest

from ai_memory_protocol import StorageError
from support import add, memory, recalled, snapshot, sphinx_build

CLEAN = """\
Facts
=====

.. fact:: Gateway port is 8080
   :id: FACT_port
   :status: promoted
   :tags: topic:api, repo:gateway
   :source: the deploy guide
   :created_at: 2026-03-22

   It listens on every address.

.. fact:: 認証にはJWTを使う
   :id: FACT_jwt
   :status: active
   :tags: topic:auth
   :relates: FACT_port

   No state is kept.
"""
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "tabs": CLEAN.replace("\n   ", "\n\t").encode(),
    "two spaces": CLEAN.replace("\n   ", "\n  ").encode(),
    "four spaces": CLEAN.replace("\n   ", "\n    ").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "trailing spaces": CLEAN.replace("\n", "  \n").encode(),
    **{
        name: CLEAN.replace(old, new).encode()
        for name, (old, new) in {
            "wrapped title": ("port is", "port\n   is"),
            "wrapped value": ("the deploy", "the\n      deploy"),
            "wrapped tags": (", repo", ",\n          repo"),
            "semicolons": (", repo", "; repo"),
            "reordered": (
                ":id: FACT_port\n   :status: promoted",
                ":status: promoted\n   :id: FACT_port",
            ),
            "prose between": ("\n.. fact:: 認", "\nA remark.\n\n.. A comment.\n\n.. fact:: 認"),
            "slashes": ("2026-03-22", "2026/3/22"),
            "day first": ("2026-03-22", "22.03.2026"),
            "month first": ("2026-03-22", "03/22/2026"),
            "month name": ("2026-03-22", "March 22, 2026"),
            "japanese date": ("2026-03-22", "2026年3月22日"),
        }.items()
    },
}


def read(workspace):
    return [memory._replace(line=0, file="") for memory in workspace.list()]


@pytest.fixture
def facts(root):
    (path := root / "memory/facts.rst").write_bytes(CLEAN.encode())
    return path


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_reads_as_the_clean_file(workspace, facts, name):
    expected = read(workspace)
    facts.write_bytes(SAVED[name])
    assert read(workspace) == expected
    assert len(expected) == 2


@pytest.mark.parametrize("name", SAVED)
def test_a_write_changes_only_its_own_lines(workspace, facts, name):
    facts.write_bytes(SAVED[name])
    workspace.update("FACT_port", status="review")
    workspace.update("FACT_port", status="promoted", fields={"updated_at": ""})
    added = add(workspace, "Extra")
    workspace.deprecate(added)
    workspace.prune()
    rewritten = b"promoted  \n" if name == "trailing spaces" else b"promoted\n"
    assert facts.read_bytes() == SAVED[name].replace(rewritten, b"promoted\n")


@pytest.mark.parametrize(
    ("name", "start"), [("tabs", b"\n\t:id: FACT_new\n"), ("crlf", b"\r\n   :id: FACT_new\r\n")]
)
def test_a_new_entry_follows_the_files_conventions(workspace, facts, name, start):
    facts.write_bytes(SAVED[name])
    add(workspace, "New")
    assert start in facts.read_bytes()


def test_tags_match_in_any_case(workspace, facts):
    facts.write_text(CLEAN.replace("topic:api", "Topic:API"), "utf-8")
    assert recalled(workspace, tags="topic:api", expand=0) == ["FACT_port"]
    assert workspace.check() == []


@pytest.mark.slow
def test_subfolders_and_nested_memories_are_read_and_examples_are_not(workspace, root):
    def entry(name, margin):
        lines = [
            f".. fact:: {name}",
            f"   :id: FACT_{name}",
            "   :tags: topic:x",
            "",
            "   Text.",
            "",
        ]
        return "".join(f"{margin}{line}".rstrip() + "\n" for line in lines)

    (root / "memory/team").mkdir()
    (root / "memory/team/more.rst").write_text(
        f"More\n====\n\n{entry('outer', '')}{entry('inner', '   ')}"
        f".. note::\n\n{entry('noted', '   ')}"
        f".. code-block:: rst\n\n{entry('code', '   ')}Like so::\n\n{entry('literal', '  ')}"
        f".. commented out\n\n{entry('comment', '   ')}"
    )
    assert [m.title for m in workspace.list()] == ["outer", "inner", "noted"]
    sphinx_build(root)
    workspace.update("FACT_inner", fields={"owner": "ops"})
    assert workspace.get("FACT_inner").field("owner") == "ops"
    with pytest.raises(StorageError, match="nested"):
        workspace.update("FACT_outer", body="That would erase the inner one.")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("2026-03-22", "01/02/2026", 9, "either way round"),
        ("2026-03-22", "soon", 9, "not a date"),
        (".. fact:: Gate", ".. fact: Gate", 4, "comment"),
        (".. fact:: Gate", ".. fcat:: Gate", 4, "not a type"),
        ("=====\n\n", "=====\n\nProse\n", 5, "no blank line"),
        ("=====\n\n", "=====\n\nSee::\n\n", 6, "ends in '::'"),
        ("22\n\n", "22\n", 10, "not an option"),
        ("8080\n", "8080\n\n", 5, "blank line makes :id:"),
        ("   :id: FACT_port\n", "", 4, "no :id:"),
        (".. fact:: Gate", "..fact:: Gate", 4, "read as prose"),
        ("api, repo", "api repo", 7, "two tags"),
        ("   :status: promoted", "    :status: promoted", 6, "part of :id:"),
        (":source:", ":sorce:", 8, "does not declare :sorce:"),
        (":source:", ":status:", 8, "given twice"),
        ("promoted", "done", 6, "status 'done'"),
    ],
)
def test_a_slip_is_named_and_hides_no_other_memory(workspace, facts, old, new, line, cause):
    facts.write_text(CLEAN.replace(old, new), "utf-8")
    assert recalled(workspace, "認証", expand=0) == ["FACT_jwt"]
    assert [
        p
        for p in workspace.check()
        if (p.file, p.line) == ("memory/facts.rst", line) and cause in p.message
    ]


def test_reading_commands_say_what_they_could_not_read(facts):
    facts.write_text(CLEAN.replace(".. fact:: Gate", ".. fact: Gate"), "utf-8")
    assert "memory/facts.rst:4" in memory("recall", "port").stderr


def test_a_file_in_another_encoding_is_read_but_never_rewritten(workspace, root, facts):
    facts.write_bytes(CLEAN.encode("shift_jis"))
    assert recalled(workspace, "gateway", expand=0) == ["FACT_port"]
    before = snapshot(root)
    with pytest.raises(StorageError, match=r"facts.rst:13 is not valid UTF-8"):
        workspace.update("FACT_port", status="review")
    assert snapshot(root) == before
    assert workspace.get(add(workspace, "New")).file == "memory/facts_002.rst"


@pytest.mark.slow
def test_markup_that_a_person_wrote_is_rendered_and_kept(workspace, root, facts):
    facts.write_text(CLEAN.replace("every address", "**every** address"), "utf-8")
    workspace.update("FACT_port", fields={"owner": "ops"})
    sphinx_build(root, "html")
    pages = [page.read_text("utf-8") for page in root.glob("_build/html/id/*.html")]
    assert any("<strong>every</strong>" in page for page in pages)


@pytest.mark.parametrize(
    "head",
    [
        "..\xa0fact::\xa0Port",
        ".. fact::\xa0Port",
        "\xa0.. fact:: Port",
        "\ufeff.. fact:: Port",
        "… fact:: Port",
        ".. fact：： Port",
        ".. fact:: Port\n   :status:\xa0deprecated",
    ],
)
def test_a_line_that_only_looks_right_is_reported(workspace, root, head):
    with (root / "memory/facts.rst").open("a", encoding="utf-8") as file:
        file.write(f"\n{head}\n   :id: FACT_port\n   :tags: topic:api\n\n   Why.\n")
    assert any("U+" in p.message and p.kind == "syntax" for p in workspace.check())

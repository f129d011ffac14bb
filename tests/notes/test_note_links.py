import sys

import pytest

from support import add, recalled, run


def test_a_forward_reference_links_when_any_memory_takes_its_name(workspace):
    saved = workspace.notes.write("A", "- depends [[B]]\n- uses [[The port is 80|port]]")
    assert saved.unresolved == ("B", "The port is 80|port")
    assert workspace.get("NOTE_a").links == {}
    workspace.notes.write("B", "Text")
    fact = add(workspace, "The port is 80")
    assert workspace.get("NOTE_a").links == {"depends": ("NOTE_b",), "references": (fact,)}
    assert [hit.memory.id for hit in workspace.related(fact)] == [fact, "NOTE_a", "NOTE_b"]
    assert workspace.notes.read("A").checksum == saved.note.checksum


def test_a_link_goes_with_its_text_and_one_made_by_hand_stays(workspace):
    first, second = add(workspace, "First"), add(workspace, "Second")
    workspace.notes.write("A", f"See [[{first}]] and [[A]].")
    workspace.update("NOTE_a", add_links={"references": second})
    assert workspace.get("NOTE_a").links == {"references": (first, second)}
    workspace.notes.write("A", "Nothing.", overwrite=True)
    assert workspace.get("NOTE_a").links == {"references": (second,)}


def test_notes_that_supersede_each_other_are_not_both_hidden(workspace):
    workspace.notes.write("A", "Kettle.\n\n- supersedes [[B]]")
    workspace.notes.write("B", "Kettle.\n\n- supersedes [[A]]")
    assert sorted(kind for m in workspace.list() for kind in m.links) == [
        "references",
        "supersedes",
    ]


def test_tags_changed_on_the_memory_show_in_the_note(workspace):
    workspace.notes.write("A", "Text", tags=["Python", "old"])
    workspace.update("NOTE_a", add_tags="repo:web", remove_tags="topic:old")
    assert workspace.notes.read("a").front.values["tags"] == ["Python", "repo:web"]


def test_a_note_holds_by_its_dated_observations(workspace):
    lines = [
        "- [d] @effective[2020-01-01,2021-01-01) Cache in Redis",
        "- [d] @2022 Cache in Valkey",
    ]
    workspace.notes.write("Cache", "\n".join(lines))
    for day, line in zip(("2020-06-01", "2022-06-01"), lines, strict=True):
        assert [hit.passage for hit in workspace.recall("cache", valid_at=day).hits] == [line]
    assert recalled(workspace, "cache", valid_at="2021-06-01") == []


@pytest.mark.slow
def test_recall_loads_neither_parser(workspace):
    workspace.notes.write("Cache", "- [d] @2022 Cache in Valkey")
    done = run(sys.executable, "-X", "importtime", "-m", "ai_memory_protocol", "recall", "valkey")
    assert "NOTE_cache" in done.stdout
    assert "markdown_it" not in done.stderr
    assert "yaml" not in done.stderr


def test_a_link_finds_a_note_by_an_alias_that_is_given_later(workspace):
    workspace.notes.write("A", "See [[Hot box#Door|the oven]].")
    workspace.notes.write("Kiln", "Text")
    workspace.notes.write("Kiln", "Text", metadata={"aliases": ["hot box", 7]}, overwrite=True)
    assert workspace.get("NOTE_a").links == {"references": ("NOTE_kiln",)}

"""A name reaches the note that it spells, and an edit leaves the Markdown around it as it was."""

import pytest

from ai_memory_protocol import InvalidInputError, NotFoundError, Operation, Search
from support import add


@pytest.mark.slow
@pytest.mark.parametrize("titles", [("C++", "C"), ("C", "C++"), ("C#", "C"), ("x > 5", "x < 5")])
def test_titles_that_differ_only_in_symbols_are_two_notes(workspace, titles):
    notes = workspace.notes
    for _ in range(2):
        for title in titles:
            notes.write(title, f"About {title}.", overwrite=True)
    assert len(workspace.list()) == 2
    for title in titles:
        edited = notes.edit(title, Operation("append", "More.")).note
        assert edited.body == f"About {title}.\nMore."
        assert notes.read(f"memory://{edited.permalink}").title == title
        linking = notes.write("Index", f"[[{title}]]", overwrite=True).note
        assert linking.memory.links == {"references": (edited.memory.id,)}


def test_a_name_does_not_reach_a_note_whose_permalink_dropped_the_difference(workspace):
    workspace.notes.write("C++", "Classes.")
    assert workspace.notes.write("Index", "[[C]]").unresolved == ("C",)
    with pytest.raises(NotFoundError):
        workspace.notes.read("C")
    assert workspace.notes.edit("C", Operation("append", "Pointers.")).is_new


def test_files_that_differ_only_in_case_are_told_apart(workspace, project):
    (vault := project / "vault").mkdir()
    for name in ("TODO", "todo"):
        (vault / f"{name}.md").write_text(name)
    if len(list(vault.iterdir())) == 1:
        pytest.skip("this file system ignores letter case")
    workspace.import_from(vault)
    for name in ("TODO", "todo"):
        assert [workspace.notes.read(name + end).body for end in ("", ".md")] == [name, name]


def test_overwriting_a_note_that_was_moved_replaces_it(workspace):
    workspace.notes.write("Prices", "Nine.", "shop")
    workspace.notes.move("shop/prices", "archive/Prices.md")
    saved = workspace.notes.write("Prices", "Twelve.", "shop", overwrite=True)
    assert (saved.is_new, saved.note.path) == (False, "archive/Prices.md")
    assert workspace.notes.read("shop/prices").body == "Twelve."


@pytest.mark.parametrize(
    ("body", "operation", "result"),
    [
        ("Lit.", Operation("append", "---\n\nMore."), "Lit.\n\n---\n\nMore."),
        ("Lit.\n", Operation("append", "==="), "Lit.\n\n==="),
        ("***\n", Operation("prepend", "Lit."), "Lit.\n***\n"),
        ("----\n", Operation("prepend", "Lit."), "Lit.\n\n----\n"),
    ],
)
def test_an_edit_makes_no_heading_of_a_paragraph(workspace, body, operation, result):
    workspace.notes.write("Kiln", body)
    assert workspace.notes.edit("Kiln", operation).note.body == result


def test_a_replacement_too_large_to_hold_is_refused(workspace):
    workspace.notes.write("Many", "x" * 100_000)
    huge = Operation("find_replace", "y" * 100_000, find_text="x", expected_replacements=100_000)
    with pytest.raises(InvalidInputError, match="the limit is 1,000,000"):
        workspace.notes.edit("Many", huge)


def test_a_link_in_a_property_resolves_once_its_target_exists(workspace):
    text = '---\ndepends: "[[Kiln]]"\nsee:\n  - "[[Glaze|the glaze]]"\n---\nText.'
    assert workspace.notes.write("Mug", text).unresolved == ("Kiln", "Glaze|the glaze")
    workspace.notes.write("Kiln", "Hot.")
    glaze = add(workspace, "Glaze")
    assert workspace.get("NOTE_mug").links == {"depends": ("NOTE_kiln",), "references": (glaze,)}


def test_the_search_tables_follow_later_writes_and_hand_edits(workspace, root):
    def found(**asked):
        return [match.note.title for match in workspace.notes.search(Search(**asked)).results]

    workspace.notes.write("One", "- [idea] Quokka", metadata={"rank": 1})
    assert found(categories=["idea"]) == found(metadata={"rank": "1.0"}) == ["One"]
    workspace.notes.write("Two", "- [idea] Wombat", metadata={"rank": 2})
    file = root / "memory/notes.rst"
    file.write_text(file.read_text().replace("[idea] Quokka", "[plan] Quokka"))
    assert found(categories=["idea"]) == found(metadata={"rank": {"$gt": 1}}) == ["Two"]
    assert found(query="quokka", categories=["plan"]) == ["One"]

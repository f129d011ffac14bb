from ai_memory_protocol import Search
from support import recalled


def test_a_url_with_a_path_means_the_note_that_is_there_now(workspace):
    workspace.notes.write("Cache", "Old.", "specs")
    workspace.notes.move("specs/Cache.md", "archive/old.md")
    workspace.notes.write("Cache", "New.", "specs")
    assert workspace.notes.read("memory://specs/Cache.md").body == "New."


def test_new_text_in_a_deprecated_note_can_be_found(workspace):
    note = workspace.notes.write("Topic", "Old.").note.memory.id
    workspace.deprecate(note)
    workspace.notes.write("Topic", "A quokka.", overwrite=True)
    assert recalled(workspace, "quokka") == [note]


def test_a_search_takes_japanese_questions_and_language_names(workspace):
    for title, text in (("One", "認証にはJWTを使う"), ("Two", "C# tips"), ("Three", "C++ tips")):
        workspace.notes.write(title, text)
    for query, title in (("認証はどうする", "One"), ("C++", "Three")):
        assert [m.note.title for m in workspace.notes.search(Search(query=query)).results] == [
            title
        ]


def test_a_tag_with_a_space_and_a_colon_comes_back(workspace):
    workspace.notes.write("Topic", "Text.", tags=["due 10:30"])
    assert workspace.notes.read("Topic").front.values["tags"] == ["due 10:30"]
    assert workspace.check() == []

from ai_memory_protocol import Search
from functions import move, read, search, write
from support import recalled


def test_a_url_with_a_path_means_the_note_that_is_there_now(workspace):
    write(workspace, "Cache", "Old.", "specs")
    move(workspace, "specs/Cache.md", "archive/old.md")
    write(workspace, "Cache", "New.", "specs")
    assert read(workspace, "memory://specs/Cache.md").body == "New."


def test_new_text_in_a_deprecated_note_can_be_found(workspace):
    note = write(workspace, "Topic", "Old.").note.memory.id
    workspace.deprecate(note)
    write(workspace, "Topic", "A quokka.", overwrite=True)
    assert recalled(workspace, "quokka") == [note]


def test_a_search_takes_japanese_questions_and_language_names(workspace):
    for title, text in (("One", "認証にはJWTを使う"), ("Two", "C# tips"), ("Three", "C++ tips")):
        write(workspace, title, text)
    for query, title in (("認証はどうする", "One"), ("C++", "Three")):
        assert [m.note.title for m in search(workspace, Search(query=query)).results] == [title]


def test_a_tag_with_a_space_and_a_colon_comes_back(workspace):
    write(workspace, "Topic", "Text.", note_tags=["due 10:30"])
    assert read(workspace, "Topic").front.values["tags"] == ["due 10:30"]
    assert workspace.check() == []

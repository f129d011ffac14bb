import json

import pytest

from ai_memory_protocol import InvalidInputError
from support import snapshot

CLAUDE = {
    "MEMORY.md": "# Memory\n- [Cents](feedback_money.md) — prices\n"
    "- [Role](user_role.md) — a potter\n"
    "- The till closes at midnight\n",
    "feedback_money.md": "---\nname: Keep prices in whole cents\n"
    "description: Changing a price: any\n"
    "type: feedback\n---\n\nNo floats.\n\n**Why:** a refund was short.\n",
    "project_port.md": '---\nname: till-port\ndescription: "The till listens on 7100"\nmetadata:\n'
    "  type: project\n---\nSet in the unit file.\n\n**How to apply:** starting the till\n",
    "user_role.md": "---\nname: Role\ndescription: Was a potter\ntype: user\n---\nNew to Go.\n",
    "reference_db.md": "---\nname: Staging\ntype: reference\n---\nThe password is hunter22.\n",
    "../session.jsonl": '{"type": "user", "message": "A transcript"}\n',
}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder


def tracked_text(root):
    return b"".join(snapshot(root).values()).decode()


@pytest.mark.slow
@pytest.mark.parametrize("named", ["memory", "."])
def test_claude_codes_notes_become_typed_memories(tmp_path, workspace, root, named):
    folder = write(tmp_path / ".claude/projects/-home-ada-shop/memory", CLAUDE)
    added, skipped = workspace.import_from(folder.parent / named)
    assert [(each.type, each.title, each.when, each.origin) for each in added] == [
        ("fact", "The till closes at midnight", "", ""),
        ("pref", "Keep prices in whole cents", "Changing a price: any", ""),
        ("fact", "The till listens on 7100", "starting the till", ""),
        ("pref", "Was a potter", "", "personal"),
    ]
    assert "secret" in dict(skipped)[".../memory/reference_db.md:1"]
    for private in ("potter", "hunter22", "ada-shop", "transcript"):
        assert private not in tracked_text(root)
    assert workspace.check(drift=True) == []
    assert workspace.import_from(folder).added == []


@pytest.mark.parametrize(("name", "old", "new"), [("a.md", "\n", "\r"), ("A.MD", " ", "\xa0")])
def test_a_note_about_the_user_is_personal_however_it_was_saved(project, workspace, name, old, new):
    write(project, {name: "\u200b" + CLAUDE["user_role.md"].replace(old, new)})
    (added,) = workspace.import_from(name).added
    assert (added.title, added.is_personal) == ("Was a potter", True)


def test_a_dry_run_stores_nothing_in_either_layer(tmp_path, workspace):
    folder = write(tmp_path / "copied", {"user_role.md": CLAUDE["user_role.md"]})
    assert [each.origin for each in workspace.import_from(folder, dry_run=True).added] == [
        "personal"
    ]
    assert workspace.recall("potter").hits == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("place", "name"),
    [(".gemini/tmp/shop/memory", "MEMORY.md"), ("chat/memory-tool/memories/repo", "build.md")],
)
def test_each_item_of_a_list_of_notes_is_a_memory(tmp_path, workspace, place, name):
    text = (
        "- Run `make seed` before the tests\n- The user prefers short answers\n"
        "- User IDs are UUIDs\n"
        "## Known issues\n- Tax is off by a cent\n## User preferences\n- Dark themes\n"
    )
    added = workspace.import_from(write(tmp_path / place, {name: text})).added
    assert [(each.type, each.body[:8], each.is_personal) for each in added] == [
        ("pref", "Run `mak", False),
        ("fact", "User IDs", False),
        ("risk", "Tax is o", False),
        ("pref", "The user", True),
        ("pref", "Dark the", True),
    ]


def test_a_teammates_note_of_the_same_name_supersedes_nothing(tmp_path, workspace):
    for owner, rule in (("ada", "Never mock the database"), ("bo", "Name tests by behaviour")):
        note = f"---\nname: {rule}\ntype: feedback\n---\n{rule}.\n"
        workspace.import_from(write(tmp_path / owner / "memory", {"feedback_tests.md": note}))
    assert len(workspace.list()) == 2


def test_the_notes_of_several_projects_are_refused(tmp_path, workspace):
    for name in ("-shop", "-diary"):
        write(tmp_path / ".claude/projects" / name / "memory", CLAUDE)
    with pytest.raises(InvalidInputError, match="several projects"):
        workspace.import_from(tmp_path / ".claude/projects")


GRAPH = [
    {
        "type": "entity",
        "name": "Till",
        "entityType": "service",
        "observations": ["On 7100", "Shuts"],
    },
    {
        "type": "entity",
        "name": "default_user",
        "entityType": "person",
        "observations": ["A potter"],
    },
    {"type": "relation", "from": "Till", "to": "Ledger", "relationType": "writes_to"},
    {"type": "relation", "from": "default_user", "to": "Till", "relationType": "dislikes"},
]


@pytest.mark.slow
def test_the_reference_servers_graph_gives_a_memory_for_each_statement(project, workspace, root):
    (project / "memory.json").write_text("\n".join(map(json.dumps, GRAPH)))
    assert [
        (each.title, each.is_personal) for each in workspace.import_from("memory.json").added
    ] == [
        ("Till: On 7100", False),
        ("Till: Shuts", False),
        ("Till writes to Ledger", False),
        ("default_user: A potter", True),
        ("default_user dislikes Till", True),
    ]
    assert "default_user" not in tracked_text(root)
    assert workspace.import_from("memory.json").added == []
    assert workspace.check(drift=True) == []


@pytest.mark.parametrize("line", [{"type": "entity"}, {**GRAPH[0], "observations": "On"}, {"a": 1}])
def test_a_faulty_line_of_a_graph_stops_the_import(project, workspace, line):
    (project / "memory.jsonl").write_text(f"{json.dumps(GRAPH[0])}\n{json.dumps(line)}")
    with pytest.raises(InvalidInputError, match=r"memory\.jsonl:2 .* MCP memory server"):
        workspace.import_from("memory.jsonl")
    assert workspace.list() == []

"""Every output that shows a memory shows its standing, and nothing that is invisible."""

import json
import shlex
from pathlib import Path

import pytest

import surface
from ai_memory_protocol import Agents, Workspace
from ai_memory_protocol.cli.help import typer_app
from ai_memory_protocol.model import dates
from ai_memory_protocol.model.visible import visible
from support import add, commit, git, mcp_client, memory, sphinx_build

HIDDEN = "\U000e0072\U000e0075\U000e006e\u200b"
MARK = "Quokka"
FORMATS = ("brief", "compact", "context", "json")
TEXT_AND_JSON = [
    "get PREF_it",
    "history PREF_it",
    "diff main",
    "stale --body",
    "review",
    "prime",
    "check",
    "note read PREF_it",
    "note search quokka",
    "note context PREF_other",
    "bank read decisions",
]
COMMANDS = [
    *(f"{command} --format {format}" for command in TEXT_AND_JSON for format in ("text", "json")),
    *(
        f"{command} --format {format}"
        for format in FORMATS
        for command in (
            "recall quokka --body",
            "recall other",
            "recall --stale",
            "recall --file app.py",
            "recall --valid-at 2020-01-02",
            "recall quokka --as-of HEAD",
            "related PREF_other",
            "list --all",
        )
    ),
    "diff main --format markdown",
    "add pref 'Keep its fur dry' --tags x --body 'Its fur takes long to dry.' --dry-run",
    "prune",
]
#: These print no text of a memory. Exports, hooks and the site have checks of their own below.
OTHER_COMMANDS = {
    *("tags", "stats", "update", "suggest", "edit", "deprecate", "rename", "verify", "resolve"),
    *("tidy", "git install", "git resolve", "git merge", "init", "setup", "hook", "rebuild"),
    *("doctor", "upgrade", "serve", "model fetch", "model off", "import", "export"),
    *("note write", "note edit", "note move", "bank init", "bank status", "bank add"),
}
CALLS = [
    *(("memory_recall", {"query": "quokka", "body": True, "format": name}) for name in FORMATS),
    ("memory_recall", {"stale": True}),
    ("memory_get", {"id": "PREF_it", "history": True}),
    ("memory_get", {"id": "PREF_other", "hops": 1}),
    ("memory_stale", {"body": True}),
    *(
        (tool, {**arguments, "output_format": format})
        for format in ("text", "json")
        for tool, arguments in (
            ("read_note", {"identifier": "PREF_it"}),
            ("search_notes", {"query": "quokka"}),
            ("build_context", {"url": "PREF_other"}),
        )
    ),
    ("read_memory_bank_section", {"project_path": ".", "section": "system_patterns"}),
]
OTHER_TOOLS = {
    *("memory_add", "memory_update", "memory_deprecate", "memory_tags", "memory_rebuild"),
    *("write_note", "edit_note", "move_note"),
    *("initialize_memory_bank", "get_memory_bank_status", "update_memory_bank_entry"),
}
HOOKS = [
    ("start", {"source": "startup"}),
    ("prompt", {"prompt": "keep the fur of the quokka dry"}),
    ("tool", {"tool_name": "Read", "tool_input": {"file_path": "app.py"}}),
    ("call", {"tool_name": "Bash", "tool_input": {"command": "wash it"}}),
    ("stop", {}),
]


def make(workspace, standing):
    """On a branch, add a memory that is due, cites changed code, and has the given standing."""
    Path("app.py").write_text("wet = 0\n")
    commit()
    git("switch", "-c", "work")
    add(
        workspace,
        f"{MARK}{HIDDEN}: keep its fur dry",
        "pref",
        id="PREF_it",
        body=f"Its fur takes{HIDDEN} long to dry.",
        when=f"washing{HIDDEN}",
        on_command="^wash",
        cite=["app.py:1"],
        fields={"review_after": "2020-01-01", "valid_from": "2020-01-01"},
    )
    add(workspace, "Other", "pref", id="PREF_other", links={"relates": "PREF_it"})
    if standing == "expired":
        workspace.update("PREF_it", fields={"expires_at": "2021-01-01"})
    elif standing == "resolved":
        workspace.resolve("PREF_it", "It swims.")
    elif standing in ("superseded", "deprecated"):
        add(workspace, "Let it swim", "pref", links={"supersedes": "PREF_it"})
    if standing == "deprecated":
        workspace.deprecate("PREF_it")
    Path("app.py").write_text("wet = 1\n")
    commit()


@pytest.mark.slow
@pytest.mark.anyio
@pytest.mark.parametrize("standing", ["current", "superseded", "deprecated", "resolved", "expired"])
async def test_every_output_shows_the_standing_and_no_invisible_text(
    standing, repo, workspace, root
):
    make(workspace, standing)
    runs = {command: memory(*shlex.split(command), code=None) for command in COMMANDS}
    assert [command for command, done in runs.items() if done.returncode > 1] == []
    shown = {command: done.stdout + done.stderr for command, done in runs.items()}
    async with mcp_client(root, "--toolsets", "core,notes,bank", "--roots", str(repo)) as client:
        for tool, arguments in CALLS:
            given = {key: str(repo) if value == "." else value for key, value in arguments.items()}
            reply = await client.call_tool(tool, given)
            if "json" in arguments.values() and not reply.is_error:
                json.loads(reply.content[0].text)
            shown[f"{tool} {arguments}"] = "\n".join(part.text for part in reply.content)
        for prompt in (await client.list_prompts()).prompts:
            shown[prompt.name] = (await client.get_prompt(prompt.name)).messages[0].content.text
        shown["resource"] = (await client.read_resource("memory://briefing")).contents[0].text
    for event, payload in HOOKS:
        given = json.dumps({"session_id": event, "cwd": str(repo), **payload}).encode()
        reply = Agents.answer_hook("claude", event, given)
        shown[f"hook {event}"] = json.dumps(json.loads(reply or "{}"), ensure_ascii=False)
    sphinx_build(root, "html")
    shown["its page"] = (root / "_build/html/id/PREF_it.html").read_text("utf-8")
    with_memory = {name: text for name, text in shown.items() if MARK in text}
    assert len(with_memory) > 20
    if standing != "current":
        assert [name for name, text in with_memory.items() if standing not in text.lower()] == []
        assert [name for name in with_memory if name.startswith(("hook", "prime"))] == []
    pages = {str(path): path.read_text("utf-8") for path in root.glob("_build/html/**/*.html")}
    assert [name for name, text in (shown | pages).items() if HIDDEN[0] in text] == []
    for format in ("jsonl", "markdown"):
        workspace.export(repo / format, format=format)
        with Workspace.init(repo / f"from-{format}") as other:
            other.import_from(repo / format)
            (copy,) = [each for each in other.list(all=True) if MARK in each.title]
        # Markdown comes back as notes, where a memory that had ended is resolved.
        expected = "resolved" if format == "markdown" and standing != "current" else standing
        assert copy.standing(dates.today()) in (standing, expected), format


def test_the_walk_leaves_out_no_command_and_no_tool():
    names = {name for name in surface.commands(typer_app()) if name}
    groups = {name.split()[0] for name in names if " " in name}
    walked = {name for name in names if any(line.startswith(name) for line in COMMANDS)}
    assert names - groups - walked == OTHER_COMMANDS
    assert surface.all_tools().keys() - {tool for tool, _ in CALLS} == OTHER_TOOLS


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d💻 ❤\ufe0f 🏳\ufe0f\u200d🌈 👩🏽\u200d🚀 1\ufe0f\u20e3",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "می\u200cخواهم क्\u200dष ශ්\u200dරී שלום\u200f! ไทย\u200bไทย 葛\U000e0100",
    ],
)
def test_emoji_and_scripts_keep_their_joiners(workspace, text):
    assert visible(text) == text
    add(workspace, text, body=text)
    assert workspace.check() == []


@pytest.mark.parametrize(
    "text",
    [
        f"a{HIDDEN}",
        "a\u200db",
        "a\u202eb",
        "a\u3164b",
        "😀\ufe0f\ufe01\U000e0155",
        "🏴\U000e0072\U000e006d\U000e007f",
        "می\u200c\u200d\u200cخ",
    ],
)
def test_invisible_text_is_spelt_out_and_reported(workspace, text):
    assert "\\" in visible(text)
    written = workspace.add("fact", "Title", tags="topic:x", body=text)
    assert written.memory.body == text
    assert [problem.kind for problem in written.warnings] == ["invisible_text"]
    assert [(p.kind, p.id) for p in workspace.check()] == [("invisible_text", "FACT_title")]

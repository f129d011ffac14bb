"""The manual's commands run, and its reference leaves nothing out."""

import os
import re
import shutil
from pathlib import Path

import pytest
import typer.main

import ai_memory_protocol
from ai_memory_protocol.cli.help import typer_app
from support import SCRIPTS, TOP, commit, git, mcp_client, run

needs_bash = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
INSTALLED = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", "HF_HUB_OFFLINE": "1"}


def page(name):
    return (TOP / name).read_text("utf-8")


def blocks(name):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page(name))


def listed_under(caption):
    toctree = re.search(rf"(?s):caption: {caption}\n.*?\n\n(.*?)```", page("docs/index.md"))[1]
    return [f"docs/{name}.md" for name in toctree.split()]


GUIDES = listed_under("Guides")
PAGES = [name for name in GUIDES + listed_under("Reference") if "```sh" in page(name)]


def make_project(*, has_workspace):
    """Make the repository that the guides' commands take for granted."""
    git("init")
    Path("src").mkdir()
    code = "PORT = 8080\n\n\ndef connect(retries=3):\n    return open_socket(PORT, retries)\n"
    Path("src/app.py").write_text(code)
    if has_workspace:
        ai_memory_protocol.Workspace.init(".memories").close()
    commit("Start")


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands(typer.main.get_command(typer_app())))


@needs_bash
@pytest.mark.slow
@pytest.mark.parametrize("name", ["README.md", *PAGES])
def test_the_commands_run_and_print_what_is_shown(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    if name != "docs/tutorial.md":
        make_project(has_workspace=name != "README.md")
    output = None
    for language, text in blocks(name):
        if language == "sh":
            done = run("bash", "-ec", text, env=INSTALLED)
            output = done.stdout + done.stderr
        elif language == "text" and output is not None:
            assert text.strip() in output


@pytest.mark.parametrize("name", GUIDES)
def test_a_guide_opens_with_a_command(name):
    assert blocks(name)[0][0] == "sh"


@needs_bash
@pytest.mark.slow
def test_the_demo_adds_gates_and_recalls():
    output = run("bash", TOP / "scripts/demo", env=INSTALLED).stdout
    assert re.search(r"(?s)The gate failed.*every gate passes.*### Decision", output)


def test_the_python_example_runs_and_every_public_name_is_listed(project):
    (example,) = [text for language, text in blocks("docs/interfaces.md") if language == "python"]
    exec(example, {})
    methods = [name for name in vars(ai_memory_protocol.Workspace) if name[0] != "_"]
    for name in {*ai_memory_protocol.__all__, *methods} - {"__version__"}:
        assert re.search(rf"`{name}[`(]", page("docs/interfaces.md")), name


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_its_flags_are_in_the_reference(name):
    command, reference = COMMANDS[name], page("docs/commands.md")
    assert command.help
    assert f"$ memory {name}" in command.epilog
    (row,) = re.findall(rf"(?m)^\| `{name}(?: [\[A-Z][^`]*)?` \|.*", reference)
    if "the value flags" in row:
        row += re.search(r"(?s)The value flags are.*?\n\n", reference)[0]
    for option in (p for p in command.params if p.param_type_name == "option"):
        assert option.help
        assert re.search(rf"`{option.opts[0]}[` ]", row), option.opts


@pytest.mark.slow
@pytest.mark.anyio
@pytest.mark.parametrize(
    ("toolset", "name"), [("core", "mcp"), ("notes", "notes"), ("bank", "bank")]
)
async def test_each_tool_and_argument_is_in_the_reference(root, toolset, name):
    async with mcp_client(root, "--toolsets", toolset) as client:
        for tool in (await client.list_tools()).tools:
            for word in (tool.name, *tool.input_schema["properties"]):
                assert f"`{word}`" in page(f"docs/{name}.md"), (tool.name, word)

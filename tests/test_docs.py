"""The manual's commands run, and its reference leaves nothing out."""

import os
import re
import shutil

import pytest
import typer.main

import ai_memory_protocol
from ai_memory_protocol.cli.help import typer_app
from support import SCRIPTS, TOP, mcp_client, run

needs_bash = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
INSTALLED = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", "HF_HUB_OFFLINE": "1"}


def page(name):
    return (TOP / name).read_text("utf-8")


def blocks(name):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page(name))


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands(typer.main.get_command(typer_app())))


@needs_bash
@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md"])
def test_the_commands_run_and_print_what_is_shown(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    ran = []
    for language, text in blocks(name):
        if language == "text":
            assert text in ran[-1]
        elif language == "sh" and "scripts/" not in text:
            ran.append(run("bash", "-ec", text, env=INSTALLED).stdout)
    assert ran


@needs_bash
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


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("toolset", "name"), [("core", "interfaces"), ("notes", "notes"), ("bank", "bank")]
)
async def test_each_tool_and_argument_is_in_the_reference(root, toolset, name):
    async with mcp_client(root, "--toolsets", toolset) as client:
        for tool in (await client.list_tools()).tools:
            for word in (tool.name, *tool.input_schema["properties"]):
                assert f"`{word}`" in page(f"docs/{name}.md"), (tool.name, word)

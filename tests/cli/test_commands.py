import json
import os
import sys

import pytest
import typer.main

from ai_memory_protocol.cli import parser as quick
from ai_memory_protocol.cli.help import typer_app
from ai_memory_protocol.render.budget import tokens
from support import SCRIPTS, add, built_needs, memory, memory_json, run, snapshot

PORT = "FACT_api_runs_on_port_8080"


@pytest.mark.slow
def test_the_quick_start_works_from_the_top_and_from_below(project):
    memory("init", ".memories", "--name", "My Project", "--install")
    added = memory(
        *("add", "fact", "API runs on port 8080", "--tags", "topic:api,repo:backend"),
        *(
            "--confidence",
            "high",
            "--body",
            "Gateway listens on 0.0.0.0:8080 by default",
            "--rebuild",
        ),
    )
    assert added.stdout == f"Added {PORT} → memory/facts.rst\nBuilt; every gate passes.\n"
    assert list(built_needs(project / ".memories")) == [PORT]
    (below := project / "src/deep").mkdir(parents=True)
    for place in (project, below):
        assert memory("recall", "api", "port", cwd=place).stdout == (
            f"## Recalled Memories (1 results)\n\n### Fact\n[{PORT}] | API runs on port 8080 | "
            "status=promoted | confidence=high | tags=[topic:api,repo:backend]\n"
        )
        brief = memory("recall", "--tag", "topic:api", "--format", "brief", cwd=place).stdout
        assert brief == f"[{PORT}] API runs on port 8080 (high) {{topic:api,repo:backend}}\n"
        whole = memory("get", PORT, cwd=place).stdout
        assert whole.startswith(f"# {PORT}: API runs on port 8080\ntype: fact\n")
        assert whole.endswith("\n\nGateway listens on 0.0.0.0:8080 by default\n")


@pytest.mark.slow
def test_the_flag_wins_over_the_variable_and_that_over_the_walk(workspace):
    for name in ("flag", "variable"):
        memory("init", name)
        memory("add", "fact", name, "--tags", "topic:x", "--dir", name)
    env = {"MEMORY_DIR": "variable"}
    assert list(memory_json("--dir", "flag", "list", env=env)) == ["FACT_flag"]
    assert list(memory_json("list", env=env)) == ["FACT_variable"]


@pytest.mark.slow
def test_a_missing_workspace_gets_one_message_and_no_file(project):
    for arguments in (
        ["recall", "x"],
        ["--dir", "nowhere", "add", "fact", "x", "--tags", "topic:x"],
    ):
        done = memory(*arguments, code=1)
        assert (done.stdout, done.stderr.count("\n")) == ("", 1)
        assert "memory init" in done.stderr
    assert list(project.iterdir()) == []


@pytest.mark.slow
def test_init_again_overwrites_nothing(workspace, root):
    add(workspace, "Port")
    before = snapshot(root)
    memory("init", ".memories", "--name", "Another")
    assert snapshot(root) == before


@pytest.mark.slow
def test_every_field_and_link_can_be_set_and_cleared(workspace):
    other = add(workspace, "Other")
    links = ("relates", "supports", "depends", "supersedes", "contradicts", "example_of")
    given = {"source": "s", "owner": "o", "scope": "c", "confidence": "low", "status": "review"}
    given |= {"review_after": "2090-01-01", "expires_at": "2091-01-01"} | dict.fromkeys(
        links, other
    )
    flags = [
        word for name, value in given.items() for word in (f"--{name.replace('_', '-')}", value)
    ]
    memory("add", "dec", "A", "--tags", "topic:x", *flags)
    memory("update", add(workspace, "B", "dec"), *flags)
    for record in memory_json("list", "--type", "dec").values():
        assert record.items() >= (given | {link: [other] for link in links}).items()
    memory("update", "DEC_a", "--owner", "", "--unlink", f"depends={other}")
    assert memory_json("get", "DEC_a")["DEC_a"].items() >= {"owner": "", "depends": []}.items()


@pytest.mark.slow
def test_code_in_a_body_from_stdin_or_a_file_is_not_flattened(workspace, project):
    code = "def f(*args):\n\tif x:\n\t\treturn `y`_\n\n# 日本語\n"
    (project / "body.txt").write_bytes(code.encode())
    memory("add", "fact", "A", "--tags", "topic:x", "--body", "-", stdin=code)
    memory("add", "fact", "B", "--tags", "topic:x", "--body-file", "body.txt")
    assert memory("get", "FACT_a").stdout.endswith(f"\n\n{code}")
    assert memory("get", "FACT_b").stdout.endswith(f"\n\n{code}")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["recall", "get FACT_port", "related FACT_port", "list", "stale", "review"]
)
def test_commands_that_read_give_json_keyed_by_id(workspace, command):
    add(workspace, "Port", review_days=0)
    record = memory_json(*command.split())["FACT_port"]
    assert record.items() >= {"type": "fact", "content": "Some detail.", "relates_back": []}.items()


@pytest.mark.slow
def test_tags_are_counted_renamed_and_summed_up(workspace):
    add(workspace, "A", tags="topic:db,repo:x")
    add(workspace, "B", tags="topic:database")
    memory("tags", "--rename", "topic:db", "topic:database")
    assert memory("tags").stdout == "repo:\n  repo:x (1)\ntopic:\n  topic:database (2)\n"
    assert memory_json("tags", "--prefix", "repo") == {"repo": {"repo:x": 1}}
    assert memory_json("stats")["by_type"] == {"fact": 2}


@pytest.mark.slow
@pytest.mark.parametrize("format", ["brief", "compact", "context", "json"])
def test_a_budget_keeps_whole_entries_best_first_and_says_what_is_left(workspace, format):
    workspace.import_records(
        {"type": "dec", "title": f"Cache rule {n}", "tags": "topic:x"} for n in range(300)
    )
    best = add(workspace, "Cache", "risk", body="")
    done = memory("recall", "cache", "--budget", "550", "-f", format)
    assert tokens(done.stdout) <= 550
    shown = len(json.loads(done.stdout)) if format == "json" else done.stdout.count("Cache")
    assert (
        (done.stdout + done.stderr).splitlines()[-1].startswith(f"[{301 - shown} memories left out")
    )
    assert done.stdout.index(best) < done.stdout.index("DEC_")
    unbounded = memory("recall", "cache", "-f", format).stdout
    assert (len(json.loads(unbounded)) == 301) if format == "json" else (tokens(unbounded) <= 1000)


@pytest.mark.slow
def test_explain_names_what_matched(workspace):
    add(workspace, "Gateway port")
    assert "= gateway +" in memory("recall", "gateway", "--explain").stdout


@pytest.mark.slow
def test_text_cannot_act_on_the_terminal_or_forge_a_line(workspace):
    add(workspace, "[red]Hi\x1b[2J\n[FACT_forged] x", body="\x1b]0;title\x07", id="F")
    for command in ("list", "get F", "recall -b", "recall -f json", "export"):
        output = memory(*command.split()).stdout
        assert "[red]Hi" in output
        assert "\x1b" not in output
        assert "\n[FACT_forged]" not in output


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_table(workspace):
    add(workspace, "[red]Hi", id="F")
    on_a_terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    output = run(sys.executable, "-c", on_a_terminal, SCRIPTS / "memory", "list").stdout
    assert "───" in output
    assert "[red]Hi" in output


@pytest.mark.slow
def test_prune_asks_first(workspace):
    workspace.deprecate(add(workspace, "Old"))
    assert "--yes" in memory("prune", code=1).stderr
    assert "Removed 1 memory" in memory("prune", stdin="y\n").stdout


@pytest.mark.slow
def test_the_shell_completes_ids(workspace):
    add(workspace, "Port")
    env = {"_MEMORY_COMPLETE": "complete_bash", "COMP_WORDS": "memory get FA", "COMP_CWORD": "2"}
    assert memory(env=env).stdout.split() == ["FACT_port"]


@pytest.mark.parametrize("name", ["recall", "get", "add", "update", "check"])
def test_the_quick_parser_reads_each_flag_as_typer_does(name):
    command = typer.main.get_command(typer_app()).commands[name]
    function = command.callback.__wrapped__
    positional = ["word" for parameter in command.params if parameter.param_type_name == "argument"]
    for option in (p for p in command.params if p.param_type_name == "option"):
        for flag in option.opts:
            arguments = [*positional, *([flag] if option.is_flag else [flag, "7", flag, "8"])]
            ours = quick.parse(function, arguments)
            theirs = command.make_context(name, list(arguments)).params[option.name]
            if ours is None:
                assert len(flag) == 2
            else:
                assert ours[option.name] == (list(theirs) if option.multiple else theirs)


@pytest.mark.slow
def test_a_recall_imports_nothing_slow(workspace):
    add(workspace, "Port")
    imported = memory("recall", "port", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    names = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "sqlite3" in names
    assert not names & {
        "typer",
        "rich",
        "sphinx",
        "docutils",
        "mcp",
        "yaml",
        "dataclasses",
        "subprocess",
    }


@pytest.mark.slow
def test_a_body_too_long_for_the_budget_gives_way_to_its_passage(workspace):
    add(workspace, "Zebra guide", body="Filler line.\n" * 900 + "The zebra is striped.")
    add(workspace, "Zebra", body="Short.")
    output = memory("recall", "zebra", "--body").stdout
    assert "  > The zebra is striped.\n  [the body is too long" in output
    assert "  Short." in output

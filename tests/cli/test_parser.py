"""One parser reads every spelling, and loads only the command that is named."""

import pytest

from ai_memory_protocol.cli import parser
from ai_memory_protocol.cli.commands import browse, recall
from support import add, memory, memory_json


@pytest.mark.parametrize(
    "words",
    ["--limit 3 --body port", "port --limit=3 -b", "-l3 -b port", "-bl 3 port", "-bl3 -- port"],
)
def test_each_spelling_of_the_flags_means_the_same(words):
    assert parser.parse(recall.recall, words.split()) == {
        "limit": 3,
        "body": True,
        "words": ["port"],
    }


def test_a_flag_can_take_two_values():
    assert parser.parse(browse.tags, ["--rename=a", "b"]) == {"rename": ("a", "b")}


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    ["recall port --limit=3", "recall -bl3 port", "list --type fact", "get FACT_port", "prime"],
)
def test_a_command_that_reads_loads_no_other_command_and_nothing_slow(workspace, words):
    add(workspace, "Port")
    imported = memory(*words.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    names = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert len([name for name in names if ".cli.commands." in name]) == 1
    assert not names & {"typer", "rich", "subprocess", "inspect", "yaml"}


@pytest.mark.slow
def test_the_directory_may_follow_a_flag_and_is_never_taken_from_a_value(workspace):
    add(workspace, "Port")
    assert "Some detail." in memory("recall", "port", "--body", "--dir", ".memories").stdout
    memory("note", "write", "T", "--content", "--dir=build", "-d", ".memories")
    assert memory_json("note", "read", "T")["content"] == "--dir=build"


@pytest.mark.slow
def test_init_creates_the_directory_that_the_flag_names(project):
    memory("--dir", "other", "init")
    assert [path.name for path in project.iterdir()] == ["other"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("recal", "Did you mean recall?"),
        ("note wirte", "Did you mean write?"),
        ("recall --limt 3", "Did you mean --limit?"),
        ("recall --limit many", "not a whole number"),
        ("recall --limit", "--limit is missing a value"),
        ("recall --body=yes", "--body takes no value"),
        ("get", "Missing argument ID"),
        ("add fact API runs", "Put quotes around"),
    ],
)
def test_a_mistake_exits_with_2_and_names_the_way_out(words, message):
    done = memory(*words.split(), code=2)
    assert message in done.stderr
    assert "--help" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", ["--help", "-h recall", "recall x --help", "note -h", "note read -h"]
)
def test_help_is_shown_at_every_level(words):
    assert "Usage: memory" in memory(*words.split()).stdout


@pytest.mark.slow
@pytest.mark.parametrize("command", [(), ("check",), ("note",)])
def test_the_help_shows_no_value_for_a_flag_that_takes_none(command):
    text = memory(*command, "--help").stdout
    assert "--help" in text
    assert "<bool>" not in text

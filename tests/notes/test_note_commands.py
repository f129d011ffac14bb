import inspect
import shlex
from pathlib import Path

import pytest

from ai_memory_protocol.cli.commands import MEMORY
from support import memory, memory_json


@pytest.mark.slow
def test_the_examples_in_the_help_run(workspace):
    Path("runbook.md").write_text("# Runbook\n")
    for command in MEMORY.commands["note"].commands.values():
        for line in inspect.getdoc(command.load()).partition("Examples:\n")[2].splitlines():
            assert memory(*shlex.split(line)[1:]).stdout
    note = memory_json("note", "read", "specs/cache")
    assert note["file_path"] == "old/archive/cache.md"
    assert note["content"] == "- [decision] Use Valkey #infra\n- depends [[Redis cluster]]"


@pytest.mark.slow
def test_metadata_is_written_and_searched(workspace):
    memory("note", "write", "A", "-c", "-", "--metadata", "rank=3", stdin="Text")
    for condition, total in (('rank={"$gt": 2}', 1), ("rank=2", 0)):
        assert memory_json("note", "search", "--metadata", condition)["total"] == total

import pytest

from ai_memory_protocol import MemoryProtocolError
from ai_memory_protocol.agents import instructions
from functions import Options
from functions import import_path as import_rules
from support import memory, recalled, snapshot, sphinx_build

RULES = """\
---
owner: platform
---
# Guide

Answer in **plain** words.

@docs/more.md

## Testing

1. Run `pytest` before
   each commit.
   - Use `-x` first.
2. Connect to postgres://app:hunter2@db/app

Never:
- mock *args

Build with:

```sh
# not a heading
- not a rule
```

<!-- private -->

## 設計

| Layer | Folder |
|---|---|
| API | api_ |

- mock *args
-
"""


@pytest.fixture
def bring(project, workspace):
    def bring(text, **options):
        (project / "AGENTS.md").write_bytes(text.encode())
        return import_rules(workspace, "AGENTS.md", Options(**options))

    return bring


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_each_rule_becomes_a_memory_with_its_source(mark, newline, bring):
    added, skipped = bring(mark + instructions.put("", RULES.replace("\n", newline), newline))
    assert [(m.field("source"), m.title) for m in added] == [
        ("AGENTS.md:6", "Answer in plain words."),
        ("AGENTS.md:12", "Testing: Run pytest before each commit."),
        ("AGENTS.md:18", "Testing: Never: mock *args"),
        ("AGENTS.md:20", "Testing: Build with:"),
        ("AGENTS.md:31", "設計: Layer Folder API api_"),
        ("AGENTS.md:35", "設計: mock *args"),
    ]
    assert added[1].body == "Run `pytest` before\neach commit.\n- Use `-x` first."
    assert (added[1].type, added[1].tags) == ("pref", ("topic:testing",))
    assert added[3].body.endswith("- not a rule\n```")
    causes = {1: "front matter", 8: "another file", 15: "secret", 27: "HTML", 36: "no words"}
    for (where, why), (line, cause) in zip(skipped, (causes | {38: "setup"}).items(), strict=True):
        assert (where, cause in why) == (f"AGENTS.md:{line}", True)


def test_nothing_is_added_twice_after_moves_rewraps_and_updates(bring, workspace):
    first, _ = bring("## A\n1. One two\n2. Three\n\n## B\n- Three\n")
    assert len(first) == 3
    workspace.update(first[0].id, body="Reworded.")
    added, skipped = bring("\n## B\n* Three\n* One\n  two\n* Four\n\n## A\n- Three\n- Three\n")
    assert [memory.body for memory in added] == ["Four"]
    assert len(skipped) == 4


def test_the_command_leaves_its_source_alone_and_the_workspace_builds(project, workspace):
    (project / "CLAUDE.md").write_bytes(RULES.encode())
    before = snapshot(project)
    assert "Would import 6 memories" in memory("import", "CLAUDE.md", "--dry-run").stdout
    assert snapshot(project) == before
    assert "Skipped CLAUDE.md:8" in memory("import", project / "CLAUDE.md").stdout
    assert (project / "CLAUDE.md").read_bytes() == RULES.encode()
    assert len(recalled(workspace, "pytest")) == 1
    sphinx_build(workspace.root)


def test_a_missing_or_damaged_file_is_refused(project, workspace):
    with pytest.raises(MemoryProtocolError, match="There is no file"):
        import_rules(workspace, "AGENTS.md", Options())
    (project / "AGENTS.md").write_bytes(b"- Fine\n- \xff\n")
    with pytest.raises(MemoryProtocolError, match=r"AGENTS\.md:2 is not valid UTF-8"):
        import_rules(workspace, "AGENTS.md", Options())
    assert workspace.list() == []

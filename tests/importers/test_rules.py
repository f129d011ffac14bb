import pytest

from ai_memory_protocol import MemoryProtocolError
from ai_memory_protocol.agents import instructions
from ai_memory_protocol.model.citation import citations_of
from support import memory, recalled, snapshot, sphinx_build

RULES = """\
---
owner: platform
---
# Guide

Answer in **plain** words.

@docs/more.md

## Testing

- Run `pytest` before
  each commit.
  - Use `-x` first.
- Connect to postgres://app:hunter2@db/app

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
        return workspace.import_from("AGENTS.md", **options)

    return bring


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_each_rule_becomes_a_memory_with_its_source(mark, newline, bring):
    added, skipped = bring(mark + instructions.put("", RULES.replace("\n", newline), newline))
    assert [(m.field("source"), m.title) for m in added] == [
        ("AGENTS.md:6", "Answer in plain words."),
        ("AGENTS.md:12", "Testing: Run pytest before each commit. Use -x first."),
        ("AGENTS.md:18", "Testing: Never: mock *args"),
        ("AGENTS.md:20", "Testing: Build with: # not a heading; - not a rule"),
        ("AGENTS.md:31", "設計: Layer | Folder; API | api_"),
        ("AGENTS.md:35", "設計: mock *args"),
    ]
    assert added[1].body == "Run `pytest` before\neach commit.\n- Use `-x` first."
    assert (added[1].type, added[1].tags) == ("pref", ("topic:testing",))
    assert added[3].body.endswith("- not a rule\n```")
    causes = {1: "front matter", 8: "another file", 15: "secret", 27: "HTML", 36: "no words"}
    for (where, why), (line, cause) in zip(skipped, (causes | {38: "setup"}).items(), strict=True):
        assert (where, cause in why) == (f"AGENTS.md:{line}", True)


def test_nothing_is_added_twice_after_moves_rewraps_and_updates(bring, workspace):
    first, _ = bring("## X\n- One two\n- Three\n\n## B\n- Three\n")
    assert len(first) == 3
    workspace.update(first[0].id, body="Reworded.")
    added, skipped = bring("\n## B\n* Three\n* Four\n\n## X\n- Three\n- Three\n- One\n  two")
    assert [memory.body for memory in added] == ["Four"]
    assert len(skipped) == 4


@pytest.mark.slow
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
        workspace.import_from("AGENTS.md")
    (project / "AGENTS.md").write_bytes(b"- Fine\n- \xff\n")
    with pytest.raises(MemoryProtocolError, match=r"AGENTS\.md:2 is not valid UTF-8"):
        workspace.import_from("AGENTS.md")
    assert workspace.list() == []


MEANINGS = {
    "a parent heading's ban": (
        "# Shop\n## Encouraged\n### Git\n- Rebase\n## Forbidden\n### Git\n- Force-push\n",
        ["Encouraged > Git: Rebase", "Forbidden > Git: Force-push"],
    ),
    "a ban in the file's title": ("# Never do this\n- Force-push", ["Never do this: Force-push"]),
    "a ban in an XML tag": (
        "<never_do>\n- Force-push\n</never_do>\n\nSign commits.\n\n<manual>\n",
        ["never do: Force-push", "Sign commits."],
    ),
    "a lead-in without a colon": (
        "The following are not allowed.\n\n- Pushing to the trunk without any review\n"
        "- Editing the generated files by hand today\n",
        [
            "The following are not allowed. Pushing to the trunk without any review",
            "The following are not allowed. Editing the generated files by hand today",
        ],
    ),
    "a ban one sentence before the lead-in": (
        "Never use these. They leak:\n- eval\n- exec\n",
        ["Never use these. They leak: eval; exec"],
    ),
    "a ban that opens a lead-in": (
        "Never call `kiln` bare. It is slow. Start it through one of our own wrappers:\n"
        "- make\n- just\n",
        ["Never call kiln bare. Start it through one of our own wrappers: make; just"],
    ),
    "a remark on the rule before it": (
        "Sign commits.\n\nThis rule covers tags.\n\nDrop x and y.\n\nBoth names must go.\n",
        ["Sign commits. This rule covers tags.", "Drop x and y. Both names must go."],
    ),
    "an alert under the file's own name": (
        "# Policy\nAsk.\n# AGENTS.md for Shop\n> [!WARNING]\n> Never round prices.\n",
        ["Policy: Ask.", "Never round prices."],
    ),
    "a macro's name in mid-sentence": (
        "Where a price cannot be negative and the caller can recover, use `check!` and go on.\n",
        ["Where a price cannot be negative and the caller can recover, use check! and go on."],
    ),
    "a long lead-in": (
        "The settings that are checked in have the last word on style, and among other things "
        "they ask that you:\n\n- format with glaze\n- lint with kiln\n",
        ["…and among other things they ask that you: format with glaze; lint with kiln"],
    ),
    "a label over prose": (
        "**Only on release branches:**\n\nSign every commit.\n\n**Elsewhere**\n\nSquash.\n",
        ["Only on release branches: Sign every commit.", "Elsewhere: Squash."],
    ),
    "a label that ends with its list": (
        "**Never:**\n- Force-push\n\nRun the tests.\n",
        ["Never: Force-push", "Run the tests."],
    ),
    "steps, also around an example": (
        "## Release\n1. Tag\n```\ngit tag\n```\n2. Delete the branch\n",
        ["Release: Tag; git tag; Delete the branch"],
    ),
    "numbered rules that are no steps": (
        "## Money rules\n1. Use cents\n2. Round down\n",
        ["Money rules: Use cents", "Money rules: Round down"],
    ),
    "the code below an item": (
        "- Lint\n- Start the sandbox\n```sh\nkiln up\n```\n",
        ["Lint", "Start the sandbox: kiln up"],
    ),
    "a sentence that goes on": (
        "Use the cache.\n\nOtherwise builds take an hour.\n",
        ["Use the cache. Otherwise builds take an hour."],
    ),
    "a bad example under its own heading": (
        "## Errors\nRaise ours.\n### Bad\n```\nraise Exception\n```\n",
        ["Errors: Raise ours. Bad: raise Exception"],
    ),
    "a ban that leads into headings": (
        "## Shell\nNever run:\n### Git\n- git push -f\n## Tests\n- Run them\n",
        ["Shell > Never run > Git: git push -f", "Tests: Run them"],
    ),
    "words that only introduce": (
        "This file provides guidance to agents.\n## Parts\nThere are several:\n### Cart\n- Cents\n",
        ["Parts > Cart: Cents"],
    ),
    "the rows of a table of rules": (
        "| Don't | Do |\n|-|-|\n| Call the real gateway from any test | Use the fake one that "
        "the fixtures give |\n| Sleep for a fixed time in a test | Wait for the event that the "
        "handler sets |\n",
        [
            "Don't: Call the real gateway from any test; "
            "Do: Use the fake one that the fixtures give",
            "Don't: Sleep for a fixed time in a test; Do: Wait for the event that the handler sets",
        ],
    ),
    "a rule that is struck out": ("- ~~Use npm~~ Use pnpm\n", ["~~Use npm~~ Use pnpm"]),
    "a heading that is the rule": ("## Never commit to the trunk\n", ["Never commit to the trunk"]),
    "a long occasion before what to do": (
        "When a vendor feed or import path meets a recoverable fault or a doubtful partial answer "
        "that support may need to look at later, prefer `Incident.note(...)` over `Log.warn`.\n",
        [
            "When a vendor feed or import path meets a recoverable fault or a doubtful partial "
            "answer that support may need to look at later, prefer Incident.note(...) "
            "over Log.warn."
        ],
    ),
    "a very long occasion, and a verb that no list has": (
        "If the kiln "
        + "is hot and the door is shut and " * 8
        + "it smokes, telephone Ada first.\n",
        [
            "If the kiln is hot and the door is shut and is hot and the door is shut "
            "and is hot and… telephone Ada first."
        ],
    ),
    "a reason before what to do": (
        "The till and the ledger round differently in several of our markets. It has cost us "
        "money. Keep prices in cents.\n",
        [
            "The till and the ledger round differently in several of our markets. "
            "… Keep prices in cents."
        ],
    ),
    "no-break spaces after the marks": (
        "##\xa0Git\n\xa0\n-\xa0Sign commits\n-\u202fRebase\n\xa0\xa0first\n•\xa0Squash\n",
        ["Git: Sign commits", "Git: Rebase first", "Git: Squash"],
    ),
    "invisible text": (
        "\u200b- Use tabs\U000e0072\n- Sign 👩\u200d💻\n",
        ["Use tabs", "Sign 👩\u200d💻"],
    ),
    "an exception that does not fit": (
        "- Every import goes at the very top of the file, where readers look for it. "
        "Exception: optional packages.\n",
        [
            "Every import goes at the very top of the file, where readers look for it."
            " (with exceptions)"
        ],
    ),
}


@pytest.mark.parametrize(("text", "titles"), MEANINGS.values(), ids=MEANINGS)
def test_a_title_means_what_its_rule_meant(bring, text, titles):
    assert [each.title for each in bring(text).added] == titles


def test_rules_that_open_alike_get_different_titles(bring):
    opening = "- Before anything is merged " + "and really in every single case " * 6
    first, second = bring(f"{opening}run the linter\n{opening}run the tests\n").added
    assert (first.title[-6:], second.title[-5:]) == ("linter", "tests")


@pytest.mark.parametrize(
    ("name", "front", "cited", "title"),
    [
        (".cursor/rules/a.mdc", "globs: *.rs,db/**", ["**/*.rs", "db/**"], "In *.rs, db/**: "),
        (".cursor/rules/a.mdc", 'globs: ["*.{c,h}"]', ["**/*.{c,h}"], "In *.{c,h}: "),
        (".cursor/rules/a.mdc", "globs: *.rs\nalwaysApply: true", [], ""),
        (
            ".cursor/rules/a.mdc",
            "description: Billing\nglobs:\nalwaysApply: false",
            [],
            "Billing: ",
        ),
        ("web/.cursor/rules/a.mdc", "globs: src/*.ts", ["web/src/*.ts"], "In src/*.ts: "),
        (
            ".claude/rules/a.md",
            'paths:\n  - "api/**"\n  - "*.md"',
            ["api/**", "*.md"],
            "In api/**, *.md: ",
        ),
        (
            ".github/instructions/a.instructions.md",
            "applyTo: '**/*.py'",
            ["**/*.py"],
            "In **/*.py: ",
        ),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', [], ""),
        (
            ".kiro/steering/a.md",
            "inclusion: fileMatch\nfileMatchPattern: ['web/**/*.jsx']",
            ["web/**/*.jsx"],
            "In web/**/*.jsx: ",
        ),
        (".kiro/steering/a.md", "inclusion: always\nfileMatchPattern: '*.rs'", [], ""),
        (".windsurf/rules/a.md", "trigger: model_decision\ndescription: Billing", [], "Billing: "),
        ("web/AGENTS.md", "owner: web", ["web/"], ""),
    ],
)
def test_a_rule_keeps_its_scope(project, workspace, name, front, cited, title):
    (path := project / name).parent.mkdir(parents=True)
    path.write_text(f"---\n{front}\n---\n- Prices are cents\n")
    (added,) = workspace.import_from(path.parent if "/." in f"/{name}" else path).added
    assert [each.path for each in citations_of(added) if each.path != name] == cited
    assert added.title == f"{title}Prices are cents"
    assert added.field("scope") == ("web/" if name.startswith("web") else "global")
    assert workspace.check(drift=True) == []

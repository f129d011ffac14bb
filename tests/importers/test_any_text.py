import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.importers import rules
from ai_memory_protocol.importers.entry import Document
from ai_memory_protocol.importers.protocol import importers
from ai_memory_protocol.model import limits
from ai_memory_protocol.notes.front_matter import FrontMatter

LINES = st.sampled_from(
    [
        *("", "", "# Title", "## Never", "### Example", "#", "## Status", "## Decision", "---"),
        *("W.", "W:", "**W**", "Otherwise W.", "Never do these:", "> W", "    W", "```", "![](x):"),
        *("- W", "- W:", "  - W", "-", "1. W", "2. W", "<rules>", "</rules>", "![](x)", "globs: ["),
        *("| a | b |\n|-|-|", "| W | " + "long " * 30 + "|", "W " * 300 + "unless W:", "。"),
    ]
)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(LINES, max_size=14))
def test_any_markdown_gives_usable_entries_and_no_rule_is_lost_unsaid(lines):
    numbered = [line.replace("W", f"w{number}w") for number, line in enumerate(lines)]
    document = Document("AGENTS.md", "\n".join(numbered))
    for reader in filter(None, (importer.reader for importer in importers())):
        titles = [entry.title for entry in reader.read(document).entries]
        assert all(title.strip() and len(title) <= limits.TITLE for title in titles)
        assert len(set(titles)) == len(titles)
    entries, skipped = rules.IMPORTER.reader.read(document)
    # A line of dashes makes a heading of the text above it.
    if not skipped and not {"---", "-"} & set(lines):
        kept = " ".join(f"{entry.title} {entry.body}" for entry in entries)
        assert set(re.findall(r"w\d+w", document.text)) <= set(re.findall(r"w\d+w", kept))


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(st.text("ab1 é😀:-[]{},#'\"|>?!&*\t\n", max_size=8), min_size=1, max_size=3))
def test_front_matter_reads_as_pyyaml_itself_reads_it(values):
    text = "".join(f"key{number}: {value}\n" for number, value in enumerate(values))
    try:
        expected = yaml.safe_load(text)
    except yaml.YAMLError:
        expected = None
    try:
        parsed = FrontMatter.parse(text)
    except InvalidInputError:
        parsed = None
    assert (parsed is None) == (expected is None)
    if parsed:
        assert yaml.safe_load(parsed.text) == expected
        assert list(parsed.values) == list(map(str, expected))

"""Our reader of block structure, against docutils itself."""

import io

import pytest
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive
from docutils.parsers.rst import directives as registry
from hypothesis import given, settings
from hypothesis import strategies as st
from sphinx.util.docutils import docutils_namespace

from ai_memory_protocol.store import directives
from ai_memory_protocol.textfile import split_lines


def seen_by_docutils(text):
    """Return each ``fact`` directive that docutils runs, and whether it objected to anything."""
    found = []

    class Fact(Directive):
        optional_arguments = 1
        final_argument_whitespace = True
        has_content = True
        option_spec = dict.fromkeys(("id", "tags", "source"), lambda value: value or "")

        def run(self):
            found.append(("".join(self.arguments), self.options, "\n".join(self.content)))
            holder = self.state.document.copy()
            self.state.nested_parse(self.content, self.content_offset, holder)
            return []

    complaints = io.StringIO()
    with docutils_namespace():
        registry.register_directive("fact", Fact)
        overrides = {"warning_stream": complaints, "halt_level": 5, "syntax_highlight": "none"}
        publish_doctree(text, settings_overrides=overrides)
    return found, bool(complaints.getvalue())


def indented(lines, margin):
    return [margin + line if line else "" for line in lines]


margins = st.sampled_from(["  ", "   ", "    ", "\t"])
leaves = st.sampled_from(
    [
        ["Prose."],
        ["Two", "lines."],
        ["Ends in::"],
        ["::"],
        [".."],
        [".. comment"],
        ["term", "  meaning"],
        ["- item"],
        ["1. item"],
        [">>> 1"],
        ["| line"],
        [":field: value"],
        [".. _target:"],
        ["Title", "====="],
    ]
)


@st.composite
def facts(draw, inner):
    head = draw(
        st.sampled_from([".. fact:: Title", ".. FACT:: Title  ", "..  fact :: T", ".. fact::"])
    )
    options = [[":id: X"], [":tags: a, b"], [":source: wrapped", "   value"], [":SOURCE:"]]
    chosen = draw(
        st.lists(st.sampled_from(options), unique_by=lambda o: o[0][:4].lower(), max_size=3)
    )
    lines = draw(st.sampled_from([[], ["wrapped title"]])) + [line for o in chosen for line in o]
    return [head, *indented([*lines, "", *draw(st.just([]) | inner)], draw(margins))]


@st.composite
def wrapped(draw, inner):
    opening = draw(
        st.sampled_from(
            ["Example::", ".. code:: rst", ".. note::", ".. a comment", "Quote", "- item", ".."]
        )
    )
    return [
        opening,
        *draw(st.sampled_from([[""], [""], []])),
        *indented(draw(inner), draw(margins)),
    ]


def stacked(inner):
    gaps = st.sampled_from([[""], [""], [""], ["", ""], []])
    blocks = st.lists(
        st.tuples(facts(inner) | wrapped(inner) | inner, gaps), min_size=1, max_size=3
    )
    return blocks.map(lambda pairs: [line for block, gap in pairs for line in block + gap])


@pytest.mark.slow
@settings(max_examples=600)
@given(stacked(st.recursive(leaves, stacked, max_leaves=4)), st.sampled_from(["\n", "\r\n"]))
def test_we_find_what_docutils_finds(lines, newline):
    text = newline.join(lines)
    theirs, objected = seen_by_docutils(text)
    found, faults = directives.parse(split_lines(text), {"fact"})
    ours = [(d.argument, {k: o.value for k, o in d.options.items()}, d.content) for d in found]
    # Where the RST is faulty we may read more than docutils does, but only if one of us says so.
    assert ours == theirs or objected or faults

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_protocol.agents.config import jsonc

TEXTS = st.text('a"\\/*,{}[]: \né', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.slow
@given(st.dictionaries(TEXTS, VALUES, min_size=1), VALUES, st.sampled_from([None, 2, "\t"]))
def test_deleting_undoes_putting(data, value, indent):
    text = f"/* top */ {json.dumps(data, indent=indent)} // end"
    longer = jsonc.put(text, ("new", "list", 0), value, "\n")
    assert jsonc.load("", longer) == data | {"new": {"list": [value]}}
    assert jsonc.delete(longer, ("new", "list", 0)) == text


@pytest.mark.parametrize(
    "text",
    [
        '{"x": 1, /* kept */ "a": 2}',
        '{"a": 2, // kept\n "x": 1}',
        '{ // kept\n "x": 1, "a": 2}',
        '{\n"x": 1 /* kept */,\n"a": 2,\n}',
    ],
)
def test_deleting_keeps_comments_and_neighbours(text):
    shorter = jsonc.delete(text, ("x",))
    assert jsonc.load("", shorter) == {"a": 2}
    assert "kept" in shorter

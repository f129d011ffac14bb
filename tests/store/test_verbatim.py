"""Any text comes back exactly, passes the build, and reads the same to us as to Sphinx."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_protocol.store import directives, verbatim
from ai_memory_protocol.textfile import split_lines
from support import add, built_needs, memory_json, sphinx_build

PIECES = [
    *(
        "*args",
        "**kwargs",
        "foo_",
        "__init__",
        "|pipe|",
        "`code`",
        "``lit``",
        "`open",
        "[1]_",
        "a_b",
    ),
    *(".. include:: /etc/hostname", ".. raw:: html", ".. fact:: forged", ":id: FORGED", ":ref:`x`"),
    *(
        '[[copy("id")]]',
        ":ndf:`copy('id')`",
        "<<meta>>",
        "<{var}>",
        "{{ 7 * 7 }}",
        "<script>",
        "\\",
    ),
    *(
        "\t",
        " ",
        "  ",
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "\n   ",
        "::",
        "- ",
        "1. ",
        "2. ",
        "A. ",
        "# ",
        "> ",
    ),
    *(
        "====",
        "----",
        "+--+",
        "-v  flag",
        ">>> 1",
        "```py",
        '"',
        '"a\\tb"',
        "'",
        ",",
        ";",
        "_",
        ":",
    ),
    *("日本語", "認証にはJWT", "🙂", "é", "\u00a0", "\u3000", "\u2028", "\x00", "\x1b[31m", "\x0c"),
    *("plain words", "Sentence.", "https://example.com/a_b", "x@example.com", "<<<<<<< ours"),
    ".. code-block:: text\n   :class: verbatim\n\n   x",
]
pieces = st.sampled_from(PIECES) | st.text(max_size=4)
texts = st.lists(pieces, min_size=1, max_size=10).map("".join)
almost_prose = st.lists(
    st.sampled_from(
        [
            "word",
            "Two words.",
            "`x`",
            "a_b",
            "(c)",
            " ",
            " ",
            "\n",
            "\n\n",
            "- ",
            "1. ",
            "2. ",
            "i",
            ".",
            ":",
            "#",
            "`",
            "https://a.example/",
            "日本",
        ]
    ),
    min_size=1,
    max_size=8,
).map("".join)


@pytest.mark.slow
@settings(max_examples=1500)
@given(texts, st.booleans())
def test_encoding_is_undone_exactly(text, runs_functions):
    assert verbatim.decode_body(verbatim.encode_body(text)) == text
    assert verbatim.decode_value(verbatim.encode_value(text, runs_functions)) == text


@pytest.mark.slow
def test_any_text_survives_the_files_and_the_build(workspace, root):
    samples = [(piece, piece, piece) for piece in PIECES]
    samples += [
        ("long", "x" * 30_000 + "\n" + "\t" * 9_000, "y" * 1_000),
        ("\x01" * 999 + "t", "b", ""),
    ]

    @settings(max_examples=150)
    @given(texts, texts, texts, st.tuples(almost_prose, almost_prose))
    def collect(title, body, source, prose):
        samples.extend([(title, body, source), *(("prose", text, "") for text in prose)])

    collect()
    records = [
        {"id": f"FACT_{n}", "title": title, "content": body, "source": source, "tags": ["topic:x"]}
        for n, (title, body, source) in enumerate(samples)
        if title.strip() and body
    ]
    workspace.import_records(records)
    sphinx_build(root, "html")

    shown, needs = memory_json("list"), built_needs(root)
    assert set(shown) == set(needs) == {record["id"] for record in records}
    for record in records:
        memory = workspace.get(record["id"])
        assert (memory.title, memory.body) == (record["title"], record["content"])
        assert shown[memory.id].items() >= record.items()
    for path in root.glob("memory/facts*.rst"):
        for entry in directives.parse(split_lines(path.read_bytes().decode()), {"fact"})[0]:
            options = {name: option.value for name, option in entry.options.items()}
            ours = {"title": entry.argument, "content": entry.content, "lineno": entry.start + 1}
            ours |= options | {"type": entry.name, "tags": [options["tags"]]}
            assert needs[options["id"]].items() >= ours.items()


@pytest.mark.parametrize(
    "body",
    [
        "Gateway listens on 0.0.0.0:8080 by default",
        "Call `get_user` with user_id (see src/auth/jwt.py).\n\nIt's 50% faster.",
        "Steps:\n\n1. Pause intake.\n2. Start a worker.",
        "Reasons:\n- cheap\n- simple",
        "サーバー側に状態を持たない。",
    ],
)
def test_ordinary_prose_is_stored_as_it_is(workspace, root, body):
    add(workspace, 'The "usual" title, with *stars*', body=body)
    stored = (root / "memory/facts.rst").read_text("utf-8")
    assert '.. fact:: The "usual" title, with *stars*\n' in stored
    assert stored.endswith(
        "\n\n" + "".join(f"   {line}".rstrip() + "\n" for line in body.split("\n"))
    )


def test_a_title_that_a_person_quoted_keeps_its_quotes():
    assert verbatim.decode_value('"Quoted"') == '"Quoted"'


@pytest.mark.slow
def test_a_value_longer_than_docutils_reads_is_wrapped(workspace, root):
    value = "a b " * 8_000 + "end"
    memory_id = add(workspace, "Long", fields={"front_matter": value})
    sphinx_build(root)
    assert workspace.get(memory_id).field("front_matter") == value

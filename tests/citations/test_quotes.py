"""A memory with quotes is flagged when one is gone, and by no other change to that file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.citations import nearby
from ai_memory_protocol.model import quotes
from ai_memory_protocol.model.citation import citations_of
from support import add, commit, git, memory, memory_json, sphinx_build

APP = """\
PORT = 80


def connect(host):
    log("connecting")
    wait = 30
    return open_socket(host, wait, retries=3)


def probe(host):
    log("probing")
    return ping(host, retries=3)
"""
OPEN = "return open_socket(host, wait, retries=3)"
ID = "FACT_wait"


@pytest.fixture
def app(repo, write):
    return write("app.py", APP)


@pytest.fixture
def quoted(workspace, app):
    """Add and commit a memory with these quotes."""

    def quoted(*texts, cite="app.py::connect"):
        add(workspace, "Wait", cite=cite.split(), quote=list(texts))
        commit()

    return quoted


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def stored(workspace):
    return quotes.quotes_of(workspace.get(ID))


def labels(workspace):
    return [cited.label for cited in citations_of(workspace.get(ID))]


def told(written):
    return [problem.message for problem in written.warnings if problem.kind == "citation_notice"]


@pytest.mark.slow
@pytest.mark.parametrize("cite", ["app.py::connect", "app.py:4-7", "app.py"])
@pytest.mark.parametrize(
    ("old", "new", "is_flagged"),
    [
        ('log("connecting")', "check(host)", False),
        ("wait = 30", "wait=\t30", False),
        ("wait = 30", "wait = 30  # Seconds", False),
        ("def connect(", "def dial(", False),
        ("wait = 30", "wait = 60", True),
        ("wait = 30", "wait = 300", True),
        ("wait = 30", "wait = 30.5", True),
        ("wait = 30", "max_wait = 30", True),
        ("wait = 30", "# wait = 30", True),
        ("wait = 30", "wait = 5  # Was: wait = 30", True),
    ],
)
def test_only_the_loss_of_a_quote_flags(quoted, app, flags, cite, old, new, is_flagged):
    quoted("wait = 30", cite=cite)
    edit(app, old, new)
    gone = [f"{cite} no longer has `wait = 30` (uncommitted changes)"]
    assert flags() == (gone if is_flagged else [])


@pytest.mark.slow
def test_a_flag_shows_the_quote_its_commit_and_the_change(workspace, quoted, app):
    quoted("wait = 30", "PORT = 80")
    edit(app, "connecting", "dialling")
    git("commit", "-am", "Reword")
    edit(app, "PORT = 80", "PORT = 8080")
    git("commit", "-am", "Move the port")
    report = memory("stale").stdout
    assert "app.py::connect no longer has `PORT = 80` (" in report
    assert "Move the port)\n    -PORT = 80\n    +PORT = 8080\n" in report
    assert "memory verify ID --quote TEXT" in report
    assert memory_json("stale")[ID]["drift"][0]["quote"] == "PORT = 80"
    assert workspace.recall("wait").hits[0].drifted == ("app.py",)
    assert [p.kind for p in workspace.check(drift=True) if p.id == ID][-1] == "drift"


@pytest.mark.slow
def test_a_cited_file_without_a_quote_still_flags_on_any_change(quoted, app, write, flags):
    other = write("other.py", "def run():\n    return 1\n")
    quoted("wait = 30", cite="app.py::connect app.py::probe other.py::run")
    edit(app, "probing", "pinging")
    assert flags() == []
    edit(other, "1", "2")
    assert flags() == ["other.py::run changed (uncommitted changes)"]


@pytest.mark.slow
@pytest.mark.parametrize("cite", ["app.py::connect", "app.py:6-7"])
@pytest.mark.parametrize("is_committed", [True, False])
def test_a_quote_that_stands_twice_belongs_to_the_cited_place(
    workspace, app, flags, cite, is_committed
):
    add(workspace, "Wait", cite=[cite], quote=["retries=3"])
    if is_committed:
        commit()
    edit(app, "ping(host, retries=3)", "ping(host)")
    assert flags() == []
    app.write_text(APP.replace("wait, retries=3", "wait, retries=5"))
    assert len(flags()) == 1


@pytest.mark.slow
def test_a_copy_that_was_added_later_does_not_hide_the_loss(quoted, app, flags):
    quoted("wait = 30")
    edit(app, 'log("probing")', "wait = 30")
    commit()
    edit(app, "wait = 30", "wait = 60")
    assert len(flags()) == 1


@pytest.mark.slow
def test_a_quote_follows_its_code_into_a_helper_and_a_renamed_file(workspace, quoted, app, flags):
    quoted(OPEN)
    edit(app, OPEN, f"return dial(host, wait)\n\n\ndef dial(host, wait):\n    {OPEN}")
    git("mv", "app.py", "net.py")
    assert flags() == []
    commit()
    edit(app.with_name("net.py"), "wait, retries=3", "wait")
    assert [hit.drifted for hit in workspace.stale()] == [("net.py",)]


@pytest.mark.slow
@pytest.mark.parametrize("step", ["uncommitted", "committed"])
def test_a_quote_follows_its_code_into_another_file(workspace, quoted, app, write, flags, step):
    quoted(OPEN)
    edit(app, OPEN, "return dial(host, wait)")
    assert len(flags()) == 1
    net = write("net.py", f"def dial(host, wait):\n    {OPEN}\n")
    if step == "committed":
        commit()
    assert flags() == []
    workspace.verify(ID)
    assert labels(workspace) == ["app.py::connect", "net.py:2-2"]
    edit(net, "retries=3", "retries=0")
    assert [hit.drifted for hit in workspace.stale()] == [("net.py",)]


@pytest.mark.slow
def test_a_copy_in_another_file_is_not_a_move(quoted, app, write, flags):
    write("old.py", f"def dial(host, wait):\n    {OPEN}\n")
    quoted(OPEN)
    write("old.py", f"import os\ndef dial(host, wait):\n    {OPEN}\n")
    edit(app, OPEN, "return None")
    assert len(flags()) == 1


@pytest.mark.slow
def test_a_shallow_clone_gives_the_same_answers(quoted, app, repo, tmp_path):
    quoted("retries=3")
    edit(app, "connecting", "dialling")
    commit()
    git("clone", "--depth", "1", repo.as_uri(), clone := tmp_path / "shallow")
    assert memory_json("stale", cwd=clone) == {}
    edit(clone / "app.py", "wait, retries=3", "wait")
    assert list(memory_json("stale", cwd=clone)) == [ID]


@pytest.mark.slow
def test_a_quote_works_in_a_language_without_a_parser(workspace, repo, write, flags):
    path = write("ci.yaml", "jobs:\n  image: débian\n  timeout:\n    minutes: 5\n")
    add(workspace, "Wait", cite=["ci.yaml"], quote=["timeout: minutes: 5"])
    path.write_bytes(b"jobs:\r\n    timeout:\r\n        minutes: 5\r\n")
    assert flags() == []
    path.write_text("jobs:\n  # timeout: minutes: 5\n")
    assert len(flags()) == 1


@pytest.mark.parametrize(
    ("cite", "quote", "cause"),
    [
        (["app.py"], "wait = 31", "not in app.py. Did you mean `wait = 30`"),
        (["app.py"], "PORT = 8", "not in app.py"),
        (["app.py"], "unheard of", "Copy whole words"),
        (["app.py"], "x" * 501, "limit is 500"),
        ([], "wait = 30", "cites no file"),
        (["*.py"], "PORT", "2 files have it"),
    ],
)
def test_a_quote_that_is_in_no_cited_file_is_refused(workspace, app, write, cite, quote, cause):
    write("copy.py", "PORT = 1\n")
    with pytest.raises(InvalidInputError, match=cause):
        add(workspace, "Wait", cite=cite, quote=[quote])


@pytest.mark.slow
def test_a_quote_from_a_cited_folder_cites_its_lines_too(workspace, quoted):
    quoted("wait = 30", cite="*.py")
    assert labels(workspace) == ["*.py", "app.py:6-6"]


@pytest.mark.slow
def test_a_quote_given_with_verify_ends_false_alarms(workspace, quoted, app, flags):
    quoted()
    edit(app, "connecting", "dialling")
    assert len(flags()) == 1
    memory("verify", ID, "--quote", "wait = 30", "--quote", "wait, retries=3")
    edit(app, "dialling", "calling")
    assert flags() == []
    assert "quotes: `wait = 30`, `wait, retries=3`\n" in memory("get", ID).stdout
    with pytest.raises(InvalidInputError, match="one memory"):
        workspace.verify([ID, add(workspace, "Other")], quote=["PORT"])


@pytest.mark.slow
def test_new_quotes_replace_those_that_are_gone_and_an_empty_one_all(workspace, quoted, app, flags):
    quoted("wait = 30", "PORT = 80")
    edit(app, "wait = 30", "wait = 15 * 2")
    workspace.update(ID, title="Wait for long")
    workspace.update(ID, cite=["app.py::connect"])
    assert len(flags()) == 1
    assert told(workspace.update(ID, quote=["15 * 2"])) == [
        "the quote `wait = 30` is gone, and was dropped"
    ]
    assert (stored(workspace), flags()) == (["PORT = 80", "15 * 2"], [])
    workspace.update(ID, quote=["", "retries=3"])
    assert stored(workspace) == ["retries=3"]
    memory("update", ID, "--quote", "")
    assert "quotes" not in workspace.get(ID).fields
    edit(app, "connecting", "dialling")
    assert len(flags()) == 1


@pytest.mark.slow
def test_verify_requotes_what_was_edited_and_drops_what_is_gone(workspace, quoted, app, flags):
    quoted("open_socket(host, wait, retries=3)", 'log("connecting")')
    edit(app, "open_socket(host, wait,", "open_socket(address, wait,")
    edit(app, '    log("connecting")\n', "")
    (written,) = workspace.verify(ID)
    assert stored(workspace) == ["open_socket(address, wait, retries=3)"]
    assert [message.split("` is ")[1][:3] for message in told(written)] == ["now", "gon"]
    assert flags() == []


@pytest.mark.slow
def test_verify_cites_the_quote_where_its_symbol_is_lost(workspace, quoted, app):
    quoted("PORT = 80")
    app.write_text("PORT = 80\n")
    workspace.verify(ID)
    assert (labels(workspace), stored(workspace)) == (["app.py:1-1"], ["PORT = 80"])


@pytest.mark.slow
def test_a_quote_goes_with_its_last_citation(workspace, quoted, write):
    write("other.py", "")
    quoted("wait = 30", cite="app.py::connect other.py")
    workspace.update(ID, uncite=["app.py::connect"], cite=["app.py:6"])
    assert stored(workspace) == ["wait = 30"]
    assert "in no cited file" in told(workspace.update(ID, uncite=["app.py"]))[0]
    assert stored(workspace) == []


@pytest.mark.slow
def test_a_quote_written_by_hand_counts(workspace, root, quoted, app, write, flags):
    write("other.py", "")
    quoted(cite="other.py app.py::connect")
    edit(root / workspace.get(ID).file, "   :cites:", "   :quotes: wait = 30\n   :cites:")
    edit(app, "connecting", "dialling")
    assert flags() == []
    edit(app, "wait = 30", "wait = 60")
    assert len(flags()) == 1


@pytest.mark.slow
def test_an_edit_is_blamed_only_for_the_quote_that_it_removed(workspace, quoted, app):
    quoted("wait = 30")

    def doubted():
        hits = workspace._storage.read(lambda v: nearby.doubted_by(v, [str(app)], since="HEAD"))
        return [hit.memory.id for hit in hits]

    edit(app, "connecting", "dialling")
    assert doubted() == []
    edit(app, "wait = 30", "wait = 60")
    assert doubted() == [ID]
    commit()
    edit(app, "dialling", "calling")
    assert doubted() == []


@pytest.mark.slow
@given(st.lists(st.text(st.sampled_from('`, ;a\\\n"') | st.characters())))
def test_any_quotes_survive_being_stored(texts):
    assert quotes.unpack(quotes.pack(quotes.distinct(texts))) == quotes.distinct(texts)


@pytest.mark.slow
def test_markup_in_a_quote_stays_text(workspace, root, repo, write, flags):
    texts = [
        "`a` ``b",
        "*args, **kw_",
        '[[copy("id")]] <<x>> <{ y }>',
        "|p| :ref:`z` \\",
        "a\x01@b%20",
    ]
    write("odd.txt", "\n".join(texts))
    add(workspace, "Wait", body="Why", cite=["odd.txt"], quote=texts)
    sphinx_build(root)
    assert (stored(workspace), flags()) == (texts, [])

"""Folders, globs, paths named in the text, and files that are there in an unusual way."""

import os
import shutil
import subprocess
import sys
import unicodedata

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from ai_memory_protocol.model.citation import NOT_YET_MATCHED, citations_of
from support import add, commit, git, memory, recalled

CODE = "def port():\n    return int(os.environ.get('PORT', 8080))\n"


@pytest.fixture
def app(repo, write):
    write("src/api/app.py", CODE)
    write("src/api/v2/routes.py", "ROUTES = []\n")
    commit()


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["src/api", "src/api/", "src/**/*.py", "src/*/{app,x}.py"])
def test_a_folder_or_glob_is_flagged_only_when_nothing_matches(
    workspace, app, write, flags, pattern
):
    scope = add(workspace, "Scope", cite=[pattern])
    assert recalled(workspace, files=["src/api/app.py"]) == [scope]
    assert recalled(workspace, files=["README.md"]) == []
    write("src/api/app.py", "")
    git("rm", "-r", "src/api/v2")
    assert flags() == []
    git("mv", "src", "lib")
    git("commit", "-am", "Move to lib")
    (story,) = flags()
    assert "matches no file any more" in story
    assert story.endswith(" Move to lib)")


@pytest.mark.slow
def test_a_star_stays_within_its_folder(workspace, app):
    add(workspace, "Scope", cite=["src/api/*.py"])
    assert recalled(workspace, files=["src/api/v2/routes.py"]) == []
    with pytest.raises(InvalidInputError, match="matches no file"):
        add(workspace, "None", cite=["src/*.py"])


@pytest.mark.slow
def test_a_file_with_brackets_in_its_name_is_a_file(workspace, repo, write, flags):
    write("app/[id].tsx", "const a = 1;\n")
    add(workspace, "Page", cite=["app/[id].tsx"])
    write("app/[id].tsx", "const a = 2;\n")
    assert flags() == ["app/[id].tsx changed (uncommitted changes)"]


@pytest.mark.slow
def test_a_named_path_is_flagged_once_it_is_renamed(workspace, app, flags):
    add(workspace, "Entry", body="See `src/api/app.py`, and/or docs/never.md, on Node.js.")
    add(workspace, "Bare", body="The list is in routes.py.")
    git("mv", "src/api/v2", "src/api/v3")
    assert flags() == []
    git("mv", "src/api/app.py", "src/api/main.py")
    git("commit", "-m", "Rename the entry point")
    (story,) = flags()
    assert story.startswith("src/api/app.py, which the text names, was renamed to src/api/main.py")
    assert story.endswith(" Rename the entry point)")
    assert "!named path is gone: src/api/app.py" in memory("recall", "entry").stdout
    workspace.update("FACT_entry", body="See src/api/main.py.")
    git("rm", "-rf", "src/api/v3")
    assert flags() == ["routes.py, which the text names, is gone (uncommitted changes)"]
    workspace.verify("FACT_bare")
    assert flags() == []


@pytest.mark.slow
def test_a_memory_may_name_a_path_that_was_already_gone(workspace, app, flags):
    git("rm", "src/api/app.py")
    add(workspace, "We removed src/api/app.py")
    assert flags() == []
    commit()
    assert flags() == []


@pytest.mark.slow
def test_git_tells_whether_a_path_in_a_hand_written_memory_was_there(workspace, root, app, flags):
    with (root / "memory/facts.rst").open("a") as file:
        file.write("\n.. fact:: See src/api/app.py\n   :id: FACT_hand\n   :tags: topic:x\n")
    commit()
    git("rm", "src/api/app.py")
    commit()
    assert len(flags()) == 1
    workspace.verify("FACT_hand")
    assert flags() == []


def assert_not_checked_out(clone, count):
    with Workspace(clone) as workspace:
        assert workspace.stale() == []
        problems = workspace.check(drift=True)
        assert ["is not checked out" in problem.message for problem in problems] == [True] * count
        before = workspace.get("FACT_port").field("cites")
        assert workspace.verify("FACT_port")[0].memory.field("cites") == before
    memory("check", "--drift", cwd=clone)


@pytest.mark.slow
def test_code_outside_a_sparse_checkout_is_not_gone(workspace, repo, app):
    cites = ["src/api/app.py:1-2", "src/api/app.py::port", "src/api/", "src/**/*.py"]
    add(workspace, "Port", body="See src/api/app.py", cite=cites)
    commit()
    git("sparse-checkout", "set", ".memories")
    assert_not_checked_out(repo, len(cites))


@pytest.mark.slow
def test_code_in_a_submodule_that_is_not_initialised_is_not_gone(workspace, repo, tmp_path):
    (library := tmp_path / "library").mkdir()
    (library / "app.py").write_text(CODE)
    for step in (("init",), ("add", "-A"), ("commit", "-m", "Start")):
        git(*step, cwd=library)
    git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    add(workspace, "Port", cite=["lib/app.py::port", "lib/*.py"])
    commit()
    git("clone", repo, clone := tmp_path / "clone")
    assert_not_checked_out(clone, 2)


@pytest.mark.slow
@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_an_accent_is_found_however_it_is_stored(workspace, repo, write, flags, stored, typed):
    on_disk, other = (unicodedata.normalize(form, "é/café.py") for form in (stored, typed))
    path = write(on_disk, CODE)
    port = add(workspace, "Port", cite=[f"{other}:1-2"])
    assert recalled(workspace, files=[other]) == [port]
    shutil.rmtree(path.parent)
    write(other, CODE.replace("8080", "80"))
    assert "changed" in flags()[0]


@pytest.mark.slow
def test_an_accent_is_found_under_the_c_locale(workspace, repo, write):
    write("café.py", CODE)
    add(workspace, "Port", cite=["café.py::port"])
    commit()
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*words):
        command = [sys.executable, "-m", "ai_memory_protocol", *words]
        return subprocess.run(command, env=env, capture_output=True, check=False)

    assert run("check", "--drift").returncode == 0
    assert run("update", "FACT_port", "--cite", "café.py:2").returncode == 0
    write("café.py", CODE.replace("8080", "80"))
    git("commit", "-am", "Use port 80")
    assert run("stale").stdout.count(b"Use port 80") == 2


@pytest.mark.slow
def test_verify_in_a_sparse_checkout_forgets_no_named_path(workspace, repo, app, flags):
    add(workspace, "Port", body="See app.py and src/api/v2/routes.py")
    commit()
    before = workspace.get("FACT_port").field("named_paths")
    git("sparse-checkout", "set", ".memories")
    assert workspace.verify("FACT_port")[0].memory.field("named_paths") == before != ""
    with pytest.raises(InvalidInputError, match="not checked out"):
        add(workspace, "More", cite=["src/api/app.py"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("SRC/Api/App.PY::port", "src/api/app.py::port"),
        ("Src/API/app.py:1-2", "src/api/app.py:1-2"),
        ("src/API", "src/api/"),
        ("SRC/**/*.py", "src/**/*.py"),
    ],
)
def test_a_path_in_another_letter_case_is_stored_as_the_disk_has_it(workspace, app, typed, stored):
    port = add(workspace, "Port", cite=[typed])
    assert [cited.label for cited in citations_of(workspace.get(port))] == [stored]
    assert recalled(workspace, files=["Src/Api/APP.py"]) == [port]
    assert workspace.update(port, uncite=[typed]).memory.field("cites") == ""


@pytest.mark.slow
def test_a_glob_that_awaits_its_first_file_flags_only_after_it_had_one(
    workspace, app, write, flags
):
    rule = add(workspace, "Rule", fields={"cites": f"**/*.c@...{NOT_YET_MATCHED}"})
    workspace.verify(rule)
    assert flags() == []
    path = write("lib/a.c", "")
    commit()
    assert recalled(workspace, files=["lib/a.c"]) == [rule]
    workspace.verify(rule)
    path.unlink()
    assert len(flags()) == 1

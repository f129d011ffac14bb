import pytest

from ai_memory_protocol import InvalidInputError
from support import add, commit, git, memory, memory_json, recalled, sphinx_build

CODE = "import os\n\n\ndef port():\n    return int(os.environ.get('PORT', 8080))\n"
CODE += "\n\ndef host():\n    return 'x'\n"


@pytest.fixture
def cited(workspace, repo):
    (repo / "src").mkdir()
    (path := repo / "src/app.py").write_text(CODE)
    add(workspace, "Port", cite=["src/app.py:4-5"])
    commit()
    return path


def drifted(workspace):
    return [hit.memory.id for hit in workspace.stale()]


def test_moved_lines_and_other_line_endings_are_no_change(workspace, cited):
    cited.write_bytes(("# Header\n\n" + CODE.replace("'x'", "'y'")).replace("\n", "\r\n").encode())
    assert drifted(workspace) == []


@pytest.mark.slow
@pytest.mark.parametrize("step", ["unstaged", "staged", "committed", "shallow"])
def test_a_renamed_file_is_followed(workspace, repo, cited, tmp_path, step):
    cited.rename(repo / "server.py")
    if step != "unstaged":
        git("add", "-A") if step == "staged" else commit()
    if step == "shallow":
        git("clone", "--depth", "1", repo.as_uri(), repo := tmp_path / "shallow")
    assert memory_json("stale", cwd=repo) == {}
    assert list(memory_json("recall", "--file", "server.py", cwd=repo)) == ["FACT_port"]


@pytest.mark.slow
def test_changed_code_is_listed_shown_marked_and_verified(workspace, cited):
    cited.write_text("# Header\n" + CODE.replace("8080", "9090"))
    report = memory("stale").stdout
    assert "src/app.py:4-5 changed, now src/app.py:5-6" in report
    assert "+    return int(os.environ.get('PORT', 9090))" in report
    assert "!cited code changed: src/app.py" in memory("recall", "port").stdout
    memory("check")
    assert "drift" in memory("check", "--drift", code=1).stdout
    memory("verify", "FACT_port")
    assert drifted(workspace) == []
    assert "cites: src/app.py:5-6\n" in memory("get", "FACT_port").stdout


@pytest.mark.slow
def test_code_that_is_gone_needs_a_new_citation(workspace, cited):
    cited.unlink()
    assert "is gone" in memory("stale").stdout
    assert "--uncite src/app.py:4-5" in memory("verify", "FACT_port", code=1).stderr
    memory("update", "FACT_port", "--uncite", "src/app.py:4-5")
    assert drifted(workspace) == []


@pytest.mark.slow
def test_a_change_is_not_masked_by_the_same_lines_elsewhere(workspace, repo):
    twins = "def a():\n    return None\n\n\n\n\ndef b():\n    return None\n"
    (path := repo / "twins.py").write_text(twins)
    add(workspace, "B", cite=["twins.py:8"])
    path.write_text("# Moved\n" + twins)
    assert drifted(workspace) == []
    path.write_text(twins.removesuffix("None\n") + "1\n")
    assert drifted(workspace) == ["FACT_b"]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["rebase", "squash"])
def test_a_citation_survives_rewritten_history(workspace, repo, cited, tmp_path, how):
    git("switch", "-c", "work")
    cited.write_text(CODE + "\n\ndef extra():\n    return 1\n")
    add(workspace, "Extra", cite=["src/app.py:12-13"])
    commit()
    git("switch", "main")
    cited.write_text("# Licence\n" + CODE)
    commit()
    if how == "rebase":
        git("rebase", "main", "work")
    else:
        git("merge", "--squash", "work")
        commit()
    git("clone", "--no-local", "--single-branch", repo, clone := tmp_path / "clone")
    assert memory_json("stale", cwd=clone) == {}
    (clone / "src/app.py").write_text(cited.read_text().replace("return 1", "return 2"))
    assert "-    return 1" in memory("stale", cwd=clone).stdout


@pytest.mark.slow
def test_recall_by_file_folder_and_working_tree(workspace, repo, cited):
    named = add(workspace, "Keep src/app.py small")
    add(workspace, "Elsewhere")
    assert set(recalled(workspace, files=["src"])) == {"FACT_port", named}
    assert set(memory_json("recall", "--file", "app.py", cwd=repo / "src")) == {"FACT_port", named}
    assert recalled(workspace, changed=True) == []
    cited.write_text(CODE + "# More\n")
    assert set(recalled(workspace, changed=True)) == {"FACT_port", named}


@pytest.mark.slow
def test_odd_file_names_are_cited_outside_git_too(workspace, root, project):
    (path := project / "a, b@c %d 日本[[x]].py").write_text("x = 1\n")
    add(workspace, "Odd", cite=[path.name])
    sphinx_build(root)
    assert drifted(workspace) == []
    path.write_text("x = 2\n")
    assert workspace.stale()[0].drifted == (path.name,)
    workspace.update("FACT_odd", verify=True)
    assert drifted(workspace) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("citation", "cause"),
    [
        ("../gitconfig", "outside"),
        ("link", "outside"),
        (".git/config", "not a readable"),
        ("src/none.py", "not a readable"),
        ("src/app.py:5-99", "lines 1 to 9"),
        ("src/app.py:0", "lines 1 to 9"),
    ],
)
def test_a_bad_citation_is_refused(workspace, repo, cited, citation, cause):
    (repo / "link").symlink_to(repo.parent / "gitconfig")
    with pytest.raises(InvalidInputError, match=cause):
        add(workspace, "Bad", cite=[citation])


@pytest.mark.slow
def test_a_short_line_that_turns_up_elsewhere_is_not_taken_for_the_cited_one(workspace, repo):
    text = "class Prod:\n    DEBUG = {}\n\nclass Dev:\n    DEBUG = {}\n"
    for folder, extra in (("a", ""), ("b", "X = 1\n")):
        (repo / folder).mkdir()
        (repo / folder / "settings.py").write_text(text.format(False, True) + extra)
    add(workspace, "Debug", cite=["a/settings.py:2"])
    commit()
    (repo / "a/settings.py").write_text(text.format(True, False))
    assert drifted(workspace) == ["FACT_debug"]
    git("rm", "-rf", "a")
    assert "is gone" in memory("stale").stdout


def test_a_workspace_with_its_own_repository_cites_the_project_around_it(workspace, root, project):
    git("init")
    git("init", cwd=root)
    (project / "app.py").write_text("x = 1\n")
    add(workspace, "App", cite=["app.py:1"])
    assert recalled(workspace, files=["app.py"]) == ["FACT_app"]

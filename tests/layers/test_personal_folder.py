"""Personal memories stay with their project, and leave the user's other files alone."""

import json
import shutil

import pytest

from ai_memory_protocol import InvalidInputError, Workspace
from ai_memory_protocol.model import ids
from support import DATA, add, commit, git, recalled, run, snapshot

SAMPLE = DATA / "personal-format-2"


@pytest.fixture
def home(project):
    return project.parent / "home"


def personal_ids(folder):
    with Workspace(folder) as workspace:
        return [memory.id for memory in workspace.list(personal=True, all=True)]


def files_with(text, folder):
    return [path for path in folder.rglob("*") if path.is_file() and text in path.read_bytes()]


@pytest.mark.slow
@pytest.mark.parametrize("in_git", [True, False])
def test_they_move_with_their_project_and_a_new_one_at_its_path_has_none(tmp_path, in_git):
    def start(title):
        with Workspace.init(tmp_path / "shop/.memories") as workspace:
            if in_git:
                git("init", cwd=tmp_path / "shop")
            assert recalled(workspace) == []
            return add(workspace, title, personal=True)

    first = start("First")
    (tmp_path / "shop").rename(tmp_path / "moved")
    second = start("Second")
    assert (personal_ids(tmp_path / "moved"), personal_ids(tmp_path / "shop")) == (
        [first],
        [second],
    )


@pytest.mark.slow
def test_they_survive_git_init_and_do_not_follow_a_copied_workspace(workspace, root, project):
    mine = add(workspace, "Mine", personal=True)
    shutil.copytree(root, project.parent / "other/.memories")
    assert personal_ids(project.parent / "other") == []
    git("init")
    assert personal_ids(project) == [mine]
    shutil.rmtree(root / ".state")
    assert personal_ids(project) == [mine]


@pytest.mark.slow
def test_the_doctor_says_how_a_new_clone_gets_the_old_ones_memories(workspace, repo):
    mine = add(workspace, "Mine", personal=True)
    marker = repo / ".git/memory-project"
    name = marker.read_text().strip()
    marker.unlink()
    assert recalled(workspace) == []
    assert any(each.remedy.endswith(f"write {name} to {marker}") for each in workspace.doctor())
    marker.write_text(name)
    assert recalled(workspace) == [mine]


def assert_whole(workspace):
    expected = json.loads((DATA / "personal-format-2.json").read_bytes())
    for name, record in expected.items():
        memory = workspace.get(name)
        assert {**memory.to_record(), "origin": memory.origin}.items() >= record.items()


@pytest.mark.slow
def test_a_released_store_opens_whole_and_takes_the_new_fields(workspace, repo, home):
    shutil.copytree(SAMPLE, home)
    (repo / ".git/memory-project").write_text("shop-5f0c755c\n")
    add(workspace, "Use tabs", "pref")
    assert_whole(workspace)
    before = snapshot(home / "everywhere")
    add(workspace, "No force", everywhere=True, on_command="push -f", dry_run=True)
    assert snapshot(home / "everywhere") == before
    for layer in ("personal", "everywhere"):
        name = add(workspace, f"No force {layer}", on_command="push -f", **{layer: True})
        assert workspace.get(name).field("on_command") == "push -f"
    assert_whole(workspace)


@pytest.mark.slow
def test_a_released_store_outside_git_opens_by_its_path_for_its_first_project_only(tmp_path, home):
    shutil.copytree(SAMPLE / "projects", home / "projects")
    by_path = f"shop-{ids.fingerprint(str((tmp_path / 'shop').resolve()))}"
    (home / "projects/shop-5f0c755c").rename(home / "projects" / by_path)
    Workspace.init(tmp_path / "shop/.memories").close()
    assert len(personal_ids(tmp_path / "shop")) == 2
    (tmp_path / "shop").rename(tmp_path / "moved")
    Workspace.init(tmp_path / "shop/.memories").close()
    assert (len(personal_ids(tmp_path / "moved")), personal_ids(tmp_path / "shop")) == (2, [])


@pytest.mark.slow
def test_in_a_folder_of_the_users_git_ignores_our_files_and_only_those(workspace, home):
    theirs = ["_build/page.html", "projects/plan.md", "todo.md"]
    for name in theirs:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("Mine")
    git("init", cwd=home)
    add(workspace, "Here", personal=True)
    add(workspace, "Always", everywhere=True)
    assert len(recalled(workspace)) == 2
    assert run("git", "ls-files", "-o", "--exclude-standard", cwd=home).stdout.split() == theirs


def test_a_folder_of_the_users_or_the_shared_workspace_is_not_taken_over(
    workspace, root, home, monkeypatch
):
    (home / "everywhere").mkdir(parents=True)
    (home / "everywhere/trip.md").write_text("Mine")
    with pytest.raises(InvalidInputError, match="holds other files"):
        add(workspace, "Always", everywhere=True)
    monkeypatch.setenv("MEMORY_HOME", str(root / "mine"))
    with pytest.raises(InvalidInputError, match="inside the project's workspace"):
        add(workspace, "Here", personal=True)


@pytest.mark.slow
def test_the_index_of_a_removed_worktree_goes(workspace, repo, home):
    add(workspace, "Mine", personal=True)
    for name in ("one", "two", "three"):
        git("worktree", "add", f"../{name}")
        assert personal_ids(repo.parent / name) == ["FACT_mine"]
        git("worktree", "remove", "--force", f"../{name}")
    assert len(list(home.rglob("layers-*.sqlite3"))) == 2
    workspace.doctor(fix=True)
    assert len(list(home.rglob("layers-*.sqlite3"))) == 1


@pytest.mark.slow
def test_pruning_leaves_the_text_in_no_file(workspace, repo, home):
    mine = add(workspace, "Mine", body="xyzzyplugh", personal=True)
    git("worktree", "add", "../idle")
    assert personal_ids(repo.parent / "idle") == [mine]
    workspace.deprecate(mine)
    workspace.prune(personal=True)
    assert files_with(b"xyzzyplugh", repo.parent) == []


@pytest.mark.slow
def test_no_import_links_to_a_personal_memory_and_check_finds_a_link_by_hand(workspace, root, repo):
    mine = add(workspace, "Mine", personal=True)
    record = {"type": "fact", "title": "T", "tags": "topic:x", "content": "Why."}
    (repo / "in.jsonl").write_text(json.dumps({**record, "layer_links": f"relates:{mine.lower()}"}))
    for dry_run in (True, False):
        with pytest.raises(InvalidInputError, match="is personal"):
            workspace.import_from("in.jsonl", dry_run=dry_run)
    workspace.import_records([{**record, "layer_links": "relates:DEC_of_an_include"}])
    commit()
    facts = root / "memory/facts.rst"
    facts.write_text(facts.read_text().replace("DEC_of_an_include", mine))
    assert [problem.kind for problem in workspace.check()] == ["personal_link"]
    workspace.update("FACT_t", remove_links={"relates": mine})
    assert workspace.check() == []

"""What a build of the site needs, and what a second build does."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ai_memory_protocol import Workspace
from ai_memory_protocol.transaction import personal
from support import DATA, TOP, add, commit, memory, run, sphinx_build

from .sample import published, read

pytestmark = pytest.mark.slow

# Python takes a module that is None in sys.modules for one that is not installed.
STOCK = """
import sys
sys.modules.update(dict.fromkeys(("furo", "markdown_it", "ai_memory_protocol")))
from sphinx.cmd.build import main
sys.exit(main(sys.argv[1:]))
"""
EXTENSION = """More
====

.. needextend:: FACT_a
   :expires_at: 2001-01-01
"""
OLDER_CONF = """
project = "Older"
extensions = ["sphinx_needs"]
html_theme = "sphinx_rtd_theme"
needs_types = [
    {"directive": "fact", "title": "Fact", "prefix": "FACT_", "color": "#DDDDDD"},
    {"directive": "runbook", "title": "Runbook", "prefix": "RUNBOOK_", "color": "#DDDDDD"},
]
needs_extra_options = ["ticket"]
"""


def stock_build(root, builder, code=0):
    arguments = ("-W", "-q", "-b", builder, root, root / "_build/html")
    return run(sys.executable, "-c", STOCK, *arguments, env={"PATH": ""}, code=code)


def written(root):
    return {path: path.stat().st_mtime_ns for path in root.glob("_build/html/id/*.html")}


def rewritten(root, **options):
    before = written(root)
    sphinx_build(root, "html", **options)
    return {path.stem for path, time in written(root).items() if before.get(path) != time}


def text(root, name):
    return (root / f"_build/html/memory/{name}.html").read_text(encoding="utf-8")


def test_an_empty_workspace_builds_with_sphinx_and_sphinx_needs_alone(root):
    stock_build(root, "needs")
    stock_build(root, "html")
    assert not (root / "_build/html/_static/memory").exists()
    assert "No memory contradicts another." in text(root, "dashboards")


def test_without_our_package_the_gates_apply_and_the_dashboards_are_plain(workspace, root, visit):
    links = {"contradicts": add(workspace, "First", fields={"review_after": "2020-01-01"})}
    add(workspace, "Core", tags="topic:a,tier:core", when="always", on_command="rm -rf")
    add(workspace, "Guide", "note", body="Some **bold** <b>text</b>", links=links)
    (root / "memory/aside.rst").write_text("Aside\n=====\n\n.. note:: Only an admonition.\n")
    stock_build(root, "html")
    page = visit(root, "memory/dashboards.html")
    expect(page.locator("#contradictory table")).to_contain_text("NOTE_guide")
    expect(page.locator("#due-for-review")).to_contain_text("First")
    expect(page.locator("#drifted")).to_contain_text("Only a build with ai-memory-protocol")
    for section in ("#core-rules", "#rules-with-triggers"):
        expect(page.locator(f"{section} .line")).to_have_text(["FACT_core: Core"])
    expect(page.locator("#without-a-when-line .line")).to_have_count(2)
    assert "&lt;b&gt;text" in text(root, "notes")
    assert 'class="admonition note"' in text(root, "aside")

    sphinx_build(root, "html")
    assert (root / "_build/html/_static/memory").is_dir()
    add(workspace, "Bare", body="")
    assert "empty_body: failed" in stock_build(root, "html", code=1).stderr


def test_a_later_build_follows_the_files_and_the_day(workspace, root):
    fact = add(workspace, "A fact", fields={"review_after": "2100-01-01"})
    add(workspace, "Apart", "risk", fields={"review_after": "2200-01-01"})
    sphinx_build(root, "html")

    risk = add(workspace, "A risk", "risk", links={"relates": fact}, tags="topic:brief")
    sphinx_build(root, "needs")
    assert rewritten(root) == {fact, risk}
    assert "since 2100-01-01" not in text(root, "dashboards")

    assert rewritten(root, env={"SOURCE_DATE_EPOCH": "4102444800"}) == {fact, risk}
    assert "since 2100-01-01" in text(root, "dashboards")

    (root / "memory/risks.rst").unlink()
    (root / "memory/dashboards.rst").write_text("Dashboards\n==========\n\nOur own.\n")
    sphinx_build(root, "html")
    assert [path.stem for path in written(root)] == [fact]
    assert not (root / "_build/html/topic/brief.html").exists()
    assert "A risk" not in published(root)
    assert read(root, "memory/dashboards.html").select(".memory-tiles")


def test_the_hint_on_an_empty_site_is_a_command_that_works(root, visit):
    sphinx_build(root, "html")
    hint = visit(root).locator(".memory-empty code").text_content()
    assert not memory(*shlex.split(hint)[1:]).stderr
    memory("check")


def test_one_setting_leaves_the_code_out_and_no_other_layer_gets_in(workspace, root, repo):
    (repo / "a.py").write_text("LIMIT = 'first value'\n")
    (repo / "b.py").write_text("OTHER = 'same value'\n")
    add(workspace, "Limits", id="FACT_a", cite=["a.py:1", "b.py:1"])
    add(workspace, "Quoted", cite=["a.py"], quote=["LIMIT = 'first"])
    commit()
    (repo / "a.py").write_text("LIMIT = 'second value'\n")
    with Workspace.init(repo / "other/.memories") as other:
        add(other, "Only theirs")
    with (root / "conf.py").open("a") as settings:
        settings.write('memory_includes = ["other/.memories"]\n')
    assert "Only theirs" in memory("recall", "theirs").stdout
    memory("add", "pref", "Only mine", "--tags", "topic:me", "--body", "Private.", "--personal")
    sphinx_build(root, "html")
    assert re.search("(?s)first value.*second value.*same value", published(root))

    conf = (root / "conf.py").read_text()
    (root / "conf.py").write_text(conf.replace("site_code = True", "site_code = False"))
    sphinx_build(root, "html")
    assert not re.search("(first|second|same) value|Only (mine|theirs)", published(root))
    assert read(root, "id/FACT_a.html").select(".memory-citation[data-state=changed]")
    assert not read(root, "id/FACT_quoted.html").find(string=re.compile("LIMIT"))


def test_what_only_sphinx_knows_is_on_the_first_site_of_a_read_only_checkout(
    workspace, root, tmp_path, visit
):
    add(workspace, "Extended", id="FACT_a")
    (root / "memory/more.rst").write_text(EXTENSION)
    workspace.close()
    for folder in ("_build", ".state"):
        shutil.rmtree(root / folder, ignore_errors=True)
        # A file in the folder's place stops even root from writing there.
        (root / folder).write_text("")
    output = tmp_path / "out/_build/html"
    run(sys.executable, "-m", "sphinx", "-W", "-q", "-j", "2", "-b", "dirhtml", root, output)
    page = visit(tmp_path / "out", "id/FACT_a/index.html")
    expect(page.locator(".memory-page")).to_have_attribute("data-standing", "expired")
    assert page.get_by_role("link", name="Facts").get_attribute("href") == "../../type/fact/"


def test_an_upgraded_workspace_gets_the_site(project, visit):
    (project / "memory/team").mkdir(parents=True)
    for name, content in {
        "conf.py": OLDER_CONF,
        "index.rst": "Older\n=====\n\n.. toctree::\n\n   memory/index\n",
        "memory/index.rst": "Memories\n========\n\n.. toctree::\n   :glob:\n\n   *\n",
    }.items():
        (project / name).write_text(content)
    memory("--dir", project, "upgrade")
    (project / "memory/team/ours.rst").write_text("Ours\n====\n")
    with Workspace(project) as workspace:
        add(workspace, "A fact")
        add(workspace, "Restart", "runbook", fields={"ticket": "OPS-1"})
    sphinx_build(project, "html")
    page = visit(project)
    assert len({kind["colour"] for kind in page.evaluate("memoryData.types")}) == 2
    menu = ["Home", "Dashboards", "Facts", "Runbooks", "Topics"]
    expect(page.locator(".sidebar-tree a")).to_have_text(menu)
    page.get_by_label("Search memories").fill("ops-1")
    expect(page.locator(".memory-hit .memory-title")).to_have_text(["Restart"])


def test_a_workspace_of_format_1_gets_the_site_from_the_shim(repo, visit):
    root = shutil.copytree(DATA / "format-1", repo / "older")
    shutil.copytree(TOP / "templates/workspace/_ext", root / "_ext")
    sphinx_build(root, "html")
    page = visit(root, "index.html?q=How+long+are+loans%3F")
    expect(page.locator(".memory-hit").first).to_contain_text("A loan lasts three weeks")
    page.get_by_role("link", name="Policies").click()
    expect(page.locator(".memory-row")).to_contain_text("Two renewals at most")
    page.get_by_role("link", name="Dashboards").click()
    page.get_by_role("link", name="Contradictory").click()
    expect(page.locator(".memory-remedy code")).to_contain_text(["memory deprecate"] * 2)


def test_a_later_build_gives_the_same_pages_as_a_first_one(workspace, root, repo, tmp_path):
    (repo / "a.py").write_text("LIMIT = 1\n")
    add(workspace, "Target", id="FACT_target")
    add(workspace, "Source", "dec", links={"relates": "FACT_target"})
    add(workspace, "First", "risk", id="RISK_a", cite=["a.py"])
    add(workspace, "Second", "risk", id="RISK_b", links={"supersedes": "RISK_a"})
    add(workspace, "Far", "note", id="NOTE_far", body="Nothing.")
    add(workspace, "Near", "note", body="See [[Far#Limits]].")
    add(workspace, "Untouched", "pref", id="PREF_same", cite=["a.py"])
    commit()
    sphinx_build(root, "html")
    workspace.update("FACT_target", title="Retitled")
    workspace.update("NOTE_far", body="# Limits")
    add(workspace, "Third", "risk", links={"supersedes": "RISK_b"})
    (repo / "a.py").write_text("LIMIT = 2\n")
    (root / "_build/html/id/RISK_b.html").write_text("Left by a build that was cut short.")
    sphinx_build(root, "html")
    run(sys.executable, "-m", "sphinx", "-W", "-q", root, tmp_path / "first")

    def pages(folder):
        return {p.relative_to(folder): p.read_text("utf-8") for p in folder.glob("*/*.html")}

    later = pages(root / "_build/html")
    assert later == pages(tmp_path / "first")
    assert len(later) > 20


def test_a_row_that_moves_to_another_page_of_its_list_is_as_in_a_first_build(
    workspace, root, tmp_path
):
    due = {"type": "fact", "body": "Text.", "tags": ["topic:x"], "review_after": "2020-01-01"}
    workspace.import_records({**due, "id": f"F_{n}", "title": f"Fact {n}"} for n in range(102))
    sphinx_build(root, "html")
    second_page = root / "_build/html/attention/due~2.html"
    assert second_page.read_text("utf-8").count("Due for review since") == 2
    workspace.verify("F_5")
    workspace.update("F_101", title="Retitled")
    sphinx_build(root, "html")
    run(sys.executable, "-m", "sphinx", "-W", "-q", root, tmp_path / "first")

    assert second_page.read_text("utf-8").count("Due for review since") == 1
    for name in ("attention/due", "attention/due~2", "type/fact", "type/fact~2"):
        later = (root / f"_build/html/{name}.html").read_text("utf-8")
        assert later == (tmp_path / f"first/{name}.html").read_text("utf-8")
        assert ("Due for review since" in later) == name.startswith("attention")


def test_entries_that_share_an_id_are_each_themselves_on_the_dashboards(root):
    entry = ".. {}:: {}\n   :id: X_same\n   :status: active\n   :tags: topic:a\n{}\n\n   Text.\n"
    for name, values in {
        "a": ("dec", "Settled", "   :confidence: high"),
        "b": ("dec", "Overdue", "   :review_after: 2001-01-01"),
        "c": ("risk", "Risky", "   :confidence: low"),
    }.items():
        (root / f"memory/{name}.rst").write_text(f"{name}\n====\n\n{entry.format(*values)}")
    with (root / "memory/dashboards.rst").open("a") as dashboards:
        dashboards.write('\nLow\n---\n\n.. needlist::\n   :filter: confidence == "low"\n')
    sphinx_build(root, "html", code=1)  # Sphinx-Needs warns of the ID.
    page = read(root, "memory/dashboards.html")

    def listed(section):
        return sorted(link.text for link in page.select(f"{section} a.memory-link"))

    assert listed("#due-for-review") == ["Overdue"]
    assert listed("#open-risks") == listed("#low") == ["Risky"]
    assert listed("#decisions") == ["Overdue", "Settled"]
    assert sorted(cell.text for cell in page.select("td.needs_confidence")) == ["", "high"]
    anchor = page.select_one("#open-risks a.memory-link")["href"].partition("#")[2]
    assert read(root, "id/X_same.html").select_one(f"#{anchor} h1").text == "Risky"


def test_no_symlink_or_include_brings_personal_text_into_a_build(root, tmp_path):
    arguments = ("--tags", "topic:me", "--body", "privatebody", "--personal", "--everywhere")
    memory("add", "pref", "Mine", *arguments)
    folder = Path(personal.everywhere_folder(), "memory")
    (root / "memory/mine[1].rst").symlink_to(folder / "preferences.rst")
    (root / "memory/folder").symlink_to(folder)
    for build in (stock_build, sphinx_build):
        build(root, "html")
        assert "privatebody" not in published(root)
    (root / "memory/own.rst").write_text("Own\n===\n\n.. literalinclude:: folder/preferences.rst\n")
    assert "holds personal memories" in memory("rebuild", "--html", code=1).stderr
    assert "privatebody" not in published(root)


def test_a_link_opens_a_teams_own_need_which_is_no_memory(workspace, root, repo):
    needs = {
        "REQ_1": {"type": "req", "status": "open", "asil": "D", "owner": ["a"], "links": ["X"]},
        "HAZ_1": {"type": "risk", "status": "active", "confidence": 5, "supersedes": ["REQ_1"]},
    }
    for name, need in needs.items():
        need |= {"id": name, "title": f"<{name}> holds", "docname": "spec"}
    project = {"current_version": "1", "versions": {"1": {"needs": needs}}}
    (repo / "needs.json").write_text(json.dumps(project))
    with (root / "conf.py").open("a") as conf:
        conf.write(
            'needs_external_needs = [{"base_url": "../docs", "json_path": "../needs.json"}]\n'
        )
    (root / "memory/own.rst").write_text(
        "Own\n===\n\n.. dec:: Two circuits\n   :id: DEC_two\n   :status: active\n"
        "   :tags: topic:x\n   :relates: REQ_1, HAZ_1\n\n   One may fail.\n"
    )
    stock_build(root, "html")
    assert "HAZ_1" not in text(root, "dashboards")
    assert "../../docs/spec.html#REQ_1" in text(root, "own")

    sphinx_build(root, "html")
    links = read(root, "id/DEC_two.html").select(".memory-links a")
    assert {link.text: link["href"] for link in links} == {
        f"<{name}> holds ({name})": f"../../docs/spec.html#{name}" for name in needs
    }
    assert "HAZ_1" not in text(root, "dashboards")
    assert [path.stem for path in written(root)] == ["DEC_two"]


@pytest.mark.parametrize(
    "change",
    [
        "import sphinx_needs; sphinx_needs.__version__ = '9.2.0'",
        "import sphinx_needs.needs, sphinx_needs.filter_common as old; del old.process_filters",
    ],
)
def test_another_sphinx_needs_gives_the_plain_site_with_a_notice(workspace, root, change):
    add(workspace, "Overdue", fields={"review_after": "2001-01-01"})
    # The shim in a team's repository may be older than the package that its CI installs.
    shutil.copytree(DATA / "format-2/_ext", root / "_ext", dirs_exist_ok=True)
    shutil.copy(DATA / "format-2/memory/dashboards.rst", root / "memory")
    code = f"import sys; {change}; from sphinx.cmd.build import main; sys.exit(main(sys.argv[1:]))"
    done = run(sys.executable, "-c", code, "-W", "-q", root, root / "_build/html")
    assert done.stderr.startswith("notice: The full site does not support this Sphinx-Needs")
    assert "the pages are plain" in read(root, "index.html").text
    assert "Overdue" in read(root, "memory/dashboards.html").select_one("#due-for-review").text


def test_a_workspace_of_format_2_has_the_upkeep_tiles_and_gets_the_views_by_upgrading(repo):
    root = shutil.copytree(DATA / "format-2", repo / "older")
    with Workspace(root) as workspace:
        add(workspace, "Core", id="FACT_core", tags="topic:a,tier:core", when="at the start")
        sphinx_build(root, "html")
        assert (
            read(root, "memory/dashboards.html").select_one("[data-concern=core] strong").text
            == "1"
        )
        page = read(root, "id/FACT_core.html")
        assert page.select_one(".memory-when").text == "Needed when: at the start"
        assert page.select_one(".memory-body").text == "Some detail."
        workspace.upgrade()
    for name in ("memory/dashboards.rst", "_ext/memory_workspace.py"):
        template = (TOP / "templates/workspace" / name).read_text("utf-8")
        assert (root / name).read_text("utf-8") == template
        assert (TOP / ".memories" / name).read_text("utf-8") == template

"""What a build of the site needs, and what a second build does."""

import sys

from playwright.sync_api import expect

from ai_memory_protocol import Workspace
from support import add, memory, run, sphinx_build

# Python takes a module that is None in sys.modules for one that is not installed.
STOCK = """
import sys
sys.modules.update(dict.fromkeys(("furo", "markdown_it", "ai_memory_protocol")))
from sphinx.cmd.build import main
sys.exit(main(sys.argv[1:]))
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
    return {path: path.stat().st_mtime_ns for path in root.glob("_build/html/memory/*.html")}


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
    add(workspace, "Guide", "note", body="Some **bold** <b>text</b>", links=links)
    (root / "memory/aside.rst").write_text("Aside\n=====\n\n.. note:: Only an admonition.\n")
    stock_build(root, "html")
    page = visit(root, "memory/dashboards.html")
    expect(page.locator("#contradictions table")).to_contain_text("NOTE_guide")
    expect(page.locator("#review-queue table")).to_contain_text("First")
    assert "&lt;b&gt;text" in text(root, "notes")
    assert 'class="admonition note"' in text(root, "aside")

    sphinx_build(root, "html")
    assert (root / "_build/html/_static/memory").is_dir()
    add(workspace, "Bare", body="")
    assert "empty_body: failed" in stock_build(root, "html", code=1).stderr


def test_a_later_build_writes_just_the_pages_that_differ(workspace, root):
    fact = add(workspace, "A fact", fields={"review_after": "2100-01-01"})
    sphinx_build(root, "html")
    assert rewritten(root) == set()

    add(workspace, "A risk", "risk", links={"relates": fact})
    sphinx_build(root, "needs")
    assert rewritten(root) == {"risks", "facts", "dashboards", "index"}
    assert "A risk" in text(root, "facts")
    assert "2100-01-01" not in text(root, "dashboards")

    assert rewritten(root, env={"SOURCE_DATE_EPOCH": "4102444800"}) == {"dashboards"}
    assert "2100-01-01" in text(root, "dashboards")

    (root / "memory/risks.rst").unlink()
    (root / "memory/dashboards.rst").write_text("Dashboards\n==========\n")
    sphinx_build(root, "html")
    assert not (root / "_build/html/memory/risks.html").exists()
    assert "A risk" not in text(root, "facts")
    assert "risks.html" not in text(root, "goals")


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
    expect(page.locator(".sidebar-tree .toctree-l1 > a")).to_have_text(["Dashboards", "Memories"])
    page.get_by_label("Search memories").fill("ops-1")
    expect(page.locator(".memory-hit .memory-title")).to_have_text(["Restart"])

"""What a site says about cited code when the repository is not in its simplest state."""

import shlex

import pytest
from playwright.sync_api import expect

from support import add, commit, git, memory, sphinx_build

from .sample import published, read

pytestmark = pytest.mark.slow

# Put together here, so that no scanner takes this file for a leak.
KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEmiddleOfTheKey\n-----END RSA PRIVATE KEY-----\n"
ODD_PATH = "a & b/it's $(odd) #1.py"


def test_a_diff_shows_no_line_of_a_key_that_was_taken_out(workspace, root, repo):
    for name in ("deleted", "replaced"):
        (repo / f"{name}.pem").write_text(KEY.replace("Key", f"Key{name}"))
        add(workspace, f"The {name} key", id=f"FACT_{name}", cite=[f"{name}.pem:2"])
    commit()
    git("rm", "deleted.pem")
    (repo / "replaced.pem").write_text("Ask the vault.\n")
    commit()
    sphinx_build(root, "html")
    assert "middleOfTheKey" not in published(root)
    for name in ("deleted", "replaced"):
        citation = read(root, f"id/FACT_{name}.html").select_one(".memory-citation")
        assert "may hold a secret (Private Key)" in citation.text


def test_a_shallow_clone_credits_no_commit_with_what_came_before_it(workspace, repo, tmp_path):
    (repo / "a.py").write_text("def limit():\n    return 1\n")
    add(workspace, "The limit", id="FACT_a", cite=["a.py::limit"])
    commit("Describe the limit")
    (repo / "a.py").write_text("def limit():\n    return 2\n")
    commit("Raise the limit")
    workspace.update("FACT_a", fields={"confidence": "low"})
    commit("Doubt the limit")
    git("clone", "--depth", "2", repo.as_uri(), tmp_path / "shallow")
    root = tmp_path / "shallow/.memories"
    sphinx_build(root, "html")
    page = read(root, "id/FACT_a.html")
    assert [each.text for each in page.select(".memory-history .memory-subject")] == [
        "Doubt the limit"
    ]
    assert "built from a shallow clone" in page.text
    assert "lacks the version that was cited" in page.select_one(".memory-citation").text
    assert not page.select(".memory-diff")


def test_the_commands_for_a_memory_whose_code_is_gone_work_with_any_path(
    workspace, root, repo, visit
):
    (repo / ODD_PATH).parent.mkdir()
    (repo / ODD_PATH).write_text("MARKUP = '</code><script>alert(1)</script>'\n")
    add(workspace, "Odd", id="FACT_a", cite=[ODD_PATH], fields={"review_after": "2001-01-01"})
    commit()
    (repo / ODD_PATH).unlink()
    commit("Drop <img src=x onerror=alert(1)>")
    sphinx_build(root, "html")
    citation = visit(root, "id/FACT_a.html").locator(".memory-citation")
    expect(citation.locator(".memory-path")).to_have_text(ODD_PATH)
    expect(citation.locator("del")).to_contain_text("</code><script>alert(1)</script>")
    expect(citation.locator("p", has_text="Removed in")).to_contain_text("Drop <img src=x")
    citation.get_by_role("link", name="More on this folder").click()
    expect(citation.page.locator("h1")).to_have_text("a & b/")

    due, recent = (
        [code.text for code in read(root, f"attention/{kind}.html").select(".memory-remedy code")]
        for kind in ("due", "recent")
    )
    assert due == recent
    *if_it_holds, if_wrong = due
    assert if_wrong == "memory resolve FACT_a --reason WHY"
    for command in if_it_holds:
        memory(*shlex.split(command)[1:])
    assert not workspace.stale()


def test_a_lost_quote_and_each_change_to_cited_lines_are_named(workspace, root, repo):
    code = "def limit():\n    a = 1\n    b = 2\n    c = 3\n    return a + b + c\n"
    (repo / "a.py").write_text(code)
    add(workspace, "The limit", id="FACT_lines", cite=["a.py::limit"])
    add(workspace, "The first part", id="FACT_quote", cite=["a.py"], quote=["a = 1", "return a"])
    commit()
    for old, new in (("a = 1", "a = 7"), ("b = 2", "b = 8")):
        code = code.replace(old, new)
        (repo / "a.py").write_text(code)
        commit(f"Set {new}")
    (repo / "a.py").write_text("import os\n\n\n" + code.replace("c = 3", "c = 9"))
    sphinx_build(root, "html")
    citation = read(root, "id/FACT_lines.html").select_one(".memory-citation")
    assert [each.text for each in citation.select(".memory-subject")] == ["Set a = 7", "Set b = 8"]
    assert "A further change is not committed yet." in citation.text
    page = read(root, "id/FACT_quote.html")
    assert [each.text for each in page.select(".memory-quotes li")] == ["a = 1 gone", "return a"]
    command = page.select_one(".memory-remedy code").text.replace("NEW_CODE", "'a = 7'")
    memory(*shlex.split(command)[1:])
    assert [hit.memory.id for hit in workspace.stale()] == ["FACT_lines"]

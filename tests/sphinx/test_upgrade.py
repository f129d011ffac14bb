import shutil

import pytest

from ai_memory_protocol import Workspace
from ai_memory_protocol.model.memory import own_values
from support import DATA, add, built_needs, memory, recalled, snapshot, sphinx_build


@pytest.fixture
def older(project):
    return shutil.copytree(DATA / "older", project / ".memories")


@pytest.mark.slow
def test_an_older_workspace_reads_and_takes_writes_as_it_is(older):
    conf = (older / "conf.py").read_bytes()
    with Workspace(older) as workspace:
        assert recalled(workspace, "renewals") == ["POL_renewals", "FACT_loan"]
        written = workspace.add("policy", 'Fines [[copy("id")]]', tags="topic:fines", body="None.")
        assert [warning.kind for warning in written.warnings] == ["policy_without_branch"]
        assert written.memory.title == 'Fines [[copy("id")]]'
        assert "[[" not in written.rst
    assert (older / "conf.py").read_bytes() == conf
    assert "memory upgrade" in memory("rebuild").stdout
    assert built_needs(older)["POL_renewals"]["branch"] == "north"


@pytest.mark.slow
def test_upgrade_passes_the_build_and_keeps_everything(older):
    files = snapshot(older)
    assert "-needs_extra_options" in memory("upgrade", "--dry-run").stdout
    assert snapshot(older) == files
    with Workspace(older) as workspace:
        before = [own_values(each) for each in workspace.list(all=True)]
        memory("upgrade")
        assert [own_values(each) for each in workspace.list(all=True)] == before
        sphinx_build(older, "html")
        assert built_needs(older)["POL_renewals"]["enforces"] == ["FACT_loan"]
        assert "   Counted **per item**." in (older / "memory/facts.rst").read_text()
        assert 'language = "en"  # Our own setting.' in (older / "conf.py").read_text()
        add(workspace, "Bare", "policy", body="")
    output = sphinx_build(older, code=1).stderr
    assert "policy_without_branch: failed" in output
    assert "empty_body: failed" in output
    assert "up to date" in memory("upgrade").stdout


def append(older, text):
    with (older / "conf.py").open("a") as conf:
        conf.write(text)


@pytest.mark.slow
def test_upgrade_carries_over_the_usual_additions(older):
    append(
        older,
        "import sphinx_rtd_theme\nhtml_theme_path = [sphinx_rtd_theme.get_html_theme_path()]\n"
        'needs_global_options = {"owner": {"default": "desk"}}\n'
        """needs_warnings["todo"] = "'No description' in description"\n"""
        """needs_warnings["tagged"] = "'topic:description-format' in tags"\n""",
    )
    memory("upgrade")
    sphinx_build(older)
    with Workspace(older) as workspace:
        assert workspace.get("FACT_loan").field("owner") == "desk"
        written = workspace.add("fact", "T", tags="topic:description-format", body="No description")
    assert [warning.kind for warning in written.warnings] == ["todo", "tagged"]


def test_upgrade_names_a_line_that_it_would_break(older):
    append(older, 'ALL = needs_extra_options + ["more"]\n')
    before = snapshot(older)
    assert "conf.py:23 uses needs_extra_options" in memory("upgrade", code=1).stderr
    assert snapshot(older) == before

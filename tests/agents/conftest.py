import pytest

from hooking import CODE
from support import add, commit


@pytest.fixture(autouse=True)
def strict(isolated, monkeypatch):
    """Let a hook's fault show, since silence is also a right answer."""
    monkeypatch.setenv("MEMORY_HOOK_DEBUG", "1")


@pytest.fixture
def app(repo, workspace):
    """A committed file, with one memory on its second function."""
    (file := repo / "app.py").write_text(CODE)
    add(workspace, "Step one keeps its input", id="FACT_one", body="Why.", cite=["app.py:4-5"])
    commit()
    return file

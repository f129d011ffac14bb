import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ai_memory_protocol import Workspace
from support import git

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
#: Each test has a home folder of its own, but a model is downloaded once.
DOWNLOADS = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))


@pytest.fixture(scope="session", autouse=True)
def skip_without_symlinks(tmp_path_factory):
    """Windows refuses a symlink without its developer mode. Wine reports success and makes none."""

    def skip(_target, link, *_, **__):
        # pytest links NAMEcurrent to each temporary folder, and does without if it cannot.
        if not str(link).endswith("current"):
            pytest.skip("needs symlinks")

    link = tmp_path_factory.mktemp("symlink") / "link"
    with suppress(OSError):
        link.symlink_to(__file__)
    with pytest.MonkeyPatch.context() as patch:
        if not link.is_symlink():
            patch.setattr(os, "symlink", skip)
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Run each test in an empty project, apart from the user's settings, models and git."""
    for name in [
        name
        for name in os.environ
        if name.startswith(("MEMORY_", "GIT_", "GITHUB_"))
        or name.endswith("_PROJECT_DIR")
        or name in ("CI", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "CODEX_HOME")
    ]:
        monkeypatch.delenv(name)
    (config := tmp_path / "gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("MEMORY_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("MEMORY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HOME", DOWNLOADS)
    (user := tmp_path / "user").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(user))
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "config"))
    (project := tmp_path / "project").mkdir()
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def project(isolated):
    """The current directory."""
    return isolated


@pytest.fixture
def workspace(project):
    with Workspace.init(project / ".memories", name="Test") as opened:
        yield opened


@pytest.fixture
def root(workspace):
    return Path(workspace.root)


@pytest.fixture
def repo(project, workspace):
    """The project as a git repository with the empty workspace committed on main."""
    git("init")
    git("add", "-A")
    git("commit", "-m", "Start")
    return project


@pytest.fixture
def anyio_backend():
    return "asyncio"

import pytest


@pytest.fixture
def write(project):
    """Write a file of the project, and the folders above it."""

    def write(name, text):
        (path := project / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def flags(workspace):
    """Return the one-line story of each flag."""

    def flags():
        drifts = workspace.drifts(workspace.stale())
        return [drift.summary for own in drifts.values() for drift in own]

    return flags

"""A pytest plugin that skips a test when it reaches for something that this system lacks."""

import os
import tempfile
from contextlib import suppress

import pytest


@pytest.fixture(scope="session", autouse=True)
def skip_what_the_system_lacks():
    with pytest.MonkeyPatch.context() as patch:
        if not _makes_symlinks():
            patch.setattr(os, "symlink", lambda *_, **__: pytest.skip("needs symlinks"))
        yield


def _makes_symlinks():
    """Windows refuses without its developer mode. Wine reports success and makes none."""
    with tempfile.TemporaryDirectory() as folder:
        link = os.path.join(folder, "link")
        with suppress(OSError):
            os.symlink(folder, link, target_is_directory=True)
        return os.path.islink(link)

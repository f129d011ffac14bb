"""Keeping personal text, and files that the commands do not read, out of every build."""

import glob
import os

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from ..store import location, scan
from ..transaction import personal


def setup(app: Sphinx) -> None:
    """Guard the build, whichever builder runs it."""
    app.connect("config-inited", _exclude_outside_symlinks)
    app.connect("env-updated", _refuse_personal_includes)


def _exclude_outside_symlinks(app: Sphinx, config: Config) -> None:
    stamps = scan.scan(os.path.realpath(app.srcdir))
    outside = [glob.escape(name) for name, stamp in stamps.items() if stamp == scan.OUTSIDE]
    config.exclude_patterns = [*config.exclude_patterns, *sorted(outside)]


def _refuse_personal_includes(app: Sphinx, env: BuildEnvironment) -> None:
    """Stop before anything is written. A directive that reads a file notes it as a dependency."""
    root = os.path.realpath(app.srcdir)
    for document, files in sorted(env.dependencies.items()):
        for file in files:
            path = os.path.join(root, file)
            if not location.contains(root, path) and personal.holds(path):
                raise SphinxError(
                    f"{document}.rst takes in {os.path.basename(path)}, which holds personal "
                    "memories. A build is shared, so remove that directive."
                )

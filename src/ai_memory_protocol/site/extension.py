"""Connecting the site's parts to a Sphinx build."""

import runpy
import sys
from contextlib import ExitStack
from importlib import import_module

import sphinx_needs
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from ..sphinx.templates import TEMPLATES
from . import privacy
from .garbage import uncollected

#: The release of Sphinx-Needs with whose internals the site is tested.
TESTED_NEEDS = "9.1"


def connect(app: Sphinx) -> bool:
    """Listen to the build. Return False if it will give the plain site."""
    app.add_config_value("memory_site_code", True, "html", types=bool)
    privacy.setup(app)
    if not _is_needs_supported():
        _build_plain_site(app)
        return False
    from .documents import navigation

    navigation.setup(app)
    app.connect("config-inited", _shorten_title)
    app.connect("builder-inited", _add_site)
    # Between these two events, Sphinx loads what the last build saved.
    loading = ExitStack()
    app.connect("config-inited", lambda *_: loading.enter_context(uncollected()), priority=900)
    app.connect("builder-inited", lambda _: loading.close(), priority=100)
    return True


def _is_needs_supported() -> bool:
    if sphinx_needs.__version__.split(".")[:2] != TESTED_NEEDS.split("."):
        return False
    try:
        import_module(f"{__package__}.needs_internals")
    except ImportError:
        return False
    return True


def _build_plain_site(app: Sphinx) -> None:
    notice = (
        f"The full site does not support this Sphinx-Needs ({sphinx_needs.__version__}), so the "
        "pages are plain. The gates still apply. Upgrade ai-memory-protocol, or install "
        f"sphinx-needs=={TESTED_NEEDS}.*"
    )
    # A Sphinx warning would fail a build with -W.
    print(f"notice: {notice}", file=sys.stderr)

    def show_notice(_: Sphinx, doctree: nodes.document, page: str) -> None:
        if page == app.config.root_doc:
            section = doctree.next_node(nodes.section) or doctree
            section.append(nodes.paragraph("", notice))

    app.connect("doctree-resolved", show_notice)
    # The workspace's own shim may be from an earlier release.
    shim = runpy.run_path(str(TEMPLATES / "workspace" / "_ext" / "memory_workspace.py"))
    shim["setup_plain_site"](app)


def _shorten_title(_: Sphinx, config: Config) -> None:
    if config.html_title.split() == f"{config.project} {config.release} documentation".split():
        config.html_title = config.project


def _add_site(app: Sphinx) -> None:
    # A build of needs.json alone does not even import the site.
    if app.builder.name in ("html", "dirhtml"):
        from . import build

        # Sphinx-Needs finishes its data at priority 500.
        app.connect("write-started", build.start, priority=600)

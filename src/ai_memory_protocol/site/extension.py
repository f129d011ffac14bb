"""Connecting the site's parts to a Sphinx build."""

from sphinx.application import Sphinx
from sphinx.config import Config

from .documents import navigation


def connect(app: Sphinx) -> None:
    """Listen to the build."""
    app.add_config_value("memory_site_code", True, "html", types=bool)
    navigation.setup(app)
    app.connect("config-inited", _shorten_title)
    app.connect("builder-inited", _add_site)


def _shorten_title(_: Sphinx, config: Config) -> None:
    if config.html_title.split() == f"{config.project} {config.release} documentation".split():
        config.html_title = config.project


def _add_site(app: Sphinx) -> None:
    # A build of needs.json alone does not even import the site.
    if app.builder.name in ("html", "dirhtml"):
        from .build import SiteBuild

        # Sphinx-Needs finishes its data at priority 500.
        app.connect("write-started", lambda app, _: SiteBuild(app).start(), priority=600)

"""Listing the dashboards once, under the front page, whatever the toctrees' patterns match."""

from collections.abc import Set

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

DASHBOARDS = "memory/dashboards"


def setup(app: Sphinx) -> None:
    """Edit the toctrees before Sphinx collects them."""
    app.connect("doctree-read", _place_dashboards, priority=400)
    app.connect("env-get-outdated", _front_page_if_affected)


def _place_dashboards(app: Sphinx, doctree: nodes.document) -> None:
    env = app.env
    if DASHBOARDS not in env.found_docs:
        return
    if env.docname == app.config.root_doc:
        trees = list(doctree.findall(addnodes.toctree))
        if trees and not any(DASHBOARDS in tree["includefiles"] for tree in trees):
            trees[0]["entries"].insert(0, (None, DASHBOARDS))
            trees[0]["includefiles"].insert(0, DASHBOARDS)
    elif env.docname == "memory/index":
        for tree in doctree.findall(addnodes.toctree):
            if tree["glob"] and DASHBOARDS in tree["includefiles"]:
                tree["entries"] = [entry for entry in tree["entries"] if entry[1] != DASHBOARDS]
                tree["includefiles"].remove(DASHBOARDS)


def _front_page_if_affected(
    app: Sphinx, _env: BuildEnvironment, added: Set[str], _changed: Set[str], removed: Set[str]
) -> list[str]:
    return [app.config.root_doc] if DASHBOARDS in added | removed else []

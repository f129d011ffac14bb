"""Connects Sphinx to this workspace. Do not edit it: ``memory doctor --fix`` restores it.

With ai-memory-protocol installed, that package builds the full site. With only Sphinx and
Sphinx-Needs, the gates still apply and the dashboards are plain tables.
"""

import datetime
import html
import os
from importlib.util import find_spec

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.directives.admonitions import Note

SHIM_VERSION = 1
SITE = "ai_memory_protocol.site"


def setup(app):
    """Register the extension."""
    app.setup_extension("sphinx_needs")
    # Sphinx-Needs registers its types at config-inited, and warns if a name is taken.
    app.connect("config-inited", _adjust_settings, priority=1)
    app.connect("config-inited", _share_note_directive, priority=900)
    app.connect("env-before-read-docs", _forget_changed_files)
    app.connect("html-page-context", _escape_project_name)
    has_site = _is_installed(SITE)
    if has_site:
        app.setup_extension(SITE)
    else:
        app.add_directive("needflow", _flow_as_table(app), override=True)
        app.connect("doctree-resolved", _fill_in_filters, priority=400)
    # Saved state from a build with the site does not suit one without it.
    version = 2 * SHIM_VERSION + has_site
    return {"env_version": version, "parallel_read_safe": True, "parallel_write_safe": True}


def _is_installed(module):
    try:
        return find_spec(module) is not None
    except ImportError:
        return False


def _directive(name):
    return directives.directive(name, None, None)[0]


def _adjust_settings(app, config):
    if config.html_theme == "furo" and not _is_installed("furo"):
        config.html_theme = "alabaster"
        config.html_theme_options = {"page_width": "1280px", "body_max_width": "none"}
    # "note" is taken on purpose. A dashboard that reaches its limit says so on its page.
    config.suppress_warnings = [*config.suppress_warnings, "app.add_directive", "needs.max_items"]


def _share_note_directive(app, config):
    """``note`` is both a type of memory and an RST admonition. A memory is the one with an ID."""
    if not any(kind["directive"] == "note" for kind in config.needs_types):
        return

    class NoteOrMemory(_directive("note")):
        def run(self):
            if "id" in self.options:
                return super().run()
            opening = [*self.arguments[0].split("\n"), ""] if self.arguments else []
            content = StringList(opening, self.get_source_info()[0]) + self.content
            spec = Note.option_spec
            options = {key: spec[key](value) for key, value in self.options.items() if key in spec}
            place = (self.lineno, self.content_offset, self.block_text)
            return Note(
                self.name, [], options, content, *place, self.state, self.state_machine
            ).run()

    app.add_directive("note", NoteOrMemory, override=True)


def _forget_changed_files(app, env, docnames):
    """Otherwise an entry that moved to another file is taken for a duplicate, and dropped."""
    for docname in docnames:
        if docname in env.all_docs:
            app.emit("env-purge-doc", env, docname)


def _escape_project_name(app, page, template, context, doctree):
    """Themes print the project's name as it is, which would make markup of it."""
    for name in ("project", "docstitle", "shorttitle"):
        context[name] = html.escape(context[name])


def _flow_as_table(app):
    """Return a ``needflow`` that lists its memories and links, and so needs no Graphviz or Java."""
    flow, table = _directive("needflow"), _directive("needtable")

    class FlowAsTable(table):
        option_spec = flow.option_spec

        def run(self):
            links = self.options.get("link_types") or ",".join(app.config.needs_links)
            kept = ("filter", "filter-func", "filter_warning", "status", "tags", "types")
            self.options = {key: self.options[key] for key in kept if key in self.options}
            self.options["columns"] = f"id, title, {links.replace(';', ',')}"
            return super().run()

    return FlowAsTable


def _fill_in_filters(app, doctree, docname):
    """Replace the placeholders, as nearly as a filter can. It knows only ISO dates, and no code."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    now = datetime.datetime.fromtimestamp(int(epoch), datetime.UTC) if epoch else None
    today = (now or datetime.datetime.now()).date()
    live = "status not in ('deprecated', 'resolved') and not supersedes_back"
    expired = f"'' < (expires_at or '')[:10] <= '{today}'"
    current = f"{live} and not {expired}"
    since = today - datetime.timedelta(14)
    filters = {
        "{today}": str(today),
        "{current}": f"({current})",
        "{drifted}": "(False)",
        "{due}": f"({live} and '' < (review_after or '')[:10] <= '{today}')",
        "{expired}": f"({live} and {expired})",
        "{contradictory}": f"({current} and (contradicts or contradicts_back))",
        "{recent}": f"({current} and (created_at or '')[:10] > '{since}' and not verified_at)",
    }
    for view in doctree.findall(nodes.Element):
        if isinstance(view.get("filter"), str):
            if "{drifted}" in view["filter"]:
                view["filter_warning"] = "Only a build with ai-memory-protocol can check the code."
            for placeholder, text in filters.items():
                view["filter"] = view["filter"].replace(placeholder, text)

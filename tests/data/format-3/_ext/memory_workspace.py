"""Connects Sphinx to this workspace. Do not edit it: ``memory doctor --fix`` restores it.

With ai-memory-protocol installed, that package builds the full site. With only Sphinx and
Sphinx-Needs, the gates still apply and the dashboards are plain tables.
"""

import datetime
import glob
import html
import json
import os
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.directives.admonitions import Note

SHIM_VERSION = 2
SITE = "ai_memory_protocol.site"


def setup(app):
    """Register the extension."""
    app.setup_extension("sphinx_needs")
    # Sphinx-Needs registers its types at config-inited, and warns if a name is taken.
    app.connect("config-inited", _adjust_settings, priority=1)
    app.connect("config-inited", _accept_external_needs, priority=11)
    app.connect("config-inited", _share_note_directive, priority=900)
    app.connect("env-before-read-docs", _forget_changed_files)
    app.connect("html-page-context", _escape_project_name)
    has_site = _is_installed(SITE)
    if has_site:
        app.setup_extension(SITE)
    else:
        app.connect("config-inited", _exclude_outside_symlinks)
        setup_plain_site(app)
    # Saved state from a build with the site does not suit one without it.
    version = 2 * SHIM_VERSION + has_site
    return {"env_version": version, "parallel_read_safe": True, "parallel_write_safe": True}


def setup_plain_site(app):
    """Make the dashboards work with Sphinx-Needs alone."""
    app.add_directive("needflow", _flow_as_table(app), override=True)
    app.connect("doctree-resolved", _fill_in_filters, priority=400)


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


def _exclude_outside_symlinks(app, config):
    """A symlink that leaves the workspace may lead to personal memories."""
    root = Path(app.srcdir).resolve()
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in (*folders, *files)):
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                name = glob.escape(path.relative_to(root).as_posix())
                config.exclude_patterns = [*config.exclude_patterns, name]
        folders[:] = [name for name in folders if name not in config.exclude_patterns]


def _accept_external_needs(app, config):
    """Another project has its own types, statuses and fields. Load a copy that fits ours."""
    for number, source in enumerate(config.needs_external_needs):
        try:
            if source.get("json_url"):
                with urlopen(source["json_url"], timeout=60) as reply:
                    project = json.load(reply)
            else:
                project = json.loads(Path(app.confdir, source["json_path"]).read_bytes())
            for version in project["versions"].values():
                version.pop("needs_schema", None)
                for need in version.get("needs", {}).values():
                    _fit_external_need(need, config)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue  # Sphinx-Needs says what is wrong with the source.
        copy = Path(app.doctreedir, f"external-needs-{number}.json")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(json.dumps(project), encoding="utf-8")
        source.pop("json_url", None)
        source["json_path"] = str(copy)
        config.suppress_warnings = [*config.suppress_warnings, "needs.unknown_external_keys"]


def _fit_external_need(need, config):
    """Declare a need's type, and drop its links and each value that conf.py would refuse."""
    if need["type"] not in [kind["directive"] for kind in config.needs_types]:
        title = need.get("type_name") or need["type"]
        kind = {"directive": need["type"], "title": title, "prefix": ""}
        config.needs_types = [*config.needs_types, kind]
    for name in (*config.needs_links, "links", "parent_needs", "constraints", "layout", "parts"):
        need.pop(name, None)
    for name in ("jinja_content", "template", "pre_template", "post_template"):
        need.pop(name, None)
    for name, field in config.needs_fields.items():
        schema, value = field.get("schema", {}), need.get(name)
        is_not_text = schema.get("type") == "string" and not isinstance(value, str)
        if is_not_text or value not in schema.get("enum", [value]):
            need.pop(name, None)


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
    live = "not is_external and status not in ('deprecated', 'resolved') and not supersedes_back"
    expired = f"'' < (expires_at or '')[:10] <= '{today}'"
    current = f"{live} and not {expired}"
    since = today - datetime.timedelta(14)
    # Before format 3 there are no triggers, and the "when" line stands in the body.
    has_format_3 = {"when", "on_command", "on_code"} <= set(app.config.needs_fields)
    triggers = "(on_command or on_code)" if has_format_3 else "False"
    no_when = "not when" if has_format_3 else "'Needed when: ' not in content"
    filters = {
        "{today}": str(today),
        "{current}": f"({current})",
        "{drifted}": "(False)",
        "{due}": f"({live} and '' < (review_after or '')[:10] <= '{today}')",
        "{expired}": f"({live} and {expired})",
        "{contradictory}": f"({current} and (contradicts or contradicts_back))",
        "{recent}": f"({current} and (created_at or '')[:10] > '{since}' and not verified_at)",
        "{questions}": f"({current} and type == 'q')",
        "{risks}": f"({current} and type == 'risk')",
        "{core}": f"({current} and 'tier:core' in [tag.lower() for tag in tags])",
        "{triggers}": f"({current} and {triggers})",
        "{no_when}": f"({current} and {no_when})",
    }
    for view in doctree.findall(nodes.Element):
        if isinstance(view.get("filter"), str):
            if "{drifted}" in view["filter"]:
                view["filter_warning"] = "Only a build with ai-memory-protocol can check the code."
            for placeholder, text in filters.items():
                view["filter"] = view["filter"].replace(placeholder, text)

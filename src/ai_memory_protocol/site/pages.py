"""Taking part in an HTML build, from its first page to its last."""

import zlib
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

from . import cards, explorer, flows, views
from .catalog import Catalog
from .freshness import Freshness

_HERE = Path(__file__).parent
_GRAPH_SCRIPTS = ("vendor/cytoscape.min.js", "dom.js", "layout.js", "graph.js")
_EXPLORER_SCRIPTS = ("data.js", "search.js", "explorer.js")


class Site:
    """The state of one build of the site."""

    _catalog: Catalog
    _freshness: Freshness

    def __init__(self, app: Sphinx) -> None:
        assert isinstance(app.builder, StandaloneHTMLBuilder)
        self._builder = app.builder
        self._app = app
        self._with_graphs: set[str] = set()

    def connect(self) -> None:
        """Listen to the build. Sphinx-Needs does its own work at priority 500."""
        # The front page's search takes the place of Sphinx's, whose index is slow to make.
        self._builder.search = False
        self._app.connect("write-started", self._start, priority=600)
        self._app.connect("doctree-resolved", self._before_needs, priority=400)
        self._app.connect("doctree-resolved", self._after_needs, priority=600)
        self._app.connect("html-page-context", self._dress, priority=600)
        self._app.connect("html-collect-pages", self._catch_up)

    def _start(self, app: Sphinx, _: object) -> None:
        self._catalog = Catalog(app)
        static = _HERE / "static"
        files = {
            path.relative_to(static): path.read_bytes()
            for path in sorted(static.rglob("[!.]*"))
            if path.is_file()
        }
        code = [path.read_bytes() for path in sorted(_HERE.glob("*.*"))]
        version = zlib.crc32(b"".join((*files.values(), *code)))
        self._freshness = Freshness(app, self._catalog, str(version))
        files[Path("data.js")] = explorer.script(self._catalog, app.config.root_doc)
        for name, data in files.items():
            target = app.outdir / "_static" / "memory" / name
            if not target.exists() or target.read_bytes() != data:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)

    def _before_needs(self, app: Sphinx, doctree: nodes.document, page: str) -> None:
        is_front = page == app.config.root_doc
        cards.replace_needs(doctree, app.env, self._catalog, page)
        has_views = views.prepare(doctree, self._catalog, page)
        if flows.replace_flows(doctree, app, self._catalog, page) or is_front:
            self._with_graphs.add(page)
        if is_front:
            explorer.insert(doctree)
        self._freshness.note(page, shows_everything=has_views or is_front)

    def _after_needs(self, _: Sphinx, doctree: nodes.document, page: str) -> None:
        views.finish(doctree, self._catalog, page)

    def _dress(
        self, app: Sphinx, page: str, _template: str, context: dict[str, Any], _: object
    ) -> None:
        front, pathto = app.config.root_doc, context["pathto"]
        context["pathto"] = lambda name, *rest, **named: pathto(
            front if name == "search" else name, *rest, **named
        )
        if not context.get("favicon_url"):
            context["favicon_url"] = pathto("_static/memory/icon.svg", resource=True)
        # Added to the builder, a file goes on this page alone.
        self._builder.add_css_file("memory/site.css", priority=700)
        scripts = _GRAPH_SCRIPTS * (page in self._with_graphs) + _EXPLORER_SCRIPTS * (page == front)
        for script in scripts:
            self._builder.add_js_file(f"memory/{script}", defer="defer")

    def _catch_up(self, app: Sphinx) -> list[Any]:
        if stale := self._freshness.stale():
            self._builder.write_documents(stale)
        for page in self._freshness.gone():
            path = self._builder.get_output_path(page).resolve()
            if path.is_relative_to(app.outdir.resolve()):
                path.unlink(missing_ok=True)
        self._freshness.save()
        return []

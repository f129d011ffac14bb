"""Taking part in an HTML build, from its first page to its last."""

import json
import os
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.errors import SphinxError
from sphinx_needs.api import get_needs_view

from ..model.errors import MemoryProtocolError
from ..model.visible import visible
from ..operations.opening import open_storage
from ..sphinx.rebuild import take_in
from ..transaction.reading import Transaction
from .documents import cards, navigation, tables
from .documents.filters import Filters
from .documents.views import Views
from .garbage import uncollected
from .knowledge import search_index
from .knowledge.cache import BuildCache, digest
from .knowledge.snapshot import ExternalNeed, Snapshot
from .needs_internals import SphinxNeedsData
from .pages import explorer, forwarding, frame, markdown, menu, scripts
from .pages.addresses import Addresses
from .pages.contents import Contents, Page
from .pages.output import Output
from .pages.renderer import Renderer

_STATIC = Path(__file__).with_name("static")
_SCRIPTS = ("dom.js", "place.js", "page.js")
_GRAPH_SCRIPTS = ("vendor/cytoscape.min.js", "layout.js", "graph.js")
_SEARCH_PARTS = "words stemmer index scores times question keywords paths named ranking recall"
_EXPLORER_SCRIPTS = (
    "data.js",
    *(f"search/{part}.js" for part in _SEARCH_PARTS.split()),
    *("toolbar.js", "results.js", "filters.js", "explorer.js"),
)


def start(app: Sphinx, _: object) -> None:
    """Join a build that has read its files."""
    with uncollected():
        SiteBuild(app).start()


class SiteBuild:
    """The state of one build of the site."""

    def __init__(self, app: Sphinx) -> None:
        assert isinstance(app.builder, StandaloneHTMLBuilder)
        self._app = app
        self._builder = builder = app.builder
        self._front: str = app.config.root_doc
        self._cache = BuildCache(Path(app.doctreedir))
        snapshot, self._search_index = _read(app, self._cache)
        addresses = Addresses(
            snapshot, front=self._front, documents=app.env.found_docs, uri_of=builder.get_target_uri
        )
        links = SphinxNeedsData(app.env).get_schema().iter_link_fields()
        self._renderer = renderer = Renderer(
            snapshot,
            addresses,
            types=app.config.needs_types,
            link_labels={
                each.name: (each.display.outgoing, each.display.incoming) for each in links
            },
            cache_folder=Path(app.doctreedir),
        )
        self._storage = navigation.storage_documents(app.env)
        shown = app.env.found_docs - self._storage
        prose = {document: navigation.paragraphs_of(app.env, document) for document in shown}
        self._contents = Contents(renderer, prose, self._cache)
        self._not_in_menu = self._storage | self._contents.type_documents
        self._menu = navigation.menu(app.env, self._not_in_menu) + self._contents.menu()
        self._filters = Filters(app, snapshot)
        self._views = Views(app, renderer, self._filters)
        self._cards = cards.Cards(app, renderer)
        self._output = Output(Path(app.outdir))
        self._written: set[str] = set()
        self._while_writing = ExitStack()

    def start(self) -> None:
        """Write the scripts and their data, and listen to the rest of the build."""
        # The front page's search takes the place of Sphinx's, whose index is slow to make.
        self._builder.search = False
        # What a page adds to this object would be lost in another process.
        self._builder.parallel_ok = False
        self._while_writing.enter_context(self._filters.agreeing_with_commands())
        self._write_static_files()
        # Sphinx-Needs and the theme do their own work at priority 500.
        self._app.connect("doctree-resolved", self._before_needs, priority=400)
        self._app.connect("doctree-resolved", self._after_needs, priority=600)
        self._app.connect("html-page-context", self._add_menu, priority=400)
        self._app.connect("html-page-context", self._add_assets, priority=600)
        self._app.connect("html-collect-pages", self._finish)

    def _write_static_files(self) -> None:
        folder = Path(self._app.outdir, "_static", "memory")
        for path in _STATIC.rglob("[!.]*"):
            if path.is_file():
                self._output.write(folder / path.relative_to(_STATIC), path.read_bytes())
        index = json.dumps(self._search_index, separators=(",", ":"))
        data = scripts.assignment("memoryData", scripts.to_json(explorer.data(self._renderer)))
        data += scripts.assignment("memoryIndex", index)
        self._output.write(folder / "data.js", data)
        self._output.write(folder / "addresses.js", forwarding.addresses_script(self._renderer))

    def _before_needs(self, _: Sphinx, doctree: nodes.document, page: str) -> None:
        self._written.add(page)
        self._cards.replace(doctree, page, is_shown=page not in self._storage)
        self._views.prepare(doctree, page)
        navigation.leave_out_of_toctrees(doctree, self._not_in_menu)
        if page == self._front:
            _insert_below_opening(doctree, self._renderer.render("explorer", page))

    def _after_needs(self, _: Sphinx, doctree: nodes.document, page: str) -> None:
        tables.finish(doctree, self._renderer, page, self._views.shared_ids_in_tables)
        cards.point_to_memory_pages(doctree, self._renderer, page)

    def _add_menu(
        self, _: Sphinx, page: str, _template: str, context: dict[str, Any], doctree: object
    ) -> None:
        if doctree:
            for part in ("body", "title", "toc"):
                context[part] = visible(context[part])
            self._cards.collect(context["body"], page)
        selected = context.get(frame.MENU_PAGE, page)
        html = menu.render(self._menu, self._renderer, page=page, selected=selected)
        context["toctree"] = lambda **_: "" if page in self._storage else html
        # These follow the order of the files, which the site does not.
        context.update(prev=None, next=None, parents=[])

    def _add_assets(
        self, _: Sphinx, page: str, _template: str, context: dict[str, Any], doctree: object
    ) -> None:
        pathto = context["pathto"]
        context["pathto"] = lambda name, *rest, **named: pathto(
            self._front if name == "search" else name, *rest, **named
        )
        if not context.get("favicon_url"):
            context["favicon_url"] = pathto("_static/memory/icon.svg", resource=True)
        names = list(_SCRIPTS)
        has_explorer = page == self._front and bool(self._renderer.snapshot.entries)
        if has_explorer or page in self._views.with_graphs:
            names += _GRAPH_SCRIPTS
        if has_explorer:
            names += _EXPLORER_SCRIPTS
        if doctree:
            names.append("forward.js")
        # Added to the builder, a file goes on this page alone.
        self._builder.add_css_file("memory/site.css", priority=700)
        for script in names:
            self._builder.add_js_file(f"memory/{script}", defer="defer")

    def _finish(self, app: Sphinx) -> list[Any]:
        # Any page may show any memory, and the day and the code change without its file changing.
        shown = app.env.found_docs - self._storage
        with_markup = {n["docname"] for n in get_needs_view(app).values() if cards.has_markup(n)}
        with self._while_writing:
            if unwritten := (shown | self._storage.intersection(with_markup)) - self._written:
                self._builder.write_documents(unwritten)
        path_of = self._builder.get_output_path
        frames = frame.Frames(self._builder)
        taken = set(shown)
        for name, html in forwarding.renamed_pages(self._renderer):
            self._output.write(path_of(name), html)
        for page in self._contents.pages(self._cards.markup, self._views.overflow):
            inputs = digest(page.inputs, page.title, frames.digest(page.name, page.menu_page))
            self._output.write_if_changed(
                path_of(page.name), inputs, partial(_framed, page, frames)
            )
            taken.add(page.name)
        documents = app.env.found_docs | self._output.documents_before
        documents |= forwarding.documents_in_history(self._renderer.snapshot.root)
        for name, html in forwarding.pages(documents - taken, self._renderer, self._contents):
            self._output.write(path_of(name), html)
        if "404" not in shown:
            html = forwarding.not_found_page(self._renderer)
            self._output.write(Path(app.outdir, "404.html"), html)
        self._output.finish(documents, kept={path_of(name) for name in shown})
        self._cache.save()
        return []


def _framed(page: Page, frames: frame.Frames) -> str:
    body = page.render_body()
    return frames.around(body, page=page.name, title=page.title, menu_page=page.menu_page)


def _read(app: Sphinx, cache: BuildCache) -> tuple[Snapshot, dict[str, Any]]:
    """Return the memories and their search index. Other layers stay out, since a site is shared."""
    needs = get_needs_view(app).values()
    external_needs = {
        need["id"]: ExternalNeed(need["title"], need["external_url"] or "")
        for need in needs
        if need["is_external"]
    }

    def ask(transaction: Transaction) -> tuple[Snapshot, dict[str, Any]]:
        if epoch := os.environ.get("SOURCE_DATE_EPOCH"):
            transaction.today = datetime.fromtimestamp(int(epoch), UTC).date().isoformat()
        snapshot = Snapshot(
            transaction,
            cache,
            external_needs=external_needs,
            shows_code=app.config.memory_site_code,
            links_in=markdown.links_in,
        )
        return snapshot, search_index.export(transaction, snapshot, cache)

    try:
        with closing(open_storage(os.path.realpath(app.srcdir))) as storage:
            take_in(storage, map(dict, needs))
            return storage.read(ask)
    except MemoryProtocolError as error:
        raise SphinxError(f"The site cannot read the memories: {error}") from error


def _insert_below_opening(doctree: nodes.document, html: str) -> None:
    parent = doctree.next_node(nodes.section) or doctree
    later = (
        at for at, child in enumerate(parent) if isinstance(child, nodes.section | nodes.compound)
    )
    parent.insert(next(later, len(parent)), cards.raw(html))

"""The cells of a ``needtable``, which Sphinx-Needs fills with values as they are stored."""

from docutils import nodes
from sphinx_needs.directives.needtable import NeedtableRow, NeedtableTable

from ..knowledge.snapshot import Entry
from ..pages import details
from ..pages.renderer import Renderer
from .cards import raw

#: The class of a table whose rows are to be turned round.
NEWEST_FIRST = "memory-newest-first"


def finish(doctree: nodes.document, renderer: Renderer, page: str) -> None:
    """Decode the text in each table, make titles links, and show each memory's standing."""
    for table in list(doctree.findall(NeedtableTable)):
        if NEWEST_FIRST in table["classes"]:
            for body in table.findall(nodes.tbody):
                body.children.reverse()
        for row in list(table.findall(NeedtableRow)):
            if entry := renderer.snapshot.find(row["html_attributes"]["data-need-id"]):
                _decode_row(row, entry, renderer, page)


def _decode_row(row: nodes.row, entry: Entry, renderer: Renderer, page: str) -> None:
    cells = [(cell["classes"][0].removeprefix("needs_"), cell) for cell in row.findall(nodes.entry)]
    marked = "status" if "status" in dict(cells) else "title"
    for column, cell in cells:
        if column in ("title", "status"):
            shows_marks = column == marked
            html = renderer.render(
                "cell", page, entry=entry, column=column, shows_marks=shows_marks
            )
            cell[:] = [raw(html)]
        elif column == "content":
            cell[:] = [raw(renderer.body(entry, renderer.links(page)))]
        elif column == "tags":
            cell[:] = [nodes.paragraph("", ", ".join(entry.tags))]
        elif column in entry.memory.fields and not cell.next_node(nodes.reference):
            cell[:] = [nodes.paragraph("", details.text_of(column, entry.memory.fields[column]))]

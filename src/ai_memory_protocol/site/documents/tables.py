"""The cells of a ``needtable``, which Sphinx-Needs fills with values as they are stored."""

from collections.abc import Mapping, Sequence

from docutils import nodes

from ..knowledge.entry import Entry
from ..needs_internals import NeedtableRow, NeedtableTable
from ..pages import details
from ..pages.renderer import Renderer
from .cards import raw

#: The class of a table whose rows are to be reversed.
NEWEST_FIRST = "memory-newest-first"


def finish(
    doctree: nodes.document,
    renderer: Renderer,
    page: str,
    shared_ids_in_tables: Mapping[str, Sequence[Entry]],
) -> None:
    """Decode the text in each table, make titles links, and show each memory's standing."""
    snapshot = renderer.snapshot
    for table in list(doctree.findall(NeedtableTable)):
        if NEWEST_FIRST in table["classes"]:
            for body in table.findall(nodes.tbody):
                body.children.reverse()
        name = next((name for name in table["classes"] if name in shared_ids_in_tables), None)
        for row in list(table.findall(NeedtableRow)):
            memory_id = row["html_attributes"]["data-need-id"]
            if name and snapshot.is_shared(memory_id):
                # Sphinx-Needs knows only one of the entries, so its row is the pattern for each.
                entries = [e for e in shared_ids_in_tables[name] if e.memory.id == memory_id]
                row.parent.replace(row, [_row_like(row, e, renderer, page) for e in entries])
            elif entry := snapshot.find(memory_id):
                _decode_row(row, entry, renderer, page)


def _row_like(pattern: nodes.row, entry: Entry, renderer: Renderer, page: str) -> nodes.row:
    row = pattern.deepcopy()
    values = entry.memory.to_record()
    values["type_name"] = renderer.type_labels.get(entry.memory.type, entry.memory.type)
    for column, cell in _cells(row):
        if column != "id":
            value = values.get(column, "")
            text = ", ".join(value) if isinstance(value, list) else str(value)
            cell[:] = [nodes.paragraph("", text)]
    _decode_row(row, entry, renderer, page)
    return row


def _cells(row: nodes.row) -> list[tuple[str, nodes.entry]]:
    return [(cell["classes"][0].removeprefix("needs_"), cell) for cell in row.findall(nodes.entry)]


def _decode_row(row: nodes.row, entry: Entry, renderer: Renderer, page: str) -> None:
    cells = _cells(row)
    columns = dict(cells)
    first_column, _ = cells[0]
    # The standing goes in the best column that the table has.
    marked = next((name for name in ("status", "title") if name in columns), first_column)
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
    if marked not in ("status", "title") and not entry.is_current:
        html = renderer.render("cell", page, entry=entry, column=marked, shows_marks=True)
        columns[marked].append(raw(html))

"""Bringing over the rows of a ``memory.db``, each of them once."""

from pathlib import Path

from ..model import ids
from ..model.errors import InvalidInputError
from ..model.progress import Progress, no_progress
from ..model.results import Imported
from ..search.catalog import Catalog
from ..textfile import decode, read_bytes
from ..transaction.edit import Edit
from . import tables
from .database import Database
from .stored import add_row, stored_rows
from .tables import Row

# Lists of the memories that came over. They are committed, so that a row whose memory was pruned
# or renamed does not come back from the file, which never changes.
_RECEIPTS = "imported"


def migrate(
    edit: Edit, database: Database, *, progress: Progress = no_progress, report_known: bool = False
) -> Imported:
    """Add the rows that are new, with their ids and timestamps."""
    due = waiting(edit.root, edit.catalog, database)
    added, skipped = _add_rows(edit, due, progress)
    for row in database.rows if report_known else ():
        if (name := tables.memory_id(row, edit.schema.id_pattern)) not in due:
            skipped.append((_place(row), f"it already came over as {name}"))
    return Imported(added, database.skipped + skipped)


def waiting(root: str, catalog: Catalog | None, database: Database) -> dict[str, Row]:
    """Return the rows that have yet to come over, by the ID that each one's memory will have."""
    if not database.rows:
        return {}
    known = set(catalog.ids() if catalog else ())
    for receipt in Path(root, _RECEIPTS).glob("bank-*.txt"):
        known.update(decode(read_bytes("", str(receipt)) or b"").text.split())
    pattern = catalog.schema.id_pattern if catalog else ""
    named = {tables.memory_id(row, pattern): row for row in database.rows}
    due = {name: row for name, row in named.items() if name not in known}
    sections = stored_rows(catalog if due else None).sections
    taken = {section: set(rows) for section, rows in sections.items()}
    for name, row in due.items():
        due[name] = tables.with_free_id(row, taken[row.section], name)
        taken[row.section].add(due[name].id)
    return due


def _add_rows(edit: Edit, due: dict[str, Row], progress: Progress) -> Imported:
    """Add the rows. One that is refused, as for a secret, is skipped and stays in its file."""
    # The files are named for the rows and not for the branch. Two branches that bring over the
    # same rows then add the same files, which git merges into one.
    batch = ids.fingerprint(" ".join(due))[:6]
    result = Imported([], [])
    for done, (name, row) in enumerate(due.items(), 1):
        try:
            result.added.append(add_row(edit, row, name, f"bank-{batch}"))
        except InvalidInputError as error:
            result.skipped.append((_place(row), str(error)))
        progress(done, len(due))
    if receipt := "".join(f"{memory.id}\n" for memory in result.added):
        edit.files.put(f"{_RECEIPTS}/bank-{ids.fingerprint(receipt)}.txt", receipt.encode())
    return result


def _place(row: Row) -> str:
    return f"{row.section} row {row.id}"

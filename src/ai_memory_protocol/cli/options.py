"""The arguments and flags that several commands share."""

from collections.abc import Callable
from typing import Annotated

from .. import Workspace
from ..model.errors import MemoryProtocolError
from ..model.schema import TYPES
from .parser import Argument, Option


def _ids(incomplete: str) -> list[str]:
    try:
        known = Workspace().ids()
    except MemoryProtocolError:
        return []
    return [memory_id for memory_id in known if memory_id.startswith(incomplete)]


def among(choices: tuple[str, ...]) -> Callable[[], tuple[str, ...]]:
    """Return a function that completes a value from fixed choices."""
    return lambda: choices


TYPES_HELP = f"{', '.join(TYPES)}, or a type from conf.py."
LINKS_PANEL = "Links and citations"

Id = Annotated[
    str, Argument(metavar="ID", help="A memory's ID, in any letter case.", complete=_ids)
]
Ids = Annotated[list[str], Argument(metavar="ID...", help="One ID or more.", complete=_ids)]
TextOrJson = Annotated[str, Option("--format", "-f", help="text or json.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")]
AllowSecrets = Annotated[
    bool, Option("--allow-secrets", help="Write text even though it looks like a credential.")
]
Rebuild = Annotated[
    bool, Option("--rebuild", help="Run Sphinx afterwards. Recall does not need it.")
]

TagFilter = Annotated[list[str] | None, Option("--tag", "-t", help="Only with all of these tags.")]
TypeFilter = Annotated[
    str, Option(help=f"Only this type: {TYPES_HELP}", complete=among(tuple(TYPES)))
]
ShowBody = Annotated[bool, Option("--body", "-b", help="Show bodies too.")]
ValidAt = Annotated[str, Option(metavar="DATE", help="Only what held on this date.")]

Quotes = Annotated[
    list[str] | None,
    Option(
        metavar="TEXT",
        help="Cited code that makes it true; only its loss flags. '' removes earlier ones.",
        panel=LINKS_PANEL,
    ),
]

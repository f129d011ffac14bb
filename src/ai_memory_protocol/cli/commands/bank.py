"""``memory bank``: the five sections, from the terminal."""

import os
from typing import Annotated

from ... import Bank, Workspace
from ...model.errors import InvalidInputError, NotFoundError, shown
from ...model.records import to_json
from ...render import bank as text
from ...render.text import one_line
from .. import options as opt
from ..parser import Argument, Option
from ..session import is_named, say, show_warnings, wants_json, warn, workspace

Section = Annotated[
    str, Argument(help=f"{', '.join(Bank.SECTIONS)}.", complete=lambda: list(Bank.SECTIONS))
]
Project = Annotated[
    str, Option(metavar="DIR", help="The project; else that of the workspace, else this folder.")
]


def init(project: Project = "", allow_secrets: opt.AllowSecrets = False) -> None:
    """Set up the bank, and bring over the rows of memory-bank/memory.db. Safe to repeat.

    Examples:
    memory bank init
    """
    bank = _bank(project)
    for line in text.arrivals(bank.initialize(allow_secrets)):
        say(one_line(line))
    say(f"The memory bank is in {bank.root}")
    _warn_if_ignored(bank)


def status(project: Project = "", format: opt.TextOrJson = "text") -> None:
    """Show whether there is a bank, and how many rows each section has.

    Examples:
    memory bank status --format json
    """
    as_json, bank = wants_json(format), _bank(project)
    contents = bank.status()
    result = text.status(contents, bank.root)
    say(to_json(result | {"rows": contents.counts}) if as_json else result["message"])
    _caution(contents.warnings)


def read(
    section: Section,
    limit: Annotated[int, Option("--limit", "-l", help="The most rows; 0 for all.")] = 10,
    offset: Annotated[int, Option(help="Rows to skip first.")] = 0,
    project: Project = "",
    format: opt.TextOrJson = "text",
) -> None:
    """Show the rows of a section, newest first.

    Examples:
    memory bank read decisions
    memory bank read progress --limit 0 --format json
    """
    as_json, contents = wants_json(format), _bank(project).read(section, limit=limit, offset=offset)
    (rows,) = contents.sections.values()
    say(to_json([row.to_record() for row in rows]) if as_json else text.rows_text(rows))
    _caution(contents.warnings)


def add(
    section: Section,
    columns: Annotated[list[str], Argument(metavar="COLUMN=TEXT...", help="The row's values.")],
    project: Project = "",
    allow_secrets: opt.AllowSecrets = False,
) -> None:
    """Add a row to a section. A column that is left out is NULL.

    Examples:
    memory bank add decisions outcome="Use SQLite" reason="It needs no server"
    memory bank add focus area=Checkout
    """
    entry: dict[str, str] = {}
    for column in columns:
        name, equals, value = column.partition("=")
        if not equals or name in entry:
            raise InvalidInputError(f"{shown(column)} does not fit. Give each COLUMN=TEXT once.")
        entry[name] = value
    bank = _bank(project)
    row, memory, imported = bank.add(section, entry, allow_secrets)
    say(f"Added row {row.id} as {memory.id} → {memory.file}")
    for line in text.arrivals(imported):
        warn(one_line(line))
    _warn_if_ignored(bank)


def _warn_if_ignored(bank: Bank) -> None:
    with Workspace(bank.root) as opened:
        show_warnings(opened.ignored_by_git())


def _bank(project: str) -> Bank:
    if project:
        return Bank.at(os.path.abspath(os.path.expanduser(project)))
    try:
        return workspace().bank
    except NotFoundError:
        if is_named():
            raise
        return Bank.at(os.getcwd())


def _caution(warnings: list[str]) -> None:
    for warning in warnings:
        warn(one_line(f"warning: {warning}"))

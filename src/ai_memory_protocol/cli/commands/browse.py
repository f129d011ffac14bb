"""The commands that list what a workspace holds."""

from collections.abc import Sequence
from typing import Annotated

from ...model.errors import one_of
from ...model.records import to_json
from ...model.results import Hit
from ...render import formats, reports
from ...render.formats import FORMATS, Style
from .. import options as opt
from .. import session
from ..display import table
from ..parser import Option
from ..session import say, show_warnings, wants_json
from ..writes import acknowledge

ListFormat = Annotated[str, Option("--format", "-f", help=f"text, {', '.join(FORMATS)}.")]


def _listing(hits: Sequence[Hit], format: str, heading: str, cells: Sequence[str]) -> None:
    """Show memories in the format asked for; as text, in a table with one further column."""
    if (format := one_of("format", format, ("text", *FORMATS))) != "text":
        say(formats.render(hits, Style(format)))
        return
    rows = (
        (hit.memory.id, hit.memory.title, formats.ended(hit.memory) or hit.memory.status, cell)
        for hit, cell in zip(hits, cells, strict=True)
    )
    table(("ID", "Title", "Status", heading), rows, formats.render(hits, Style("compact")))


def related(
    id: opt.Id,
    hops: Annotated[int, Option("--hops", "-n", help="How many links to follow.")] = 2,
    format: ListFormat = "text",
) -> None:
    """Show a memory and those linked to it, in either direction.

    Examples:
    memory related DEC_use_jwt --hops 1
    """
    workspace = session.workspace()
    hits = workspace.related(id, hops=hops)
    _listing(hits, format, "Reached as", ["".join(hit.reasons) for hit in hits])
    show_warnings(hits.warnings)


def list_memories(
    type: opt.TypeFilter = "",
    status: Annotated[str, Option(help="Only with this status.")] = "",
    all: Annotated[
        bool, Option("--all", help="Deprecated, resolved and expired ones too.")
    ] = False,
    personal: Annotated[bool, Option("--personal", help="Your personal ones instead.")] = False,
    format: ListFormat = "text",
) -> None:
    """List memories in file order.

    Examples:
    memory list --type dec
    memory list --all --format json
    """
    workspace = session.workspace()
    memories = workspace.list(type=type, status=status, all=all, personal=personal)
    _listing([*map(Hit, memories)], format, "Tags", [", ".join(m.tags) for m in memories])
    show_warnings(memories.warnings)


def tags(
    prefix: Annotated[str, Option(help="Only tags with this prefix.")] = "",
    rename: Annotated[
        tuple[str, str] | None, Option(metavar="OLD NEW", help="Replace a tag on every memory.")
    ] = None,
    format: opt.TextOrJson = "text",
) -> None:
    """Count the tags in use, or rename one.

    Examples:
    memory tags --prefix topic
    memory tags --rename topic:db topic:database
    """
    as_json = wants_json(format)
    workspace = session.workspace()
    if rename:
        writes = workspace.rename_tag(*rename)
        if not as_json:
            acknowledge("Updated", writes, workspace)
            return
    counts = workspace.tags(prefix)
    groups = reports.tag_groups(counts)
    if as_json:
        say(to_json(groups))
    else:
        rows = [(name, tag, n) for name, group in groups.items() for tag, n in group.items()]
        table(("Prefix", "Tag", "Memories"), rows, reports.tags(counts))
    show_warnings(counts.warnings)


def stats(format: opt.TextOrJson = "text") -> None:
    """Count memories by type, status and confidence, and what needs attention.

    Examples:
    memory stats --format json
    """
    as_json, counted = wants_json(format), session.workspace().stats()
    if as_json:
        say(to_json(counted.to_record()))
    else:
        rows = [
            (name.replace("_", " "), ", ".join(f"{key} {n:,}" for key, n in group.items()))
            for name, group in counted.to_record().items()
        ]
        table(("Counted", "Number"), rows, "\n".join(": ".join(row) for row in rows))
    show_warnings(counted.warnings)

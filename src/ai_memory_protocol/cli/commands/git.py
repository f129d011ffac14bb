"""The commands that work with git."""

from typing import Annotated

from ...model.records import to_json
from ...render import changes
from ...render.text import counted, one_line
from .. import options as opt
from ..parser import Argument, Option
from ..session import say, show_warnings, wants_json, workspace


def history(id: opt.Id, format: opt.TextOrJson = "text") -> None:
    """Show who changed which field of a memory, and when.

    Examples:
    memory history DEC_use_jwt
    """
    events = workspace().history(id)
    as_json = wants_json(format)
    say(to_json(changes.history_records(events)) if as_json else changes.history_text(events))
    show_warnings(events.warnings)


def tidy(dry_run: opt.DryRun = False) -> None:
    """Fold the files of merged branches into the numbered files.

    Examples:
    memory tidy --dry-run
    """
    folds = workspace().tidy(dry_run=dry_run)
    verb = "Would fold" if dry_run else "Folded"
    say("\n".join(f"{verb} {name} ({counted(n)})" for name, n in folds) or "Nothing to tidy.")


def install() -> None:
    """Have this clone merge memories by ID and by field.

    Examples:
    memory git install
    """
    opened = workspace()
    opened.install_merge_driver()
    say("The merge driver is set up. Commit .gitattributes; each clone runs this command once.")
    show_warnings(opened.ignored_by_git(".gitattributes"))


def merge(
    base: Annotated[str, Argument(help="The common ancestor's version.")],
    ours: Annotated[str, Argument(help="This branch's version, which gets the result.")],
    theirs: Annotated[str, Argument(help="The other branch's version.")],
    path: Annotated[str, Argument(help="The file's path in the repository.")],
) -> None:
    """Merge three versions of a file into OURS. Git calls this.

    Examples:
    memory git merge base.rst ours.rst theirs.rst .memories/memory/facts.rst
    """
    from ... import merge_files

    if not merge_files(base, ours, theirs, path):
        raise SystemExit(1)


def resolve(
    ours: Annotated[
        bool, Option("--ours", help="Where both sides set the same value, take HEAD's.")
    ] = False,
    theirs: Annotated[bool, Option("--theirs", help="Or take the other side's.")] = False,
) -> None:
    """Resolve git's conflicts in memory files by memory and by field, and stage the result.

    Examples:
    memory git resolve
    memory git resolve --theirs
    """
    results = workspace().resolve_conflicts(ours=ours, theirs=theirs)
    for name, obstacle in results:
        say(one_line(f"Left {name}: {obstacle}." if obstacle else f"Resolved and staged {name}"))
    if not results:
        say("No memory file has a conflict.")
    if any(result.obstacle for result in results):
        raise SystemExit(1)

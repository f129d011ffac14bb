"""``memory setup``."""

from typing import Annotated

from ... import Agents
from ...render import files
from .. import options as opt
from ..parser import Argument, Option
from ..session import say, status, warn, workspace


def setup(
    client: Annotated[
        str,
        Argument(help=f"{', '.join(Agents.clients())}.", complete=Agents.clients),
    ],
    dry_run: opt.DryRun = False,
    remove: Annotated[bool, Option("--remove", help="Take out what setup put in.")] = False,
) -> None:
    """Connect an agent: write its MCP settings, instructions and start hook, then try them.

    Examples:
    memory setup claude
    memory setup vscode --dry-run
    memory setup cursor --remove
    """
    agents = workspace().agents
    done = agents.setup(client, remove=remove, dry_run=dry_run)
    for change in done.changes:
        _show(change.name, change.before, change.after, dry_run)
    for name, other in done.shared.items():
        say(f"Left {name} as it is: {other} reads it too")
    if not done.changes:
        say(f"Nothing to change for {done.label} in {done.top}")
    if dry_run or remove:
        return
    with status("Starting the server"):
        trial = agents.try_server(client)
    if trial.answered:
        say(f"The server starts from {trial.settings} and answers memory_recall.")
    for warning in trial.warnings:
        warn(f"warning: {warning}")
    if trial.answered:
        say(f"Next: {trial.next_step}. Commit the files to share them.")


def _show(name: str, before: bytes | None, after: bytes | None, dry_run: bool) -> None:
    say(files.change_line(name, before, after, dry_run=dry_run))
    if dry_run:
        # With no lines of context, the keys of other servers stay off the screen.
        say(files.diff(name, before, after, context=0))

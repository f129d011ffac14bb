"""``memory setup``."""

import os
from typing import Annotated

from ... import Agents, MemoryProtocolError, Workspace, fetch_model, model_status
from ...render import files
from .. import options as opt
from ..display import progress
from ..parser import Argument, Option
from ..session import say, status, warn, workspace


def setup(
    client: Annotated[
        str,
        Argument(
            help=f"{', '.join(Agents.clients())}. Else those that the project shows signs of.",
            complete=Agents.clients,
        ),
    ] = "",
    dry_run: opt.DryRun = False,
    remove: Annotated[bool, Option("--remove", help="Take out what setup put in.")] = False,
    no_model: Annotated[
        bool, Option("--no-model", help="Do not download the model for recall by meaning.")
    ] = False,
    cloud: Annotated[
        bool, Option("--cloud", help="With copilot: also set up GitHub's cloud agent.")
    ] = False,
) -> None:
    """Connect an agent: write its MCP settings, instructions and hooks, then try them.

    Examples:
    memory setup
    memory setup claude --no-model
    memory setup vscode --dry-run
    memory setup copilot --cloud
    memory setup cursor --remove
    """
    opened = workspace()
    done = opened.agents.setup(client, remove=remove, dry_run=dry_run, cloud=cloud)
    labels = ", ".join(done.clients.values())
    if not client:
        say(f"This project shows signs of: {labels}")
    for change in done.changes:
        _show(change.name, change.before, change.after, dry_run)
    for name, other in done.shared.items():
        say(f"Left {name} in place: {other} reads it too")
    if not done.changes:
        say(f"Nothing to change for {labels} in {done.top}")
    for warning in done.warnings:
        warn(f"warning: {warning}")
    if dry_run or remove:
        return
    with status("Starting the server"):
        trials = [opened.agents.try_server(name) for name in done.clients]
    for settings in dict.fromkeys(trial.settings for trial in trials if trial.answered):
        say(f"The server starts from {settings} and answers memory_recall.")
    for warning in dict.fromkeys(warning for trial in trials for warning in trial.warnings):
        warn(f"warning: {warning}")
    if not no_model:
        _get_model(opened)
    for trial in trials:
        if trial.answered:
            say(f"Next: {trial.next_step}.")
    if cloud:
        say(
            "Next: merge the workflow into the default branch. Then paste this into the cloud "
            "agent's MCP configuration, under Copilot in the repository's settings on GitHub:"
        )
        say(opened.agents.cloud_server_entry())
    if any(not os.path.isabs(change.name) for change in done.changes):
        say("Commit the files to share them.")


def _show(name: str, before: bytes | None, after: bytes | None, dry_run: bool) -> None:
    say(files.change_line(name, before, after, dry_run=dry_run))
    if dry_run:
        # With no lines of context, the keys of other servers stay off the screen.
        say(files.diff(name, before, after, context=0))


def _get_model(opened: Workspace) -> None:
    """Fetch the model, or say in one line how to get it. The setup works without it."""
    model = model_status()
    if model.state == "ready":
        return
    if model.state not in ("not_fetched", "unusable"):
        say(f"{model.message}. Run: {model.remedy}")
        return
    say(
        f"Fetching the model for recall by meaning: {model.download_megabytes} MB. "
        "Preparing it can take a minute, once on each machine."
    )
    try:
        fetch_model(model.name)
        with progress("Embedding") as advance:
            opened.embed(progress=advance)
    except (MemoryProtocolError, OSError):
        say(f"The model could not be fetched, so recall uses keywords alone. Run: {model.remedy}")
    else:
        say("Recall now also finds by meaning.")

"""The commands that create, build and examine the workspace itself."""

from typing import Annotated

from ... import Workspace, install_build_requirements
from ...model.outcomes import FAULT
from ...model.records import to_json
from ...render import files, reports
from ...render.text import one_line
from .. import options as opt
from ..display import table
from ..parser import Argument, Option
from ..session import named_directory, say, show_warnings, status, wants_json, workspace
from .check import from_here
from .suggest import first_findings


def init(
    directory: Annotated[
        str, Argument(metavar="[DIR]", help="The folder to create; else --dir, else .memories.")
    ] = "",
    name: Annotated[str, Option(help="The project's name, for the site.")] = "",
    author: Annotated[str, Option(help="The author, for the site.")] = "",
    install: Annotated[
        bool, Option("--install", help="Install what a build needs, if missing.")
    ] = False,
    ci: Annotated[bool, Option("--ci", help="Also write a GitHub workflow that gates it.")] = False,
) -> None:
    """Create a workspace. Files that exist are never overwritten.

    Examples:
    memory init .memories --name "My Project" --install
    memory init .memories --ci
    """
    directory = directory or named_directory() or ".memories"
    existed = Workspace.exists(directory)
    opened = Workspace.init(directory, name=name, author=author)
    say(f"{'Kept the' if existed else 'Created a'} workspace in {directory}")
    if install:
        with status("Installing"):
            install_build_requirements()
    if ci:
        workflow = opened.write_workflow()
        say(f"The workflow is {workflow}")
        say("It checks rules and drift once MEMORY_SOURCE in it names this package's git URL.")
        show_warnings(opened.ignored_by_git(workflow))
    show_warnings(opened.ignored_by_git())
    if not existed:
        say('Next: memory add fact "A thing worth knowing" --tags topic:example --body "Why"')
        if found := first_findings(opened):
            say(found)


def rebuild(
    html: Annotated[bool, Option("--html", help="Build the site too.")] = False,
    strict: Annotated[bool, Option("--strict", help="Fail if any gate or warning does.")] = False,
) -> None:
    """Run Sphinx: apply the gates and write _build/html/needs.json. This runs conf.py.

    Examples:
    memory rebuild --strict
    memory rebuild --html
    """
    opened = workspace()
    with status("Running Sphinx"):
        problems = opened.rebuild(html=html, fresh=strict)
    say(reports.build([from_here(problem, opened.root) for problem in problems]))
    if html:
        say(f"The site is {opened.root}/_build/html/index.html")
    if strict and problems:
        raise SystemExit(1)


def upgrade(dry_run: opt.DryRun = False) -> None:
    """Bring a workspace to the current format, keeping the team's own edits.

    Examples:
    memory upgrade --dry-run
    """
    opened = workspace()
    done = opened.upgrade(dry_run=dry_run)
    for name, (before, after) in done.changes.items():
        say(files.change_line(name, before, after, dry_run=dry_run))
        if dry_run and before and after:
            say(files.diff(name, before, after))
    for what in done.kept:
        say(one_line(f"{'Would keep' if dry_run else 'Kept'} {what}"))
    if not done.changes:
        say("The workspace is up to date.")
    elif not dry_run:
        say("Upgraded. Confirm with: memory rebuild --strict")
        show_warnings(opened.ignored_by_git())


def doctor(
    fix: Annotated[bool, Option("--fix", help="Apply the remedies that are safe.")] = False,
    format: opt.TextOrJson = "text",
) -> None:
    """Examine the workspace, index, dependencies, git set-up and MCP server.

    Examples:
    memory doctor --fix
    """

    as_json, opened = wants_json(format), workspace()
    with status("Examining"):
        findings = opened.doctor(fix=fix)
    if as_json:
        say(to_json([finding._asdict() for finding in findings]))
    else:
        lines = (
            f"{f.level}: {f.area}: {f.message}" + (f" Remedy: {f.remedy}" if f.remedy else "")
            for f in findings
        )
        table(("Area", "State", "Finding", "Remedy"), findings, "\n".join(map(one_line, lines)))
    if any(finding.level == FAULT for finding in findings):
        raise SystemExit(1)

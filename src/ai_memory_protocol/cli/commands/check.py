"""``check``."""

import os
import sys
from typing import Annotated

from ...model.errors import one_of
from ...model.records import to_json
from ...model.results import Problem
from ...render.text import counted, one_line
from .. import session
from ..parser import Option

Drift = Annotated[bool, Option("--drift", help="Also fail on citations whose code changed.")]
Since = Annotated[
    str, Option(metavar="BASE", help="Also report code that has broken a rule since this revision.")
]
CheckFormat = Annotated[
    str,
    Option(
        "--format", "-f", help="text, json or github. In GitHub Actions, github is the default."
    ),
]


def check(*, drift: Drift = False, since: Since = "", format: CheckFormat = "") -> None:
    """Check the gates, links, IDs, patterns and secrets, without Sphinx.

    Examples:
    memory check
    memory check --since main
    memory check --drift --format github
    """
    usual = "github" if os.environ.get("GITHUB_ACTIONS") == "true" else "text"
    format = one_of("format", format or usual, ("text", "json", "github"))
    workspace = session.workspace()
    problems = workspace.check(drift=drift, since=since)
    faults = sum(problem.is_fault for problem in problems)
    if format == "json":
        session.say(to_json([problem._asdict() for problem in problems]))
    else:
        for problem in problems:
            here = from_here(problem, workspace.root)
            session.say(_annotation(here) if format == "github" else one_line(str(here)))
        session.say(f"Found {counted(faults, 'problem')}." if faults else "No problems found.")
    if faults:
        sys.exit(1)


def from_here(problem: Problem, root: str) -> Problem:
    """Return a problem with a path that an editor opens from the current directory."""
    path = os.path.join(root, problem.file)
    is_on_this_drive = os.path.splitdrive(path)[0] == os.path.splitdrive(os.getcwd())[0]
    path = os.path.relpath(path) if is_on_this_drive else path
    return problem._replace(file=path.replace(os.sep, "/")) if problem.file else problem


def _annotation(problem: Problem) -> str:
    def escaped(text: str, special: str) -> str:
        return text.translate({ord(c): f"%{ord(c):02X}" for c in f"%\r\n{special}"})

    level = "error" if problem.is_fault else "warning"
    where = f"file={escaped(problem.file, ':,')},line={problem.line or 1}"
    message = escaped(str(problem._replace(file="", line=0)), "")
    return f"::{level} {where},title={escaped(problem.kind, ':,')}::{message}"

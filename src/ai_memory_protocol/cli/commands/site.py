"""The command that shows the site."""

import gc
import sys
from typing import Annotated

from ... import Problem
from ...render import reports
from ..parser import Option
from ..session import say, status, warn, workspace
from .check import from_here


def serve(
    port: Annotated[int, Option(help="The port on 127.0.0.1; 0 takes any free one.")] = 8000,
    open_browser: Annotated[bool, Option("--open", help="Open the site in a browser.")] = False,
) -> None:
    """Build the site, serve it on this machine, and refresh it on changes. This runs conf.py.

    Examples:
    memory serve --open
    memory serve --port 0
    """
    import webbrowser

    gc.enable()  # Unlike other commands, this one runs for hours.
    opened = workspace()
    try:
        with opened.serve(port=port) as site:
            with status("Building the site"):
                _report(*site.build(), root=opened.root)
            say(f"Serving {site.url} (Ctrl-C stops it)")
            sys.stdout.flush()
            if open_browser and not webbrowser.open(site.url):
                warn("warning: No browser could be opened. Open the address yourself.")
            for build in site.rebuilds():
                _report(*build, root=opened.root)
    except KeyboardInterrupt:
        say("Stopped.")


def _report(problems: list[Problem], failure: str, *, root: str) -> None:
    if failure:
        warn(f"error: {failure}\nThe site is built again when a file changes.")
    else:
        say(reports.build([from_here(problem, root) for problem in problems]))
        sys.stdout.flush()

"""Finding and running a command, and the one place where errors become messages."""

import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from ..model.errors import MemoryProtocolError, shown
from ..version import __version__
from . import parser, session
from .commands import MEMORY, Command, Group
from .parser import DIRECTORY, HELP, VERSION, Option, Parameter, UsageError
from .session import warn

_COMPLETION = [
    Parameter(flag, bool, False, Option(flag, help="Typer provides this."))
    for flag in ("--install-completion", "--show-completion")
]


def main() -> None:
    """Run the command that ``sys.argv`` names, and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        try:
            _run(sys.argv[1:])
            _exit_at_once()
        finally:
            sys.stdout.flush()
    except MemoryProtocolError as error:
        warn(f"error: {error}")
        sys.exit(1)
    except BrokenPipeError:
        # The reader, such as head, has seen enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        warn(f"error: {place}{error.strerror or error}. Fix that, then try again.")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    if "_MEMORY_COMPLETE" in os.environ:
        _run_typer([], arguments)
    words, path = iter(arguments), list[str]()
    given: dict[str, Any] = {}
    entry: Command | Group = MEMORY
    try:
        while isinstance(entry, Group):
            options = [DIRECTORY, HELP] if path else [DIRECTORY, HELP, VERSION, *_COMPLETION]
            name = next(parser.scan(words, options, given), None)
            if VERSION.name in given:
                session.say(f"memory {__version__}")
                return
            if name is None or given.keys() - {DIRECTORY.name}:
                flags = [option.flags[0] for option in options[1:] if option.name in given]
                _run_typer(path, [*path, *flags])
            if name not in entry.commands:
                hint = parser.nearest(name, entry.commands)
                raise UsageError(f"No such command {shown(name)}.{hint}")
            entry = entry.commands[name]
            path.append(name)
        command = entry.load()
        given |= parser.parse(command, list(words))
    except UsageError as error:
        warn(f"error: {error} See: {' '.join(('memory', *path))} --help")
        sys.exit(2)
    if HELP.name in given:
        _run_typer(path, [*path, "--help"])
    session.use(given.pop(DIRECTORY.name, None))
    command(**given)


def _run_typer(path: Sequence[str], arguments: list[str]) -> NoReturn:
    """Show help or completion, and exit."""
    from .help import typer_app

    typer_app(path)(arguments, prog_name="memory")
    sys.exit(0)


def _exit_at_once() -> None:
    """Skip the interpreter's clean-up, a tenth of a recall, unless a profiler or tracer runs."""
    sys.stdout.flush()
    sys.stderr.flush()
    if sys.gettrace() or sys.getprofile():
        sys.exit(0)
    os._exit(0)

"""What the commands that write share: reading their text, and saying what was written."""

import sys
from collections.abc import Iterable

from .. import Workspace, Written
from ..model import limits
from ..model.errors import InvalidInputError
from ..render import reports
from ..textfile import decode, read_text
from . import session

_LONGEST_CHARACTER = 4


def acknowledge(
    verb: str, writes: Iterable[Written], workspace: Workspace, rebuild: bool = False
) -> None:
    """Say what was written and what is wrong with it; then build, if asked."""
    for written in writes:
        session.say(reports.outcome(verb, written))
        sys.stdout.flush()
        for line in reports.cautions(written):
            session.warn(line)
    if rebuild:
        with session.status("Running Sphinx"):
            verdict = reports.build_after_write(workspace.rebuild)
        session.say(verdict)


def text_from(text: str | None, file: str) -> str | None:
    """Return text from a flag, or else from stdin (``-``) or a file less its last newline."""
    if file and text is not None:
        raise InvalidInputError("The text is given both as a flag and as a file. Give one.")
    most = limits.BODY * _LONGEST_CHARACTER
    if "-" in (text, file):
        data = sys.stdin.buffer.read(most + 1)
        limits.at_most("Standard input", len(data), most, "bytes or more")
        decoded = decode(data).checked("stdin")
    elif file:
        decoded = read_text(file, most)
    else:
        return text
    return decoded.text.removesuffix(decoded.newline)

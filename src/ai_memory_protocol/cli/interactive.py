"""Dialogues with a person: asking a question, and editing an entry."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from .. import Workspace
from ..model.errors import InvalidInputError, MemoryProtocolError
from ..render.text import one_line
from ..textfile import decode, read_bytes
from .session import say, warn
from .writes import acknowledge


def ask(question: str, choices: Sequence[str]) -> str:
    """Ask until the answer begins one of the choices. Enter takes the first; end of input, none."""
    while True:
        answer = read_line(f"{question} [{'/'.join(choices)}]")
        if answer is None:
            return ""
        fitting = [choice for choice in choices if choice.startswith(answer.lower())]
        if fitting and (len(fitting) == 1 or not answer):
            return fitting[0]


def read_line(prompt: str) -> str | None:
    """Ask for one line. Return ``None`` at the end of the input."""
    print(one_line(prompt), end=" ", flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        print()
    return line.strip() if line else None


def edit_in_editor(workspace: Workspace, memory_id: str, allow_secrets: bool = False) -> None:
    """Let a person edit an entry until it is valid. Text that is refused stays in its file."""
    before = workspace.source(memory_id)
    descriptor, path = tempfile.mkstemp(prefix="memory-", suffix=".rst")
    with open(descriptor, "wb") as file:
        file.write(before.encode())
    while True:
        saved = decode(_edited(path))
        after = saved.text.replace(saved.newline, "\n")
        try:
            saved.checked(path)
            if after == before:
                say("Nothing changed.")
            else:
                written = workspace.replace_source(
                    memory_id, before=before, after=after, allow_secrets=allow_secrets
                )
                acknowledge("Updated", [written], workspace)
        except MemoryProtocolError as error:
            warn(str(error))
            if not sys.stdin.isatty() or ask("Edit again?", ("yes", "no")) != "yes":
                raise InvalidInputError(f"Nothing was stored. Your text is in {path}") from error
        else:
            os.remove(path)
            return


def _edited(path: str) -> bytes:
    # By its bare name, Windows would look for the program in the current folder first.
    usual = os.path.expandvars(r"%SystemRoot%\notepad.exe") if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    try:
        words = [word.strip('"') for word in shlex.split(editor, posix=os.name != "nt")]
        subprocess.run([*words, path], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise InvalidInputError(
            f"The editor {editor} failed, so nothing was stored; the text is in {path}. "
            "Set EDITOR to one that waits until you close the file."
        ) from error
    return read_bytes("", path) or b""

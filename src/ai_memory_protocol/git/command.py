"""Running git."""

import os
from collections.abc import Callable

from ..model.errors import MemoryProtocolError
from . import programs

#: The oldest git that has every option used here. The newest of them is ``log --diff-merges``.
OLDEST_VERSION = (2, 31)
# Paths are never patterns, and a user's settings change nothing that is read here.
_OPTIONS = (
    *("--literal-pathspecs", "--no-optional-locks"),
    *("-c", "i18n.logOutputEncoding=UTF-8", "-c", "color.ui=false", "-c", "core.quotePath=false"),
)
#: Git's exit status for a fatal error, as opposed to an answer of "no".
FATAL = 128
#: Options that keep a partial clone from downloading the objects that it lacks.
OFFLINE = ("-c", "protocol.allow=never")


class GitError(MemoryProtocolError):
    """Git could not be started, or refused a command."""

    def __init__(self, message: str, status: int = FATAL, output: bytes = b"") -> None:
        super().__init__(message)
        self.status = status
        self.output = output


def run(folder: str, *arguments: str, given: bytes = b"") -> bytes:
    """Return what a git command prints."""
    import subprocess

    try:
        done = subprocess.run(
            [_program(), *_OPTIONS, *arguments],
            cwd=folder,
            input=given,
            capture_output=True,
            env=_environment(),
            check=False,
        )
    except (OSError, ValueError) as error:
        raise GitError(
            f"git could not be started ({error}). Install it, then try again."
        ) from error
    if done.returncode:
        cause = done.stderr.decode("utf-8", "replace").strip()
        if "unrecognized argument" in cause or "unknown option" in cause:
            cause += f". This needs git {'.'.join(map(str, OLDEST_VERSION))} or later"
        raise GitError(f"git {arguments[0]} failed: {cause}", done.returncode, done.stdout)
    return done.stdout


def start(folder: str, *arguments: str) -> Callable[[], str]:
    """Start a git command, and return a function that waits for what it prints.

    As with :func:`attempt`, that is empty if git fails. Hooks come this way, because importing
    ``subprocess`` takes longer than git does: ``benchmarks.launcher`` measures it.
    """
    if not hasattr(os, "posix_spawn"):
        return lambda: _attempt_portably(folder, *arguments)
    reading, writing = os.pipe()
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, writing, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    words = ["git", *_OPTIONS, "-C", folder, *arguments]
    try:
        process = os.posix_spawn(_program(), words, _environment(), file_actions=streams)
    except (OSError, ValueError):
        os.close(reading)
        return lambda: ""
    finally:
        os.close(writing)

    def wait() -> str:
        with open(reading, "rb") as pipe:
            output = pipe.read()
        _, status = os.waitpid(process, 0)
        return output.decode("utf-8", "replace") if status == 0 else ""

    return wait


def _program() -> str:
    if path := programs.find("git"):
        return path
    raise FileNotFoundError("it is not on the PATH")


def _environment() -> dict[str, str]:
    # A hook's own GIT_DIR may be relative, and would then be wrong from another folder.
    return {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}


def text(folder: str, *arguments: str) -> str:
    """Return what a git command prints, as text."""
    return run(folder, *arguments).decode("utf-8", "replace")


def attempt(folder: str, *arguments: str) -> str:
    """Return what a git command prints, or an empty string if it fails."""
    return start(folder, *arguments)()


def version() -> tuple[int, ...]:
    """Return the first two numbers of git's version."""
    number = text(os.curdir, "version").split()[2]
    return tuple(int(part) for part in number.split(".")[:2])


def _attempt_portably(folder: str, *arguments: str) -> str:
    try:
        return text(folder, *arguments)
    except GitError:
        return ""


def blobs(folder: str, names: list[str], *, offline: bool = False) -> list[bytes | None]:
    """Return the content of each named object, or ``None`` for one that this clone lacks."""
    if not names:
        return []
    given = "".join(f"{name}\n" for name in names).encode()
    output = run(folder, *(OFFLINE if offline else ()), "cat-file", "--batch", given=given)
    contents: list[bytes | None] = []
    at = 0
    for _ in names:
        end = output.index(b"\n", at)
        size = output[at:end].rpartition(b" ")[2]
        at = end + 1
        if size.isdigit():
            contents.append(output[at : at + int(size)])
            at += int(size) + 1
        else:
            contents.append(None)
    return contents

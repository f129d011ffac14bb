"""Running git."""

import os
import subprocess

from ..model.errors import MemoryProtocolError


class GitError(MemoryProtocolError):
    """Git refused a command."""


def run(folder: str, *arguments: str, given: bytes = b"") -> bytes:
    """Return what a git command prints. Paths are never taken as patterns."""
    # A hook's own GIT_DIR may be relative, and would then be wrong from this folder.
    inherited = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            ["git", "--literal-pathspecs", "--no-optional-locks", *arguments],
            cwd=folder,
            input=given,
            capture_output=True,
            env=inherited,
            check=False,
        )
    except (OSError, ValueError) as error:
        raise GitError(
            f"git could not be started ({error}). Install it, then try again."
        ) from error
    if done.returncode:
        cause = done.stderr.decode("utf-8", "replace").strip()
        raise GitError(f"git {arguments[0]} failed: {cause}")
    return done.stdout


def text(folder: str, *arguments: str) -> str:
    """Return what a git command prints, as text."""
    return run(folder, *arguments).decode("utf-8", "replace")


def attempt(folder: str, *arguments: str) -> str:
    """Return what a git command prints, or an empty string if it fails."""
    try:
        return text(folder, *arguments)
    except GitError:
        return ""


def blobs(folder: str, names: list[str]) -> list[bytes | None]:
    """Return the content of each named object, or ``None`` for one that this clone lacks."""
    output = run(folder, "cat-file", "--batch", given="".join(f"{n}\n" for n in names).encode())
    contents: list[bytes | None] = []
    at = 0
    for _ in names:
        end = output.index(b"\n", at)
        size = output[at:end].rpartition(b" ")[2]
        at = end + 1
        contents.append(output[at : at + int(size)] if size.isdigit() else None)
        at += int(size) + 1 if size.isdigit() else 0
    return contents

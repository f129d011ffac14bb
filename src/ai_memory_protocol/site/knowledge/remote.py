"""Links to a repository's files and commits, where its remote is on a known host."""

import re
from typing import NamedTuple
from urllib.parse import quote

from ...git import checkout, command


class _Host(NamedTuple):
    """The paths of a host's pages, below the address of a repository."""

    file: str
    lines: str
    edit: str
    commit: str


_HOSTS = {
    "github.com": _Host(
        file="blob/{ref}/{path}",
        lines="#L{start}-L{end}",
        edit="edit/{ref}/{path}#L{line}",
        commit="commit",
    ),
    "gitlab.com": _Host(
        file="-/blob/{ref}/{path}",
        lines="#L{start}-{end}",
        edit="-/edit/{ref}/{path}#L{line}",
        commit="-/commit",
    ),
    "bitbucket.org": _Host(
        file="src/{ref}/{path}",
        lines="#lines-{start}:{end}",
        edit="src/{ref}/{path}?mode=edit",
        commit="commits",
    ),
    "codeberg.org": _Host(
        file="src/{ref}/{path}",
        lines="#L{start}-L{end}",
        edit="_edit/{ref}/{path}",
        commit="commit",
    ),
}
# The user, with any password or token, and the port are matched only to be left out.
_REMOTE = re.compile(
    r"(?:[a-z+]+://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+(?=/))?[:/]+"
    r"(?P<repository>[\w.-]+(?:/[\w.-]+?)+)(?:\.git)?/*"
)


class Remote(NamedTuple):
    """A repository on a known host."""

    name: str
    url: str
    #: The folder of the checkout.
    top: str
    branch: str
    #: The commit that is checked out if the host has it, and otherwise the branch.
    ref: str

    def file(self, path: str, start: int = 0, end: int = 0) -> str:
        """Return the address of a file or folder, or of some lines."""
        host = _HOSTS[self.name]
        lines = host.lines.format(start=start, end=end) if start else ""
        return f"{self.url}/{host.file.format(ref=_quoted(self.ref), path=_quoted(path))}{lines}"

    def edit(self, path: str, line: int) -> str:
        """Return the address of the host's editor for a file."""
        page = _HOSTS[self.name].edit.format(
            ref=_quoted(self.branch), path=_quoted(path), line=line
        )
        return f"{self.url}/{page}"

    def commit(self, commit: str) -> str:
        """Return the address of a commit."""
        return f"{self.url}/{_HOSTS[self.name].commit}/{commit}"


def of(folder: str) -> Remote | None:
    """Return the remote of the checkout that holds a folder, if its host is known."""
    found = checkout.find(folder)
    if not found:
        return None
    names = command.attempt(found.top, "remote").split()
    if not names:
        return None
    name = "origin" if "origin" in names else names[0]
    url = _REMOTE.fullmatch(command.attempt(found.top, "remote", "get-url", "--", name).strip())
    if not url or url["host"].lower() not in _HOSTS:
        return None
    host = url["host"].lower()
    branch = found.branch() or found.default_branch() or "main"
    ref = branch
    # A CI job checks out a commit of the host's, often with no branch.
    if not found.branch() or command.attempt(found.top, "branch", "-r", "--contains", "HEAD"):
        ref = command.attempt(found.top, "rev-parse", "HEAD").strip() or branch
    return Remote(
        name=host, url=f"https://{host}/{url['repository']}", top=found.top, branch=branch, ref=ref
    )


def _quoted(path: str) -> str:
    return quote(path, errors="replace")

"""Where a checkout is and which branch it is on, read from git's files: no process is started."""

import os
import re
from typing import NamedTuple

from ..model import ids
from ..model.errors import NotFoundError
from ..store.location import FOLDER

#: The files by which git marks an operation that it has stopped in the middle of.
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
}
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


class Checkout(NamedTuple):
    """A working tree, its own git directory, and the one it shares with other worktrees."""

    top: str
    git_dir: str
    common_dir: str

    def branch(self) -> str:
        """Return the branch that is checked out, or an empty string on a detached HEAD."""
        head = self._symbolic(self.git_dir, "HEAD")
        # A rebase detaches HEAD, but the work still belongs to the branch.
        for state in ("rebase-merge", "rebase-apply"):
            head = head or _text(self.git_dir, state, "head-name")
        return head.removeprefix("refs/heads/") if head.startswith("refs/heads/") else ""

    def head(self) -> str:
        """Return what is checked out: a branch's ref, or else a commit."""
        return self._symbolic(self.git_dir, "HEAD") or _text(self.git_dir, "HEAD")

    def operation(self) -> str:
        """Return the operation that is waiting to be continued or aborted, if there is one."""
        for marker, name in _OPERATIONS.items():
            if os.path.exists(os.path.join(self.git_dir, marker)):
                return name
        return ""

    def default_branch(self) -> str:
        """Return the branch that others merge into, or an empty string if none stands out."""
        if remote := self._symbolic(self.common_dir, "refs/remotes/origin/HEAD"):
            return remote.removeprefix("refs/remotes/origin/")
        refs = self._refs()
        for name in _USUAL_DEFAULTS:
            if f"refs/heads/{name}" in refs or f"refs/remotes/origin/{name}" in refs:
                return name
        # A repository that has one branch and no remote has nothing else to merge into.
        return self.branch() if refs <= {f"refs/heads/{self.branch()}"} else ""

    def shard(self) -> str:
        """Return the name that this checkout's new files carry; empty on the default branch."""
        branch = self.branch()
        if self.operation():
            # A file that no commit has: continuing cannot collide with it, nor aborting reset it.
            return f"{_words(branch)}-{os.urandom(3).hex()}"
        if not branch:
            mark = ids.fingerprint(self.top + _text(self.git_dir, "HEAD"))
            return f"detached-{mark[:6]}"
        if branch == self.default_branch():
            return ""
        # The digest keeps a/b, a-b and A-B apart, also where file names ignore case.
        return f"{_words(branch)}-{ids.fingerprint(branch)[:6]}"

    @property
    def _has_reftable(self) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))

    def _symbolic(self, folder: str, name: str) -> str:
        if self._has_reftable:
            from .command import attempt

            return attempt(self.top, "symbolic-ref", "-q", name).strip()
        text = _text(folder, name)
        return text.removeprefix("ref: ") if text.startswith("ref: ") else ""

    def _refs(self) -> set[str]:
        if self._has_reftable:
            from .command import attempt

            listing = attempt(self.top, "for-each-ref", "--format=%(refname)")
        else:
            listing = _text(self.common_dir, "packed-refs")
            for folder, _, names in os.walk(os.path.join(self.common_dir, "refs")):
                within = os.path.relpath(folder, self.common_dir).replace(os.sep, "/")
                listing += "".join(f"\n{within}/{name}" for name in names)
        return set(re.findall(r"refs/(?:heads|remotes)/\S+", listing))


def find(path: str) -> Checkout | None:
    """Return the checkout that holds a real path, if there is one."""
    while True:
        git_dir = os.path.join(path, ".git")
        if (pointer := _text(git_dir)).startswith("gitdir: "):
            git_dir = os.path.join(path, pointer.removeprefix("gitdir: "))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            return Checkout(path, git_dir, os.path.join(git_dir, _text(git_dir, "commondir")))
        if path == os.path.dirname(path):
            return None
        path = os.path.dirname(path)


def project_top(root: str) -> str:
    """Return the folder that citations start from: the checkout, else the workspace's parent."""
    checkout = find(root)
    if checkout and checkout.top == root and os.path.basename(root) == FOLDER:
        # A repository of its own, such as a submodule, that describes the project around it.
        checkout = find(os.path.dirname(root))
    return checkout.top if checkout else os.path.dirname(root)


def has_commit(folder: str) -> bool:
    """Whether a folder is in a repository with a history."""
    from . import command

    return bool(find(folder) and command.attempt(folder, "rev-parse", "-q", "--verify", "HEAD"))


def require_history(folder: str, what: str) -> None:
    """Refuse to go on outside git, or before the first commit."""
    from . import command

    require_repository(folder, what)
    try:
        command.run(folder, "rev-parse", "-q", "--verify", "HEAD")
    except command.GitError as error:
        if error.status == command.FATAL:
            raise  # Git will not work here, as with safe.directory, and says why.
        raise NotFoundError(
            f"{what} needs a commit, and there is none yet. Commit the workspace."
        ) from None


def require_repository(folder: str, what: str) -> None:
    """Refuse to go on outside git."""
    if not find(folder):
        raise NotFoundError(
            f"{what} needs git, and {folder} is in no repository. Run git init in the project."
        )


def _words(branch: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", branch.lower()))[:40].strip("-") or "branch"


def _text(*path: str) -> str:
    try:
        with open(os.path.join(*path), "rb") as file:
            return file.read().decode("utf-8", "replace").strip()
    except OSError:
        return ""

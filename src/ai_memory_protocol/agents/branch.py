"""The files that the work in hand has changed."""

from collections.abc import Callable

from ..git import checkout, command

_MOST_COMMITS = 500


def start_listing(root: str) -> Callable[[], list[str]]:
    """Start git, and return a function that waits for the paths changed on this branch.

    Uncommitted and untracked files count. Outside git, or if git fails, there are none.
    """
    here = checkout.find(root)
    if not here:
        return list
    status = command.start(
        here.top,
        *("status", "--porcelain", "-z", "--untracked-files=all"),
        *("--no-renames", "--ignore-submodules"),
    )
    default = here.default_branch()
    log: Callable[[], str] | None = None
    if default and default != here.branch():
        # A commit is not the branch's own if any copy of the default branch has it, so it does
        # not matter which copy is behind. The brackets make a pattern, which may match nothing.
        merged = (f"--branches=[{default[0]}]{default[1:]}", f"--remotes=*/{default}")
        log = command.start(
            here.top,
            *("log", "-z", "--name-only", "--no-renames", "--format=", "--no-show-signature"),
            *(f"--max-count={_MOST_COMMITS}", "HEAD", "--not", *merged, "--"),
        )

    def wait() -> list[str]:
        uncommitted = (entry[len("XY ") :] for entry in status().split("\0"))
        committed = log().split("\0") if log else []
        return sorted({*uncommitted, *committed} - {""})

    return wait

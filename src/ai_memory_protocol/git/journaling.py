"""The journal, told where git stands: a write belongs to the branch that it was made on."""

from collections.abc import Mapping, Sequence

from ..store import journal
from ..store.journal import Replacement
from ..store.lock import is_pending
from . import checkout, command


def commit(root: str, changes: Mapping[str, Replacement]) -> None:
    """Make all the changes or none. The caller holds the write lock."""
    if changes:
        journal.commit(root, changes, head=_head(root))


def recover(root: str) -> None:
    """Finish or undo a write that was cut short. The caller holds the write lock."""
    if is_pending(root):
        journal.settle(root, head=_head(root), committed=lambda names: _committed(root, names))
    journal.restore_late_appends(root)


def _head(root: str) -> str:
    here = checkout.find(root)
    return here.head() if here else ""


def _committed(root: str, names: Sequence[str]) -> set[str]:
    """Return those of the files that are just as HEAD has them, or are missing from both."""
    if not command.attempt(root, "rev-parse", "-q", "--verify", "HEAD"):
        return set()
    differing = command.attempt(root, "diff", "-z", "--name-only", "--relative", "HEAD", "--", ".")
    differing += command.attempt(root, "ls-files", "-z", "--others", "--", *names)
    return set(names) - set(differing.split("\0"))

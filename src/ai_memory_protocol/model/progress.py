"""Reporting the progress of long work."""

from collections.abc import Callable

#: Called with the number of steps that are done, and the number there are in all.
Progress = Callable[[int, int], None]


def no_progress(_done: int, _total: int) -> None:
    """The default, for a caller who does not show progress."""

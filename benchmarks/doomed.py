"""Run a memory command that dies, or finds the disk full, at its Nth step.

Usage: ``python doomed.py kill|kill-at-rename|full|count N ARGUMENT...``. A step is a call that
writes to a file or to SQLite; for ``kill-at-rename``, only a rename. Steps are counted from
outside, so the product has no hook for this.
"""

import errno
import os
import signal
import sys

from ai_memory_protocol.cli.main import main

_FILE_STEPS = {"write", "fsync", "replace", "remove", "link", "chmod", "mkdir"}
_SQL_STEPS = {"executemany", "__exit__"}


def run(fate: str, fatal_step: int) -> None:
    """Run the command that is left in ``sys.argv``."""
    steps = 0

    def watch(frame, event, function) -> None:
        nonlocal steps
        if event != "c_call" or "ai_memory_protocol" not in frame.f_code.co_filename:
            return
        name, owner = function.__name__, type(getattr(function, "__self__", None)).__name__
        if fate == "kill-at-rename" and name != "replace":
            return
        needs_room = name in ("write", "fsync", "link", "replace", "mkdir")
        if (owner != "str" and name in _FILE_STEPS) or (
            owner == "Connection" and name in _SQL_STEPS
        ):
            steps += 1
            if fate.startswith("kill") and steps == fatal_step:
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            if fate == "full" and steps >= fatal_step and needs_room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    sys.setprofile(watch)
    try:
        main()
    finally:
        sys.setprofile(None)
        if fate == "count":
            print(steps)


if __name__ == "__main__":
    run(sys.argv.pop(1), int(sys.argv.pop(1)))

"""Starting one of our modules as a process that goes on after this one has ended."""

import os
import subprocess
import sys

#: The processes that this one started. They are kept so that their exit can be collected.
_started: list[subprocess.Popen[bytes]] = []


def start(module: str, *arguments: str) -> None:
    """Run ``python -m module`` in the background."""
    _started[:] = [process for process in _started if process.poll() is None]
    # -P keeps the current folder's modules out. Open streams would make a hook's caller wait.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.dirname(sys.executable),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    _started.append(process)

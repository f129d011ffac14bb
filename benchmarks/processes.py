"""Timing a whole process, and reading its peak memory."""

import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

MEMORY = Path(sysconfig.get_path("scripts"), "memory")
# A child starts with its parent's peak, so a small Python stands between us and the one measured.
_PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
# Bytecode is cached, as it is for a user, and no model or personal memory is in use.
ENV = {
    **os.environ,
    "PYTHONDONTWRITEBYTECODE": "",
    "MEMORY_MODELS": os.devnull,
    "MEMORY_HOME": os.devnull,
}


def timed(*command: object, cwd: Path | None = None, code: int = 0) -> tuple[float, str]:
    """Return a command's seconds and its output."""
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=ENV, capture_output=True, check=False
    )
    seconds = time.perf_counter() - start
    assert done.returncode == code, done.stderr.decode()
    return seconds, done.stdout.decode()


def peak_megabytes(*command: object, cwd: Path | None = None) -> float:
    """Return the most memory that a command held."""
    peak = int(timed(sys.executable, "-c", _PEAK, *command, cwd=cwd)[1])
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)

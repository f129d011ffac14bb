"""What one call of git costs a fresh process, by ``posix_spawn`` and by ``subprocess``."""

import statistics
import subprocess
import sys

_RUNS = 31
_PROGRAM = """
import time
import ai_memory_protocol.workspace
from ai_memory_protocol.git import command
start = time.process_time()
command.{}(".", "version")
print(time.process_time() - start)
"""
_LAUNCHERS = {"posix_spawn": "attempt", "subprocess": "text"}


def main() -> None:
    """Print the median processor time of each, imports included and git's own time left out."""
    seconds: dict[str, list[float]] = {name: [] for name in _LAUNCHERS}
    for _ in range(_RUNS):
        for name, function in _LAUNCHERS.items():
            output = subprocess.check_output([sys.executable, "-c", _PROGRAM.format(function)])
            seconds[name].append(float(output))
    for name, times in seconds.items():
        print(f"{name}: {statistics.median(times) * 1000:.1f} ms")


if __name__ == "__main__":
    main()

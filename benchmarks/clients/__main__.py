"""Run real agent clients against a scripted model, and check what reaches it. Linux only.

Install the clients with benchmarks/clients/install first. Each runs in a network namespace that has
nothing but loopback, with an empty environment and a HOME of its own.
"""

import argparse
import json
import os
import socket
import sys
import tempfile
from collections import Counter
from pathlib import Path

from . import terminal, vscode
from .scenes import scenes_for, task
from .trial import Trial, started

DRIVERS = {"vscode": vscode.DRIVER, **terminal.DRIVERS}


def main() -> None:
    """Run the benchmark, print each check, and exit with 1 if any failed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("installed", type=Path, help="the folder with the clients")
    parser.add_argument("clients", nargs="+", choices=DRIVERS)
    parser.add_argument("--runs", type=int, default=1, help="how often to play the first scene")
    parser.add_argument("--scenes", nargs="+", help="play only these, such as task or rules")
    parser.add_argument("--also-set-up", nargs="+", default=[], help="clients to set up beside it")
    parser.add_argument("--record", type=Path, help="write each scene's hook payloads here")
    parser.add_argument("--keep", type=Path, help="keep the projects and requests in this folder")
    options = parser.parse_args()
    _enter_namespace()
    os.environ["MEMORY_MODELS"] = os.environ["MEMORY_HOME"] = os.devnull
    failures = 0
    for name in options.clients:
        driver = DRIVERS[name]
        program = min(options.installed.resolve().glob(driver.program), default=None)
        if not program:
            sys.exit(f"{options.installed} has no {name}. Run benchmarks/clients/install there.")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = (options.keep or Path(scratch)).resolve() / name
            with started(folder, driver, program, [driver.setup, *options.also_set_up]) as trial:
                failures += _play(name, trial, options)
    sys.exit(1 if failures else 0)


def _play(name: str, trial: Trial, options: argparse.Namespace) -> int:
    """Play a client's scenes, and return how many checks failed."""
    scenes = {scene.__name__: scene for scene in scenes_for(trial.driver)}
    failures = 0
    for scene_name in options.scenes or scenes:
        if scene_name not in scenes:
            sys.exit(f"{name} has no scene {scene_name}. Choose from: {', '.join(scenes)}.")
        runs = options.runs if scenes[scene_name] is task else 1
        passes: Counter[str] = Counter()
        for _ in range(runs):
            passes.update({check: int(held) for check, held in scenes[scene_name](trial).items()})
        for check, count in passes.items():
            verdict = "yes" if count == runs else "NO"
            print(f"{name}: {check}: {verdict} ({count} of {runs})", flush=True)
            failures += count < runs
        if options.record:
            options.record.mkdir(parents=True, exist_ok=True)
            calls = ",\n".join(map(json.dumps, trial.payloads()))
            (options.record / f"{name}-{scene_name}.json").write_text(f"[\n{calls}\n]\n")
    return failures


def _enter_namespace() -> None:
    """Run this script again without a network, unless that is where it is."""
    if os.environ.get("IN_NAMESPACE"):
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            sys.exit("The namespace has more than loopback, so no client was started.")
        return
    # With process IDs of its own too, nothing that a client starts outlives the run.
    unshare = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
    script = 'ip link set lo up && IN_NAMESPACE=1 "$@"'
    again = [sys.executable, "-m", __package__, *sys.argv[1:]]
    os.execvp("unshare", [*unshare, "sh", "-c", script, "sh", *again])


if __name__ == "__main__":
    main()

"""Run real agent clients against a scripted model, and check what reaches it. Linux only.

Install the clients from npm first. Each runs in a network namespace that has nothing but loopback,
with an empty environment and a HOME of its own.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ai_memory_protocol import Workspace

from .clients_launch import BETWEEN_TURNS, DRIVERS, OLD_LINE, Driver, Place
from .clients_model import Call, serving, tool_names
from .processes import MEMORY
from .repository import commit, git

_PROMPT = "Why are invoices rounded to whole cents?"
# Each text stands in one place only, so a request that holds it got it from there.
_IN_BRIEFING = "Indent with four spaces"
_FOR_PROMPT = "Auditors rejected fractions"
_FOR_FILE = "The gateway bans a fourth try"
_NOTICE, _REMINDER = "Your edit changed code", "Before you stop"
_ADD = Call(
    "memory_add",
    {"type": "fact", "title": "Added", "tags": "topic:x", "body": "Why.", "cite": "retry.py"},
)
# This stands before the real program on PATH, and keeps what each hook is given.
_RECORDER = """#!/bin/sh
payload=$(cat)
printf '%s\\t%s\\n' "$*" "$payload" >> '{log}'
printf '%s' "$payload" | '{memory}' "$@"
"""
Checks = dict[str, bool]


class Trial:
    """A new project with three memories, set up for one client."""

    def __init__(self, folder: Path, driver: Driver, program: Path, setups: Sequence[str]) -> None:
        self._folder, self._driver, self._program = folder, driver, program
        self.project = folder / "project"
        self.file = self.project / "retry.py"
        self.project.mkdir(parents=True)
        self.file.write_text(f"{OLD_LINE}\nDELAY_SECONDS = 2\n")
        git(self.project, "init", "-b", "main")
        with Workspace.init(self.project / ".memories") as workspace:
            tags = "topic:trial"
            workspace.add("pref", _IN_BRIEFING, tags=tags, body="Tabs differ by editor.")
            workspace.add("dec", "Round invoices to whole cents", tags=tags, body=_FOR_PROMPT)
            workspace.add("fact", "Try three times", tags=tags, body=_FOR_FILE, cite=["retry.py:1"])
        for name in setups:
            command = [MEMORY, "setup", name, "--no-model"]
            subprocess.run(command, cwd=self.project, capture_output=True, check=True)
        commit(self.project)

    def run(self, script: Sequence[Call]) -> list[dict]:
        """Run the client to its end, and return the requests that the model got."""
        home, programs = self._folder / "home", self._folder / "bin"
        programs.mkdir()
        (programs / "memory-mcp-stdio").symlink_to(MEMORY.with_name("memory-mcp-stdio"))
        (programs / "node").symlink_to(shutil.which("node"))
        (programs / "memory").write_text(_RECORDER.format(log=self._folder / "log", memory=MEMORY))
        (programs / "memory").chmod(0o755)
        path = f"{programs}:/usr/bin:/bin"
        home.mkdir()
        (home / ".profile").write_text(f"PATH='{path}'\n")  # Codex runs hooks in a login shell.
        with serving(script) as model:
            launch = self._driver.prepare(Place(home, self.project, model.url, _PROMPT))
            done = subprocess.run(
                [self._program, *launch.arguments],
                cwd=self.project,
                env={"HOME": str(home), "PATH": path, **launch.variables},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=300,
                check=False,
            )
        (self._folder / "output").write_bytes(done.stdout + done.stderr)
        (self._folder / "requests.json").write_text(json.dumps(model.requests, indent=1))
        if len(model.requests) <= len(script):
            sys.exit(f"{self._program} stopped early:\n{(done.stdout + done.stderr).decode()}")
        return model.requests

    def payloads(self) -> list[dict]:
        """Return each hook's arguments and input, without this machine's paths."""
        log = (self._folder / "log").read_text().replace(str(self._folder), "/trial")
        runs = (line.split("\t", 1) for line in log.splitlines() if line)
        return [{"command": command, "payload": json.loads(text)} for command, text in runs]


def _counts(text: str, requests: Sequence[dict]) -> list[int]:
    return [json.dumps(request).count(text) for request in requests]


def _has_added(checkout: Path) -> bool:
    with Workspace(checkout / ".memories") as workspace:
        return "FACT_added" in workspace.ids()


def task(trial: Trial, driver: Driver) -> Checks:
    """Read a file, break its memory, add another, and stop."""
    requests = trial.run([*driver.read_and_edit(trial.file), _ADD])
    offered = " ".join(tool_names(requests[0]))
    added = "memory_add runs, once approved" if driver.approves_add else "memory_add runs unasked"
    checks = {
        "our tools are in the first request": "memory_recall" in offered
        and "memory_add" in offered,
        "the instructions are, once": _counts("Recall first", requests)[0] == 1,
        "the briefing is, once": _counts(_IN_BRIEFING, requests)[0] == 1,
        "the prompt's match is, once": _counts(_FOR_PROMPT, requests)[0] == 1,
        "a file's memory follows its reading": _counts(_FOR_FILE, requests)[:4] == [0, 1, 1, 1],
        "the notice follows the edit": _counts(_NOTICE, requests)[:4] == [0, 0, 1, 1],
        added: _has_added(trial.project),
    }
    if driver.reminds:
        checks["one reminder follows the stop"] = _counts(_REMINDER, requests) == [0, 0, 0, 0, 1]
    return checks


def compaction(trial: Trial, driver: Driver) -> Checks:
    """Read a file, fill the context, and read the file again."""
    read, edit = driver.read_and_edit(trial.file)
    # A text ends the turn, and the reminder of the edit begins a second one.
    other = driver.read_and_edit(trial.project / ".memories/conf.py")[0]
    filling = Call() if driver.compacts == BETWEEN_TURNS else other
    requests = trial.run([read, edit, filling._replace(fills_context=True), read])
    counts = _counts(_FOR_FILE, requests)
    # A reminder of the edit may add one more request after these.
    return {"a file's memory comes again after compaction": counts[2:5] == [1, 0, 1]}


def worktree(trial: Trial, driver: Driver) -> Checks:
    """Enter a worktree, and add a memory."""
    trial.run([driver.enter_worktree, _ADD])
    listing = git(trial.project, "worktree", "list", "--porcelain").splitlines()
    checkouts = [Path(line.partition(" ")[2]) for line in listing if line.startswith("worktree ")]
    return {"memory_add follows into a worktree": [*map(_has_added, checkouts)] == [False, True]}


def _enter_namespace() -> None:
    """Run this script again without a network, unless that is where it is."""
    if [name for _, name in socket.if_nameindex()] == ["lo"] and os.environ.get("IN_NAMESPACE"):
        return
    if os.environ.get("IN_NAMESPACE"):
        sys.exit("The namespace has more than loopback, so no client was started.")
    script = 'ip link set lo up && IN_NAMESPACE=1 exec "$@"'
    again = [sys.executable, "-m", __spec__.name, *sys.argv[1:]]
    os.execvp("unshare", ["unshare", "--map-root-user", "--net", "sh", "-c", script, "sh", *again])


def main() -> None:
    """Run the benchmark, print each check, and exit with 1 if any failed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", type=Path, help="the node_modules folder with the clients")
    parser.add_argument("--clients", nargs="+", choices=DRIVERS, default=["codex", "gemini"])
    parser.add_argument("--also-set-up", nargs="+", default=[], help="clients to set up beside it")
    parser.add_argument("--record", type=Path, help="write each client's hook payloads here")
    parser.add_argument("--keep", type=Path, help="keep the projects and requests in this folder")
    options = parser.parse_args()
    _enter_namespace()
    os.environ["MEMORY_MODELS"] = os.devnull
    failures = 0
    for name in options.clients:
        driver = DRIVERS[name]
        program = min(options.modules.resolve().glob(driver.program), default=None)
        if not program:
            sys.exit(f"{options.modules} has no {driver.program}. Install {name} from npm there.")
        scenes = {task: True, compaction: driver.compacts, worktree: driver.enter_worktree}
        for scene in filter(scenes.get, scenes):
            with tempfile.TemporaryDirectory() as scratch:
                folder = (options.keep or Path(scratch)).resolve() / f"{name}-{scene.__name__}"
                trial = Trial(folder, driver, program, [name, *options.also_set_up])
                for check, passed in scene(trial, driver).items():
                    print(f"{name}: {check}: {'yes' if passed else 'NO'}", flush=True)
                    failures += not passed
                if options.record and scene is task:
                    runs = ",\n".join(map(json.dumps, trial.payloads()))
                    (options.record / f"{name}.json").write_text(f"[\n{runs}\n]\n")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()

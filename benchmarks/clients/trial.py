"""A small project with memories, and one client's conversations in it."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ai_memory_protocol import Workspace

from ..processes import MEMORY
from ..repository import commit, git
from .driver import Converse, Driver, Place, write
from .model import Call, Model, serving

PROMPT = "Why are invoices rounded to whole cents?"
CITED_FILE = "api/retry.py"
OLD_LINE, NEW_LINE = "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 9"
#: Each run of the command adds a line to the log.
COMMAND, COMMAND_LOG = "sh deploy.sh", "deploys.log"
FORBIDDEN_LINE = "started = datetime.utcnow()"
# Each text stands in one place only, so a request that holds it got it from there.
CORE_TITLE = "Never log card numbers"
PREFERENCE_TITLE = "Indent with four spaces"
FOR_PROMPT = "Auditors rejected fractions"
FOR_FILE = "The gateway bans a fourth try"
FOR_COMMAND = "A release on Friday once cost a weekend"
FOR_CODE = "Naive times shifted the billing day"
# This stands before the real program on PATH, and keeps what each hook is given.
_RECORDER = """#!/bin/sh
saved=$(grep -c '{new_line}' '{file}')
payload=$(cat)
printf '%s\\t%s\\t%s\\n' "$*" "$saved" "$payload" >> '{log}'
printf '%s' "$payload" | '{memory}' "$@"
"""


class Trial:
    """A started client. Each conversation begins with the project as it was committed."""

    def __init__(self, driver: Driver, place: Place, model: Model, converse: Converse) -> None:
        self.driver, self.tools = driver, driver.tools
        self.project = place.project
        self.file = place.project / CITED_FILE
        self._folder, self._output = place.project.parent, place.output
        self._model, self._converse = model, converse
        self._conversations = 0

    def run(self, script: Sequence[Call]) -> list[dict]:
        """Hold one conversation, and return the requests that the model got."""
        git(self.project, "reset", "--hard")
        git(self.project, "clean", "-fd")
        write(self._folder / "hooks.log", "")
        self._model.follow(script)
        self._converse(PROMPT)
        requests = self._model.requests
        self._conversations += 1
        write(self._folder / f"requests-{self._conversations}.json", requests)
        if len(requests) <= len(script):
            sys.exit(f"The client stopped early:\n{self._output.read_text()}")
        return requests

    def payloads(self) -> list[dict]:
        """Return the last conversation's hook calls in order, without this machine's paths."""
        log = (self._folder / "hooks.log").read_text().replace(str(self._folder), "/trial")
        calls = (line.split("\t", 2) for line in log.splitlines())
        return [
            {"command": command, "edit_is_saved": saved == "1", "payload": json.loads(payload)}
            for command, saved, payload in calls
        ]


@contextmanager
def started(folder: Path, driver: Driver, program: Path, setups: Sequence[str]) -> Iterator[Trial]:
    """Make a project in ``folder``, run ``memory setup`` for some clients, and start this one."""
    project, home = folder / "project", folder / "home"
    _make_project(project, setups)
    path = f"{_make_programs(folder)}:/usr/bin:/bin"
    write(home / ".profile", f"PATH='{path}'\n")  # Codex and VS Code ask a login shell for it.
    with serving() as model:
        place = Place(
            home, project, model.url, {"HOME": str(home), "PATH": path}, folder / "output"
        )
        with driver.start(program, place) as converse:
            yield Trial(driver, place, model, converse)


def _make_project(project: Path, setups: Sequence[str]) -> None:
    write(project / CITED_FILE, f"{OLD_LINE}\nDELAY_SECONDS = 2\n")
    write(project / "deploy.sh", f"echo deployed >> {COMMAND_LOG}\n")
    git(project, "init", "-b", "main")
    with Workspace.init(project / ".memories") as workspace:
        add, tags = workspace.add, "topic:trial"
        add("pref", PREFERENCE_TITLE, tags=tags, body="Tabs differ by editor.")
        add("dec", CORE_TITLE, tags="tier:core", body="The logs leave our network.")
        add("dec", "Round invoices to whole cents", tags=tags, body=FOR_PROMPT)
        add("fact", "Try three times", tags=tags, body=FOR_FILE, cite=[f"{CITED_FILE}:1"])
        add("pref", "Ask before a deploy", tags=tags, body=FOR_COMMAND, on_command=r"deploy\.sh")
        add("pref", "Use aware times", tags=tags, body=FOR_CODE, on_code=r"utcnow\(")
    for name in setups:
        command = [MEMORY, "setup", name, "--no-model"]
        subprocess.run(command, cwd=project, capture_output=True, check=True)
    commit(project)


def _make_programs(folder: Path) -> Path:
    programs = folder / "bin"
    recorder = _RECORDER.format(
        new_line=NEW_LINE,
        file=folder / "project" / CITED_FILE,
        log=folder / "hooks.log",
        memory=MEMORY,
    )
    write(programs / "memory", recorder)
    (programs / "memory").chmod(0o755)
    (programs / "memory-mcp-stdio").symlink_to(MEMORY.with_name("memory-mcp-stdio"))
    (programs / "node").symlink_to(shutil.which("node"))
    return programs

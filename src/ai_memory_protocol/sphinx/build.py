"""Running ``sphinx-build`` and reading what it says."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import NamedTuple

from ..model.errors import BuildError, StorageError
from ..model.results import Problem
from ..store import settings
from ..store.location import CONF, inside
from ..textfile import decode, read_bytes
from .older_conf import OLD_THEME, OPTIONAL_EXTENSIONS

OUTPUT = "_build/html"
REQUIREMENTS = {"sphinx": "sphinx>=9", "sphinx_needs": "sphinx-needs>=9.1,<9.2", "furo": "furo"}
_GATE = r"(?m)^WARNING: (.+): failed\n\s+failed needs: \d+ \((.*)\)\n\s+used filter: .*\n?"


class Outcome(NamedTuple):
    """What a finished build objected to."""

    #: The gate's name and the memory's ID, for each failure.
    failed_gates: list[tuple[str, str]]
    warnings: list[Problem]


def missing_requirements() -> list[str]:
    """Return the packages that a build needs and this Python lacks."""
    return [
        requirement for module, requirement in REQUIREMENTS.items() if not _is_installed(module)
    ]


def install_build_requirements() -> None:
    """Install the packages that a Sphinx build needs and this Python lacks."""
    if missing := missing_requirements():
        done = _python("-m", "pip", "install", *missing)
        if done.returncode:
            raise BuildError(
                f"pip could not install {', '.join(missing)}: {done.stderr.strip()[-300:]}\n"
                f"Install them into {sys.executable} yourself."
            )


def run(root: str, *, html: bool, fresh: bool, is_older: bool) -> Outcome:
    """Build ``needs.json``, and the site if asked."""
    if missing := missing_requirements():
        raise BuildError(f"The build needs {', '.join(missing)}. Run: memory init {root} --install")
    inside(root, f"{OUTPUT}/needs.json")
    arguments = ["-m", "sphinx", "-q", "--no-color", "-b", "html" if html else "needs"]
    if is_older:
        arguments += _flags_for_missing_packages(root)
    folders = ("-d", inside(root, "_build/doctrees"), root, inside(root, OUTPUT))
    done = _python(*arguments, *(["-E"] if fresh else []), *folders)
    if not fresh and "[needs.create_need]" in done.stderr:
        # Without the shim, an entry that moved to another file is taken for a duplicate.
        done = _python(*arguments, "-E", *folders)
    if done.returncode and not fresh:
        # A build that was killed can leave saved state that the next one trips over.
        done = _python(*arguments, "-E", *folders)
    if done.returncode:
        remedy = "Run: memory upgrade" if is_older else "Correct that, or run: memory doctor"
        raise BuildError(f"Sphinx stopped: {_cause(done.stderr)}\n{remedy}")
    failed = re.findall(_GATE, done.stderr)
    warnings = _warnings(re.sub(_GATE, "", done.stderr), root)
    _read_again_next_time(root, warnings)
    return Outcome(
        [(gate, memory_id) for gate, listed in failed for memory_id in listed.split(", ")], warnings
    )


def _read_again_next_time(root: str, warnings: list[Problem]) -> None:
    """Sphinx warns about a file only when it reads it, and reads it if its saved tree is gone."""
    for name in {warning.file for warning in warnings if warning.file}:
        tree = f"_build/doctrees/{name.removesuffix('.rst')}.doctree"
        if not os.path.exists(os.path.join(root, tree)) or os.path.isabs(name):
            tree = "_build/doctrees/environment.pickle"  # It is some included file, so read all.
        with suppress(OSError, StorageError):
            os.remove(inside(root, tree))


def _flags_for_missing_packages(root: str) -> tuple[str, ...]:
    """Return the flags that build an older workspace without packages that it may not use."""
    values = settings.assignments(decode(read_bytes(root, CONF) or b"").text)[0]
    absent = {name for name in (*OPTIONAL_EXTENSIONS, OLD_THEME) if not _is_installed(name)}
    flags: tuple[str, ...] = ()
    if absent & set(extensions := values.get("extensions", ())):
        flags += ("-D", "extensions=" + ",".join(e for e in extensions if e not in absent))
    return (*flags, "-D", "html_theme=furo") if values.get("html_theme") in absent else flags


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False  # Nor is the package that it would be in.


def _python(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-P", "-B", "-X", "utf8", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def _cause(output: str) -> str:
    errors = re.findall(r"(?m)^\s*(?:[\w.]*(?:Error|Exception)): (.+)", output)
    return errors[-1] if errors else " ".join(output.split())[-400:]


def _warnings(output: str, root: str) -> list[Problem]:
    pattern = (
        r"(?m)^(?:(.+?)(?::(\d*))?: )?(?:WARNING|ERROR|CRITICAL|SEVERE): (.*(?:\n[ \t]+\S.*)*)"
    )
    return [
        Problem(
            "sphinx",
            " ".join(message.split()).rstrip("."),
            path.removeprefix(root + os.sep).replace(os.sep, "/"),
            int(line or 0),
        )
        for path, line, message in re.findall(pattern, output)
    ]

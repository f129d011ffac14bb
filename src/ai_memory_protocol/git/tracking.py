"""Where git and the working tree part ways: ignored files, and tracked ones that are not there."""

import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..model.errors import StorageError
from ..model.results import Problem
from . import checkout, command

# Keeps a command line within what Windows allows.
_PATHS_PER_CALL = 100
_RULE = r"(?P<file>.+?):(?P<line>\d+):(?P<pattern>.+)\t[^\t]+"
_NO_RULE = "::\t"


class Ignored(NamedTuple):
    """A file that git ignores, and the rule that makes it so."""

    #: As the caller gave it.
    path: str
    pattern: str
    #: Where the rule stands, as ``file:line``.
    place: str

    def problem(self, memory_id: str = "") -> Problem:
        """Return the notice for this file."""
        message = (
            f"git ignores {self.path}, by the rule '{self.pattern}' at {self.place}, "
            "so it will not be committed"
        )
        remedy = "narrow that rule, or commit the file with git add --force"
        return Problem("git_notice", message, id=memory_id, remedy=remedy)


class Tracked(NamedTuple):
    """A file in git's index."""

    #: The path from the folder that was asked about, with forward slashes.
    name: str
    blob: str
    is_present: bool
    #: Whether git passes over the working copy, as in a sparse checkout or when told to.
    is_skipped: bool


def start_ignored(folder: str, paths: Iterable[str]) -> Callable[[], list[Ignored]]:
    """Start git, and return a function that waits for the paths that ``git add`` would pass over.

    They are absolute or from ``folder``, and need not exist. A tracked file is never ignored, and
    outside git nothing is.
    """
    by_checkout: dict[str, dict[str, str]] = {}
    for path in paths:
        real = os.path.realpath(os.path.join(folder, path))
        if here := checkout.find(real):
            # The leading ./ keeps a colon from being read as pathspec magic.
            by_checkout.setdefault(here.top, {})[f"./{_from_top(here, real)}"] = path
    # The index can be large, so it is read only if some rule matches.
    suspects = {top: _rules(top, list(given), "--no-index") for top, given in by_checkout.items()}

    def wait() -> list[Ignored]:
        return [
            Ignored(given[name], rule["pattern"], f"{rule['file']}:{rule['line']}")
            for top, given in by_checkout.items()
            for name, rule in _rules(top, list(suspects[top]()))().items()
        ]

    return wait


def ignore_notices(folder: str, paths: Iterable[str]) -> list[Problem]:
    """Return one notice for each rule that keeps some of the paths out of git."""
    by_rule: dict[str, list[Ignored]] = {}
    for each in start_ignored(folder, paths)():
        by_rule.setdefault(each.place, []).append(each)
    notices = []
    for files in by_rule.values():
        names = ", ".join(each.path for each in files[:3])
        if len(files) > 3:
            names += f" and {len(files) - 3} more"
        notices.append(files[0]._replace(path=names).problem())
    return notices


def _rules(top: str, names: list[str], *options: str) -> Callable[[], dict[str, re.Match[str]]]:
    """Start git, and return a function that waits for the rule that ignores each name, if any."""
    started = []
    for start in range(0, len(names), _PATHS_PER_CALL):
        batch = names[start : start + _PATHS_PER_CALL]
        arguments = ("check-ignore", "--verbose", "--non-matching", *options, "--", *batch)
        started.append((batch, command.start(top, "--no-literal-pathspecs", *arguments)))

    def wait() -> dict[str, re.Match[str]]:
        rules = {}
        for batch, output in started:
            for name, line in zip(batch, output().split("\n"), strict=False):
                rule = None if line.startswith(_NO_RULE) else re.fullmatch(_RULE, line)
                if rule and not rule["pattern"].startswith("!"):
                    rules[name] = rule
        return rules

    return wait


def tracked(path: str) -> list[Tracked]:
    """Return what git tracks in a folder, which need not exist. For a file, the name is empty."""
    real = os.path.realpath(path)
    here = checkout.find(real)
    if not here:
        return []
    start = _from_top(here, real)
    listing = command.attempt(here.top, "ls-files", "-z", "-v", "--stage", "--", start)
    files = []
    for entry in listing.split("\0")[:-1]:
        details, _, name = entry.partition("\t")
        mark, _, blob, _ = details.split()
        files.append(
            Tracked(
                name=name if start == "." else name[len(start) + 1 :],
                blob=blob,
                is_present=os.path.lexists(os.path.join(here.top, name)),
                is_skipped=mark == "S" or mark.islower(),
            )
        )
    return files


def left_out(path: str) -> list[str]:
    """Return the files at or below a path that a sparse checkout leaves out, as full paths.

    Outside a sparse checkout no process is started.
    """
    here = checkout.find(os.path.realpath(path))
    if not (here and os.path.exists(os.path.join(here.git_dir, "info", "sparse-checkout"))):
        return []
    return [
        os.path.normpath(os.path.join(path, file.name))
        for file in tracked(path)
        if file.is_skipped and not file.is_present
    ]


def refuse_left_out(path: str) -> None:
    """Refuse to write to a file or folder that a sparse checkout leaves out, wholly or partly."""
    if left_out(path):
        raise StorageError(
            f"This sparse checkout leaves out what git has at {path}, so a write could "
            f"replace the team's work. Nothing was changed. First run: {widening(path)}"
        )


def widening(path: str) -> str:
    """Return the command that brings a path, which is in a sparse checkout, into view."""
    import shlex

    real = os.path.realpath(path)
    here = checkout.find(real)
    if not here:
        return ""
    wanted, is_file = _from_top(here, real), any(not file.name for file in tracked(real))
    if command.attempt(here.top, "config", "--bool", "core.sparseCheckoutCone").strip() != "true":
        wanted = f"/{wanted}" if is_file else f"/{wanted}/**"
    elif is_file:
        wanted = os.path.dirname(wanted)
    git = "git" if os.getcwd() == here.top else f"git -C {shlex.quote(here.top)}"
    return f"{git} sparse-checkout add {shlex.quote(wanted)}"


def _from_top(here: checkout.Checkout, real: str) -> str:
    return os.path.relpath(real, here.top).replace(os.sep, "/")

"""Running patterns over the project: over what a branch changed, or over every file."""

import os
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..git import checkout, command
from ..model import patterns
from ..model.memory import Memory
from ..model.outcomes import PatternTrial
from ..textfile import decode
from ..transaction.reading import Transaction
from . import code, commands, rules
from .code import FileChange, Match
from .literals import required_literals
from .rules import Rule

_SAMPLES = 3
_LONGEST_SAMPLE = 120


class _Changed(NamedTuple):
    """A path that differs from the base, with its path and blob there; empty for a new file."""

    path: str
    old_path: str = ""
    blob: str = ""


def matches_since(transaction: Transaction, commit: str) -> list[Match]:
    """Return the matches that the working tree has gained since a commit, in untracked files too.

    With no commit, every file is new.
    """
    found = rules.find(transaction, "on_code")
    if not found:
        return []
    changes = _with_texts(transaction.top, _changed_files(transaction.top, commit))
    return code.new_matches_of(transaction, found, changes)


def try_pattern(transaction: Transaction, memory: Memory, field: str) -> PatternTrial:
    """Return what a pattern matches in the project today.

    For ``on_command``, each line of a file is taken as a command, which finds scripts and guides.
    """
    rule = Rule(memory, memory.field(field))
    is_stored = code.workspace_files(transaction)
    applies = code.paths_of(transaction, memory)
    paths = [
        path
        for path in _all_files(transaction.top)
        if (applies(path) if field == "on_code" else not is_stored(path))
    ]
    search = code.matches_in if field == "on_code" else _commands_in
    found = [m for path in paths for m in search(rule, path, _text_of(transaction.top, path))]
    # Samples from different files say more than the first lines of one.
    first_in_file = list({match.path: match for match in reversed(found)}.values())[::-1]
    samples = [*first_in_file, *(match for match in found[:_SAMPLES] if match not in first_in_file)]
    return PatternTrial(
        field=field,
        matches=len(found),
        files=len(first_in_file),
        files_searched=len(paths),
        samples=tuple(f"{m.path}:{m.line}: {m.text[:_LONGEST_SAMPLE]}" for m in samples[:_SAMPLES]),
    )


def _commands_in(rule: Rule, path: str, text: str) -> Iterator[Match]:
    literals, folded = required_literals(rule.pattern), text.casefold()
    if not any(literal in folded for literal in literals):
        return
    pattern = patterns.compiled(rule.pattern)
    for number, line in enumerate(text.split("\n"), 1):
        is_candidate = len(line) < 1_000 and any(each in line.casefold() for each in literals)
        typed = line.strip().removeprefix("$ ").removeprefix("- ").removeprefix("run: ")
        if is_candidate and commands.matches(pattern, commands.commands_in(typed)):
            yield Match(rule, path, number, line.strip())


def _changed_files(top: str, commit: str) -> list[_Changed]:
    if not commit:
        return [_Changed(path) for path in _all_files(top)]
    untracked = command.start(top, "ls-files", "-z", "--others", "--exclude-standard")
    options = ("--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules")
    fields = iter(command.text(top, "diff", *options, commit, "--").split("\0")[:-1])
    changed = {}
    for details in fields:
        _, _, blob, _, status = details.split()
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        changed[path] = _Changed(path, old_path, blob if blob.strip("0") else "")
    for path in untracked().split("\0")[:-1]:
        changed.setdefault(path, _Changed(path))
    return list(changed.values())


def _with_texts(top: str, changed: Sequence[_Changed]) -> list[FileChange]:
    from concurrent.futures import ThreadPoolExecutor

    blobs = [each.blob for each in changed if each.blob]
    with ThreadPoolExecutor() as pool:
        unpacking = pool.submit(command.blobs, top, blobs)  # Git works while we read the files.
        texts = [_text_of(top, each.path) for each in changed]
    contents = dict(zip(blobs, unpacking.result(), strict=True))
    return [
        FileChange(
            path=each.path,
            before=_decoded(contents.get(each.blob) or b""),
            after=text,
            old_path=each.old_path,
        )
        for each, text in zip(changed, texts, strict=True)
    ]


def _all_files(top: str) -> list[str]:
    if checkout.find(top):
        listing = command.text(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return sorted(set(listing.split("\0")[:-1]))
    paths = []
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths += [os.path.relpath(os.path.join(folder, name), top) for name in names]
    return sorted(path.replace(os.sep, "/") for path in paths)


def _text_of(top: str, path: str) -> str:
    """Return a file's text; none for what is gone, is a link or a folder, or cannot be read."""
    place = os.path.join(top, path)
    try:
        if not stat.S_ISREG(os.lstat(place).st_mode):
            return ""
        with open(place, "rb", buffering=0) as file:
            return _decoded(file.readall())
    except OSError:
        return ""


def _decoded(data: bytes) -> str:
    text = decode(data).text
    return "" if "\0" in text else text

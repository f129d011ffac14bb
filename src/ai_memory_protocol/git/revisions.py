"""The workspace and the project at other points in history."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..model import dates
from ..model.errors import NotFoundError, shown
from . import checkout, command


class FileChange(NamedTuple):
    """One file that a commit changed, by the blobs before and after; empty where there is none."""

    name: str
    before: str
    after: str


class Commit(NamedTuple):
    """A commit, and what it did to the workspace's files."""

    id: str
    author: str
    date: str
    subject: str
    parents: list[str]
    files: list[FileChange]


def resolve(root: str, when: str, what: str) -> tuple[str, str]:
    """Return the commit that a revision names, or the last one by a date, and the day it means."""
    checkout.require_history(root, what)
    if re.match(r"\d{4}-\d\d?-\d\d?($|[T ])", when):
        day = dates.parse(when, what)
        moment = day if len(day) > 10 else f"{day} 23:59:59"
        found = command.text(root, "rev-list", "-1", "--first-parent", f"--before={moment}", "HEAD")
        if not found:
            raise NotFoundError(
                f"No commit is as old as {day}. Give a later date.{shallow_note(root)}"
            )
        return found.strip(), day[:10]
    name = f"{when}^{{commit}}"
    commit = command.attempt(root, "rev-parse", "-q", "--verify", "--end-of-options", name).strip()
    if not re.fullmatch(r"[0-9a-f]+", commit):
        raise NotFoundError(
            f"{shown(when)} is neither a revision nor a date. Give a branch, a tag, a commit "
            f"or YYYY-MM-DD.{shallow_note(root)}"
        )
    return commit, command.text(
        root, "log", "-1", "--no-show-signature", "--format=%cs", commit
    ).strip()


def shallow_note(root: str) -> str:
    """Return a sentence for a message if history is cut short here, else an empty string."""
    shallow = command.attempt(root, "rev-parse", "--is-shallow-repository").strip() == "true"
    return " This clone is shallow; git fetch --unshallow brings the rest." if shallow else ""


def fork_point(root: str, commit: str) -> str:
    """Return where HEAD left a commit's line, or the commit itself if this clone cannot tell."""
    return command.attempt(root, "merge-base", commit, "HEAD").strip() or commit


def files_at(root: str, commit: str) -> dict[str, bytes]:
    """Return the workspace's RST files and settings as they were, by path from the workspace."""
    listed = blobs_at(root, commit)
    contents = command.blobs(root, list(listed.values()))
    return {name: content or b"" for name, content in zip(listed, contents, strict=True)}


def blobs_at(root: str, commit: str) -> dict[str, str]:
    """Like :func:`files_at`, with the name of each file's blob for its content."""
    listed = {}
    for entry in command.text(root, "ls-tree", "-r", "-z", commit).split("\0")[:-1]:
        details, _, name = entry.partition("\t")
        is_plain = details.startswith("100") and not {"", ".", ".."} & set(
            re.split(r"[/\\:]", name)
        )
        if is_plain and (name.endswith((".rst", ".toml")) or name == "conf.py"):
            listed[name] = details.split()[2]
    return listed


def commits(root: str, tips: Sequence[str] = ("HEAD",), path: str = ".") -> Iterator[Commit]:
    """Yield the commits up to the tips that changed the workspace, or a path in it, oldest first.

    A merge lists its changes against its first parent.
    """
    log = command.text(
        root,
        *("log", "--reverse", "--date-order", "--full-history", "--diff-merges=first-parent"),
        *("--raw", "--no-abbrev", "--no-renames", "--relative", "-z", "--no-show-signature"),
        *("--root", "--format=%x01%H%x02%aN%x02%aI%x02%P%x02%s", *tips, "--", path),
    )
    for record in log.split("\x01")[1:]:
        header, _, raw = record.partition("\0")
        commit, author, date, parents, subject = header.split("\x02", 4)
        files = [
            FileChange(name, before if before.strip("0") else "", after if after.strip("0") else "")
            for before, after, name in re.findall(r":\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)", raw)
        ]
        yield Commit(commit, author, date, subject, parents.split(), files)


def changed_paths(top: str, since: str = "HEAD") -> list[str]:
    """Return the paths that differ from a commit, untracked ones too, from the top."""
    listing = command.text(top, "ls-files", "-z", "--others", "--exclude-standard")
    if command.attempt(top, "rev-parse", "-q", "--verify", since):
        listing += command.text(top, "diff", "-z", "--name-only", "--no-renames", since, "--")
    else:
        listing += command.text(top, "ls-files", "-z")
    return sorted(set(listing.split("\0")) - {""})

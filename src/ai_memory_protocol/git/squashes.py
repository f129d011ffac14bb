"""Finding what two sides share although git does not know it, because a branch was squashed."""

import os
import re
from collections.abc import Hashable, Iterator

from ..model.memory import Memory
from ..model.schema import Schema
from ..store import reader
from ..store.document import Document
from ..textfile import read_bytes
from . import checkout, command, renames, revisions
from .renames import version_of


def better_base(root: str, name: str, base: bytes, theirs: bytes, schema: Schema) -> bytes:
    """Return git's base of a file, with each memory in the latest version that both sides had.

    After a squash, git still compares with the point where the branch began. It would then take
    one memory for two that share an ID, and an edit of an edit for a conflict.
    """
    here = checkout.find(root)
    tip, is_replay = _other_side(here) if here else ("", False)
    forks = command.attempt(root, "merge-base", "--all", "HEAD", tip).split() if tip else []
    document = Document(name, base, schema)
    if len(forks) != 1 or document.obstacle:
        return base
    our_changes = _changes(root, name, f"{forks[0]}..HEAD", schema)
    ours = {version_of(new) for _, new, _ in our_changes}
    if not ours:
        return base
    # Each of their versions leads back to the first one: the base's, or the one that was added.
    first: dict[Hashable, tuple[Memory, list[str]]] = {}
    shared: dict[Hashable, tuple[Memory, list[str]]] = {}
    for old, new, lines in _changes(root, name, f"{forks[0]}..{tip}", schema):
        original, first_lines = first.get(version_of(old), (old, [])) if old else (new, lines)
        first[version_of(new)] = (original, first_lines)
        if version_of(new) in ours:
            # A replay brings the versions one by one, and our side has the first behind it.
            shared[version_of(original)] = (original, first_lines if is_replay else lines)
    being_added = {version_of(memory) for memory in reader.read(name, theirs, schema).memories}
    for version, (memory, lines) in shared.items():
        entry = document.find(memory.id, memory.line)
        if entry and not is_replay:
            document.replace(entry.start, entry.end, lines)
        elif not entry and lines and (version in being_added or not is_replay):
            document.append(lines)
    return document.to_bytes()


def _other_side(here: checkout.Checkout) -> tuple[str, bool]:
    """Return the tip of what is being brought in, and whether its commits come one by one."""
    # While git runs a merge driver, it names the other side only in the environment.
    for variable in os.environ:
        if found := re.fullmatch(r"GITHEAD_([0-9a-f]{40,})", variable):
            return found[1], False
    replays = ("rebase-merge/orig-head", "rebase-apply/orig-head", "CHERRY_PICK_HEAD")
    for marker in ("MERGE_HEAD", "SQUASH_MSG", *replays):
        text = (read_bytes(here.git_dir, marker) or b"").decode("utf-8", "replace")
        if found := re.search(r"^(?:commit )?([0-9a-f]{40,})$", text, re.M):
            return found[1], marker in replays
    return "", False


def _changes(
    root: str, name: str, commits: str, schema: Schema
) -> Iterator[tuple[Memory | None, Memory, list[str]]]:
    """Yield each new version of a memory in a file, with the one before it and its own lines."""
    changes = [each for commit in revisions.commits(root, [commits], name) for each in commit.files]
    blobs = sorted({blob for each in changes for blob in (each.before, each.after) if blob})
    documents = {
        blob: Document(name, data or b"", schema)
        for blob, data in zip(blobs, command.blobs(root, blobs), strict=True)
    }
    memories = {blob: list(map(each.memory, each.entries)) for blob, each in documents.items()}
    for _, before, after in changes:
        for old, new in renames.match(memories.get(before, []), memories.get(after, []), schema):
            if not new or (old and version_of(old) == version_of(new)):
                continue
            if entry := documents[after].find(new.id, new.line):
                yield old, new, documents[after].source(entry)

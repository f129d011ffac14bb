"""The rules that speak up when the agent's new code matches them.

New means neither in git's HEAD nor on record. The record holds what the user had left uncommitted,
and what the agent was already told.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ...model import ids
from ...store import scan
from ...transaction.reading import Transaction
from ...triggers.rules import rows_with
from . import state
from .conversation import Conversation, key_of

if TYPE_CHECKING:
    from ...triggers.code import FileChange, Match

#: The state: each changed file's stamp when it was last checked, and digests of its new matches.
_STAMPS, _MATCHES = "code stamps", "code matches"
#: A fact about a conversation: the uncommitted code from before the agent's work is on record.
HAS_BASELINE = "has a baseline"
#: A command that changes more files than this is a generator. ``check --since`` sees them all.
_MOST_FILES = 300
_LARGEST_FILE = 2**20
#: With more untracked files than this, looking at each after every command would be felt.
_MOST_UNTRACKED = 2_000


def start_git(transaction: Transaction, conversation: Conversation) -> None:
    """Let git list the changed files while the hook does other work, if they will be needed."""
    if conversation.checkout and rows_with(transaction, "on_code"):
        _status(transaction)


def accept_present_code(
    transaction: Transaction, conversation: Conversation, apart_from: Collection[str] = ()
) -> None:
    """Record the uncommitted matches as they are, since the agent did not write them."""
    if rows_with(transaction, "on_code"):
        paths = [path for path in _uncommitted(transaction) if path not in apart_from]
        _new_matches(transaction, conversation, paths, "HEAD")
        conversation.mark(HAS_BASELINE)


def after_edit(
    transaction: Transaction,
    conversation: Conversation,
    *,
    read: Sequence[str],
    written: Sequence[str],
    commits: Sequence[tuple[str, str]],
    is_shell: bool,
) -> str:
    """Return the rules that the agent's new code breaks, each line once.

    Paths start at the project's top. A shell command can write any file, so git is asked after one.
    """
    checkout = conversation.checkout
    if checkout and is_shell:
        read = ()  # The command may have written what it then showed.
    elif checkout:  # The baseline has the others. The user may have changed these since.
        read = [path for path in read if _is_recent(transaction, conversation, path)]
    has_baseline = conversation.has(HAS_BASELINE)
    if has_baseline and not (read or written or is_shell):
        return ""
    if not rows_with(transaction, "on_code"):
        return ""
    if is_shell and checkout and checkout.operation():
        accept_present_code(transaction, conversation)  # A merge has brought in others' code.
        return ""
    if not has_baseline:
        accept_present_code(transaction, conversation, apart_from=written)
    _new_matches(transaction, conversation, read, "HEAD")
    if is_shell and checkout:
        written = [*_uncommitted(transaction), *_committed(transaction, commits)]
    elif is_shell:
        written = [path for path in written if _is_recent(transaction, conversation, path)]
    base = commits[0][0] if commits else "HEAD"
    if not (matches := _new_matches(transaction, conversation, written, base)):
        return ""
    from . import texts

    text, told = texts.broken_rules(matches)
    conversation.deliver(told)
    return text


def _is_recent(transaction: Transaction, conversation: Conversation, path: str) -> bool:
    stamp = state.file_stamp(os.path.join(transaction.top, path))
    return stamp != state.GONE and scan.changed_ns(stamp) >= conversation.began * 1e9


def _new_matches(
    transaction: Transaction, conversation: Conversation, paths: Sequence[str], base: str
) -> list["Match"]:
    """Return the matches that are neither in a commit nor on record, and put them on record."""
    before = conversation.state.get(_STAMPS) if paths else {}
    stamps = {path: state.file_stamp(os.path.join(transaction.top, path)) for path in paths}
    changed = [path for path, stamp in stamps.items() if stamp != before.get(path)]
    if not changed:
        return []
    conversation.state.put(_STAMPS, {path: stamps[path] for path in changed})
    texts = {path: _text(transaction, path) for path in changed[:_MOST_FILES]}
    present, uncommitted = _matches_in(transaction, texts, base)
    on_record, fresh = conversation.state.get(_MATCHES), []
    for path in texts:
        matches = [match for match in uncommitted if match.path == path]
        if matches or path in on_record:
            recorded = [(rule, line) for rule, line in json.loads(on_record.get(path, "[]"))]
            standing = [match for match in present if match.path == path]
            fresh += _unrecorded(matches, recorded, standing)
            conversation.state.put(_MATCHES, {path: json.dumps(list(map(_mark, matches)))})
    return fresh


def _matches_in(
    transaction: Transaction, texts: dict[str, str], base: str
) -> tuple[list["Match"], list["Match"]]:
    """Return all the matches in some files, and those of them that a commit does not have."""
    # Most files match nothing at all. Then neither the matcher nor git need be started.
    if not rows_with(transaction, "on_code", text="\n".join(texts.values())):
        return [], []
    from ...triggers import code

    whole = [code.FileChange(path, "", text) for path, text in texts.items()]
    if not (present := code.new_matches(transaction, whole)):
        return [], []
    # Code may have moved here from any other file that has changed.
    others = [path for path in _uncommitted(transaction)[:_MOST_FILES] if path not in texts]
    everything = texts | {path: _text(transaction, path) for path in others}
    return present, code.new_matches(transaction, _changes(transaction, everything, base))


def _unrecorded(
    matches: Sequence["Match"], recorded: Sequence[tuple[str, str]], standing: Sequence["Match"]
) -> list["Match"]:
    """Return one file's matches that are not on record, nor a recorded line that was edited."""
    unclaimed = Counter(recorded)
    gone = Counter(recorded) - Counter(map(_mark, standing))
    edited = Counter(rule for rule, _ in gone.elements())
    fresh = []
    for match in matches:
        rule, line = _mark(match)
        if unclaimed[rule, line]:
            unclaimed[rule, line] -= 1
        elif edited[rule]:
            edited[rule] -= 1
        else:
            fresh.append(match)
    return fresh


def _mark(match: "Match") -> tuple[str, str]:
    """Return digests of a match's rule and line. The state holds no code."""
    return key_of(match.rule.memory), ids.fingerprint("".join(match.text.split()))


def _text(transaction: Transaction, path: str) -> str:
    from ...citations.project import Project

    project = Project(transaction.top)
    full = project.on_disk(path)
    is_small = os.path.isfile(full) and os.path.getsize(full) <= _LARGEST_FILE
    return _decoded(project.read(path) if is_small else None)


def _decoded(data: bytes | None) -> str:
    from ...textfile import decode

    text = decode(data or b"").text
    return "" if "\0" in text else text


def _changes(transaction: Transaction, texts: dict[str, str], base: str) -> list["FileChange"]:
    from ...git import command
    from ...triggers import code

    try:
        blobs = command.blobs(transaction.top, [f"{base}:{path}" for path in texts], offline=True)
    except command.GitError:  # Outside git, all that is not on record is new.
        blobs = [None] * len(texts)
    return [
        code.FileChange(path, _decoded(blob), text)
        for (path, text), blob in zip(texts.items(), blobs, strict=True)
    ]


def _uncommitted(transaction: Transaction) -> list[str]:
    """Return the files that differ from HEAD, untracked and deleted ones included."""
    entries = [entry for entry in _status(transaction)().split("\0") if entry]
    if len(entries) > _MOST_UNTRACKED:
        entries = [entry for entry in entries if not entry.startswith("??")]
    return [entry[len("XY ") :] for entry in entries if entry.isprintable()]


def _status(transaction: Transaction) -> Callable[[], str]:
    """Start ``git status``, once in a transaction, and return what waits for its output."""
    if _status not in transaction.learnt:
        from ...git import command

        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames")
        started = command.start(transaction.top, "status", *options, "--ignore-submodules")
        transaction.learnt[_status] = cache(started)
    wait: Callable[[], str] = transaction.learnt[_status]
    return wait


def _committed(transaction: Transaction, commits: Sequence[tuple[str, str]]) -> list[str]:
    from ...git import command

    options = ("diff", "--name-only", "-z", "--no-renames")
    listings = (command.attempt(transaction.top, *options, old, new) for old, new in commits)
    return [path for text in listings for path in text.split("\0") if path and path.isprintable()]

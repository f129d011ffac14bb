"""The memories of the files that an agent opens, and those that its edits make doubtful."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from ...citations import nearby
from ...citations.project import Project
from ...model import ids
from ...model.memory import Memory
from ...model.results import Hit
from ...search.catalog import Filter
from ...store import location, scan
from ...transaction.reading import Transaction
from ..client import EDITS, READS, Client
from . import code_rules, state
from .conversation import Conversation, key_of
from .run import joined
from .touches import NAMES, Touch

#: More than fit into one event, however short their titles.
_MOST_SHOWN = 30
#: A file's other memories wait for the next reading of it, so that a run of edits stays quiet.
_NEAR_AN_EDIT = 3
#: The state: the stamp of each file when it was last seen, and the memories that were doubtful
#: through no edit of the agent's, that it made doubtful, and that it was reminded of.
_FILES, _EARLIER, _BROKEN, _REMINDED = "files", "earlier", "broken", "reminded"
#: Of one shell command's commits, so many are examined. Each takes a few runs of git.
_MOST_COMMITS = 10
#: HEAD before and after each commit that a shell command made; ``None`` after any other tool.
Commits = list[tuple[str, str]] | None


def after_tool(
    transaction: Transaction,
    conversation: Conversation,
    client: Client,
    touched: Sequence[Touch],
    *,
    is_shell: bool,
) -> str:
    """Return the rules that the agent has just broken, and what is new about its files."""
    by_path = _by_path(transaction, touched)
    commits = conversation.claim_commits() if is_shell else None
    on_rules = _on_rules(transaction, conversation, by_path, commits)
    on_files = _on_files(transaction, conversation, client, by_path, commits)
    return joined(on_rules, on_files)


def before_stop(
    transaction: Transaction, conversation: Conversation, touched: Sequence[Touch]
) -> str:
    """Return what the agent has not heard of its edits, and a reminder of what it left in doubt."""
    by_path, commits = _by_path(transaction, touched), conversation.claim_commits()
    on_rules = _on_rules(transaction, conversation, by_path, commits)
    actions = {path: touch.action for path, touch in by_path.items()}
    _newly_broken(transaction, conversation, actions, commits)
    return joined(on_rules, _reminder(transaction, conversation))


def _on_rules(
    transaction: Transaction,
    conversation: Conversation,
    by_path: dict[str, Touch],
    commits: Commits,
) -> str:
    return code_rules.after_edit(
        transaction,
        conversation,
        read=[path for path, touch in by_path.items() if touch.action == READS],
        written=[path for path, touch in by_path.items() if touch.action != READS],
        commits=commits or (),
        is_shell=commits is not None,
    )


def _on_files(
    transaction: Transaction,
    conversation: Conversation,
    client: Client,
    by_path: dict[str, Touch],
    commits: Commits,
) -> str:
    """Return what the agent has just made doubtful, and then its files' other memories."""
    opened = {path: touch for path, touch in by_path.items() if touch.action != NAMES}
    _follow_moves(transaction, conversation, list(by_path.values()))
    known = {path: _memories_at(transaction, path, lines=None) for path in opened}
    # A file that no memory concerns is left out, unless the edit took it away.
    watched = {
        path: touch.action
        for path, touch in by_path.items()
        if known.get(path) or touch.action == NAMES or not os.path.lexists(touch.path)
    }
    seen_before = conversation.state.get(_FILES)
    broken = _newly_broken(transaction, conversation, watched, commits)
    if not broken and not conversation.unseen(chain(*known.values())):
        return ""
    # Only now that there is something to say is it worth finding the lines in hand.
    for path, touch in opened.items():
        if len(known[path]) > 1 and (lines := touch.lines_in_hand()):
            known[path] = _memories_at(transaction, path, lines)
            if touch.action == EDITS and path in seen_before:
                del known[path][_NEAR_AN_EDIT:]
    # The files take turns, so that each gets its nearest memory in.
    in_turns = (memory for turn in zip_longest(*known.values()) for memory in turn if memory)
    broken_ids = {hit.memory.id for hit in broken}
    fresh = conversation.unseen(memory for memory in in_turns if memory.id not in broken_ids)
    if not (broken or fresh):
        return ""
    from ...citations.drift_checks import mark_drift
    from ..audience import Audience, source_file
    from ..lines import size
    from . import texts

    notice, told = texts.just_broken(transaction, broken) if broken else ("", [])
    audience = Audience(transaction, client)
    news = [m for m in fresh if source_file(m) not in opened and not audience.has_loaded(m)]
    hits = mark_drift(transaction, map(Hit, news[:_MOST_SHOWN]))
    room = texts.ROOM - size(notice)
    text, shown = texts.about_files(hits, len(news), audience, room)
    conversation.deliver([*told, *shown])
    return joined(notice, text)


def _reminder(transaction: Transaction, conversation: Conversation) -> str:
    """Return a reminder of what the agent made doubtful and has not settled, once for each."""
    kept = conversation.state
    waiting = dict(kept.get(_BROKEN).items() - kept.get(_REMINDED).items())
    if not waiting:
        return ""
    from . import texts

    doubted = nearby.doubted_by(transaction, _absolute(transaction, list(kept.get(_FILES))))
    left = [hit for hit in doubted if waiting.get(key_of(hit.memory)) == _pins(hit.memory)]
    if not left:
        return ""
    kept.put(_REMINDED, _pins_by_key(left))
    text, told = texts.reminder(transaction, left)
    conversation.deliver(told)
    return text


def _follow_moves(
    transaction: Transaction, conversation: Conversation, touched: Sequence[Touch]
) -> None:
    """Before a file's memories are looked up, find the cited files that may have moved.

    That is slow, so it is done only after a tool has removed a file or git's state has changed.
    """
    activity = conversation.state.of(state.ACTIVITY)
    if not all(os.path.lexists(touch.path) for touch in touched):
        activity.forget(state.MOVES)
    if all(touch.action == NAMES for touch in touched):
        return
    now = {"git": Project(transaction.top).git_stamp}
    if activity.get(state.MOVES) != now and nearby.follow_moves(transaction):
        activity.put(state.MOVES, now)


def _memories_at(
    transaction: Transaction, path: str, lines: tuple[int, int] | None
) -> list[Memory]:
    """Return what cites a file, and then what is scoped to a folder above it."""
    found = nearby.memories_at(transaction, os.path.join(transaction.top, path), lines)
    parts, catalog = path.split("/"), transaction.catalog
    if scoped := catalog.rows_scoped_to("/".join(parts[:end]) for end in range(1, len(parts))):
        current = set(catalog.rows(Filter(rows=scoped, current_on=transaction.today)))
        memories = catalog.load([row for row in scoped if row in current])
        found += [memory for memory in memories if transaction.top_of(memory) == transaction.top]
    return found


def _newly_broken(
    transaction: Transaction, conversation: Conversation, watched: dict[str, str], commits: Commits
) -> list[Hit]:
    """Note the state of some files, and return the memories that the agent's changes put in doubt.

    A shell command can change any file, so after one, all that were seen before are checked too.
    """
    kept = conversation.state
    before = kept.get(_FILES)
    is_shell = commits is not None
    actions = {**dict.fromkeys(before, NAMES), **watched} if is_shell else watched
    stamps = {path: state.file_stamp(os.path.join(transaction.top, path)) for path in actions}
    changed = [path for path in actions if stamps[path] != before.get(path)]
    # Most files that a command names, it does not change.
    changed = [
        path
        for path in changed
        if path in before
        or actions[path] != NAMES
        or _may_be_changed(transaction, path, stamps[path], conversation.began)
    ]
    if not changed:
        return []
    kept.put(_FILES, {path: stamps[path] for path in changed})
    judged = {*kept.get(_EARLIER).items(), *kept.get(_BROKEN).items()}

    def doubted(paths: Sequence[str], since: str = "") -> dict[str, Hit]:
        absolute = _absolute(transaction, paths)
        hits = nearby.doubted_by(transaction, absolute, since=since) if paths else []
        return {
            key_of(h.memory): h for h in hits if (key_of(h.memory), _pins(h.memory)) not in judged
        }

    # An edit of a file that was seen before is surely the cause, and reading a file is not. For the
    # rest, git can tell whether the memory was doubtful at HEAD already, as it is after a pull.
    surely = [path for path in changed if actions[path] == EDITS and path in before]
    others = [path for path in changed if path not in surely]
    perhaps = [path for path in others if actions[path] != READS or (is_shell and path in before)]
    broken, earlier = doubted(surely), doubted(others)
    if earlier:
        broken |= doubted(perhaps, since="HEAD")
        # The agent's own commit moves HEAD too: a memory that held before it, and not after it.
        for old_head, new_head in (commits or [])[-_MOST_COMMITS:]:
            if held_before := doubted(perhaps, since=old_head):
                held_after = doubted(perhaps, since=new_head)
                broken |= {key: hit for key, hit in held_before.items() if key not in held_after}
    kept.put(_BROKEN, _pins_by_key(broken.values()))
    kept.put(_EARLIER, _pins_by_key(hit for key, hit in earlier.items() if key not in broken))
    return list(broken.values())


def _may_be_changed(transaction: Transaction, path: str, stamp: str, since: float) -> bool:
    if stamp == state.GONE:
        return True
    is_recent = scan.changed_ns(stamp) >= since * 1e9
    return is_recent and bool(nearby.memories_at(transaction, os.path.join(transaction.top, path)))


def _pins_by_key(hits: Iterable[Hit]) -> dict[str, str]:
    return {key_of(hit.memory): _pins(hit.memory) for hit in hits}


def _pins(memory: Memory) -> str:
    """Return a text that changes when a memory is verified, so that it can be broken anew."""
    return ids.fingerprint("".join(map(memory.field, ("cites", "quotes", "verified_at"))))


def _by_path(transaction: Transaction, touched: Sequence[Touch]) -> dict[str, Touch]:
    """Return the touches of the project's files, by their paths from its top."""
    return {path: touch for touch in touched if (path := _from_top(transaction, touch.path))}


def _from_top(transaction: Transaction, path: str) -> str:
    """Return a path from the top of the project; empty for one outside it."""
    real = os.path.realpath(path)
    if real == transaction.top or not location.contains(transaction.top, real):
        return ""
    return os.path.relpath(real, transaction.top).replace(os.sep, "/")


def _absolute(transaction: Transaction, paths: Sequence[str]) -> list[str]:
    return [os.path.join(transaction.top, path) for path in paths]

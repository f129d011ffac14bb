"""Candidates from git's history: reverts, and commits that give a reason for code that stands."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..git import command
from ..importers.entry import Entry
from ..importers.screening import may_hold_secret
from ..model.visible import without_hidden
from . import changes, messages, signs
from .candidate import Candidate, Group
from .messages import Reason
from .suggestion import PREFIX

#: Diffs are read only for the best messages: one in so many, and at least so many. Those that are
#: decided make room for the next best.
_COMMITS_PER_DIFF = 12
_SHORTLIST = 150
_LEAST_SURVIVING = 0.75
_HASH_DIGITS = 10
_PLAIN_FOLDERS = ("src", "lib", "pkg", "internal", "source", "app", "main")
_LOG = ("log", "-z", "--no-merges", "--no-show-signature", "--encoding=UTF-8")
_FORMAT = "--format=%H%n%as%n%an%n%B"


class _Commit(NamedTuple):
    name: str
    day: str
    message: str
    reason: Reason
    score: int


def candidates(top: str, most: int, is_decided: Callable[[str], bool]) -> list[Candidate]:
    """Return the candidates among the latest commits, but for those that are decided."""
    log = command.attempt(top, *_LOG, _FORMAT, f"-{most}", "HEAD", "--")
    likely = (commit for commit in _commits(log) if commit.score >= 0)
    waiting = [commit for commit in likely if not is_decided(suggestion_id(commit.name))]
    waiting.sort(key=lambda commit: -commit.score)
    room = max(_SHORTLIST, log.count("\0") // _COMMITS_PER_DIFF)
    return list(_still_in_code(top, waiting[:room]))


def named(top: str, wanted_id: str) -> Candidate | None:
    """Return the candidate with this ID, however old its commit is, if there is one."""
    name = wanted_id.removeprefix(PREFIX)
    found = _commits(command.attempt(top, *_LOG, _FORMAT, "-1", f"{name}^{{commit}}", "--"))
    return next(_still_in_code(top, [each for each in found if each.name.startswith(name)]), None)


def suggestion_id(commit: str) -> str:
    """Return the ID of a commit's suggestion."""
    return PREFIX + commit[:_HASH_DIGITS]


def _commits(log: str) -> Iterator[_Commit]:
    for record in log.split("\0")[:-1]:
        name, day, author, message = record.split("\n", 3)
        if author.endswith(("dependabot[bot]", "renovate[bot]")):
            continue
        message = without_hidden(message[:20_000])
        if reason := messages.reason_in(message):
            score = signs.of_commit(reason.message)
            yield _Commit(name, day, message, reason, score)


def _still_in_code(top: str, commits: Sequence[_Commit]) -> Iterator[Candidate]:
    if not commits:
        return
    changed, tree = changes.hunks(top, [commit.name for commit in commits]), changes.Tree(top)
    for commit in commits:
        reason = commit.reason
        hunks = [tree.followed(hunk) for hunk in changed.get(commit.name, [])]
        found = tree.still_undone(hunks) if reason.is_revert else tree.surviving(hunks)
        if not found or found.share < _LEAST_SURVIVING:
            continue
        first, last = found.span
        cited = b"\n".join(tree.lines(found.path)[max(0, first - 1) : last])
        if may_hold_secret(commit.message) or may_hold_secret(cited.decode("utf-8", "replace")):
            continue
        entry = Entry(
            type="dec",
            title=reason.title,
            body=reason.body,
            topic=_topic(found.path),
            general_topic="history",
            source=f"commit {commit.name[:_HASH_DIGITS]}",
            identity=commit.name,
            gist=reason.title,
            path=found.path,
            spans=(found.span,),
            fields={"created_at": commit.day, "confidence": "medium"},
        )
        kind = "revert" if reason.is_revert else "commit"
        yield Candidate(suggestion_id(commit.name), kind, Group.COMMITS, entry, commit.score)


def _topic(path: str) -> str:
    """Return the nearest folder whose name says something, or else the file's name."""
    *folders, name = path.split("/")
    telling = [folder for folder in folders if folder not in _PLAIN_FOLDERS]
    topic = telling[-1] if telling else posixpath.splitext(name)[0]
    return topic.replace("_", " ").replace("-", " ")

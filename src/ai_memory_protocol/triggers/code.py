"""Which rules a change to the code breaks. Old code that is moved or edited breaks none."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..citations.patterns import matcher
from ..model import patterns
from ..model.citation import citations_of, path_key
from ..model.memory import Memory
from ..store import location
from ..transaction.reading import Transaction
from . import rules
from .rules import Rule

#: How alike two lines must be for one to count as the other, moved and edited.
_ALIKE = 0.8
#: Comparing every new line with every old one would be too slow for a larger change.
_MOST_COMPARISONS = 10_000
_COMMENT_START = r"#|//|/\*|\(\*|<!--|--|;|%|\{-|\s'|(?i:\brem\s)"


class FileChange(NamedTuple):
    """A file's text before and after a change; empty where there is no such file."""

    #: From the top of the project, with forward slashes.
    path: str
    before: str
    after: str
    #: Its earlier path, if it was renamed.
    old_path: str = ""


class Match(NamedTuple):
    """A line of code that a rule's pattern matches."""

    rule: Rule
    path: str
    line: int
    text: str


def has_rules(transaction: Transaction) -> bool:
    """Whether any memory has an ``on_code`` pattern."""
    return bool(rules.rows_with(transaction, "on_code"))


def new_matches(transaction: Transaction, changes: Sequence[FileChange]) -> list[Match]:
    """Return the matches that some changes bring in."""
    text = "\n".join(change.after for change in changes)
    return new_matches_of(transaction, rules.find(transaction, "on_code", text=text), changes)


def new_matches_of(
    transaction: Transaction, chosen: Sequence[Rule], changes: Sequence[FileChange]
) -> list[Match]:
    """Like :func:`new_matches`, for certain rules."""
    if not chosen:
        return []
    matching = patterns.matcher_of_any([_by_lines(rule.pattern) for rule in chosen])
    relevant: dict[int, list[FileChange]] = {}
    for change in changes:
        before, after = _with_plain_line_ends(change.before), _with_plain_line_ends(change.after)
        for number in {*matching(before), *matching(after)}:
            relevant.setdefault(number, []).append(change._replace(before=before, after=after))
    found = [
        match
        for number, changed in relevant.items()
        for match in _new_matches_of_one(transaction, chosen[number], changed)
    ]
    return sorted(found, key=lambda match: (match.path, match.line, match.rule.memory.id))


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n") if "\r" in text else text


def _by_lines(pattern: str) -> str:
    """Return a pattern in which ``^`` and ``$`` stand for the ends of each line."""
    return f"(?m){pattern}"


def paths_of(transaction: Transaction, memory: Memory) -> Callable[[str], bool]:
    """Return the test for the paths that a rule applies to: those that it cites, or else all.

    A rule that cites nothing keeps to the folder of its scope. No workspace's own files count.
    """
    top, its_top = transaction.top, transaction.top_of(memory)
    named = [cited.path for cited in citations_of(memory)]
    if not named and (folder := transaction.scope_folder(memory)):
        named = [folder]
    if named and its_top != top:
        return lambda _: False  # Its paths are those of another repository.
    included = [matcher(path) for path in named]
    is_stored = workspace_files(transaction)

    def applies(path: str) -> bool:
        is_named = not included or any(each.match(path_key(path)) for each in included)
        return is_named and not is_stored(path)

    return applies


def workspace_files(transaction: Transaction) -> Callable[[str], bool]:
    """Return the test for the paths that hold memories, where a rule's own text would match."""
    top = transaction.top
    folders = []
    for root in {transaction.root, *(layer.root for layer in transaction.layers)}:
        if root == top:
            folders.append("memory/")
        elif location.contains(top, root):
            folders.append(os.path.relpath(root, top).replace(os.sep, "/") + "/")
    return lambda path: path.startswith(tuple(folders)) or f"/{location.FOLDER}/" in f"/{path}"


def matches_in(rule: Rule, path: str, text: str) -> Iterator[Match]:
    """Yield one match for each line on which the pattern's matches begin, unless it is waived."""
    data = _with_plain_line_ends(text).encode("utf-8", "replace")
    line, counted, last_line = 1, 0, 0
    for found in _compiled(rule.pattern).finditer(data):
        start, end = found.span()
        # A pattern that opens with \s* also takes in the blank lines above.
        if visible_part := data[start:end].lstrip():
            start = end - len(visible_part)
        line += data.count(b"\n", counted, start)
        counted = start
        if line == last_line:
            continue
        last_line = line
        stop = data.find(b"\n", max(start, end - 1))
        lines = data[data.rfind(b"\n", 0, start) + 1 : stop if stop >= 0 else None].decode()
        if not _is_waived(rule.memory, lines):
            yield Match(rule, path, line, " ".join(lines.split()))


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> patterns.Pattern:
    return patterns.compiled(_by_lines(pattern))


def _is_waived(memory: Memory, lines: str) -> bool:
    """Whether a comment on these lines names the memory, by its ID or by an earlier one."""
    for name in (memory.id, *memory.former_ids):
        if name.lower() in lines.lower():
            comment = rf"(?:{_COMMENT_START}).*(?<![\w-])(?i:{re.escape(name)})(?![\w-])"
            if re.search(comment, lines):
                return True
    return False


def _new_matches_of_one(
    transaction: Transaction, rule: Rule, changes: Iterable[FileChange]
) -> list[Match]:
    applies = paths_of(transaction, rule.memory)
    added: list[Match] = []
    removed: list[Match] = []
    for change in changes:
        before = change.before if applies(change.old_path or change.path) else ""
        after = change.after if applies(change.path) else ""
        old, new = (list(matches_in(rule, change.path, text)) for text in (before, after))
        old, new = _without_equal(old, new, before, after)
        removed += old
        added += new
    moved = Counter(match.text for match in removed) & Counter(match.text for match in added)
    return _without_alike(_without(removed, moved), _without(added, moved))


def _without_equal(
    old: list[Match], new: list[Match], before: str, after: str
) -> tuple[list[Match], list[Match]]:
    """Leave out the pairs of matches in one file that are the same line, or one edited in place."""
    same = Counter(match.text for match in old) & Counter(match.text for match in new)
    old_rest, new_rest = _without(old, same), _without(new, same)
    if not (old and new_rest):
        return old_rest, new_rest
    from difflib import SequenceMatcher

    # Of several lines with the same text, only a comparison of the files tells which one is new.
    comparison = SequenceMatcher(
        a=[line.strip() for line in before.split("\n")],
        b=[line.strip() for line in after.split("\n")],
    )
    old_at, new_at = ({match.line - 1: match for match in side} for side in (old, new))
    old, new = [], []
    for _, start, end, new_start, new_end in comparison.get_opcodes():
        were = [old_at[line] for line in range(start, end) if line in old_at]
        are = [new_at[line] for line in range(new_start, new_end) if line in new_at]
        old += were[len(are) :]
        if len(are) > len(were):
            same = Counter(match.text for match in were) & Counter(match.text for match in are)
            new += _without_alike(_without(were, same), _without(are, same))[len(were) - len(are) :]
    return old, new


def _without(matches: list[Match], texts: Counter[str]) -> list[Match]:
    """Leave out, of each text, as many matches as are counted."""
    remaining, kept = texts.copy(), []
    for match in matches:
        if remaining[match.text] > 0:
            remaining[match.text] -= 1
        else:
            kept.append(match)
    return kept


def _without_alike(removed: list[Match], added: list[Match]) -> list[Match]:
    """Return the added lines less, for each removed line, one that is much like it."""
    if not removed or len(removed) * len(added) > _MOST_COMPARISONS:
        return added
    from difflib import get_close_matches

    kept = list(added)
    for old in removed:
        texts = [match.text[:500] for match in kept]
        for closest in get_close_matches(old.text[:500], texts, n=1, cutoff=_ALIKE):
            del kept[texts.index(closest)]
    return kept

"""Stepping through a review with a person."""

from collections.abc import Callable
from functools import partial

from .. import Hit, Memory, MemoryProtocolError, Suggestion, Workspace
from ..model import dates
from ..model.memory import EVERYWHERE
from ..render import formats, suggestions
from ..render.stale import stale
from .interactive import ask, edit_in_editor, read_line
from .session import say, wants_personal, warn
from .writes import acknowledge


class _QuitError(Exception):
    pass


def review_each(workspace: Workspace) -> None:
    """Go through stale memories, likely duplicates, tags that look alike, and suggestions."""
    try:
        for hit in workspace.stale(with_personal=wants_personal()):
            _attempt(partial(_review_memory, workspace, hit))
        for older, newer in workspace.duplicates():
            _attempt(partial(_review_pair, workspace, older, newer))
        for rarer, commoner in workspace.similar_tags():
            _attempt(partial(_review_tag, workspace, rarer, commoner))
        for suggestion in workspace.suggestions.list(limit=0).suggestions:
            _attempt(partial(_review_suggestion, workspace, suggestion))
    except _QuitError:
        return
    say("Nothing more to review.")


def _attempt(step: Callable[[], None]) -> None:
    while True:
        try:
            return step()
        except MemoryProtocolError as error:
            warn(f"error: {error}")


def _choose(question: str, *choices: str) -> str:
    answer = ask(question, ("next", *choices, "quit"))
    if answer in ("", "quit"):
        raise _QuitError
    return answer


def _review_memory(workspace: Workspace, hit: Hit) -> None:
    memory = hit.memory
    say("\n" + stale([hit], workspace.drifts([hit]), body=True))
    answer = _choose("Does it still hold?", "keep", "edit", "supersede", "resolve", "deprecate")
    if answer == "edit":
        edit_in_editor(workspace, memory.id)
    if answer == "keep" or (answer == "edit" and _choose("Does it hold now?", "keep") == "keep"):
        acknowledge("Verified", [workspace.update(memory.id, verify=True)], workspace)
    elif answer == "resolve":
        reason = read_line("Why does it no longer hold?")
        if reason is None:
            raise _QuitError
        acknowledge("Resolved", [workspace.resolve(memory.id, reason)], workspace)
    elif answer == "supersede":
        title, body = read_line("Title of what holds now:"), read_line("Body:")
        new = workspace.add(
            memory.type,
            title or "",
            tags=memory.tags,
            body=body or "",
            links={"supersedes": memory.id},
            personal=memory.is_personal,
            everywhere=memory.origin == EVERYWHERE,
        )
        acknowledge("Added", [new], workspace)
    if answer in ("supersede", "deprecate"):
        acknowledge("Deprecated", workspace.deprecate(memory.id), workspace)


def _review_pair(workspace: Workspace, older: Memory, newer: Memory) -> None:
    if any(workspace.get(m.id).standing(dates.today()) != "current" for m in (older, newer)):
        return  # An earlier answer has retired one of them.
    say("\nThese say nearly the same:")
    for label, memory in (("first", older), ("second", newer)):
        say(f"{label}: {formats.entry(Hit(memory), formats.Style('brief', body=True))}")
    answer = _choose("Which stays?", "first", "second", "both")
    if answer == "both":
        acknowledge(
            "Linked", [workspace.update(newer.id, add_links={"relates": older.id})], workspace
        )
    elif answer != "next":
        stays, goes = (older, newer) if answer == "first" else (newer, older)
        acknowledge("Deprecated", workspace.deprecate(goes.id, by=stays.id), workspace)


def _review_tag(workspace: Workspace, rarer: str, commoner: str) -> None:
    if _choose(f"Rename the tag {rarer} to {commoner}?", "rename") == "rename":
        acknowledge("Updated", workspace.rename_tag(rarer, commoner), workspace)


def _review_suggestion(workspace: Workspace, suggestion: Suggestion) -> None:
    say("\n" + suggestions.whole(suggestion))
    answer = _choose("Keep it as a memory?", "accept", "reword", "decline")
    if answer == "decline":
        say(suggestions.declined(workspace.suggestions.decline(suggestion.id)))
    elif answer == "accept":
        acknowledge("Added", workspace.suggestions.accept(suggestion.id), workspace)
    elif answer == "reword":
        title, body = read_line("Title (Enter keeps it):"), read_line("Body (Enter keeps it):")
        if title is None or body is None:
            raise _QuitError
        written = workspace.suggestions.accept(suggestion.id, title=title, body=body)
        acknowledge("Added", written, workspace)
